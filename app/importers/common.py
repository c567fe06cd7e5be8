"""The parts that the readers of every format share: their errors, and the building of a roll."""

import re
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from ...events import RolledElsewhere, SceneLogError, Uncounted
from ...text import Catalogue

words = Catalogue("import")

DECODE_ERRORS = (ValueError, RecursionError)
"""The errors that decoding raises on malformed text."""

_FIELD_AT_FAULT = re.compile(r"at `\$\.?([^`]{1,100})`$|missing required field `([^`]{1,100})`$")

UNKNOWN = "unknown"
"""The player of a message whose source names none."""

LABEL = re.compile(r"\[[^\[\]]*\]")
"""Matches a label in a formula, as in `2d6[fire]`."""

_LARGEST = 2**53
"""The largest whole number that every reader of JSON takes exactly."""
_MOST_IN_A_FORMULA = 1000


class FileHead(NamedTuple):
    """The start of a file, by which its kind is recognised."""

    path: Path
    text: str
    lines: list[str]
    """The lines of the text that are not blank, without the space around them."""


class ImportFailed(SceneLogError):
    """The file as a whole cannot be imported. Nothing was stored."""

    words = words


class BadEntry(SceneLogError):
    """An entry, or part of one, cannot be read. The import goes on, and reports it."""

    words = words


def not_a_message(error: Exception) -> BadEntry:
    """Report a decoding error by the field that it names, since the decoder's own words are English."""
    found = _FIELD_AT_FAULT.search(str(error))
    return BadEntry("bad-field", field=found[1] or found[2]) if found else BadEntry("not-a-message")


def as_whole(value: object) -> int | None:
    """Read `7`, `7.0` or `"7"` as 7, and anything else as None."""
    number = value if type(value) is int else _number(value)
    return int(number) if number is not None and abs(number) <= _LARGEST and number == int(number) else None


def _number(value: object) -> float | None:
    if isinstance(value, bool) or not isinstance(value, int | float | str | Decimal):
        return None
    try:
        return number if abs(number := float(value)) < 1e99 else None
    except (ValueError, OverflowError):
        return None


def dice_key(roll: RolledElsewhere) -> object:
    """A key that a roll shares with its copies, which may differ in formula, secrecy and dropped dice."""
    return roll.dice, roll.faces, tuple((one.die, one.shows) for one in roll.uncounted), roll.total


class RollBuilder:
    """Collects the results of one roll, in the order that they are found."""

    def __init__(self, faults: list[BadEntry]) -> None:
        self._faults = faults
        self._dice: list[int] = []
        self._faces: list[int] = []
        self._dropped: list[int] = []
        self._uncounted: list[Uncounted] = []

    def face(self, sides: int, value: object, *, kept: bool) -> None:
        if (face := as_whole(value)) is None or not 1 <= face <= sides:
            cause = BadEntry("odd-face", sides=sides, value=str(value)[:40])
            self.unread(f"d{sides}", value, cause, kept=kept)
            return
        if not kept:
            self._dropped.append(len(self._faces))
        self._dice.append(sides)
        self._faces.append(face)

    def other(self, die: str, value: object, *, kept: bool) -> None:
        """Add a result that is not the face of a numbered die."""
        self._uncounted.append(Uncounted(die[:200], str(value)[:200], kept))

    def unread(self, die: str, value: object, cause: BadEntry, *, kept: bool) -> None:
        """Add a result that should have been a face, and report it."""
        self._faults.append(cause)
        self.other(die, value, kept=kept)

    def roll(self, formula: object, total: object) -> RolledElsewhere:
        exact = as_whole(total)
        fraction = _number(total) if exact is None else None
        written = " ".join(formula.split()) if isinstance(formula, str) else ""
        return RolledElsewhere(
            formula=written[:_MOST_IN_A_FORMULA] or None,
            dice=tuple(self._dice),
            faces=tuple(self._faces),
            dropped=tuple(self._dropped),
            uncounted=tuple(self._uncounted),
            total=exact,
            decimal=None if fraction is None else repr(fraction),
        )
