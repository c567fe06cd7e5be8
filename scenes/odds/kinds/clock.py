"""A `clock`. Rolls can only fill it, so the question is how many that takes (G7)."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from math import lcm

from ...rules.finish import MAX_ROLLS
from ..answers import Ending
from ..budget import EXACT, Budget, NoOdds
from ..finishing import Finishing
from ..models.model import Batch, Chain, Model, Solution
from ..sampler import Sampler
from .successes import Race

_LIKELY = Fraction(95, 100)
"""The chance of being full at which the list by number of rolls ends."""


@dataclass(frozen=True, slots=True)
class _Filling:
    chain: Chain

    def solve(self, budget: Budget) -> Solution:
        solution = self.chain.solve(budget)
        if solution.chances.get(Ending("success"), 0) > _LIKELY:
            with suppress(NoOdds):  # The rest of the answer stands without it.
                return solution._replace(within=dict(self._full_within(Budget(EXACT // 2))))
        return solution

    def sample(self, runs: int, sampler: Sampler) -> Iterator[Batch]:
        return iter(list(self.chain.sample(runs, sampler)))  # A refusal must come before the first batch.

    def _full_within(self, budget: Budget) -> Iterator[tuple[int, Fraction]]:
        """Each number of rolls that may be enough, with the chance that it is."""
        ahead: dict[Hashable, int] = {self.chain.start: 1}
        full, all_ways = 0, 1
        for rolls in range(1, MAX_ROLLS + 1):
            forks = [(weight, self.chain.fork(position)) for position, weight in ahead.items()]
            scale, ahead = lcm(*{fork.ways for _, fork in forks}), defaultdict[Hashable, int](int)
            full, all_ways = full * scale, all_ways * scale
            for weight, fork in forks:
                for ways, _, target in fork.moves:
                    if type(target) is not Ending:
                        ahead[target] += weight * ways * (scale // fork.ways)
                    elif target.outcome == "success":
                        full += weight * ways * (scale // fork.ways)
            if chance := budget.spend_on(Fraction(full, all_ways), times=1 + len(forks)):
                yield rolls, chance
            if chance >= _LIKELY:
                return


def clock(finishing: Finishing) -> Model:
    chain = Race(finishing).chain()
    return _Filling(Chain(chain.start, cache(chain.fork), loops=True))
