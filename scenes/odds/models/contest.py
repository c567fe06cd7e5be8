"""Contests in which the best rank wins and those who tie roll again, for as long as it takes.

Nothing here goes through every combination of faces. For each rank, it counts the ways in which a group has
that rank and the rest are below it. Entrants who roll alike are counted together.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from math import comb, prod
from typing import NamedTuple

from ....events import RollEvent, Standing
from ...refusals import Refused
from ...rules.attribute_dice.contests import rank
from ...rules.finish import MAX_ROLLS
from ...rules.table import known
from ..answers import Ending
from ..budget import Budget
from ..refusals import NoOdds
from ..roller import Roller
from .chain import Chain
from .model import Model, Solution

Rank = tuple[int, ...]
Ranks = tuple[tuple[Rank, int], ...]
"""The ways in which a roll gets each rank."""

Group = tuple[tuple[int, int], ...]
"""Some entrants: the number of a sort, and how many there are of it."""


class Entrant(NamedTuple):
    first: Ranks
    """In the round under way. One who has rolled in it has a single rank."""
    again: Ranks | Refused

    def tie_break(self) -> Ranks:
        """Fields that fit no tie-break (K3) are a mistake in the question, once a tie can happen."""
        if isinstance(self.again, Refused):
            raise self.again
        return self.again


@dataclass(frozen=True, slots=True)
class Contest:
    tiers: list[dict[str, Entrant]]
    """Those who are level so far, best first."""
    waiting: int
    outcome: str
    every_tie: bool = False
    """Whether ties below the first place are broken too."""
    failing: frozenset[Rank] = frozenset()
    """The ranks that end it as a failure if nobody does better in this round."""

    def solve(self, budget: Budget) -> Solution:
        ties = [_Ties(self, tier, budget) for tier in self.tiers]
        extra = sum(tier.extra_rolls() for tier in ties)
        if self.waiting + 2 * extra > MAX_ROLLS:  # The limit would no longer be out of reach.
            raise NoOdds("too-large")
        chances = {Ending(self.outcome, who): chance for who, chance in ties[0].winners().items()}
        return Solution(
            chances | {Ending("failure"): Fraction(1) - sum(chances.values())}, self.waiting + extra
        )


def contest(roller: Roller) -> Model:
    return _model(roller, rank, "won", every_tie=False)


def initiative(roller: Roller) -> Model:
    return _model(roller, lambda roll: (known(roll.total),), "ordered", every_tie=True)


def _model(roller: Roller, rank_of: Callable[[RollEvent], Rank], outcome: str, *, every_tie: bool) -> Model:
    challenge = roller.challenge
    plans, stop = roller.plan_each(challenge.waiting)
    if stop is not None:
        return Chain.of_one([(1, len(plans), stop)])
    failing: set[Rank] = set()
    can_fail = not (challenge.standing.tiers or challenge.terms.ranked)

    def ranks(falls: list[tuple[int, RollEvent]]) -> Ranks:
        ways: Counter[Rank] = Counter()
        for count, roll in falls:
            ways[rank_of(roll)] += count
        failing.update(rank_of(roll) for _, roll in falls if can_fail and roll.outcome == "failure")
        return tuple(sorted(ways.items()))

    def entrant(who: str) -> Entrant:
        now = ranks(roller.throws(plans[who]) if who in plans else [(1, challenge.latest[who])])
        first = {who: challenge.first.get(who) or plans[who]}
        try:
            again = roller.plan(who, standing=Standing((who,), tiers=((who,),)), first=first, tries={})
        except Refused as refusal:
            return Entrant(now, refusal)
        return Entrant(now, ranks(roller.throws(again)))

    placed = Entrant((((), 1),), ())
    tiers = [
        {who: entrant(who) if len(tier) > 1 else placed for who in tier}
        for tier in challenge.standing.tiers or (challenge.terms.who,)
    ]
    return Contest(tiers, len(plans), outcome, every_tie, frozenset(failing))


class _Ties:
    """One tier, and every tie that can come of it. A tie of the same group again is a geometric series."""

    def __init__(self, contest: Contest, tier: dict[str, Entrant], budget: Budget) -> None:
        self._contest, self._tier, self._budget = contest, tier, budget
        self._counts = Counter(tier.values())
        self._sorts = list(self._counts)
        self._everyone: Group = tuple(enumerate(self._counts.values()))
        self._shares: dict[Group, dict[int, Fraction]] = {}
        self._rolls: dict[Group, float] = {}

    def winners(self) -> dict[str, Fraction]:
        ways, level = self._level(self._everyone, first=True, on_top=True)
        shares = self._shared_out(level, ways)
        each = {one: shares.get(sort, Fraction()) / self._counts[one] for sort, one in enumerate(self._sorts)}
        return {who: each[entrant] for who, entrant in self._tier.items()}

    def extra_rolls(self) -> float:
        ways, level = self._level(self._everyone, first=True, on_top=not self._contest.every_tie)
        return self._rolls_after(level, ways)

    def _shares_in(self, tied: Group) -> dict[int, Fraction]:
        """The chance that the winner of a tie is of each sort."""
        if len(tied) == 1:
            return {tied[0][0]: Fraction(1)}
        if tied not in self._shares:
            ways, level = self._level(tied, first=False, on_top=True)
            self._shares[tied] = self._shared_out(level, ways - level.pop(tied, 0))
        return self._shares[tied]

    def _shared_out(self, level: dict[Group, int], all_ways: int) -> dict[int, Fraction]:
        shares: defaultdict[int, Fraction] = defaultdict(Fraction)
        for group in sorted(level, key=_size):
            for sort, share in self._shares_in(group).items():
                shares[sort] = self._budget.spend_on(shares[sort] + share * level[group])
        return {sort: share / all_ways for sort, share in shares.items()}

    def _rolls_in(self, tied: Group) -> float:
        if tied not in self._rolls:
            ways, level = self._level(tied, first=False, on_top=not self._contest.every_tie)
            again = level.pop(tied, 0) / ways
            self._rolls[tied] = (_size(tied) + self._rolls_after(level, ways)) / (1 - again)
        return self._rolls[tied]

    def _rolls_after(self, level: dict[Group, int], all_ways: int) -> float:
        # Smallest first, so that each group finds its parts worked out, and the recursion stays shallow.
        ties = (group for group in sorted(level, key=_size) if _size(group) > 1)
        return sum(level[group] / all_ways * self._rolls_in(group) for group in ties)

    def _level(self, group: Group, *, first: bool, on_top: bool) -> tuple[int, dict[Group, int]]:
        """All the ways of a round, and those in which just some share a rank, `on_top` or anywhere."""
        dice = {
            sort: dict(self._sorts[sort].first if first else self._sorts[sort].tie_break())
            for sort, _ in group
        }
        totals = {sort: sum(ranks.values()) for sort, ranks in dice.items()}
        below = dict.fromkeys(dice, 0)
        level: defaultdict[Group, int] = defaultdict(int)
        for place in sorted({place for ranks in dice.values() for place in ranks}):
            self._budget.spend(2 * len(group))
            at = {sort: ranks.get(place, 0) for sort, ranks in dice.items()}
            apart = below if on_top else {sort: totals[sort] - at[sort] for sort in dice}
            if not (first and place in self._contest.failing):
                for part, ways in self._parts(group, at, apart):
                    level[part] += ways
            below = {sort: below[sort] + at[sort] for sort in dice}
        level.pop((), None)
        return prod(totals[sort] ** count for sort, count in group), level

    def _parts(self, group: Group, at: dict[int, int], apart: dict[int, int]) -> Iterator[tuple[Group, int]]:
        """Each part of a group, with the ways in which it is `at` a rank while the rest are `apart`."""
        others = prod(apart[sort] ** count for sort, count in group if not at[sort])
        parts: list[tuple[Group, int]] = [((), others)] if others else []
        for sort, count in group:
            if at[sort] and parts:
                taking = range(count + 1) if apart[sort] else [count]
                self._budget.spend(len(parts) * len(taking) * (2 + count // 30))
                choices = [
                    (
                        ((sort, some),) if some else (),
                        comb(count, some) * at[sort] ** some * apart[sort] ** (count - some),
                    )
                    for some in taking
                ]
                parts = [(part + more, ways * times) for part, ways in parts for more, times in choices]
        return iter(parts)


def _size(group: Group) -> int:
    return sum(count for _, count in group)
