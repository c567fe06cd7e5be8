"""Noticing dice that a module keeps in a shape of its own, where to read them would be a guess."""

import re
from collections.abc import Iterator
from typing import Any, cast

from ..rolls import whole
from ..systems import words_in
from .rolls import NAMES_A_DIE, Node

SIGNS_OF_DICE = re.compile(
    rb'(?:[rR](?:oll|esult)|[dD](?:ic?e|[0-9])|[tT]otal|[nN]atural|[fF]ace|[sS]ides)\w{0,30}\\*"\s*:'
)
"""Matches the keys that any JSON with dice has, whether or not its shape is known."""

_LISTS = {"roll", "rolls", "rolled", "result", "results", "dice", "faces"}
"""The last words of the keys under which a list of numbers is taken for faces."""
_SINGLES = {"roll", "rolled", "natural"}
_OUTCOMES = {"result", "total", "face"}
_VALUES = {"value", "values"}
_SIZES = ("faces", "sides")
_KEY_IS_A_DIE = re.compile("[0-9]*d[0-9]+", re.IGNORECASE)
_LONGEST_FORMULA = 200


def stray_numbers(node: Node, place: str, *, holds_rolls: bool) -> set[int]:
    """Find the numbers directly in a table that look like faces, but would be a guess to read as such.

    If it `holds_rolls` that were read, its own result is taken to come from them.
    """
    found: set[int] = set()
    for key, value in node.items():
        if numbers := set(_numbers(value)):
            word = "".join(words_in(key)[-1:])
            named = _KEY_IS_A_DIE.fullmatch(key) or word in (_LISTS if isinstance(value, list) else _SINGLES)
            if named or (not holds_rolls and _is_an_outcome(word, node, place)):
                found |= numbers
    return found


def _is_an_outcome(word: str, node: Node, place: str) -> bool:
    """True if a key seems to hold a roll's result. A value with a `max` is a resource instead."""
    if word not in _OUTCOMES and (word not in _VALUES or "max" in node):
        return False
    if not _LISTS.isdisjoint(words_in(place.rpartition(".")[2])) or any(size in node for size in _SIZES):
        return True
    texts = (value for value in node.values() if isinstance(value, str) and len(value) <= _LONGEST_FORMULA)
    return any(map(NAMES_A_DIE.search if word in _OUTCOMES else _KEY_IS_A_DIE.fullmatch, texts))


def _numbers(value: object) -> Iterator[int]:
    """The numbers that a die could show, alone or in lists."""
    if isinstance(value, list):
        for item in cast("list[Any]", value):
            yield from _numbers(item)
    elif (number := whole(value)) is not None and number > 0:
        yield number
