"""The plumbing of lanes: giving things numbers, remembering answers in tables, and grouping lanes."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import zip_longest
from math import prod
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..run_dice import hashed
from ..slow_path import NotCovered

T = TypeVar("T")

Ints = NDArray[np.int64]
"""A whole number for each lane. A column that is kept may be narrower, but one that indexes is not."""
Keys = NDArray[np.uint64]
Bools = NDArray[np.bool]
Where = Bools | np.bool
"""A truth for each lane, or one for all."""
Cases = Sequence[tuple[T, Where]]
EVERYWHERE, NOWHERE = np.True_, np.False_
NO_LANES: Ints = np.empty(0, np.int64)

_UNKNOWN = np.iinfo(np.int64).min
_MOST_CELLS = 2**19
_MOST_ANSWERS = 100_000
_FEW = 12


def least(column: NDArray[Any]) -> int:
    return int(column[column.argmin()])  # For a short column this takes a third of the time of `min`.


def greatest(column: NDArray[Any]) -> int:
    return int(column[column.argmax()])


def some(where: Any) -> bool:
    return bool(where[where.argmax()] if where.ndim and len(where) else where.ndim == 0 and where)


def both(one: Where, other: Where) -> Where:
    if one.ndim and other.ndim:
        return one & other
    same, varying = (other, one) if one.ndim else (one, other)
    return varying if same else NOWHERE


def places(where: Bools) -> Ints:
    return where.nonzero()[0]


def among(column: NDArray[Any], where: Where) -> NDArray[Any]:
    """The values of a column in the lanes `where`."""
    return column.compress(where) if where.ndim else column if where else column[:0]


def groups(column: Ints) -> Iterator[tuple[int, Ints]]:
    """Each value in a column, with the places that have it."""
    if not len(column):
        return
    low, high = least(column), greatest(column)
    if high - low < _FEW:
        yield from ((value, at) for value in range(low, high + 1) if len(at := places(column == value)))
        return
    order = (column - low).astype(np.min_scalar_type(high - low)).argsort(kind="stable")
    for at in np.split(order, places(np.diff(column.take(order)) != 0) + 1):
        yield int(column[at[0]]), at


def masks(column: Ints, where: Where) -> list[tuple[int, Where]]:
    """Each value that a column has in the lanes `where`, with the mask of those that have it."""
    low, high = least(column), greatest(column)
    if low == high:
        return [(low, where)] if some(where) else []
    values = range(low, high + 1) if high - low < _FEW else np.unique(column).tolist()
    found = ((value, (column == value) & where if where.ndim else column == value) for value in values)
    return [(value, mask) for value, mask in found if some(mask)] if where.ndim or where else []


class Numbered(Generic[T]):
    """Things with numbers from 0, so that a column can hold them."""

    def __init__(self) -> None:
        self.items: list[T] = []
        self._numbers: dict[Hashable, int] = {}
        self._columns: dict[Hashable, Ints] = {}

    def __getitem__(self, number: int | np.integer[Any]) -> T:
        return self.items[number]

    def __len__(self) -> int:
        return len(self.items)

    def number(self, item: T, key: Hashable = None) -> int:
        """The number of an item. Those with the same `key` are one, and the first stands for them all."""
        number = self._numbers.setdefault(item if key is None else key, len(self.items))
        if number == len(self.items):
            self.items.append(item)
        return number

    def find(self, key: Hashable) -> int | None:
        return self._numbers.get(key)

    def column(self, of: Callable[[T], int]) -> Ints:
        """What a function gives for each item. It is asked once of each, so pass the same one each time."""
        column = self._columns.get(of, NO_LANES)
        if len(column) < len(self.items):
            more = np.array([of(item) for item in self.items[len(column) :]], np.int64)
            column = self._columns[of] = np.concatenate((column, more))
        return column


class Lookup:
    """A function of some columns, which is worked out once for each combination of values that comes up."""

    def __init__(self) -> None:
        self._ranges: list[range] = []
        self._table = self._hashes = self._answers = NO_LANES
        self._is_sparse = False

    def __call__(
        self, work_out: Callable[[int], int], *columns: Ints, sizes: Sequence[int | None] = ()
    ) -> Ints:
        """The answer in each lane. `work_out` is given the place of one lane that has a new combination.

        A column whose values are known to lie from 0 to below some size need not be searched for its bounds.
        """
        if not len(columns[0]):
            return NO_LANES
        if self._is_sparse or not self._make_room(columns, sizes):
            return self._by_hash(work_out, columns)
        index = columns[0] - self._ranges[0].start if self._ranges[0].start else columns[0]
        for column, span in zip(columns[1:], self._ranges[1:], strict=True):
            index = np.multiply(index, len(span), dtype=np.int64)
            index += column - span.start if span.start else column
        found = self._table.take(index)
        if least(found) == _UNKNOWN:
            new = places(found == _UNKNOWN)
            self._table[cells := index.take(new)] = new  # One lane of each combination is left there.
            chosen = new.compress(self._table.take(cells) == new)
            self._table[cells := index.take(chosen)] = _UNKNOWN
            self._table[cells] = [work_out(at) for at in chosen.tolist()]
            found = self._table.take(index)
        return found

    def _make_room(self, columns: tuple[Ints, ...], sizes: Sequence[int | None]) -> bool:
        """Widen the table to hold these values. False if it would be too large."""
        bounds, old, fits = list[tuple[int, int]](), self._ranges, bool(self._ranges)
        for column, size, span in zip_longest(columns, sizes, old):
            bounds.append(own := (least(column), greatest(column)) if size is None else (0, size - 1))
            fits = fits and span.start <= own[0] and own[1] < span.stop
        if fits:
            return True
        self._ranges = [
            _widened(span, *one) for span, one in zip(old or [range(0)] * len(bounds), bounds, strict=True)
        ]
        shape = [span.stop - span.start for span in self._ranges]
        if prod(shape) > _MOST_CELLS:
            self._is_sparse, self._table = True, NO_LANES
            return False
        table = np.full(shape, _UNKNOWN)
        if old:
            pairs = zip(old, self._ranges, strict=True)
            block = tuple(slice(span.start - new.start, span.stop - new.start) for span, new in pairs)
            table[block] = self._table.reshape([len(span) for span in old])
        self._table = table.ravel()
        return True

    def _by_hash(self, work_out: Callable[[int], int], columns: tuple[Ints, ...]) -> Ints:
        """Two combinations share their 64 bits of hash too seldom for that ever to be seen."""
        hashes = np.zeros(len(columns[0]), np.int64)
        for place, column in enumerate(columns):
            hashes += column * np.int64(hashed(place) >> 1 | 1)
        distinct, first, inverse = np.unique(hashes, return_index=True, return_inverse=True)
        if len(new := places(~np.isin(distinct, self._hashes, assume_unique=True))):
            if len(self._hashes) + len(new) > _MOST_ANSWERS:
                raise NotCovered("too-varied")
            answers = np.array([work_out(at) for at in first.take(new).tolist()], np.int64)
            known = np.concatenate((self._hashes, distinct.take(new)))
            order = known.argsort()
            self._hashes = known.take(order)
            self._answers = np.concatenate((self._answers, answers)).take(order)
        return self._answers.take(self._hashes.searchsorted(distinct)).take(inverse)


def _widened(span: range, low: int, high: int) -> range:
    """A range that holds `span` and some values, with room to spare. One from 0 saves a subtraction."""
    if low in span and high in span:
        return span
    low, high = (min(low, span.start), max(high, span.stop - 1)) if span else (low, high)
    spare = (high - low) // 2
    return range(0 if 0 <= low <= max(spare, 32) else low - spare, high + spare + 1)
