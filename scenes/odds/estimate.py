"""Estimated odds: the same questions, answered by sampling."""

import secrets
from collections import Counter
from collections.abc import Callable, Iterable

from ..commands import Finish
from ..refusals import Malformed
from ..rules.engine.rule_set import Table
from ..rules.engine.stage import known
from ..scene import Recording
from .answers import Ending, Estimate, summed_up
from .budget import EXACT, SAMPLED, Budget, NoOdds
from .choosing import fast_model, general_model
from .consequences.figures import has_consequences, sampled_consequences
from .distributions import rolled
from .finishing import Finishing, rehearsal
from .models.model import Batch, Chain, slow_sizes
from .models.rolls import planned
from .question import Asked, OneRoll, Question, asking
from .sampler import Sampler

MAX_RUNS = 1_000_000_000


def fresh_seed() -> str:
    return secrets.token_hex(4)


def simulate(
    scene: Recording,
    *commands: Asked,
    runs: int = 10_000,
    seed: str | int | None = None,
    progress: Callable[[int], object] | None = None,
) -> Estimate:
    """Take the last command `runs` times, each from the same start. The commands are those of `odds_of`.

    A seed repeats its counts; without one, a fresh one is made and returned. The scene's own keys are not
    used. `progress` is called from time to time with the number of runs that are done.
    """
    if not 1 <= runs <= MAX_RUNS:
        raise Malformed("out-of-range", field="runs", low=1, high=MAX_RUNS)
    seed = fresh_seed() if seed is None else str(seed)
    endings, rolls = Counter[Ending](), 0
    with asking(scene, commands) as question:
        if has_consequences(question):
            return sampled_consequences(question, runs, seed, progress)
        for batch in _batches(question, runs, seed):
            endings += batch.endings
            rolls += batch.rolls
            if progress is not None:
                progress(endings.total())
        fields = summed_up(endings, question.outcomes, question.participants)
    return Estimate(runs, seed, rolls=rolls / runs, **fields)


def _batches(question: Question, runs: int, seed: str) -> Iterable[Batch]:
    """Sample a model if one can be built, and otherwise play the runs out by the rules."""
    budget = Budget(SAMPLED, "beyond-reach")
    try:
        model = fast_model(question, budget) or general_model(question, Budget(EXACT))
        batches = model.sample(runs, Sampler(seed))
        return list(batches) if isinstance(model, Chain) else batches  # A chain is built as it is sampled.
    except NoOdds as refusal:
        if not refusal.can_be_simulated:
            raise
    once = _one_run(question, Sampler(seed), budget)
    return (Batch.of(once() for _ in range(size)) for size in slow_sizes(runs))


def _one_run(question: Question, sampler: Sampler, budget: Budget) -> Callable[[], tuple[Ending, int]]:
    command = question.command
    if isinstance(command, Finish):
        finishing, draft = Finishing(question.table, command, budget), rehearsal(question.table, sampler)
        return lambda: finishing.played_out(draft)
    if not isinstance(command, OneRoll):
        raise NoOdds("beyond-reach")
    table, roll = planned(question, command)
    table = Table(table.state, table.rules, sampler)
    return lambda: (Ending(known(rolled(table, roll).outcome)), 1)
