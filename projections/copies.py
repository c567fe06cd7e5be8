"""Copies of a state that never change, at a cost that follows what each step changed.

A fold changes a state in place. Its undo log says which parts a step touched, so only those are copied again,
and successive copies share the rest. Nothing that has been handed out is ever written to.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any, TypeVar, cast, overload

from msgspec import Struct
from msgspec.structs import asdict, astuple

from .revisions.undo_log import UndoLog
from .state import State

T = TypeVar("T")

_Touched = list[tuple[object, object]]
"""The objects that a step changed, each with the key or the field."""


class StateCopier:
    """Makes the copies of one state. Call `copy_of` after every step that is folded into it."""

    def __init__(self) -> None:
        self._lists = {name: _ListCopier() for name in ("rolls", "acts")}
        self._dicts = {name: _DictCopier() for name in ("cast", "challenges", "ids", "names", "spellings")}
        self._steps, self._begun = _ListCopier(), False

    def copy_of(self, state: State) -> State:
        fields, undo = asdict(state), UndoLog()
        index = undo.index = fields.pop("undo").index
        # A correction folds earlier steps again, so anything may have changed.
        copy_all = not self._begun or any(map(index.is_revised_by, index.events[-2:]))
        touched, self._begun = None if copy_all else state.undo.touched_by_latest(), True
        undo.steps = self._steps.copy_of(state.undo.steps, touched, state.step)
        for name, value in fields.items():
            if name in self._lists:
                fields[name] = self._lists[name].copy_of(value, touched, state.step)
            elif name in self._dicts:
                fields[name] = self._dicts[name].copy_of(value, touched)
            else:
                fields[name] = _copied(value, [])
        return State(**fields, undo=undo)


def _copied(value: Any, parts: list[int]) -> Any:
    """A deep copy of all that can change. The identity of each such part is added to `parts`."""
    if isinstance(value, Struct) and not value.__struct_config__.frozen:
        parts.append(id(value))
        return type(value)(*[_copied(one, parts) for one in astuple(value)])
    if type(value) is dict:
        parts.append(id(table := cast("dict[Any, Any]", value)))
        return {key: _copied(one, parts) for key, one in table.items()}
    if type(value) is list:
        parts.append(id(items := cast("list[Any]", value)))
        return [_copied(one, parts) for one in items]
    return value


class _Owners(dict[int, Any]):
    """Maps the identity of each changeable part to the key of the entry that holds it."""

    def copied(self, key: object, value: object) -> Any:
        parts: list[int] = []
        copy = _copied(value, parts)
        self.update(dict.fromkeys(parts, key))
        return copy

    def touched_in(self, touched: _Touched) -> list[Any]:
        return [self[id(target)] for target, _ in touched if id(target) in self]


class _DictCopier:
    def __init__(self) -> None:
        self._owners, self._copy = _Owners(), dict[Any, Any]()

    def copy_of(self, table: dict[Any, Any], touched: _Touched | None) -> dict[Any, Any]:
        if touched is None:
            self._copy = {key: self._owners.copied(key, value) for key, value in table.items()}
        elif keys := [key for target, key in touched if target is table] + self._owners.touched_in(touched):
            self._copy = self._copy.copy()
            for key in dict.fromkeys(keys):
                if key in table:
                    self._copy[key] = self._owners.copied(key, table[key])
                else:
                    self._copy.pop(key, None)
            if any(target is table for target, _ in touched):  # A void puts a key back in its old place.
                self._copy = {key: self._copy[key] for key in table}
        return self._copy


class _ListCopier:
    """Copies a list that grows and shrinks only at its end."""

    def __init__(self) -> None:
        self._owners, self._items = _Owners(), list[object]()
        self._slots: list[list[tuple[int, Any]]] = []
        """The copies that each place in the list has held, each with its first step."""

    def copy_of(self, items: list[Any], touched: _Touched | None, step: int) -> Any:
        same = 0 if touched is None else min(len(items), len(self._items))
        while same and self._items[same - 1] is not items[same - 1]:
            same -= 1
        self._items[same:] = items[same:]
        self._slots += ([] for _ in range(len(self._slots), len(items)))
        changed = {place for place in self._owners.touched_in(touched or []) if place < same}
        for place in (*changed, *range(same, len(items))):
            slot, copy = self._slots[place], self._owners.copied(place, items[place])
            if not slot or slot[-1][1] != copy:
                slot.append((step, copy))
        return _ListAtStep(self._slots, len(items), step)


class _ListAtStep(Sequence[T]):
    """A read-only list as it was at one step."""

    def __init__(self, slots: list[list[tuple[int, T]]], length: int, step: int) -> None:
        self._slots, self._length, self._step = slots, length, step

    def __len__(self) -> int:
        return self._length

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> list[T]: ...
    def __getitem__(self, index: int | slice) -> T | list[T]:
        places = range(self._length)
        return list(map(self._at, places[index])) if isinstance(index, slice) else self._at(places[index])

    def __iter__(self) -> Iterator[T]:
        return map(self._at, range(self._length))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | _ListAtStep) and list(self) == list(cast("Sequence[T]", other))

    def __repr__(self) -> str:
        return repr(list(self))

    def _at(self, place: int) -> T:
        slot = self._slots[place]
        return slot[bisect_right(slot, self._step, key=itemgetter(0)) - 1][1]
