"""In how many ways a formula comes to each total together with each *tally* of its faces.

A tally holds how many dice show certain faces, and what the dice at certain places show. Each of these has
its own bits in one integer, so the tally of several dice is the sum of theirs.
"""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from ...dice.arithmetic import Formula, Product, Sum
from ...dice.groups import Group
from ..budget import Budget, CutOff
from . import OPERATIONS, dice_and_cut_off
from .groups import group_ways

_BITS = 32

Tallied = dict[tuple[int, int], int]
"""The ways of each value with each tally."""


class Layout:
    """Where a tally holds the count of each of some faces, and the face at each of some places (from 0)."""

    def __init__(self, faces: Iterable[int], places: Iterable[int]) -> None:
        self.faces = {face: _BITS * at for at, face in enumerate(faces)}
        self.places = {place: _BITS * at for at, place in enumerate(places, len(self.faces))}

    def of_die(self, face: int, place: int | None = None) -> int:
        counted = 1 << self.faces[face] if face in self.faces else 0
        return counted + (face + 1 << self.places[place] if place in self.places else 0)  # Fate dice show -1.

    def count(self, tally: int, face: int) -> int:
        return (tally >> self.faces[face]) % (1 << _BITS)

    def face(self, tally: int, place: int) -> int:
        return (tally >> self.places[place]) % (1 << _BITS) - 1


def settled_places(formula: Formula) -> int:
    """How many of a formula's dice are rolled before any can be rerolled or added."""
    places = 0
    for group in formula.groups:
        places += group.number
        if group.reroll or group.explode:
            break
    return places


def tallies_of(
    formula: Formula, layout: Layout, budget: Budget, *, with_totals: bool = True
) -> tuple[Tallied, CutOff | None]:
    """The ways of each total and tally. The layout's places must be among the `settled_places`.

    Without totals, which may be many, each counts as 0.
    """
    dice, cut_off = dice_and_cut_off(formula, budget)
    depth, place = 0 if cut_off is None else cut_off.depth, 0

    def ways_of(node: Sum | Product | Group) -> Tallied:
        nonlocal place
        if isinstance(node, Group):
            places, place = range(place, place + node.number), place + node.number
            if any(face in node.faces for face in layout.faces) or any(at in places for at in layout.places):
                return _Pool(node, layout, depth, budget, with_totals).rolled_at(places)
            totals = group_ways(node, dice[node], depth, budget) if with_totals else {0: 1}
            return {(total, 0): ways for total, ways in totals.items()}
        if isinstance(node, Sum):
            if node.lone_group and not node.constant:
                return ways_of(node.parts[0][1])
            start = node.constant
            steps = [(operator.add if sign > 0 else operator.sub, part) for sign, part in node.parts]
        else:
            start, steps = 1, [(OPERATIONS[symbol], factor) for symbol, factor in node.factors]
        ways = {(start * with_totals, 0): 1}
        for operation, part in steps:
            ways = _combined(ways, ways_of(part), operation if with_totals else operator.add, budget)
        return ways

    return ways_of(formula.sum), cut_off


