"""Sampling by the real rules, for a question whose model is too large to build."""

from collections.abc import Callable, Iterator
from typing import cast

from ...commands import Finish, Help, Test
from ...rules.common.rolling import judged, thrown
from ...rules.engine.rule_set import Table
from ...rules.engine.stage import known
from ..answers import Ending
from ..budget import Budget
from ..finishing import Finishing, rehearsal
from ..question import Question
from ..sampler import Sampler
from .model import Batch, slow_sizes
from .one_roll import planned


def played_out(question: Question, runs: int, sampler: Sampler, budget: Budget) -> Iterator[Batch]:
    once = _once(question, sampler, budget)
    for size in slow_sizes(runs):
        yield Batch.of(once() for _ in range(size))


def _once(question: Question, sampler: Sampler, budget: Budget) -> Callable[[], tuple[Ending, int]]:
    command = question.command
    if isinstance(command, Finish):
        finishing, draft = Finishing(question.table, command, budget), rehearsal(question.table, sampler)
        return lambda: finishing.rehearsed(draft)
    table, roll = planned(question, cast("Test | Help", command))
    table = Table(table.state, table.rules, sampler)
    return lambda: (Ending(known(judged(table, thrown(table, roll, None)).outcome)), 1)
