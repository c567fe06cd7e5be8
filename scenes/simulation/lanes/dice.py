"""The dice of many runs at once. Each lane gets the faces that `RunDice` gives its run."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ...dice.arithmetic import Formula, Product, Sum
from ...dice.groups import MAX_DICE, Group
from ..run_dice import CELL_BITS, NEXT, Handful, handfuls
from ..slow_path import NotCovered
from .columns import Bools, Ints, Keys, greatest, places

S = TypeVar("S", bound=np.generic)

NO_FACE = -(2**40)
"""Stands for the face of a die that a lane did not roll."""

STEP = np.uint64(NEXT)
_SHIFTS = [np.uint64(bits) for bits in (30, 27, 64 - CELL_BITS, CELL_BITS)]
_FACTORS = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_MOST_SORTED = 200
"""The most dice of a group that does more than add up. Each is a whole column."""


def mixed(numbers: Keys) -> Keys:
    mixed = numbers >> _SHIFTS[0]
    mixed ^= numbers
    mixed *= _FACTORS[0]
    mixed ^= mixed >> _SHIFTS[1]
    mixed *= _FACTORS[1]
    return mixed


def keys_of(seed: int, first: int, size: int) -> Keys:
    return mixed(np.arange(first, first + size, dtype=np.uint64) * STEP + np.uint64(seed))


def cells_of(positions: Keys, ways: Keys | int) -> Ints:
    """How a handful falls in each run. A position is a run's key plus an offset."""
    cells = mixed(positions)
    cells >>= _SHIFTS[2]
    cells *= ways
    cells >>= _SHIFTS[3]
    return cells.view(np.int64)


@lru_cache(maxsize=256)
def _faces_by_cell(handful: Handful) -> Ints:
    """A row for each die of a handful, with its face in each cell."""
    faces = np.indices([len(die) for die in handful.dice]).reshape(len(handful.dice), -1)
    return faces + np.array([die.start for die in handful.dice])[:, None]


@lru_cache(maxsize=256)
def sums_by_cell(handful: Handful) -> Ints:
    return _faces_by_cell(handful).sum(axis=0)


