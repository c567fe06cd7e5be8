"""`collective`: everyone rolls once, and only the number of successes counts."""

from dataclasses import dataclass
from fractions import Fraction
from math import prod

from ....events import RollEvent
from ...rules.attribute_dice.collective import verdict
from ...rules.kind import succeeded
from ..answers import Ending
from ..budget import Budget
from ..falls import verdicts
from ..roller import Roller
from .chain import Chain
from .model import Model, Solution


@dataclass(frozen=True, slots=True)
class Pool:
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


def pool(roller: Roller) -> Model:
    challenge = roller.challenge
    plans, stop = roller.plan_each(challenge.waiting)
    if stop is not None:
        return Chain.of_one([(1, len(plans), stop)])
    lowest = (challenge.balance or 0) - len(plans)
    balances = range(lowest, lowest + 2 * len(plans) + 1, 2)
    endings = [Ending(verdict(balance, len(challenge.terms.who))) for balance in balances]
    return Pool([_ways(roller, roll) for roll in plans.values()], endings)


def _ways(roller: Roller, roll: RollEvent) -> tuple[int, int]:
    ways = [0, 0]
    for count, one in verdicts(roller.table, roll):
        ways[succeeded(one)] += count
    return ways[False], ways[True]
