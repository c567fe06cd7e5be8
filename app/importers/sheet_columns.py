"""Finding the header of a roll sheet, and which of its columns says what."""

import csv
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...events.names import name_key
from .errors import ImportFailed

SEPARATORS = ",;\t|"
SECRECY_COLUMNS = ("secret", "private", "whisper", "hidden", "blind")

_HEADINGS = {
    "date": ("date", "day"),
    "time": ("time", "timestamp", "date time", "when", "at"),
    "who": ("who", "character", "character name", "speaker", "pc", "name"),
    "player": ("player", "player name", "user", "roller", "rolled by", "name"),
    "formula": ("formula", "expression", "dice formula", "notation"),
    "dice": ("dice", "die", "sides", "die type", "dice type", "die size", "dice size"),
    "faces": (
        "faces",
        "face",
        "natural",
        "natural roll",
        "natural value",
        "nat",
        "raw",
        "die roll",
        "dice rolls",
    ),
    "total": ("total", "total value", "sum"),
    "result": ("result", "results", "value", "values", "rolled", "rolls", "roll result", "roll"),
    "roll": ("roll",),
    "modifier": ("modifier", "mod", "bonus"),
    **{heading: (heading,) for heading in SECRECY_COLUMNS},
    "text": ("text", "note", "notes", "comment", "comments", "message", "description", "reason"),
    "id": ("scenelog id",),
}
"""The headings that can mean each field, best first. A column goes to the first field that wants it."""


class Header(NamedTuple):
    line: int
    separator: str
    headings: Sequence[str]
    columns: dict[str, int]


def find_header(lines: Sequence[str], path: Path) -> Header:
    """The first line that, split at some separator, has the columns of a roll sheet."""
    for number, text in enumerate(lines, 1):
        for separator in SEPARATORS:
            with suppress(csv.Error):
                headings = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
                words = [_words(heading) for heading in headings]
                columns = _columns(words)
                if columns.keys() & {"dice", "formula"} and columns.keys() & {"faces", "total", "result"}:
                    if twice := [headings[at] for at in columns.values() if words.count(words[at]) > 1]:
                        raise ImportFailed("two-columns", place=path, line=number, heading=twice[0])
                    return Header(number, separator, headings, columns)
    raise ImportFailed("no-header", place=path)


def _words(heading: str) -> str:
    """`Die_Type (required):` becomes `dietype`."""
    return re.sub(r"\([^()]*\)|[\W_]", "", name_key(heading[:200]))


def _columns(words: Sequence[str]) -> dict[str, int]:
    columns: dict[str, int] = {}
    for field, headings in _HEADINGS.items():
        wanted = (heading.replace(" ", "") for heading in headings)
        places = (words.index(word) for word in wanted if word in words)
        if (free := next((at for at in places if at not in columns.values()), None)) is not None:
            columns[field] = free
    if not columns.keys() & {"dice", "formula"}:
        # With no other column for the dice, “roll” is the formula, as in “roll, result” and “roll, total”.
        if "roll" in columns:
            columns["formula"] = columns.pop("roll")
        elif "result" in columns and words[columns["result"]] == "roll":
            columns["formula"] = columns.pop("result")
    elif "roll" in columns and not columns.keys() & {"faces", "total"}:
        columns["faces"] = columns.pop("roll")
    if "result" in columns and "modifier" in columns and words[columns["result"]] == "roll":
        columns.setdefault("faces", columns.pop("result"))  # As in “die, roll, modifier”.
    if "result" in columns and ("faces" in columns) != ("total" in columns):
        columns["total" if "faces" in columns else "faces"] = columns.pop("result")
    return columns
