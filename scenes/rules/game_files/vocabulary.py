"""The words that a game file gives in each language. They are shown as they are, and never formatted (G8)."""

import re
from collections.abc import Iterable, Mapping

from ....text.messages import Catalogue, GivenWords
from ...fields.types import keyword
from ...refusals import Malformed, misspelt
from ..common.writing import at_path
from ..engine.kind import WORDS
from .lines import words

_NOT_PLAIN = re.compile(r"[{}]|</?[a-z]+>")
"""What a catalogue would read as a placeholder or as a tone."""


def catalogue_of(name: str, given: Mapping[str, Mapping[str, str]], known: Iterable[str]) -> Catalogue:
    """The catalogue of a game. Beside `game` and `text.…`, it may have only the keys that are `known`."""
    allowed, by_key = ["game", *known], dict[str, dict[str, str]]()
    for language, table in given.items():
        for written, text in table.items():
            group, dot, rest = written.partition(".")
            key = f"{keyword(group)}{dot}{rest if keyword(group) == 'text' else keyword(rest)}"
            with at_path(f"words.{language}.{written[:60]}"):
                if key not in allowed and not key.startswith("text."):
                    raise Malformed(words("unknown-words", **misspelt(key, allowed)))
                if _NOT_PLAIN.search(
                    rest + (text.replace("{dice}", "") if key.startswith("critical.") else text)
                ):
                    raise Malformed(words("words-not-plain"))
            by_key.setdefault(f"game.{name}" if key == "game" else key, {})[language] = text
    return GivenWords(by_key, _usual)


def _usual(key: str, language: str) -> str:
    """What any game would say, for a key that the file words neither in a language nor in English."""
    return next(iter(WORDS.forms(key, language)), key.partition(".")[2])