def _combined(
    first: Tallied, second: Tallied, operation: Callable[[int, int], int], budget: Budget
) -> Tallied:
    budget.spend(len(first) * len(second) // 2)
    both: Tallied = defaultdict(int)
    for (left, tally), ways in first.items():
        for (right, other_tally), other_ways in second.items():
            both[operation(left, right), tally + other_tally] += ways * other_ways
    return both


_Dice = dict[tuple[int, tuple[int, ...], int], int]
"""The ways of some dice, by the worth of those that surely count, the values of the extreme ones that the
group's selection will keep or drop, and their tally."""


class _Selector(NamedTuple):
    """Adds dice together, holding apart the few highest or lowest."""

    worth_of: Callable[[int], int]
    held: int = 0
    highest: bool = False
    keeps: bool = False
    """True if only the held dice count, and False if only the others do."""

    def one(self, value: int) -> tuple[int, tuple[int, ...]]:
        return (0, (value,)) if self.held else (self.worth_of(value), ())

    def together(self, first: _Dice, second: _Dice, budget: Budget) -> _Dice:
        budget.spend(len(first) * len(second) * (2 if self.held else 1) // 2)
        both: _Dice = defaultdict(int)
        merged: dict[tuple[tuple[int, ...], tuple[int, ...]], tuple[int, tuple[int, ...]]] = {}
        for (worth, held, tally), ways in first.items():
            for (other_worth, others, other_tally), other_ways in second.items():
                if (found := merged.get((held, others))) is None:
                    found = merged[held, others] = self._merged(held + others)
                both[worth + other_worth + found[0], found[1], tally + other_tally] += ways * other_ways
        return both

    def _merged(self, values: Sequence[int]) -> tuple[int, tuple[int, ...]]:
        ranked = sorted(values, reverse=self.highest)
        return 0 if self.keeps else sum(map(self.worth_of, ranked[self.held :])), tuple(ranked[: self.held])

    def totals(self, dice: _Dice) -> Tallied:
        found: Tallied = defaultdict(int)
        for (worth, held, tally), ways in dice.items():
            found[sum(map(self.worth_of, held)) if self.keeps else worth, tally] += ways
        return found


_ADDING, _WORTHLESS = _Selector(int), _Selector((0).__mul__)


class _Pool:
    """One group of a formula, some of whose faces are tallied."""

    def __init__(self, group: Group, layout: Layout, depth: int, budget: Budget, with_totals: bool) -> None:
        self._group, self._layout, self._budget = group, layout, budget
        self._depth, self._exploding = depth if group.explode else 0, group.matching(group.explode)
        if not with_totals:
            self._selector = _WORTHLESS
        elif (selection := group.selection) is None:
            self._selector = _Selector(group.worth_of)
        else:
            keeps = selection.suffix[0] == "k"
            self._selector = _Selector(group.worth_of, selection.dice, selection.suffix[1] == "h", keeps)

    def rolled_at(self, places: range) -> Tallied:
        unplaced = self._die(None)
        pool: _Dice = {(0, (), 0): 1}
        for place in places:
            die = self._die(place) if place in self._layout.places else unplaced
            pool = die if place == places.start else self._selector.together(pool, die, self._budget)
        return self._selector.totals(pool)

    def _die(self, place: int | None) -> _Dice:
        """A die that is first rolled at a place, with all that it calls for."""
        if not self._group.compounds:
            return self._with_added_dice(place, self._selector)
        found: _Dice = defaultdict(int)
        for (value, _, tally), ways in self._with_added_dice(place, _ADDING).items():
            found[*self._selector.one(value), tally] += ways
        return found

    def _with_added_dice(self, place: int | None, selector: _Selector) -> _Dice:
        """As in `group_ways`, the die that is added at the last depth counts as it fell."""
        later: _Dice | None = None
        for depth in range(self._depth, -1, -1):
            stops: _Dice = defaultdict(int)
            goes_on: _Dice = defaultdict(int)
            for (face, tally), ways in self._faces(None if depth else place).items():
                (goes_on if later and face in self._exploding else stops)[*selector.one(face), tally] += ways
            if later is None:
                later = stops
            else:
                all_ways, later = sum(later.values()), selector.together(goes_on, later, self._budget)
                for key, ways in stops.items():
                    later[key] += ways * all_ways
        assert later is not None
        return later

    def _faces(self, place: int | None) -> Tallied:
        """The face that a die shows once its rerolls are over, with the tally of all that it showed."""
        group, layout, again = self._group, self._layout, self._group.matching(self._group.reroll)
        self._budget.spend(len(group.faces) * (1 + len(again)) * (1 + len(layout.faces) // 50))
        if not group.once and any(face in again for face in layout.faces):
            self._budget.give_up()  # There is no last count of a face that is rerolled for ever.
        last = group.faces if group.once else [face for face in group.faces if face not in again]
        found: Tallied = defaultdict(int)
        for first in group.faces:
            tally = layout.of_die(first, place)
            if first not in again:
                found[first, tally] += len(last) if again else 1
            for face in last if first in again else ():
                found[face, tally + layout.of_die(face)] += 1
        return found
