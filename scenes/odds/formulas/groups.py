"""The ways in which one group of a formula comes to each total.

For speed, counts may be *packed* side by side in one long integer, `width` bytes to each total. Adding two
of those adds their counts, shifting one raises every total, and multiplying two adds up their dice.
"""

import operator
from collections import defaultdict
from collections.abc import Callable
from fractions import Fraction
from math import comb, gcd
from typing import NamedTuple, Self

from ...dice.groups import Group, Selection
from ..budget import Budget

Ways = dict[int, int]


def combined(first: Ways, second: Ways, operation: Callable[[int, int], int], budget: Budget) -> Ways:
    """Apply an operation to every total of one table with every total of the other."""
    sizes = (1 + max(ways.values()).bit_length() // 250 for ways in (first, second))
    budget.spend(len(first) * len(second) * next(sizes) * next(sizes) // 4)
    both: Ways = {}
    for left, ways in first.items():
        for right, other_ways in second.items():
            total = operation(left, right)
            both[total] = both.get(total, 0) + ways * other_ways
    return both


def added_up(die: Ways, number: int, budget: Budget) -> Ways:
    """The ways of each sum of so many like dice."""
    if number == 1:
        return die
    common = gcd(*die.values())
    die = {total: ways // common for total, ways in die.items()}
    low, high, width = min(die), max(die), width_for(sum(die.values()), number)
    budget.spend(int((width * (high - low + 1) * number) ** 1.585) // 4000)  # Karatsuba's exponent.
    counts = b"".join([die.get(total, 0).to_bytes(width, "little") for total in range(low, high + 1)])
    return unpacked(int.from_bytes(counts, "little") ** number, low * number, width, budget)


def width_for(ways: int, dice: int) -> int:
    """The bytes that hold any count for so many dice, each of which falls in so many ways."""
    return (ways**dice).bit_length() // 8 + 1


def unpacked(packed: int, lowest: int, width: int, budget: Budget) -> Ways:
    data = packed.to_bytes(packed.bit_length() // 8 + 1, "little")
    budget.spend(len(data) // width)
    counts = (int.from_bytes(data[at : at + width], "little") for at in range(0, len(data), width))
    return {total: count for total, count in enumerate(counts, lowest) if count}


class Die(NamedTuple):
    """One die of a group, once its rerolls are over."""

    ways: Ways
    """The ways in which the die shows each face."""
    worths: dict[int, int]
    """What each face adds, if it is kept."""
    exploding: range
    explodes: Fraction

    @classmethod
    def of(cls, group: Group, budget: Budget) -> Self:
        faces, again, exploding = group.faces, group.matching(group.reroll), group.matching(group.explode)
        budget.spend(2 * len(faces))
        if group.once:
            ways = {face: len(again) + len(faces) * (face not in again) for face in faces}
        else:
            ways = {face: 1 for face in faces if face not in again}
        worths = {face: group.worth_of(face) for face in ways}
        explodes = Fraction(sum(ways.get(face, 0) for face in exploding), sum(ways.values()))
        return cls(ways, worths, exploding, explodes)


def group_ways(group: Group, die: Die, depth: int, budget: Budget) -> Ways:
    """The ways of each total, when each die may add `depth` more and the last of those counts as it fell."""
    if not group.number:
        return {0: 1}
    depth = depth if die.explodes else 0
    if group.compounds:
        die, depth = _compounded(group, die, depth, budget), 0
    if group.selection is None:
        return added_up(_with_added_dice(die, depth, budget), group.number, budget)
    return _kept(group.number, die, group.selection, depth, budget)


def _compounded(group: Group, die: Die, depth: int, budget: Budget) -> Die:
    """A die that never explodes, whose faces are the sums that a compounding die can reach."""
    ways = _with_added_dice(die._replace(worths={face: face for face in die.ways}), depth, budget)
    budget.spend(len(ways))
    return Die(ways, {value: group.worth_of(value) for value in ways}, range(0), Fraction())


def _with_added_dice(die: Die, depth: int, budget: Budget) -> Ways:
    any_face, stops, goes_on = (defaultdict[int, int](int) for _ in range(3))
    for face, ways in die.ways.items():
        any_face[die.worths[face]] += ways
        (goes_on if face in die.exploding else stops)[die.worths[face]] += ways
    run: Ways = any_face
    for _ in range(depth):
        later_ways, run = sum(run.values()), combined(goes_on, run, operator.add, budget)
        for worth, ways in stops.items():
            run[worth] = run.get(worth, 0) + ways * later_ways
    return run


def _pools(number: int, die: Die, depth: int, budget: Budget) -> dict[tuple[int, int], int]:
    """The weight of each number of dice that stop and that explode, leaving out which faces they show."""
    if not depth:
        return {(number, 0): 1}
    all_ways = sum(die.ways.values())
    runs = {(1, added): all_ways ** (depth - added) for added in range(depth + 1)} | {(0, depth + 1): 1}
    pools = {(0, 0): 1}
    for _ in range(number):
        budget.spend(len(pools) * len(runs))
        before, pools = pools, defaultdict[tuple[int, int], int](int)
        for (stopped, exploded), weight in before.items():
            for (stops, explodes), ways in runs.items():
                pools[stopped + stops, exploded + explodes] += weight * ways
    return pools


def _kept(number: int, die: Die, selection: Selection, depth: int, budget: Budget) -> Ways:
    """Go through the faces from the first that would be kept, choosing how many dice show each.

    A position is the dice of each sort that have no face yet, and how many are still to be kept. Its ways are
    packed. Once none is to be kept, the other dice only multiply the ways.
    """
    pools, low = _pools(number, die, depth, budget), min(die.worths.values())
    width = width_for(sum(die.ways.values()), number * (depth + 1))
    lowest, bits = min(selection.kept_of(sum(pool)) * low for pool in pools), 8 * width
    ahead = {
        (*pool, wanted): weight << bits * (wanted * low - lowest)
        for pool, weight in pools.items()
        for wanted in [selection.kept_of(sum(pool))]
    }
    left = [
        sum(ways for face, ways in die.ways.items() if (face in die.exploding) == sort) for sort in (0, 1)
    ]
    done = 0
    for face in sorted(die.ways, reverse=selection.keeps_highest):
        ways, shift, sort = die.ways[face], bits * (die.worths[face] - low), face in die.exploding
        left[sort] -= ways
        behind, ahead = ahead, defaultdict[tuple[int, int, int], int](int)
        for (stopped, exploded, wanted), packed in behind.items():
            budget.spend((wanted + 1) * (2 + (packed.bit_length() + shift * wanted) * (8 + width) // 100_000))
            free, others = (exploded, stopped) if sort else (stopped, exploded)
            enough = (left[sort] + ways) ** free
            for showing in range(min(free + 1, wanted)):
                chosen = comb(free, showing) * ways**showing
                if rest := left[sort] ** (free - showing):
                    enough -= chosen * rest
                    pool = (stopped, free - showing) if sort else (free - showing, exploded)
                    ahead[*pool, wanted - showing] += packed * chosen << shift * showing
            done += packed * (enough * left[not sort] ** others) << shift * wanted
    return unpacked(done, lowest, width, budget)
