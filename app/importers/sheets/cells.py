"""The words of roll sheets, from vocabulary.toml, and the ways in which people write a roll in a cell."""

import re
import tomllib
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from ....text import unaccented

_DATA = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text(encoding="utf-8"))

FILLERS, NEGATIONS, NUMBERING, TALLY_KEYS, SUMMARIES, WEEKDAYS, DATE_FILLERS = (
    frozenset[str](_DATA[name].split())
    for name in ("fillers", "negations", "numbering", "tally_keys", "summaries", "weekdays", "date_fillers")
)
OTHER_DICE = frozenset[str](_DATA["other_dice"].split())
NO_VALUES = frozenset[str](_DATA["no_values"])
HEADINGS: list[tuple[str, str, str]] = [
    (word, meaning, language)
    for language, table in _DATA["headings"].items()
    for meaning, words in table.items()
    for word in words.split()
]

folded = lru_cache(maxsize=4096)(unaccented)
"""A text in lower case and without accents. A sheet has the same few words in every row."""

NATURAL = re.compile(
    r"(?:nat(?:ural|urel)?\.? ?([0-9]{1,3})|([0-9]{1,3}) ?nat(?:ural|urel)?)(?:\W+([0-9]+))?\W*"
)
"""Matches `Nat20`, `20 naturel`, or a natural roll with its total, as in `Nat20=25`."""
A_DIE = re.compile(r"(?<![^\W_])[0-9]{0,3}d(?:[0-9]{1,15}|%)(?![^\W_])", re.IGNORECASE)

_NUMBER = re.compile(r"[-+−]?[0-9]{1,30}(?:[.,][0-9]+)?")
_FACES = re.compile(r"[\[({]?[0-9][-0-9 ,+()]*[\]}]?")
_WITH_FACES = re.compile(
    r"([0-9]{0,9}d(?:[0-9]{1,15}|%)[a-z!0-9]{0,9}) ?[(\[]([0-9*~][0-9*~,;+ ]*)[)\]]", re.I
)
_STARTS_WITH_DICE = re.compile(r"\W{0,3}[0-9]{0,9} ?d ?[0-9%]", re.IGNORECASE)
_OPEN_LIST = re.compile(r"[(\[][0-9*~ ]+$")
_LIST_GOES_ON = re.compile(r"[0-9*~ ]+(?:$|[)\]])")
_TOTAL = re.compile(r"\s*(?:=|→|->)[\s`*]*(-?[0-9]+)[\s`*]*$")


def _by_word(table: dict[str, str]) -> dict[str, str]:
    return {word: meaning for meaning, words in table.items() for word in words.split()}


SECRECY_HEADINGS, ANSWERS, MONTHS = (
    _by_word(_DATA[name]) for name in ("secrecy_headings", "answers", "months")
)


def as_one_word(text: str) -> str:
    """Reduce a cell to one word: `Grand total:` becomes `grandtotal`."""
    return re.sub(r"[\s:_.!?]", "", folded(text))


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def without_point_zero(cell: str) -> str:
    """Turn `2.0` into `2`, for programs that keep a column as floats."""
    return cell[:-2] if cell.endswith((".0", ",0")) and cell[:-2].isdecimal() else cell


def is_result(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell) or _FACES.fullmatch(cell) or NATURAL.fullmatch(folded(cell)))


def is_dice(cell: str) -> bool:
    return _STARTS_WITH_DICE.match(cell) is not None


def is_dice_with_faces(cell: str) -> bool:
    return is_dice(cell) and _WITH_FACES.search(cell) is not None


def mostly(test: Callable[[str], bool], cells: Sequence[str]) -> bool:
    """True if at least half of the filled cells pass, so that a typo does not change a column's kind."""
    filled = [cell for cell in cells if folded(cell) not in NO_VALUES]
    return bool(filled) and 2 * sum(map(test, filled)) >= len(filled)


def counts_up(cells: Sequence[str]) -> bool:
    """True if the cells run 0, 1, 2… or 1, 2, 3…"""
    numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 10]
    return len(numbers) > 1 and numbers[0] <= 1 and all(b == a + 1 for a, b in pairwise(numbers))


def rejoined(cells: Sequence[str]) -> list[str]:
    """Rejoin cells that were split at the commas of `3d6 (2, 6, 3)`, which dice bots do not quote."""
    if "(" not in (line := "".join(cells)) and "[" not in line:
        return list(cells)
    groups: list[list[str]] = []
    for cell in cells:
        if groups and _LIST_GOES_ON.match(cell) and _is_open(groups[-1]):
            groups[-1].append(cell)
        else:
            groups.append([cell])
    return [", ".join(pieces) for pieces in groups]


def _is_open(pieces: list[str]) -> bool:
    last = pieces[-1][-200:]
    return bool(_OPEN_LIST.search(last)) or (len(pieces) > 1 and not {")", "]"} & set(last))


def split_dice_with_faces(cell: str) -> dict[str, str]:
    """Split `2d20kh1 (~~3~~, 14) + 5 = 19` into formula, faces and total. `|` joins dice as `+` does."""
    total = _TOTAL.search(cell)
    dice = cell[: total.start()] if total else cell
    faces = " ".join(found[2] for found in _WITH_FACES.finditer(dice)).replace("*", "")
    return {
        "formula": _WITH_FACES.sub(r"\1", dice).replace("|", "+"),
        "faces": re.sub("~~([0-9]+)~~", r"(\1)", faces),
        "total": total[1] if total else "",
    }
