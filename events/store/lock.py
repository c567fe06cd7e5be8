"""Taking turns: between the threads that share a connection, and with other programs."""

import time
from collections.abc import Callable, Iterator
from threading import Condition, RLock

from ..errors import LogError

PATIENCE = 5.0
"""Seconds to wait for someone who holds a lock and gets nothing done."""
_LONGEST_WAIT = 150.0


def pauses(progress: Callable[[], object]) -> Iterator[float]:
    """How long to wait before each new try, for as long as `progress` keeps changing."""
    began = changed = time.monotonic()
    seen, pause = progress(), 0.0005
    while (now := time.monotonic()) - changed < PATIENCE and now - began < _LONGEST_WAIT:
        yield (pause := min(2 * pause, 0.02))
        if seen != (seen := progress()):
            changed = time.monotonic()


class ConnectionLock:
    """A reentrant lock that refuses where it would hang, as when a batch waits for another thread's step."""

    def __init__(self, place: str) -> None:
        self._place, self._lock, self._uses = place, RLock(), 0
        self.lend = Condition(self._lock).wait
        """Let other threads have the turn for some seconds."""

    def __enter__(self) -> None:
        if not self._lock.acquire(False):
            self._wait()
        self._uses += 1

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def _wait(self) -> None:
        if not any(self._lock.acquire(timeout=pause) for pause in pauses(lambda: self._uses)):
            raise LogError("locked", place=self._place)
