"""Steps as they land, whichever thread or program takes them."""

import time
from collections import deque
from collections.abc import Iterator
from itertools import islice
from threading import Lock
from typing import Self

from ...events.errors import LogError
from ...events.store.chain import Head
from ...events.store.source import Source
from ..steps import Step, read_steps

_POLL_SECONDS = 0.05
"""SQLite cannot wake a reader when another process commits."""
_STEPS_AT_ONCE = 200


class Following:
    """An iterator for `for` and `async for`. It loses no step if a task that waits on it is cancelled."""

    def __init__(self, source: Source, after: Head, timeout: float | None) -> None:
        self._source, self._head, self._timeout = source, after, timeout
        self._unread: Iterator[Step] = iter(())
        self._ready: deque[Step] = deque()
        self._reading = Lock()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Step:
        began = time.monotonic()
        while self._read(began):
            time.sleep(_POLL_SECONDS)
        if not self._ready:
            raise StopIteration
        return self._ready.popleft()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Step:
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
                    self._ready.extend(islice(self._unread, _STEPS_AT_ONCE))
                if not self._ready and self._source.head() != self._head:
                    self._unread = self._new_steps()
                    self._ready.extend(islice(self._unread, _STEPS_AT_ONCE))
            except LogError as error:
                if error.code != "misuse" or self._source.may_grow():  # Closing the campaign is no fault.
                    raise
            patient = self._timeout is None or time.monotonic() - began < self._timeout
            return not self._ready and self._source.may_grow() and patient

    def _new_steps(self) -> Iterator[Step]:
        source, head = self._source, self._head
        if source.head_before(head.step + 1) != head:
            raise LogError("moved", place=source.place)
        with source.newer_only_if_intact():
            records = source.checked_records(source.head().step, after=head)
            for step, stored in read_steps(records, source.name, source.place, head.step + 1):
                self._head = Head(self._head.position + len(stored), step.number, stored[-1][2])
                yield step
