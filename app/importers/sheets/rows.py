"""Turning the lines of a sheet into rows of English fields, completed by what only the whole sheet shows."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ....text import Message
from ...escaping import unguarded
from ..common import BadEntry, ImportFailed, as_whole, words
from ..ids import ROW, MessageIds
from ..markup import squeezed
from .cells import (
    ANSWERS,
    NATURAL,
    NO_VALUES,
    OTHER_DICE,
    SUMMARIES,
    as_one_word,
    folded,
    split_dice_with_faces,
    without_point_zero,
)
from .dates import DateOrder, DateOrders, plain_date, plain_time
from .headings import is_foreign, tokens_of
from .layout import Layout

RowFields = dict[str, str]

_STRICTEST_FIRST = ("unclear", "blind", "secret", "veiled", "open")
_BLANK = dict.fromkeys(("date", "time", "faces", "total", "result", "label", "text"), "") | {"secret": "open"}
_MOST_IN_A_COUNT = 100_000

_MOST_ROLLS_IN_COUNTS = 1_000_000
_BARE_DICE = re.compile("(?:[0-9]*d)?[0-9]*")
_FACE_LIST = re.compile("[0-9]{1,15}(?:[ ,+]+[0-9]{1,15})*")
_MARKED_WITH_ZERO = {"d10": "d10", "10": "d10", "d%": "d100", "d100": "d100", "100": "d100", "d00": "d100"}
_ENOUGH_TENS = 4
"""A d100 shows only tens this many times in a row just once in ten thousand."""


class SheetEntry(NamedTuple):
    row: RowFields
    column: int | None = None
    """The column of the entry's series, if it is in one."""
    times: int = 1


def tidy(text: str) -> str:
    return text if text.isalnum() else squeezed(unguarded(text))


def entries(cells: Sequence[str], layout: Layout) -> Iterator[SheetEntry | BadEntry]:
    first = next(filter(None, cells))
    if layout.headings and any(cells[len(layout.headings) :]):
        yield BadEntry("extra-cells", separator=layout.separator)
    elif first[0].isalpha() and as_one_word(first) in SUMMARIES:
        yield from () if layout.is_tally else [BadEntry("summary-row", value=first)]
    else:
        yield from _entries([*map(tidy, cells), *[""] * (layout.width - len(cells))], layout)


def _entries(cells: Sequence[str], layout: Layout) -> Iterator[SheetEntry | BadEntry]:
    row = _row(cells, layout)
    if layout.is_tally and as_one_word(row["faces"]) in SUMMARIES:
        return
    if not layout.series:
        row = _plain_results(row)
        yield _counted(row, None, row["count"]) if "count" in row else SheetEntry(row)
    for at, series in layout.series.items():
        if folded(cells[at]) not in NO_VALUES:
            own = row | {name: value for name, value in series._asdict().items() if value}
            own["text"] = " — ".join(filter(None, (series.text, row["text"])))
            if layout.is_tally:
                yield _counted(own, at, cells[at])
            else:
                yield SheetEntry(_plain_results(own | {"faces": cells[at]}), at)


def _counted(row: RowFields, column: int | None, count: str) -> SheetEntry | BadEntry:
    digits = without_point_zero(count) or "0"
    if not digits.isdecimal() or len(digits) > 9 or int(digits) > _MOST_IN_A_COUNT:
        return BadEntry("bad-count", value=count[:60], limit=_MOST_IN_A_COUNT)
    return SheetEntry(row, column, int(digits))


def _row(cells: Sequence[str], layout: Layout) -> RowFields:
    row = _BLANK | {name: cells[at] for name, at in layout.columns.items()}
    row["date"], row["time"] = plain_date(row["date"]), row["time"] and plain_time(row["time"])
    if layout.shared:
        _add_shared(row, [(meaning, cells[at]) for at, meaning in layout.shared.items()])
    return row


def _add_shared(row: RowFields, shared: list[tuple[str, str]]) -> None:
    labels, faces = ([one for meaning, one in shared if meaning == name] for name in ("label", "one face"))
    row["label"], row["text"] = " ".join(labels), " — ".join(filter(None, [*labels, row["text"]]))
    if faces:
        row["faces"] = " ".join(face for face in faces if folded(face) not in NO_VALUES)
    answers = [
        (_secrecy(meaning, one), one) for meaning, one in shared if meaning in ("secret", "blind", "public")
    ]
    row["secret"], row["secret as written"] = min(
        answers, key=lambda answer: _STRICTEST_FIRST.index(answer[0]), default=("open", "")
    )


