"""Letting a caller interrupt the rules, which have no clock, when a stranger's game works for too long."""

from collections.abc import Callable, Generator
from contextlib import contextmanager
from contextvars import ContextVar

supervisor: ContextVar[Callable[[], None] | None] = ContextVar("supervisor", default=None)


@contextmanager
def supervised(check: Callable[[], None]) -> Generator[None]:
    """Call `check` before each command that the block plays, and after each event.

    It interrupts by raising, which may leave a state halfway through a step.
    """
    token = supervisor.set(check)
    try:
        yield
    finally:
        supervisor.reset(token)
