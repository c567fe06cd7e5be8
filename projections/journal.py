"""Changing the state in place while remembering how to take each step back.

This is what keeps `void` cheap: it costs what the voided step cost, however long the scene is.
"""

from collections.abc import Callable
from typing import Any, TypeVar

K = TypeVar("K")
V = TypeVar("V")

_ABSENT: Any = object()


def _restore(mapping: dict[K, V], key: K, old: V) -> None:
    if old is _ABSENT:
        del mapping[key]
    else:
        mapping[key] = old


def _shorten(items: list[Any], _key: None, _old: None) -> None:
    items.pop()


class Journal:
    __slots__ = ("_starts", "_undo", "steps")

    def __init__(self) -> None:
        self.steps: list[int] = []
        """The steps that still stand and can be taken back, oldest first."""
        self._starts: list[int] = []
        # Flat runs of a function and its three arguments. A tuple for each would keep the collector busy.
        self._undo: list[Any] = []

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Journal) and self.steps == other.steps

    def __repr__(self) -> str:
        return f"<Journal of {len(self.steps)} steps>"

    def begin(self, step: int) -> None:
        self.steps.append(step)
        self._starts.append(len(self._undo))

    def take_back(self, step: int) -> None:
        if self.steps.pop() != step:
            raise LookupError(f"step {step} is not the latest that stands")
        undo, start = self._undo, self._starts.pop()
        for at in range(len(undo) - 4, start - 1, -4):
            undo[at](undo[at + 1], undo[at + 2], undo[at + 3])
        del undo[start:]

    def on_void(
        self, undo: Callable[[Any, Any, Any], None], target: object, key: object, value: object
    ) -> None:
        self._undo += (undo, target, key, value)

    def set(self, target: object, name: str, value: object) -> None:
        self._undo += (setattr, target, name, getattr(target, name))
        setattr(target, name, value)

    def put(self, mapping: dict[K, V], key: K, value: V) -> None:
        self._undo += (_restore, mapping, key, mapping.get(key, _ABSENT))
        mapping[key] = value

    def drop(self, mapping: dict[K, Any], key: K) -> None:
        if key in mapping:
            self._undo += (_restore, mapping, key, mapping.pop(key))

    def append(self, items: list[V], item: V) -> None:
        self._undo += (_shorten, items, None, None)
        items.append(item)
