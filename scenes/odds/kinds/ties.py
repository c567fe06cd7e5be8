"""Who comes first when ties are rolled again for as long as it takes, and how many rolls that needs.

Nothing here goes through every combination of faces. For each rank, it counts the ways in which a group has
that rank and the rest do not. Entrants who roll alike are one *sort*, and are counted together. A group that
ties again is a geometric series, so that case is left out and the others are scaled up. Any other tie is
smaller than the one it came from, so one pass from the largest to the smallest settles them all.
"""

from collections import Counter, defaultdict
from fractions import Fraction
from math import comb, lcm, prod
from typing import NamedTuple

from ...refusals import Refused
from ..budget import Budget

Rank = tuple[int, ...]
Ranks = tuple[tuple[Rank, int], ...]
"""The ways in which a roll gets each rank."""

Group = tuple[tuple[int, int], ...]
"""Some entrants: the number of a sort, and how many there are of it."""

_TOO_RARE = 1e-18
"""A tie this rare cannot change the average number of rolls within a float's precision."""


class Entrant(NamedTuple):
    first: Ranks
    """The ranks of the round under way. An entrant who has rolled in it has only one."""
    again: Ranks | Refused

    def tie_break(self) -> Ranks:
        """The ranks of a tie-break. Raises if the question's fields allow the entrant none (K3)."""
        if isinstance(self.again, Refused):
            raise self.again
        return self.again


class _Round(NamedTuple):
    ways: int
    """All the ways, less those in which a tie-break changes nothing."""
    level: dict[Group, int]
    """The ways in which just the entrants of each group share a rank."""


class Ties:
    def __init__(self, entrants: dict[str, Entrant], failing: frozenset[Rank], budget: Budget) -> None:
        """Nobody wins if the best rank of the first round is one of the `failing`."""
        self._entrants, self._failing, self._budget = entrants, failing, budget
        self._counts = Counter(entrants.values())
        self._sorts = list(self._counts)
        self._everyone: Group = tuple(enumerate(self._counts.values()))
        self._rounds: dict[tuple[Group | None, bool], _Round] = {}

    def winners(self) -> dict[str, Fraction]:
        """Each entrant's chance of coming first. A tie within one sort is won by each of them alike."""
        denominator, level = self._round(None, on_top=True)
        ahead = defaultdict(int, level)
        while mixed := [group for group in ahead if len(group) > 1]:
            largest = max(map(_size, mixed))
            ties = [(ahead.pop(one), self._round(one, on_top=True)) for one in mixed if _size(one) == largest]
            scale = lcm(*{tie.ways for _, tie in ties})
            denominator *= scale
            self._budget.spend_on(Fraction(1, denominator))
            for group in ahead:
                ahead[group] *= scale
            for weight, (all_ways, level) in ties:
                self._budget.spend(len(level) * (1 + denominator.bit_length() // 2000))
                weight *= scale // all_ways
                for group, ways in level.items():
                    ahead[group] += weight * ways
        wins: Counter[Entrant] = Counter()
        for ((sort, _),), weight in ahead.items():
            wins[self._sorts[sort]] += weight
        return {
            who: Fraction(wins[one], denominator * self._counts[one]) for who, one in self._entrants.items()
        }

    def extra_rolls(self, *, every_tie: bool) -> float:
        """The average of the rolls that break ties: all of them, or just that for first place."""
        by_size: defaultdict[int, defaultdict[Group, float]] = defaultdict(lambda: defaultdict(float))
        rolls = 0.0

        def spread(times: float, made: _Round) -> None:
            for group, ways in made.level.items():
                by_size[_size(group)][group] += times * (ways / made.ways)

        spread(1, self._round(None, on_top=not every_tie))
        for size in range(len(self._entrants), 1, -1):
            for group, times in by_size[size].items():
                if times > _TOO_RARE:
                    tie = self._round(group, on_top=not every_tie)
                    all_ways = prod(_total(self._sorts[sort].tie_break()) ** count for sort, count in group)
                    rolls += times * size * (all_ways / tie.ways)
                    spread(times, tie)
        return rolls

    def _round(self, tied: Group | None, *, on_top: bool) -> _Round:
        """A tie-break, or without `tied` the first round. Ranks are shared `on_top`, or anywhere."""
        if (tied, on_top) in self._rounds:
            return self._rounds[tied, on_top]
        group, sorts = tied or self._everyone, self._sorts
        dice = {sort: dict(sorts[sort].tie_break() if tied else sorts[sort].first) for sort, _ in group}
        totals = {sort: sum(ranks.values()) for sort, ranks in dice.items()}
        below = dict.fromkeys(dice, 0)
        level: defaultdict[Group, int] = defaultdict(int)
        for rank in sorted({rank for ranks in dice.values() for rank in ranks}):
            self._budget.spend(2 * len(group))
            at = {sort: ranks.get(rank, 0) for sort, ranks in dice.items()}
            apart = below if on_top else {sort: totals[sort] - at[sort] for sort in dice}
            if tied or rank not in self._failing:
                for part, ways in self._parts(group, at, apart):
                    level[part] += ways
            below = {sort: below[sort] + at[sort] for sort in dice}
        level.pop((), None)
        all_ways = prod(totals[sort] ** count for sort, count in group)
        made = self._rounds[tied, on_top] = _Round(all_ways - (level.pop(tied, 0) if tied else 0), level)
        return made

    def _parts(self, group: Group, at: dict[int, int], apart: dict[int, int]) -> list[tuple[Group, int]]:
        """Each part of a group, with the ways in which it is `at` a rank while the rest are `apart`."""
        others = prod(apart[sort] ** count for sort, count in group if not at[sort])
        if not others:
            return []
        able = [(sort, count) for sort, count in group if at[sort]]
        size = prod(count + 1 for sort, count in able if apart[sort])
        self._budget.spend(size * (4 + len(able) + _size(group) // 8) // 6)
        parts: list[tuple[Group, int]] = [((), others)]
        for sort, count in able:
            choices: list[tuple[Group, int]] = [
                (
                    ((sort, some),) if some else (),
                    comb(count, some) * at[sort] ** some * apart[sort] ** (count - some),
                )
                for some in (range(count + 1) if apart[sort] else [count])
            ]
            parts = [(part + more, ways * times) for part, ways in parts for more, times in choices]
        return parts


def _size(group: Group) -> int:
    return sum(count for _, count in group)


def _total(ranks: Ranks) -> int:
    return sum(ways for _, ways in ranks)
