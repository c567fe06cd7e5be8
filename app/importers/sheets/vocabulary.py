"""The words of roll sheets in English, Portuguese and French, from vocabulary.toml."""

import re
import tomllib
from functools import lru_cache
from pathlib import Path

from ....text.keywords import unaccented

_DATA = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text(encoding="utf-8"))


def _by_word(table: dict[str, str]) -> dict[str, str]:
    return {word: meaning for meaning, words in table.items() for word in words.split()}


FILLERS, NEGATIONS, NUMBERING, TALLY_KEYS, SUMMARIES, WEEKDAYS, DATE_FILLERS = (
    frozenset[str](_DATA[name].split())
    for name in ("fillers", "negations", "numbering", "tally_keys", "summaries", "weekdays", "date_fillers")
)
OTHER_DICE = frozenset[str](_DATA["other_dice"].split())
NO_VALUES = frozenset[str](_DATA["no_values"])
SECRECY_HEADINGS, ANSWERS, MONTHS = (
    _by_word(_DATA[name]) for name in ("secrecy_headings", "answers", "months")
)
HEADINGS: list[tuple[str, str, str]] = [
    (word, meaning, language)
    for language, table in _DATA["headings"].items()
    for meaning, words in table.items()
    for word in words.split()
]


folded = lru_cache(maxsize=4096)(unaccented)
"""A text in lower case and without accents. A sheet has the same few words in every row."""


def as_one_word(text: str) -> str:
    """Reduce a cell to one word: `Grand total:` becomes `grandtotal`."""
    return re.sub(r"[\s:_.!?]", "", folded(text))
