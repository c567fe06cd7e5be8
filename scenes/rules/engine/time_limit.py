"""A limit on the processor time that rules may take, for a game that comes from a stranger."""

from collections.abc import Generator
from contextlib import contextmanager
from contextvars import ContextVar
from time import thread_time

_deadline: ContextVar[float | None] = ContextVar("deadline", default=None)


class OutOfTime(Exception):
    """The time is up, perhaps halfway through a step. This is no refusal, which a what-if would go on from."""


@contextmanager
def time_limit(seconds: float) -> Generator[None]:
    """Raise `OutOfTime` from any step that this thread is deciding once it has worked for so long."""
    token = _deadline.set(thread_time() + seconds)
    try:
        yield
    finally:
        _deadline.reset(token)


def check_time() -> None:
    if (deadline := _deadline.get()) is not None and thread_time() > deadline:
        raise OutOfTime
