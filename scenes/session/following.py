"""Steps as they land, whichever thread or program takes them."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice
from threading import Lock
from typing import Generic, Self, TypeVar

from ...events.errors import LogError
from ...events.store.source import Head, Source
from ...projections import State
from ..steps import Step
from .history import History, LogCursor

T = TypeVar("T")

_POLL_SECONDS = 0.05
"""SQLite cannot wake a reader when another process commits."""
_STEPS_AT_ONCE = 200


class Following(Generic[T]):
    """An iterator for `for` and `async for`. It loses no step if a task that waits on it is cancelled."""

    def __init__(
        self, source: Source, read_new: Callable[[], Iterator[T]], at_once: int, timeout: float | None
    ) -> None:
        self._source, self._read_new, self._at_once, self._timeout = source, read_new, at_once, timeout
        self._unread: Iterator[T] = iter(())
        self._ready: deque[T] = deque()
        self._reading = Lock()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> T:
        began = time.monotonic()
        while self._read(began):
            time.sleep(_POLL_SECONDS)
        if not self._ready:
            raise StopIteration
        return self._ready.popleft()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> T:
        import asyncio  # It is slow to import, and whoever gets here has paid for that.

        began = time.monotonic()
        while not self._ready and await asyncio.to_thread(self._read, began):
            await asyncio.sleep(_POLL_SECONDS)
        if not self._ready:
            raise StopAsyncIteration
        return self._ready.popleft()

    def _read(self, began: float) -> bool:
        """Make some steps ready, or else say whether to wait for more."""
        with self._reading:
            try:
                if not self._ready:
                    self._ready.extend(islice(self._unread, self._at_once))
                if not self._ready:
                    self._unread = self._read_new()
                    self._ready.extend(islice(self._unread, self._at_once))
            except LogError as error:
                if error.code != "misuse" or self._source.may_grow():  # Closing the campaign is no fault.
                    raise
            patient = self._timeout is None or time.monotonic() - began < self._timeout
            return not self._ready and self._source.may_grow() and patient


def follow_steps(source: Source, after: Head, timeout: float | None) -> Following[Step]:
    """The steps past a head. Those before it are never read."""
    cursor = LogCursor(source, after)
    return Following(source, lambda: (step for step, _ in cursor.read()), _STEPS_AT_ONCE, timeout)


def follow_states(
    stored: Source, player: str | None, after: Head, timeout: float | None
) -> Following[tuple[Step, State]]:
    """The steps past a head, each with the state after it, as a player knew both at the time.

    `stored` must be the scene behind any view of it, because a reveal opens steps that were read earlier.
    """
    history = History(stored)  # Not a shared one, since its state is handed out with no lock held.

    def read_new() -> Iterator[tuple[Step, State]]:
        for number in history.read():
            if number > after.step:
                yield history.seen_by(player).at(number, number)

    return Following(stored, read_new, 1, timeout)  # Reading ahead would change the state too soon.
