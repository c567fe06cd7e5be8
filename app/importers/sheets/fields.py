"""Which column of a roll sheet holds which field, given headings in plain English.

The ids that scenelog 1.0 gave to rows follow from this, so other spellings belong in vocabulary.toml.
"""

import re
from collections.abc import Sequence

from ....text.names import name_key

SECRECY_COLUMNS = ("secret", "private", "whisper", "hidden", "blind")

_FIELD_HEADINGS = {
    "date": "date day",
    "time": "time timestamp datetime when at",
    "who": "who character charactername speaker pc name",
    "player": "player playername user roller rolledby name",
    "formula": "formula expression diceformula notation",
    "dice": "dice die sides dietype dicetype diesize dicesize",
    "faces": "faces face natural naturalroll naturalvalue nat raw dieroll dicerolls",
    "total": "total totalvalue sum",
    "result": "result results value values rolled rolls rollresult roll",
    "roll": "roll",
    "modifier": "modifier mod bonus",
    **{heading: heading for heading in SECRECY_COLUMNS},
    "text": "text note notes comment comments message description reason",
    "id": "scenelogid",
}
"""The English headings of each field as single words, best first.

The ids that scenelog 1.0 gave to rows follow from these, so other spellings belong in vocabulary.toml.
"""

PLAIN_HEADINGS = frozenset(" ".join(_FIELD_HEADINGS.values()).split())


def plain_word(heading: str) -> str:
    """Reduce a heading to one word: `Die_Type (required):` becomes `dietype`."""
    return re.sub(r"\([^()]*\)|[\W_]", "", name_key(heading[:200]))


def fields_of(words: Sequence[str]) -> dict[str, int]:
    """The column of each field, given plain headings. A column goes to the first field that wants it."""
    columns: dict[str, int] = {}
    for field, headings in _FIELD_HEADINGS.items():
        places = (words.index(word) for word in headings.split() if word in words)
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
