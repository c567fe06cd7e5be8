"""The dice of many runs at once, and trees of what a rule makes of each way in which they can fall."""

from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from ....events import Origin
from ...dice.sources import Dice, DieLabel
from ..run_dice import CELL_BITS, NEXT, Handful, handfuls

Ints = NDArray[np.int64]
Keys = NDArray[np.uint64]
Narrow = NDArray[np.signedinteger[Any]]
"""Integers that are no wider than they must be, as narrow ones are quicker."""

STEP = np.uint64(NEXT)
CUT_SHORT = 2**50
"""Added where a tree was cut short, as after a long streak of exploding dice. The rules play such a run."""
END = -1

DEEPEST = 21
"""The most handfuls on the way to a leaf."""
_RAREST = 1e-6
MOST_TRIES = 200_000


def _mixed(numbers: Keys) -> Keys:
    mixed = numbers >> np.uint64(30)
    mixed ^= numbers
    mixed *= np.uint64(0xBF58476D1CE4E5B9)
    mixed ^= mixed >> np.uint64(27)
    mixed *= np.uint64(0x94D049BB133111EB)
    return mixed


def keys_of(seed: int, first: int, size: int) -> Keys:
    return _mixed(np.arange(first, first + size, dtype=np.uint64) * STEP + np.uint64(seed))


def cells_of(positions: Keys, ways: Keys | int) -> Ints:
    """How a handful falls in each run. A position is a run's key plus an offset."""
    cells = _mixed(positions)
    cells >>= np.uint64(64 - CELL_BITS)
    cells *= ways
    cells >>= np.uint64(CELL_BITS)
    return cells.view(np.int64)


class NotCovered(Exception):
    """The fast path cannot give exactly what the rules would, or not at a price worth paying."""


class _NeedsCell(Exception):
    def __init__(self, handful: Handful) -> None:
        self.handful = handful


class _CellDice:
    """Dice that fall in the given cells, and raise `_NeedsCell` when those run out."""

    origin: Origin = "typed-in"

    def __init__(self, cells: Sequence[int]) -> None:
        self._cells = iter(cells)

    def roll(self, dice: Sequence[int], label: DieLabel | None = None) -> tuple[int, ...]:
        faces: tuple[int, ...] = ()
        for handful in handfuls(tuple(dice)):
            if (cell := next(self._cells, None)) is None:
                raise _NeedsCell(handful)
            faces += handful.faces(cell)
        return faces

    def shuffle(self, cards: Sequence[str]) -> NoReturn:
        raise NotCovered


class TreeBuilder:
    """Grows trees by trying every face. A node draws a handful, and has an edge for each of its cells."""

    def __init__(self) -> None:
        self.ways, self.values, self.next = list[int](), list[int](), list[int]()
        """Each edge's number of ways, value and next node. A node's number is that of its first edge."""

    def grow(self, rule: Callable[[Dice], int], then: int = END) -> int:
        """The root of a tree whose values add up to what the rule gives, and whose leaves lead to `then`."""
        value, root = self._edge(rule, (), 1.0, then)
        if value or root == then:
            raise NotCovered
        return root

    def _edge(
        self, rule: Callable[[Dice], int], cells: tuple[int, ...], chance: float, then: int
    ) -> tuple[int, int]:
        try:
            return rule(_CellDice(cells)), then
        except _NeedsCell as wanted:
            ways = wanted.handful.ways
        if chance < _RAREST or len(cells) >= DEEPEST:
            return CUT_SHORT, END
        node = len(self.values)
        if node + ways > MOST_TRIES:
            raise NotCovered
        self.ways += [ways] * ways
        self.values += [0] * ways
        self.next += [END] * ways
        for cell in range(ways):
            edge = self._edge(rule, (*cells, cell), chance / ways, then)
            self.values[node + cell], self.next[node + cell] = edge
        return 0, node


class Trees:
    def __init__(self, grown: TreeBuilder) -> None:
        self._ways = np.array(grown.ways, np.uint64)
        self._same_ways = grown.ways[0] if len(set(grown.ways)) == 1 else None
        self._values, self._next = np.array(grown.values, np.int64), np.array(grown.next, np.int64)
        self._deep = any(node != END for node in grown.next)
        self.are_cut = CUT_SHORT in grown.values

    def walk(self, nodes: Ints | int, positions: Keys) -> Ints:
        """What each run's tree comes to. `positions` moves on past the numbers that were used."""
        edges = cells_of(positions, self._same_ways or self._ways[nodes])
        edges += nodes
        positions += STEP
        values = self._values.take(edges)
        if self._deep and len(more := np.flatnonzero(self._next.take(edges) != END)):
            onward = positions.take(more)
            values[more] += self.walk(self._next.take(edges.take(more)), onward)
            positions[more] = onward
        return values
