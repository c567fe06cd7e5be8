"""Changing the state in place while remembering how to go back.

There are two ways back, and each costs what the steps that it undoes did, however long the scene is. A void
takes one step back as a change of its own, and leaves what lasts, such as the keys used. A rewind leaves no
trace of the latest steps, so every change to the state must go through the undo log.
"""

from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from itertools import islice
from operator import indexOf
from typing import Any, TypeVar

from .step_index import StepIndex

K = TypeVar("K")
V = TypeVar("V")

_ABSENT: Any = object()
_LARGEST_ORDERED = 1000
"""In a mapping up to this size, a dropped key goes back to its place. In a larger one that is too slow."""

_Entry = tuple[Callable[[Any, Any, Any], Any], Any, Any, Any]
"""A function that undoes one change, and its arguments. A reversible one returns its own undoing."""


def _reset(target: object, name: str, old: object) -> None:
    setattr(target, name, old)


def _restore(mapping: dict[K, V], key: K, old: V) -> _Entry:
    if old is _ABSENT:
        later = indexOf(reversed(mapping), key) if 1 < len(mapping) <= _LARGEST_ORDERED else 0
        return _reinstate, mapping, key, (mapping.pop(key), later)
    entry = _restore, mapping, key, mapping[key]
    mapping[key] = old
    return entry


def _reinstate(mapping: dict[K, V], key: K, dropped: tuple[V, int]) -> _Entry:
    value, later = dropped
    following = list(islice(reversed(mapping), later))
    mapping[key] = value
    for other in reversed(following):
        mapping[other] = mapping.pop(other)
    return _restore, mapping, key, _ABSENT


def _remove(items: list[Any], place: int, _: None) -> _Entry:
    return _insert, items, place, items.pop(place)


def _insert(items: list[V], place: int, item: V) -> _Entry:
    items.insert(place, item)
    return _remove, items, place, None


_REVERSIBLE = frozenset((_restore, _reinstate, _remove, _insert))


def _remove_lasting(items: list[Any], _key: None, _item: object) -> None:
    items.pop()


def _wait_for_void(_action: object, _arguments: object, _old: None) -> None:
    """Marks the entry of an `on_void`, for which a rewind has nothing to undo."""


class UndoLog:
    """The changes that each step made to a state. Folds make their changes through it."""

    __slots__ = ("_entries", "_latest", "_starts", "index", "steps")

    def __init__(self) -> None:
        self.steps: list[int] = []
        """The steps that still stand and can be taken back, oldest first."""
        self.index = StepIndex()
        self._latest = 0
        self._starts: list[int] = []
        """Where the entries of each step begin, through the latest."""
        # Entries laid end to end. A tuple for each would keep the collector busy.
        self._entries: list[Any] = []

    def __eq__(self, other: object) -> bool:
        return isinstance(other, UndoLog) and self.steps == other.steps

    def __repr__(self) -> str:
        return f"<UndoLog of {len(self.steps)} steps>"

    def begin(self, step: int, voidable: bool) -> None:
        self._latest = step
        self._starts.append(len(self._entries))
        if voidable:
            self.steps.append(step)

    def take_back(self, step: int) -> None:
        """Void a step, from within a later one."""
        if self.steps[-1] != step:
            raise LookupError(f"step {step} is not the latest that stands")
        entries, place = self._entries, self._place_of(step)
        entries += (_insert, self.steps, len(self.steps) - 1, self.steps.pop())
        for old, key, target, undo in self._backwards(self._starts[place], self._starts[place + 1]):
            if undo is _reset:
                entries += (_reset, target, key, getattr(target, key))
                setattr(target, key, old)
            elif undo is _remove_lasting:
                self.set(old, "voided", True)
            elif undo is _wait_for_void:
                target(*key)
            elif undo in _REVERSIBLE:
                entries += undo(target, key, old)

    def rewind(self, step: int) -> None:
        """Forget this step and all after it."""
        place = self._place_of(step)
        self._forget(self._starts[place])
        del self._starts[place:]
        while self.steps and self.steps[-1] >= step:
            self.steps.pop()
        self._latest = step - 1

    @contextmanager
    def trial(self) -> Generator[None]:
        """Forget, when the block ends, all that was changed inside it. The block must begin no step."""
        start, events = len(self._entries), len(self.index.events)
        try:
            yield
        finally:
            self._forget(start)
            self.index.cut(events)

    def set(self, target: object, name: str, value: object) -> None:
        self._entries += (_reset, target, name, getattr(target, name))
        setattr(target, name, value)

    def put(self, mapping: dict[K, V], key: K, value: V) -> None:
        self._entries += (_restore, mapping, key, mapping.get(key, _ABSENT))
        mapping[key] = value

    def drop(self, mapping: dict[K, Any], key: K) -> None:
        if key in mapping:
            self._entries += _restore(mapping, key, _ABSENT)

    def append(self, items: list[V], item: V) -> None:
        self._entries += (_remove, items, len(items), None)
        items.append(item)

    def append_lasting(self, items: list[V], item: V) -> None:
        """Append an item that a void leaves on the list, with its `voided` set."""
        self._entries += (_remove_lasting, items, None, item)
        items.append(item)

    def on_void(self, action: Callable[..., None], *arguments: object) -> None:
        """Call `action` if this step is voided. The action makes its changes through the undo log too."""
        self._entries += (_wait_for_void, action, arguments, None)

    def on_rewind(
        self, undo: Callable[[Any, Any, Any], None], target: object, key: object, old: object
    ) -> None:
        """Say how a rewind undoes a change that the caller makes directly, and that a void leaves."""
        self._entries += (undo, target, key, old)

    def touched_by_latest(self) -> list[tuple[object, object]]:
        """Each object that the latest step changed, with the key or the field."""
        entries = self._entries[self._starts[-1] :]
        return list(zip(entries[1::4], entries[2::4], strict=True))

    def _place_of(self, step: int) -> int:
        if step > self._latest or (place := len(self._starts) - 1 - self._latest + step) < 0:
            raise LookupError(f"the undo log does not hold step {step}")
        return place

    def _forget(self, start: int) -> None:
        for old, key, target, undo in self._backwards(start, None):
            (setattr if undo is _reset else undo)(target, key, old)  # Most entries are spared a call.
        del self._entries[start:]

    def _backwards(self, start: int, end: int | None) -> Iterator[tuple[Any, Any, Any, Any]]:
        """A span of entries from last to first, each with its four items in reverse."""
        items = reversed(self._entries[start:end])
        return zip(items, items, items, items)  # noqa: B905  A keyword argument slows each void.