def _secrecy(column: str, text: str) -> str:
    """Read who may see a row. An empty cell is a no, so under `public` it means a secret."""
    answer = ANSWERS.get(as_one_word(text), "unclear") if text else "no"
    if answer in ("yes", "no"):
        answer = "secret" if (answer == "yes") != (column == "public") else "open"
    return "blind" if answer == "secret" and column == "blind" else answer


def _plain_results(row: RowFields) -> RowFields:
    if written := row.pop("dice with faces", None):
        row |= {name: value for name, value in split_dice_with_faces(written).items() if value}
    number, die = row.get("number", ""), row.get("dice", "").lower().lstrip("d")
    if number.isdecimal() and die.isdecimal():
        row["dice"] = f"{number}d{die}"
    for name in ("total", "result", "faces"):
        row[name] = row[name] and without_point_zero(row[name])
        if not row[name] or row[name].isdecimal():
            continue
        if folded(row[name]) in NO_VALUES:
            row[name] = ""
        elif natural := NATURAL.fullmatch(folded(row[name])):
            row[name], row["natural"] = "", natural[1] or natural[2]
            row["total"] = natural[3] or row["total"]
    row["faces"] = row["faces"] or row.get("natural", "")
    return row


@dataclass
class SharedFacts:
    """The facts that hold for all the tabs of a workbook, whichever of them shows them."""

    ids: MessageIds = field(default_factory=lambda: MessageIds(ROW))
    accounts: set[str] = field(default_factory=set[str])
    date_orders: set[DateOrder] = field(default_factory=set[DateOrder])
    speaks_of_naturals: bool = False
    counted: int = 0
    """The number of rolls that the counts of tallies add."""


class SheetSurvey:
    """A first pass over a sheet. `add` every entry and `conclude`, and then it can `complete` a row."""

    def __init__(self, layout: Layout, path: Path | Message, die: str | None, shared: SharedFacts) -> None:
        self.notes: list[Message] = []
        self.unstated_bonuses = False
        self._layout, self._path, self._die, self._shared = layout, path, die, shared
        self._dates = DateOrders()
        self._shown = defaultdict[str, Counter[int]](Counter)
        self._needs_a_die = self._has_a_die = self._took_naturals = False
        self._first_bonus: int | None = None
        self._readings: dict[str, str] = {}

    def add(self, line: int, entry: SheetEntry) -> None:
        row = entry.row
        self._dates.add(line, f"{row['date']} {row['time']}".strip())
        self._shared.date_orders.update(self._dates.shown)
        self._shared.counted += entry.times - 1
        if self._shared.counted > _MOST_ROLLS_IN_COUNTS:
            raise ImportFailed("too-many-counted", place=self._path, limit=_MOST_ROLLS_IN_COUNTS)
        if "id" in row:
            return
        dice = _dice(row)
        self._has_a_die |= bool(dice)
        self._needs_a_die |= not dice
        self._shared.speaks_of_naturals |= row.get("natural") in ("1", "20")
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
        if order is None and self._dates.in_doubt and len(self._shared.date_orders) == 1:
            [order] = self._shared.date_orders
        headings = (self._layout.headings[at] for at in self._layout.used if self._layout.headings)
        if order is None and self._dates.in_doubt and any(map(is_foreign, headings)):
            self.notes.append(words("note-day-first"))
            return "dmy"
        return order or self._dates.settled(self._path)

    def _settle_die(self) -> None:
        layout = self._layout
        if self._die is None and self._needs_a_die and not layout.columns.keys() & {"dice", "formula"}:
            if self._shared.speaks_of_naturals and "faces" in layout.columns:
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

    def complete(self, row: RowFields) -> RowFields:
        if "id" in row:
            return row
        if self._took_naturals and row.get("faces") and not OTHER_DICE.isdisjoint(tokens_of(row["label"])):
            raise BadEntry("not-a-d20", value=row["label"][:60])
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


def _dice(row: RowFields) -> str:
    return (row.get("formula") or row.get("dice") or "").lower()


def _has_an_unstated_bonus(row: RowFields) -> bool:
    faces, total = row.get("faces", ""), as_whole(row["total"] or None)
    if total is None or row.get("modifier") or not _BARE_DICE.fullmatch(_dice(row)):
        return False
    return bool(_FACE_LIST.fullmatch(faces)) and total != sum(map(int, re.findall("[0-9]+", faces)))


def _lone_face(row: RowFields, dice: str) -> tuple[str, int] | None:
    """A row's die and face, if the die is of a kind that is often marked with a 0."""
    die = _MARKED_WITH_ZERO.get(dice[1:] if dice.startswith("1d") else dice)
    shown = row.get("faces") or row.get("result", "")
    return (die, int(shown)) if die and shown.isdecimal() and len(shown) <= 3 else None
