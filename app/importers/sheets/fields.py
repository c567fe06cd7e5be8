"""Which column of a roll sheet holds which field, given headings in plain English.

The ids that scenelog 1.0 gave to rows follow from this, so other spellings belong in vocabulary.toml.
"""

import re
from collections.abc import Sequence

from ....text.names import name_key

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

PLAIN_HEADINGS = frozenset(heading.replace(" ", "") for some in _HEADINGS.values() for heading in some)


def plain_word(heading: str) -> str:
    """Reduce a heading to one word: `Die_Type (required):` becomes `dietype`."""
    return re.sub(r"\([^()]*\)|[\W_]", "", name_key(heading[:200]))


def fields_of(words: Sequence[str]) -> dict[str, int]:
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


def has_dice_and_results(columns: dict[str, int]) -> bool:
    return bool(columns.keys() & {"dice", "formula"} and columns.keys() & {"faces", "total", "result"})
