"""How names are compared."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Protocol, TypeVar


class _HasName(Protocol):
    @property
    def name(self) -> str: ...


N = TypeVar("N", bound=_HasName)


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """A key that is equal for spellings that differ only in letter case, outer spaces or Unicode form."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold()).strip()


def spelling_of(name: str, declared: Iterable[str]) -> str | None:
    return next((spelling for spelling in declared if name_key(spelling) == name_key(name)), None)


def called(name: str, things: Iterable[N]) -> N | None:
    """The first of these things, such as a sheet's skills, that has this name."""
    key = name_key(name)
    for thing in things:
        if name_key(thing.name) == key:
            return thing
    return None
