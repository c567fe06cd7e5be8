"""How names are compared."""

import re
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


def find_named(name: str, things: Iterable[N]) -> N | None:
    """The first of these things, such as a sheet's skills, that has this name."""
    for thing in things:
        if thing.name == name or name_key(thing.name) == name_key(name):
            return thing
    return None


_LETTERS = str.maketrans({"œ": "oe", "æ": "ae", "ø": "o", "ł": "l", "’": "'"})


_GAP = re.compile(r"\s+|(?<=[^\W_])[-_](?=[^\W_])|(?<=[^\W\d_])(?=\d)")


@lru_cache(maxsize=4096)
def loose_key(text: str) -> str:
    """A key that is equal for spellings that differ in case, accents or gaps, as `Íris-2` and `iris2` do."""
    return _GAP.sub(" ", unaccented(text))


def capitalised(text: str) -> str:
    """A text with a capital first letter. Unlike `str.capitalize`, it leaves the names in it as they are."""
    return text[:1].upper() + text[1:]


def unaccented(text: str) -> str:
    """The text in lower case and without accents."""
    if text.isascii():
        return text.lower().strip()
    letters = unicodedata.normalize("NFKD", name_key(text).translate(_LETTERS))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


_ACCOUNT_ID = re.compile(r"-[\w-]{19}|\d{17,20}|(?=(?:.*?\d[A-Za-z]){2})[A-Za-z\d]{16}", re.ASCII)


def is_account_id(player: str) -> bool:
    """True if an imported player is known only by the id that Roll20, Discord or Foundry gave them."""
    return _ACCOUNT_ID.fullmatch(player) is not None


def known_as(player: str, characters: Iterable[str]) -> str:
    """What to call a player. One who has only an id goes by the first name that they spoke under."""
    return next(iter(characters), player) if is_account_id(player) else player
