"""The odds, or the estimate, that a walk of a step's consequences comes to."""

from collections import Counter
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, TypeVar

from ...commands import Attack, Continue, Damage, Pass, Play, React, Test, Use
from ...rules.consequences.using import attack_of
from ...rules.engine.stage import sheet_of
from ..answers import Estimate, Fate, Odds
from ..budget import SAMPLED, Budget, CutOff, NoOdds
from ..question import Question
from ..sampler import Sampler
from ..throws import FacesNeeded
from .walk import ConsequenceWalk, Figure, Prospect
from .world import Crowd

N = TypeVar("N", int, Fraction)

_RUNS_AT_ONCE = 20_000


def has_consequences(question: Question) -> bool:
    """True if the question is about what a step sets off, and not about one roll or a challenge."""
    command, waiting = question.command, question.table.state.waiting
    if isinstance(command, Test | Play):
        return waiting is not None
    return isinstance(command, Use | Attack | Damage | React | Pass | Continue)


def solved_consequences(question: Question, budget: Budget) -> Odds:
    walk = _walk(question, budget)
    prospect = walk.prospect()
    budget.spend_on(Fraction(1, prospect.ways), times=len(prospect.dealt))
    fields = _fields(question, walk, prospect, lambda ways: Fraction(ways, prospect.ways))
    return Odds(cut_off=_cut_off(walk, prospect, budget.cut_off(fields["rolls"])), **fields)


def sampled_consequences(
    question: Question, runs: int, seed: str, progress: Callable[[int], object] | None
) -> Estimate:
    try:
        return _sampled(question, runs, seed, progress)
    except FacesNeeded:
        return _sampled(question._replace(general=True), runs, seed, progress)


def _sampled(question: Question, runs: int, seed: str, progress: Callable[[int], object] | None) -> Estimate:
    walk, sampler = _walk(question, Budget(SAMPLED)), Sampler(seed)
    sums, dealt, healed = Counter[Figure](), Counter[int](), Counter[int]()
    for done in range(0, runs, _RUNS_AT_ONCE):
        size = min(_RUNS_AT_ONCE, runs - done)
        found = walk.prospect(Crowd(size, sampler))
        for so_far, more in ((dealt, found.dealt), (healed, found.healed)):
            so_far.update({amount: ways * size // found.ways for amount, ways in more.items()})
        sums.update({figure: amount * size // found.ways for figure, amount in found.sums.items()})
        if progress is not None:
            progress(done + size)
    return Estimate(runs, seed, **_fields(question, walk, Prospect(runs, sums, dealt, healed), int))


def _walk(question: Question, budget: Budget) -> ConsequenceWalk:
    command, rules = question.command, question.table.rules
    if type(command) in rules.commands and not isinstance(command, Test | Play):
        raise NoOdds("own-rule", do=command.do, rules=rules.name)
    waiting = question.table.state.waiting
    if waiting is not None and waiting.awaits == "test" and waiting.target is waiting.source is None:
        raise NoOdds("order-awaited", who=waiting.who)
    return ConsequenceWalk(question, budget)


def _fields(
    question: Question, walk: ConsequenceWalk, prospect: Prospect, share: Callable[[int], N]
) -> dict[str, Any]:
    """The fields that `Odds` and `Estimate` share. `share` turns ways into a chance or a count."""
    command, sums = question.command, prospect.sums
    if isinstance(command, Continue | Use | Attack) and (walk.is_unpaid or not walk.targets):
        raise NoOdds("sets-nothing-off", do=command.do)

    def table_of(ways: Mapping[int, int]) -> dict[int, N]:
        return {amount: share(ways[amount]) for amount in sorted(ways)}

    dealt, healed = table_of(prospect.dealt), table_of(prospect.healed) if any(prospect.healed) else {}
    counts = {word: ways for word in walk.table.rules.outcomes if (ways := sums.get(("outcome", word)))}
    outcomes = {word: share(ways) for word, ways in counts.items()}
    if not counts:
        outcomes = {str(amount): one for amount, one in (dealt if any(dealt) else healed or dealt).items()}
    elif unrolled := prospect.ways - sum(counts.values()):
        outcomes["unrolled"] = share(unrolled)
    fields: dict[str, Any] = {
        "outcomes": outcomes,
        "winners": {},
        "rolls": sums["rolls", ""] / prospect.ways,
        "cancelled": share(ways) if (ways := sums.get(("cancelled", ""))) else None,
        "saver": walk.saver,
        "assumed": tuple(map(str, walk.world.assumed.values())),
    }
    if (
        isinstance(command, Attack)
        and attack_of(walk.table.character(command.who), command.name).damage is None
    ):
        return fields
    touched = (
        who for (figure, who), amount in sums.items() if amount and figure in ("dealt", "healed", "down")
    )
    fates = {who: _fate(walk, prospect, who, share) for who in (*walk.targets, *filter(None, touched))}
    target = next(iter(walk.targets), None)
    down = None if target is None else fates[target].down
    return fields | {"totals": dealt, "healed": healed, "target": target, "down": down, "fates": fates}


def _fate(walk: ConsequenceWalk, prospect: Prospect, who: str, share: Callable[[int], N]) -> Fate[N]:
    character, sums, ways = walk.table.state.cast[who], prospect.sums, prospect.ways
    down = (
        share(character.down * ways + sums.get(("down", who), 0)) if sheet_of(character).resources else None
    )
    return Fate(sums.get(("dealt", who), 0) / ways, sums.get(("healed", who), 0) / ways, down)


def _cut_off(walk: ConsequenceWalk, prospect: Prospect, of_tests: CutOff | None) -> CutOff | None:
    """The least depth to which exploding dice were followed, and a bound on the chance of going further."""
    rolled = (
        (walk.world.cut_off(name), ways)
        for (figure, name), ways in prospect.sums.items()
        if figure == "formula"
    )
    cuts = [(cut, max(1, ways / prospect.ways)) for cut, ways in rolled if cut is not None]
    cuts += [] if of_tests is None else [(of_tests, 1)]
    if not cuts:
        return None
    return CutOff(min(cut.depth for cut, _ in cuts), sum(cut.chance * times for cut, times in cuts))
