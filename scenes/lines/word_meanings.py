"""What a bare word, or a few together, could be in a command."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from ...text.keywords import Group, Keyword
from ..fields.specs import Spec
from ..fields.types import as_integer
from ..refusals import Refused
from ..rules import RuleSet
from ..rules.engine.translating import Fields, lexicon_of
from .known_names import IN_A_SCENE, NO_CARDS, Fit, KnownNames, typed_card, words
from .main_fields import each, is_prose, known_words, still_open
from .secrecy import asks_for_secrecy

_REPEATS = re.compile(r"\s*([0-9]+)\s*[x×#]\s*", re.IGNORECASE)
_WIDEST_NAME = 12
_WIDEST_KEYWORD = 3


class Word(NamedTuple):
    text: str
    raw: str
    """The word as it was typed, with its quotes and with the comma or space after it."""
    quoted: bool

    @property
    def is_for_secrecy(self) -> bool:
        return not self.quoted and asks_for_secrecy(self.text)


class Meaning(NamedTuple):
    field: str
    value: Any
    width: int = 1
    fit: Fit = Fit.EXACT
    times: str | None = None
    """The number of repeats before a formula: the 6 of `6x 4d6`."""


def text_of(typed: Sequence[Word]) -> str:
    return typed[0].text if len(typed) == 1 and typed[0].quoted else "".join(one.raw for one in typed).strip()


def _formula_end(text: str) -> int:
    from ..dice.extent import formula_end  # Its patterns are slow to compile, and many lines have no dice.

    return formula_end(text)


def starts_with_dice(text: str) -> bool:
    return _formula_end(text[repeats.end() :] if (repeats := _REPEATS.match(text)) else text) > 0


def _phrase(typed: Sequence[Word]) -> list[str]:
    """The words that may be one name: a quote or a comma ends it."""
    texts = [typed[0].text]
    for before, word in pairwise(typed[:_WIDEST_NAME]):
        if before.quoted or word.quoted or before.raw.rstrip().endswith(","):
            break
        texts.append(word.text)
    return texts
