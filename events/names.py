"""How names are compared."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """The same text for spellings that differ only in letter case, outer spaces or Unicode form."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold()).strip()


def spelling_of(name: str, declared: Iterable[str]) -> str | None:
    return next((spelling for spelling in declared if name_key(spelling) == name_key(name)), None)
