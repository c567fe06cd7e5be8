"""How much one link may ask for."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from typing import TypeVar

from ...scenes import Malformed
from ...scenes.rules import supervised
from .errors import WebError

T = TypeVar("T")

MAX_BODY = 256 * 1024
MAX_UPLOAD = 4 * 1024 * 1024
MAX_STREAMS = 64
MAX_QUESTIONS = 16
"""The most slow questions that a link may have waiting, counting the one that is being answered."""
MAX_FOUND = 200
MAX_RUNS = 20_000
FORECAST_SECONDS = 2
TUNING_SECONDS = 5
_SHARE_FOR_RUNS = 0.9
"""The rest of a forecast's time is for putting it into words."""
HOUSE_RULE_SECONDS = 5
"""The processor time that a player's what-if may take under a game that they sent."""

LOOK, WORK = 1, 10
"""The points that a request costs: one that is answered from memory, and one that writes or replays."""
POINTS_A_SECOND = 100
MOST_POINTS = 500


def time_limit(seconds: float) -> AbstractContextManager[None]:
    """Stop the rules once this thread has had so much of the processor's time."""
    deadline = time.thread_time() + seconds

    def check() -> None:
        if time.thread_time() >= deadline:
            raise WebError("too-much-work", limit=seconds)

    return supervised(check)


def check_runs(runs: int) -> None:
    if not 1 <= runs <= MAX_RUNS:
        raise Malformed("out-of-range", field="runs", low=1, high=MAX_RUNS)


class _OutOfTime(BaseException):
    """Stops a simulation. Like Ctrl-C it is no `Exception`, so that it is not taken for a rule's fault."""


def best_in_time(seconds: float, simulate: Callable[[Callable[[T], None]], object]) -> T:
    """The last that a simulation reports as its progress in so long. The batch under way is then dropped."""
    deadline, so_far = time.monotonic() + seconds * _SHARE_FOR_RUNS, list[T]()

    def check_time() -> None:
        if time.monotonic() >= deadline:
            raise _OutOfTime

    def keep(known: T) -> None:
        so_far[:] = [known]
        check_time()

    with suppress(_OutOfTime), supervised(check_time):
        simulate(keep)
    if not so_far:
        raise WebError("no-run-in-time", limit=seconds)
    return so_far[0]


class Allowance:
    """A token bucket for each link. Only real links get one, so strangers cannot fill the memory."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._left: dict[str | None, tuple[float, float]] = {}

    def spend(self, player: str | None, points: int) -> None:
        now = self._clock()
        left, then = self._left.get(player, (MOST_POINTS, now))
        left = min(MOST_POINTS, left + (now - then) * POINTS_A_SECOND)
        if left < points:
            raise WebError("too-fast")
        self._left[player] = left - points, now