class LaneDice:
    """Dice for some lanes. Their `positions` move on past the numbers that are used."""

    def __init__(self, positions: Keys, *, keeps_faces: bool = False) -> None:
        self.positions, self.size, self._keeps_faces = positions, len(positions), keeps_faces
        self.faces: list[Ints] = []
        """A column for each die so far, with `keeps_faces`."""
        self.count = 0
        """The most dice that any lane has rolled."""

    def _cells(self, ways: int) -> Ints:
        cells = cells_of(self.positions, ways)
        self.positions += STEP
        return cells

    def roll(self, dice: tuple[int, ...]) -> list[Ints]:
        faces: list[Ints] = []
        for handful in handfuls(dice):
            cells = self._cells(handful.ways)
            if len(handful.dice) == 1:
                faces.append(cells + handful.dice[0].start)
            else:
                faces += (row.take(cells) for row in _faces_by_cell(handful))
        self.count += len(dice)
        self.faces += faces if self._keeps_faces else ()
        return faces

    def sum_of(self, dice: tuple[int, ...]) -> Ints:
        if self._keeps_faces or not dice:
            return added(self.roll(dice) or [np.zeros(self.size, np.int64)])
        self.count += len(dice)
        total: Ints | None = None
        for one in handfuls(dice):
            cells = self._cells(one.ways)
            more = sums_by_cell(one).take(cells) if one.dice[1:] else cells + one.dice[0].start
            total = more if total is None else total + more
        assert total is not None
        return total

    def total(self, formula: Formula) -> Ints:
        """What a formula that has dice comes to."""
        if formula.only_adds:
            total = self.sum_of(formula.dice)
            return total + formula.sum.constant if formula.sum.constant else total
        before, total = self.count, self._of_sum(formula.sum)
        if self.count - before > MAX_DICE:  # The rules would have stopped adding dice.
            raise NotCovered("too-many-dice")
        return np.asarray(total)

    def _of_sum(self, whole: Sum) -> Ints | int:
        total = whole.constant
        for sign, part in whole.parts:
            value = self._of_product(part) if isinstance(part, Product) else self._of_group(part)
            total = total + value if sign > 0 else total - value
        return total

    def _of_product(self, product: Product) -> Ints | int:
        value = 1
        for operator, factor in product.factors:
            value = value * self._of_sum(factor) if operator == "*" else value // self._of_sum(factor)
        return value

    def _of_group(self, group: Group) -> Ints:
        """What `Group.roll` gives."""
        dice = (group.sides,) * group.number
        if not dice or group == Group(group.number, group.sides):
            return self.sum_of(dice)
        if group.number > _MOST_SORTED:
            raise NotCovered("too-many-dice")
        values = np.array(self.roll(dice))
        stands = np.ones(values.shape, bool)
        if group.reroll or group.explode:
            values, stands = self._reroll_and_explode(group, values)
        if group.minimum is not None:
            values = np.maximum(values, group.minimum)
        if group.maximum is not None:
            values = np.minimum(values, group.maximum)
        if (selection := group.selection) is not None:
            sign, standing = -1 if selection.keeps_highest else 1, stands.sum(axis=0)
            values = sign * np.sort(np.where(stands, sign * values, -NO_FACE), axis=0)
            kept = (
                np.minimum(selection.dice, standing)
                if selection.suffix[0] == "k"
                else standing - selection.dice
            )
            stands = np.arange(len(values))[:, None] < kept
        if group.success is None:
            return (values * stands).sum(axis=0)
        worth = (_within(values, group.success.among(_ANY_VALUE)) & stands).sum(axis=0)
        if group.failure is not None:
            worth -= (_within(values, group.failure.among(_ANY_VALUE)) & stands).sum(axis=0)
        return worth

    def _reroll_and_explode(self, group: Group, first: Ints) -> tuple[Ints, Bools]:
        """Take each face in turn, and draw the die that it calls for. Gives the values, and which stand."""
        again, more = group.matching(group.reroll), group.matching(group.explode)
        # Each of these has a line for each place in the tray.
        faces, values = first, np.full(first.shape, NO_FACE)
        is_second_try, adds_to = np.zeros(first.shape, bool), np.indices(first.shape)[0]
        counts, lanes, at = np.full(self.size, group.number), np.arange(self.size), 0
        while len(lanes := lanes.compress(counts.take(lanes) > at)):
            face, die = faces[at].take(lanes), adds_to[at].take(lanes)
            rerolls = _within(face, again) & ~is_second_try[at].take(lanes)
            cells = die.compress(~rerolls), lanes.compress(~rerolls)
            values[cells] = values[cells] * (values[cells] != NO_FACE) + face.compress(~rerolls)
            if len(calls := places(rerolls | _within(face, more))):
                calling, rerolls, die = lanes.take(calls), rerolls.take(calls), die.take(calls)
                if greatest(new := counts.take(calling)) == len(faces):
                    faces, values, adds_to = (_with_line(one, NO_FACE) for one in (faces, values, adds_to))
                    is_second_try = _with_line(is_second_try, False)
                positions = self.positions.take(calling)
                self.positions[calling] = positions + STEP
                faces[new, calling] = cells_of(positions, len(group.faces)) + group.faces.start
                is_second_try[new, calling] = rerolls & group.once
                adds_to[new, calling] = np.where(((die != at) | ~rerolls) & group.compounds, die, new)
                counts[calling] += 1
            at += 1
        self.count += len(faces) - group.number
        self.faces += list(faces[group.number :]) if self._keeps_faces else ()
        return values, values != NO_FACE


def _with_line(lines: NDArray[S], value: int) -> NDArray[S]:
    if len(lines) == _MOST_SORTED:
        raise NotCovered("too-many-dice")
    return np.concatenate((lines, np.full_like(lines[:1], value)))


_ANY_VALUE = range(NO_FACE + 1, -NO_FACE)


def _within(values: Ints, wanted: range) -> Bools:
    return (values >= wanted.start) & (values < wanted.stop)


def added(columns: Sequence[Ints]) -> Ints:
    return sum(columns[1:], columns[0])
