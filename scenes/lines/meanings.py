"""Everything that the next bare words of a line could mean. `bare_words.py` chooses among them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from ...text.keywords import Group
from ..fields.pairs import item_spec
from ..fields.specs import Spec, specs_of
from ..fields.types import as_integer
from ..refusals import Refused
from ..rules import RuleSet
from ..rules.engine.translating import Fields, lexicon_of
from .known_names import (
    IN_A_SCENE,
    MAY_BE_NEW,
    NO_CARDS,
    Fit,
    KnownNames,
    named_in,
    typed_card,
    words,
)
from .main_fields import is_prose, known_words, still_open
from .prose import (
    asks_for_secrecy,
    check_secrecy,
)

_REPEATS = re.compile(r"\s*([0-9]+)\s*[x×#]\s*", re.IGNORECASE)
_WIDEST_NAME = 12
_WIDEST_KEYWORD = 6

Table = dict[str, Any]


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
    yields: bool = False
    """True if the meaning stands only where the line has no whole reading without it."""


def text_of(typed: Sequence[Word]) -> str:
    return typed[0].text if len(typed) == 1 and typed[0].quoted else "".join(one.raw for one in typed).strip()


def _formula_end(text: str) -> int:
    from ..dice.notation import formula_end  # Its patterns are slow to compile, and many lines have no dice.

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


@dataclass
class WordMeanings:
    """Recognises words as values of one command's fields."""

    do: str
    fields: Fields
    main: Fields
    rules: RuleSet | None
    names: KnownNames

    def _meanings(self, typed: Sequence[Word], table: Table, last: str) -> Iterator[Meaning]:
        """Every possible meaning of the next words, given the fields that are already filled."""
        size = self._size_of_kind(table)
        if (
            size is not None
            and typed[0].text.isdecimal()
            and (number := as_integer(typed[0].text)) is not None
        ):
            yield Meaning(size, number)
        for name, spec in still_open(self.main, table, last).items():
            if not is_prose(name, spec) and not (size and name == "nd" and typed[0].text.isdecimal()):
                for meaning in self._as_field(name, item_spec(spec), typed, table):
                    yield meaning._replace(yields=spec.usually_one and name in table)
        if (flag := self._flag(typed[0])) is not None:
            yield Meaning(flag, True)
        # A field's name says what the next word is, as in `nd 15` or `after Bo`.
        name = self._english("field", typed[0], self.fields)
        if name is not None and name not in table and typed[1:]:
            spec = self.fields[name]
            if spec.shape in ("number", "difficulty") or (name in self.main and spec.refers in IN_A_SCENE):
                for meaning in self._as_field(name, item_spec(spec), typed[1:], table):
                    yield meaning._replace(width=meaning.width + 1)

    def _size_of_kind(self, table: Table) -> str | None:
        """The setting that the next number gives, if a kind needs just one, as in `open alarm clock 6`."""
        if self.do != "open" or self.rules is None or not isinstance(written := table.get("kind"), str):
            return None
        named = self.rules.lexicon.english("word", written, self.rules.kind_named)
        if named is None:
            return None
        settings = specs_of(self.rules.kind_named[named].settings_type)
        sizes = [name for name, spec in settings.items() if spec.required and spec.shape == "number"]
        return sizes[0] if len(sizes) == len(settings) == 1 and sizes[0] not in table else None

    def _flag(self, word: Word) -> str | None:
        name = self._english("field", word, self.fields)
        if name is None and "secret" in self.fields and word.is_for_secrecy:
            return "secret"
        return name if name is not None and self.fields[name].shape == "flag" else None

    def _english(self, group: Group, word: Word, known: Any) -> str | None:
        return None if word.quoted else lexicon_of(self.rules).english(group, word.text, known)

    def _as_field(self, name: str, spec: Spec, typed: Sequence[Word], table: Table) -> Iterator[Meaning]:
        texts = _phrase(typed)
        number = as_integer(texts[0])
        if spec.shape == "formula" or (spec.number_or_dice and number is None):
            formulas = list(self._as_formula(name, typed))
            yield from formulas
            is_flat = spec.number_or_dice and number is not None and not formulas
            # The 2 of `damage Bat 2` ends a name.
            named = (*named_in(table.get("who")), *named_in(table.get("target")))
            if is_flat and not any(self.names.spelt("character", f"{one} {texts[0]}") for one in named):
                yield Meaning(name, texts[0])
        elif spec.shape in ("number", "difficulty") and number is not None:
            if spec.shape == "number" or texts[0][0].isdecimal():  # `+2` is never meant as an ND.
                yield Meaning(name, number)
        elif spec.refers in IN_A_SCENE or spec.refers in MAY_BE_NEW:
            for match in self.names.matches(spec.refers, texts, table.get("who")):
                # `secret` is never short for a name, such as that of the attack Secret Blade.
                if match.fit <= Fit.LOOSE or not any(word.is_for_secrecy for word in typed[: match.width]):
                    yield Meaning(name, match.name, match.width, match.fit)
        elif spec.refers == "card" and self._english("word", typed[0], (NO_CARDS,)):
            yield Meaning(name, NO_CARDS)
        else:
            known = known_words(spec, self.rules)
            for width in range(min(len(texts), _WIDEST_KEYWORD), 0, -1):
                text = " ".join(texts[:width])
                card = typed_card(text) if spec.refers in ("card", "drawn") else None
                if value := card or (known and lexicon_of(self.rules).english("word", text, known)):
                    yield Meaning(name, value, width)
                    return

    def _as_formula(self, name: str, typed: Sequence[Word]) -> Iterator[Meaning]:
        text = typed[0].text if typed[0].quoted else text_of(typed)
        repeats = _REPEATS.match(text) if "times" in self.fields else None
        start = 0 if repeats is None else repeats.end()
        if length := _formula_end(text[start:]):
            width, covered = 0, 0
            while covered < start + length and width < len(typed):
                width, covered = width + 1, covered + len(typed[width].raw)
            if typed[width:] and any(word.text == "!" for word in typed[:width]):
                raise Refused(words("explode-or-comment"))
            if self.fields[name].number_or_dice:  # It may name attributes, so `2d6 /gmroll` would divide.
                check_secrecy("".join(word.raw for word in typed[:width]), name, self.do, self.fields)
            formula = text_of(typed[:width])[start:].rstrip(",")
            yield Meaning(name, formula, width, times=repeats and repeats[1])
