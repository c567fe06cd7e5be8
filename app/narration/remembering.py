"""Wording a thing once, for work that tells a whole scene many times over.

A long scene repeats itself: the same character makes the same test, and a die has only so many faces.
"""

from collections.abc import Callable, Generator, Hashable
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache, wraps
from typing import Any, TypeVar, TypeVarTuple

from ...text import language

_MOST_KEPT = 16_384

Given = TypeVarTuple("Given")
Worded = TypeVar("Worded")

_memory = ContextVar[Callable[..., Any] | None]("memory", default=None)


@contextmanager
def remembering() -> Generator[None]:
    """Keep what each `remembered` function gives, within this thread or task, until the block ends."""
    token = _memory.set(lru_cache(_MOST_KEPT)(_call))
    try:
        yield
    finally:
        _memory.reset(token)


def remembered(word: Callable[[*Given], Worded]) -> Callable[[*Given], Worded]:
    """Mark a function whose result follows only from its hashable arguments and the reader's language.

    Its callers may get the same object, so they must not change it.
    """

    @wraps(word)
    def recalled(*given: *Given) -> Worded:
        memory = _memory.get()
        return word(*given) if memory is None else memory(word, language(), *given)

    return recalled


def _call(word: Callable[..., object], _language: str, *given: Hashable) -> object:
    return word(*given)
