"""The facts that only a whole sheet shows: its order of dates, its die, and how its dice are marked."""

import re
from collections import Counter, defaultdict
from pathlib import Path

from ....text.messages import Message
from ..errors import ImportFailed, Unreadable, words
from ..rolls import whole
from .dates import DateOrder, DateOrders
from .headings import is_foreign, tokens_of
from .layout import Layout
from .rows import Entry, Row
from .vocabulary import OTHER_DICE

_MOST_ROLLS_IN_COUNTS = 1_000_000
_BARE_DICE = re.compile("(?:[0-9]*d)?[0-9]*")
_FACE_LIST = re.compile("[0-9]{1,15}(?:[ ,+]+[0-9]{1,15})*")
_MARKED_WITH_ZERO = {"d10": "d10", "10": "d10", "d%": "d100", "d100": "d100", "100": "d100", "d00": "d100"}
_ENOUGH_TENS = 4
"""A d100 shows only tens this many times in a row just once in ten thousand."""


class Survey:
    """A first pass over a sheet. `add` every entry and `conclude`, and then it can `complete` a row."""

    def __init__(self, layout: Layout, path: Path, die: str | None) -> None:
        self.notes: list[Message] = []
        self.unstated_bonuses = False
        self._layout, self._path, self._die = layout, path, die
        self._dates = DateOrders()
        self._shown = defaultdict[str, Counter[int]](Counter)
        self._needs_a_die = self._has_a_die = self._speaks_of_naturals = self._took_naturals = False
        self._first_bonus: int | None = None
        self._counted = 0
        self._readings: dict[str, str] = {}

    def add(self, line: int, entry: Entry) -> None:
        row = entry.row
        self._dates.add(line, f"{row['date']} {row['time']}".strip())
        self._counted += entry.times - 1
        if self._counted > _MOST_ROLLS_IN_COUNTS:
            raise ImportFailed("too-many-counted", place=self._path, limit=_MOST_ROLLS_IN_COUNTS)
        if "id" in row:
            return
        dice = _dice(row)
        self._has_a_die |= bool(dice)
        self._needs_a_die |= not dice
        self._speaks_of_naturals |= row.get("natural") in ("1", "20")
        if (lone := _lone_face(row, dice or self._die or "")) and entry.times:
            self._shown[lone[0]][lone[1]] += entry.times
        if self._first_bonus is None and _has_an_unstated_bonus(row):
            self._first_bonus = line

    def conclude(self, order: DateOrder | None) -> DateOrder:
        self._settle_die()
        self._settle_zeros()
        if self._first_bonus:
            self.unstated_bonuses = True
            self.notes.append(words("note-bonuses", line=self._first_bonus))
        headings = (self._layout.headings[at] for at in self._layout.used if self._layout.headings)
        if order is None and self._dates.in_doubt and any(map(is_foreign, headings)):
            self.notes.append(words("note-day-first"))
            return "dmy"
        return order or self._dates.settled(self._path)

    def _settle_die(self) -> None:
        layout = self._layout
        if self._die is None and self._needs_a_die and not layout.columns.keys() & {"dice", "formula"}:
            if self._speaks_of_naturals and "faces" in layout.columns:
                self._die, self._took_naturals = "d20", True
                self.notes.append(words("note-naturals"))
            elif layout.guessed_die:
                self._die = layout.guessed_die
                self.notes.append(words("note-tally-die", die=self._die))
            elif not self._has_a_die:
                raise ImportFailed("which-die", place=self._path)
        self.unstated_bonuses = not self._has_a_die and {"faces", "total"} <= layout.columns.keys()

    def _settle_zeros(self) -> None:
        for die, shown in self._shown.items():
            tens = die == "d100" and all(face % 10 == 0 and face <= 100 for face in shown)
            if tens and (shown.total() >= _ENOUGH_TENS or (0 in shown and len(shown) > 1)):
                self._readings[die] = "tens"
                self.notes.append(words("note-tens"))
            elif 0 in shown and int(die[1:]) not in shown:
                self._readings[die] = "zero"
                self.notes.append(words("note-zero", die=die, top=die[1:]))

    def complete(self, row: Row) -> Row:
        if "id" in row:
            return row
        if self._took_naturals and row.get("faces") and not OTHER_DICE.isdisjoint(tokens_of(row["label"])):
            raise Unreadable("not-a-d20", value=row["label"][:60])
        total_only = self.unstated_bonuses and not row.get("faces") and not row.get("modifier")
        has_result = any(map(row.get, ("faces", "total", "result")))
        if self._die and not _dice(row) and has_result and not total_only:
            row = row | {"dice": self._die}
        lone = _lone_face(row, _dice(row)) if self._readings else None
        if lone and (reading := self._readings.get(lone[0])):
            die, face = ("d10", lone[1] // 10) if reading == "tens" else lone
            if reading == "tens" or not face:
                cleared = dict.fromkeys(("formula", "result", "total"), "")
                return row | cleared | {"dice": die, "faces": str(face or die[1:])}
        return row


def _dice(row: Row) -> str:
    return (row.get("formula") or row.get("dice") or "").lower()


def _has_an_unstated_bonus(row: Row) -> bool:
    faces, total = row.get("faces", ""), whole(row["total"] or None)
    if total is None or row.get("modifier") or not _BARE_DICE.fullmatch(_dice(row)):
        return False
    return bool(_FACE_LIST.fullmatch(faces)) and total != sum(map(int, re.findall("[0-9]+", faces)))


def _lone_face(row: Row, dice: str) -> tuple[str, int] | None:
    """A row's die and face, if the die is of a kind that is often marked with a 0."""
    die = _MARKED_WITH_ZERO.get(dice[1:] if dice.startswith("1d") else dice)
    shown = row.get("faces") or row.get("result", "")
    return (die, int(shown)) if die and shown.isdecimal() and len(shown) <= 3 else None
