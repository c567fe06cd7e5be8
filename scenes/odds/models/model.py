"""What every model can do."""

from collections import Counter
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import NamedTuple, Protocol, Self

from ..answers import CutOff, Ending
from ..budget import Budget
from ..sampler import Sampler

_BETWEEN_REPORTS = 500


class Solution(NamedTuple):
    chances: dict[Ending, Fraction]
    rolls: float
    cut_off: CutOff | None = None


class Batch(NamedTuple):
    endings: Counter[Ending]
    rolls: int

    @classmethod
    def of(cls, runs: Iterable[tuple[Ending, int]]) -> Self:
        """From each run's ending and number of rolls."""
        endings, rolls = zip(*runs, strict=True)
        return cls(Counter(endings), sum(rolls))


def slow_sizes(runs: int) -> Iterator[int]:
    """The runs in each batch, when they are played one by one."""
    return (min(_BETWEEN_REPORTS, runs - done) for done in range(0, runs, _BETWEEN_REPORTS))


class Model(Protocol):
    """The chances of a question, in a form that can be solved or sampled."""

    def solve(self, budget: Budget) -> Solution: ...

    def sample(self, runs: int, sampler: Sampler) -> Iterator[Batch]: ...
