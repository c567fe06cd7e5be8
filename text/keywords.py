"""Commands, fields and keywords in every language. The log keeps the English ones.

A catalogue lists the spellings of each under `typed.GROUP.NAME`, with commas between them and the usual one
first. What a game calls a kind, an outcome, a word or a field in its story can be typed as well.
"""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import Literal
from weakref import WeakKeyDictionary

from .messages import LANGUAGES, Catalogue, language
from .names import loose_key

Group = Literal["do", "field", "word", "rank", "suit"]

_SHARED = Catalogue("typed")
_STORY_GROUPS: dict[str, Group] = {"kind": "word", "outcome": "word", "word": "word", "field": "field"}
_LONGEST = 200


class Lexicon:
    """The words that can be typed in a game: those of its own catalogues, and then the shared ones."""

    def __init__(self, catalogues: Iterable[Catalogue] = ()) -> None:
        self._catalogues = (*catalogues, _SHARED)
        self._by_group: dict[Group, dict[str, list[str]]] = {}
        _every_catalogue.update(dict.fromkeys(self._catalogues))

    def english(self, group: Group, written: str, known: Container[str]) -> str | None:
        """The one of the `known` English names that is written here, in any language."""
        if written in known:
            return written
        key = loose_key(written[:_LONGEST])
        # A name that a game declares wins over a foreign word that happens to be spelt like it.
        for name in (key.replace(" ", "-"), key.replace(" ", "_")):
            if name in known:
                return name
        return next((name for name in self._meanings(group).get(key, ()) if name in known), None)

    def spoken(self, group: Group, name: str, locale: str | None = None) -> str:
        """How an English name is typed in the reader's language."""
        return _spoken(self._catalogues, group, name, locale or language())

    def _meanings(self, group: Group) -> dict[str, list[str]]:
        """The English names behind each spelling. The table is built late, so that English pays nothing."""
        if group not in self._by_group:
            meanings: dict[str, list[str]] = {}
            for catalogue in self._catalogues:
                for name, spelling in _entries(catalogue, group):
                    meanings.setdefault(loose_key(spelling), []).append(name)
            self._by_group[group] = meanings
        return self._by_group[group]


def _entries(catalogue: Catalogue, group: Group) -> Iterator[tuple[str, str]]:
    for key in catalogue.keys():  # noqa: SIM118
        start, _, name = key.removeprefix("typed.").partition(".")
        if _STORY_GROUPS.get(start, start) == group and (key.startswith("typed.") or start in _STORY_GROUPS):
            for locale in LANGUAGES:
                for listed in catalogue.forms(key, locale):
                    yield from ((name, one) for one in listed.split(","))


def _spoken(catalogues: Sequence[Catalogue], group: Group, name: str, locale: str) -> str:
    if locale == "en":
        return name
    story_keys = (f"{start}.{name}" for start, its_group in _STORY_GROUPS.items() if its_group == group)
    for key in (f"typed.{group}.{name}", *story_keys):
        for catalogue in catalogues:
            if forms := catalogue.forms(key, locale):
                return forms[0].partition(",")[0].strip().replace(" ", "_" if group == "field" else "-")
    return name


class Keyword:
    """A message's parameter that is shown as the reader would type it. It may be a path, with dots."""

    def __init__(self, name: str, *groups: Group) -> None:
        self._name, self._groups = name, groups

    def __str__(self) -> str:
        return self._name

    def localised(self) -> str:
        return re.sub(r"[\w-]+", lambda part: self._part(part[0]), self._name)

    def _part(self, name: str) -> str:
        # A refusal is told far from its rule set, so it asks every game that is in use.
        spellings = (_spoken(tuple(_every_catalogue), group, name, language()) for group in self._groups)
        return next((spelling for spelling in spellings if spelling != name), name)


_every_catalogue = WeakKeyDictionary[Catalogue, None]()
SHARED = Lexicon()
"""The lexicon to use where there is no game yet."""


SUIT_SIGNS = {"H": "♥", "D": "♦", "S": "♠", "C": "♣"}

_RANKS = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")
_CODE = re.compile("(?:[AJQK2-9]|10)[HDSC]|JK[12]", re.IGNORECASE | re.ASCII)
_SIGNS = str.maketrans(dict(zip("♥♦♠♣♡♢♤♧❤", (f" of {suit}" for suit in "♥♦♠♣♥♦♠♣♥"), strict=True)))
_NAMED = re.compile(r"(\w+) +(?:of|de) +(\S+)|(\w+) ([12])")


def card_code(written: str) -> str | None:
    """A card as the log spells it, or None if the text names no card."""
    if _CODE.fullmatch(written):
        return written.upper()
    found = _NAMED.fullmatch(loose_key(written[:40].replace("\ufe0f", "").translate(_SIGNS)))
    if found is None:
        return None
    if found[3]:
        return f"JK{found[4]}" if SHARED.english("rank", found[3], ("JK",)) else None
    rank, suit = SHARED.english("rank", found[1], _RANKS), SHARED.english("suit", found[2], SUIT_SIGNS)
    return rank and suit and rank + suit


def with_sign(code: str) -> str:
    """Write a card such as `KC` as the reader knows it: `K♣`, or `R♣` in French. Any language reads both."""
    rank, suit = code[:-1], code[-1:]
    if suit not in SUIT_SIGNS:
        return code
    spellings = (
        one.strip() for listed in _SHARED.forms(f"typed.rank.{rank}", language()) for one in listed.split(",")
    )
    return next((one for one in spellings if len(one) == 1), rank) + SUIT_SIGNS[suit]
