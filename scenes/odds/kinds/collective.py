"""A9: everyone rolls once, and only the number of successes counts."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from math import prod

from ....events import RollEvent
from ...rules.kinds.one_round import verdict
from ..models import Batch, Budget, Chain, Ending, Finishing, Model, Sampler, Solution


@dataclass(frozen=True, slots=True)
class _Successes:
    rolls: list[tuple[int, int]]
    """The ways in which each roll fails, and in which it succeeds."""
    endings: list[Ending]
    """By the number of these rolls that succeed."""

    def solve(self, budget: Budget) -> Solution:
        budget.spend(len(self.rolls) ** 2 // 2)
        by_successes = [1]
        for fails, succeeds in self.rolls:
            pairs = zip([*by_successes, 0], [0, *by_successes], strict=True)
            by_successes = [as_many * fails + one_fewer * succeeds for as_many, one_fewer in pairs]
        ways = dict.fromkeys(self.endings, 0)
        for ending, count in zip(self.endings, by_successes, strict=True):
            ways[ending] += count
        all_ways = prod(map(sum, self.rolls))
        return Solution(
            {ending: Fraction(count, all_ways) for ending, count in ways.items()}, len(self.rolls)
        )

    def sample(self, runs: int, sampler: Sampler) -> Iterator[Batch]:
        for size in sampler.sizes(runs, 4):
            successes = sampler.zeros(size)
            for fails, succeeds in self.rolls:
                successes += sampler.rng.integers(fails + succeeds, size=size) < succeeds
            yield Batch(sampler.tally(self.endings, successes), size * len(self.rolls))


def collective(finishing: Finishing) -> Model:
    challenge = finishing.challenge
    plans, stop = finishing.plan_each(challenge.waiting)
    if stop is not None:
        return Chain.of_one([(1, len(plans), stop)])
    lowest = (challenge.balance or 0) - len(plans)
    balances = range(lowest, lowest + 2 * len(plans) + 1, 2)
    endings = [Ending(verdict(balance, len(challenge.terms.who))) for balance in balances]
    return _Successes([_ways(finishing, roll) for roll in plans.values()], endings)


def _ways(finishing: Finishing, roll: RollEvent) -> tuple[int, int]:
    ways = [0, 0]
    for count, one in finishing.verdicts(roll):
        ways[one.outcome == "success"] += count
    return ways[False], ways[True]
