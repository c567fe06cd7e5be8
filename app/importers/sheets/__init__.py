"""Reading a CSV roll sheet, in two passes: one to survey it, and one for its rolls."""

import csv
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from ....scenes.importing import ChatMessage
from ....text import Message, name_key
from ..buffer import MessageBuffer
from ..common import UNKNOWN, BadEntry, ImportFailed, words
from ..ids import MessageIds
from .cells import as_one_word, rejoined
from .dates import DateOrder, RowTimes, check_minutes
from .header import HEAD, find_layout
from .headings import SECRECY_COLUMNS, fields_of, has_dice_and_results, plain_word
from .layout import Layout
from .rolls import ROLL_FIELDS, AmbiguousCell, read_roll
from .rows import RowFields, SharedFacts, SheetEntry, SheetSurvey, entries, tidy

_OPEN = {"", "no", "n", "false", "0", "public", "open", "-"}
_SECRET = {"yes", "y", "true", "1", "x", "secret", "private", "whisper", "gm", "hidden", "blind"}

_LONGEST_HEADER = 100_000
_ALSO_A_PLAYER = ("who", "name", "quem", "nome", "qui", "nom")
"""Headings under which a name is a person's. Under `character`, a secret name may be a creature's."""


class SheetHints(NamedTuple):
    """The facts about a sheet that come from outside it."""

    date_order: DateOrder | None
    die: str | None
    columns: Mapping[str, str]
    first_release: bool = False
    """True if scenelog 1.0 may have imported the sheet, so that its rows need their former ids too."""


class Tab(NamedTuple):
    """A table in a CSV file: a whole sheet, or one tab of a workbook."""

    file: Path
    place: Path | Message
    """How a refusal names the table."""
    name: str | None = None
    hidden: bool = False


def read_sheet(path: Path, buffer: MessageBuffer, hints: SheetHints) -> None:
    with path.open(encoding="utf-8-sig") as file:
        head = [file.readline(_LONGEST_HEADER) for _ in range(HEAD)]
    layout = find_layout(head, path, hints.columns, hints.die)
    buffer.notes += SheetReader(Tab(path, path), layout, buffer, hints, SharedFacts()).read()


class SheetReader:
    """Surveys a table when it is made. Make the readers of all a workbook's tabs before reading any."""

    def __init__(
        self, tab: Tab, layout: Layout, buffer: MessageBuffer, hints: SheetHints, shared: SharedFacts
    ) -> None:
        self.tab, self._layout, self._spool, self._hints = tab, layout, buffer, hints
        self._survey = SheetSurvey(layout, tab.place, hints.die, shared)
        self._filled: set[int] = set()
        for line, split in self._lines():
            cells = rejoined(split)
            self._filled.update(at for at, text in enumerate(cells) if text)
            for entry in entries(cells, layout):
                if isinstance(entry, SheetEntry):
                    self._survey.add(line, entry)
        self._ids, self._above = shared.ids, dict[int | None, str]()
        self._last: ChatMessage | None = None
        self._accounts = buffer.public_names = shared.accounts
        who = layout.columns.get("who")
        self._who_plays = (
            "player" not in layout.columns and as_one_word(self._name(who or 0)) in _ALSO_A_PLAYER
        )

    def read(self) -> list[Message]:
        """Put the table's rows in the buffer, and return the assumptions that were made about it."""
        order = self._survey.conclude(self._hints.date_order)
        times = RowTimes(order)
        first_release = _FirstReleaseIds(self._layout.headings, order) if self._hints.first_release else None
        for line, cells in self._lines(self._spool):
            place = (
                words("tab-row", tab=name, number=line)
                if (name := self.tab.name)
                else words("line", number=line)
            )
            formerly = first_release.ids_of(cells) if first_release else ()
            for entry in entries(rejoined(cells), self._layout):
                faults: list[BadEntry] = []
                try:
                    if isinstance(entry, BadEntry):
                        raise entry
                    for message in self._messages(entry, times, faults):
                        message.formerly, formerly = formerly, ()
                        self._spool.put(message, place, faults)
                        faults.clear()
                except BadEntry as cause:
                    self._spool.skip(place, cause)
                except AmbiguousCell as doubt:
                    heading = self._name(self._layout.columns.get("result", 0))
                    params = {"place": self.tab.place, "line": line, "heading": heading, **doubt.params}
                    raise ImportFailed(doubt.code, **params) from None
        return self._report_layout()

    def _lines(self, buffer: MessageBuffer | None = None) -> Iterator[tuple[int, list[str]]]:
        """The rows that hold something, each with the line that it starts on."""
        layout = self._layout
        with self.tab.file.open(encoding="utf-8-sig", newline="") as file:
            lines = islice(iter(file.readline, ""), layout.start, None)
            reader = csv.reader(lines, delimiter=layout.separator, skipinitialspace=True, strict=True)
            line = layout.start + 1
            try:
                for row in reader:
                    if buffer is not None:
                        buffer.report_progress(file)
                    cells = [cell.strip() for cell in row]
                    padded = cells + [""] * (len(layout.headings) - len(cells))
                    if any(cells) and padded != layout.headings:  # Joined sheets repeat their header.
                        yield line, cells
                    line = layout.start + reader.line_num + 1
            except csv.Error:
                raise ImportFailed("bad-csv", place=self.tab.place, line=line) from None

    def _name(self, column: int) -> str:
        """A column's heading, or else its number."""
        return "".join(self._layout.headings[column : column + 1])[:200] or str(column + 1)

    def _report_layout(self) -> list[Message]:
        layout, notes = self._layout, list[Message]()
        if not layout.headings:
            fields = sorted([*((at, name) for name, at in layout.columns.items()), *layout.shared.items()])
            taken = [f"{at + 1}={name.removesuffix(' with faces')}" for at, name in fields if name != "key"]
            notes.append(words("note-no-header", line=layout.start + 1, columns=taken))
        if layout.is_tally or "count" in layout.columns:
            notes.append(words("note-tally"))
        headed = {at for at, heading in enumerate(layout.headings) if heading}
        known = set(self._spool.unused_columns)
        unused = map(self._name, sorted((headed | self._filled) - layout.used))
        self._spool.unused_columns += [name for name in unused if name not in known]
        return notes + self._survey.notes

    def _messages(self, entry: SheetEntry, times: RowTimes, faults: list[BadEntry]) -> Iterator[ChatMessage]:
        row = self._survey.complete(entry.row)
        account = row.get("player") or (row.get("who") if self._who_plays else None)
        account = None if self.tab.hidden else account
        self._accounts.add(name_key(account or UNKNOWN))
        message = self._message(row, times, faults) if entry.times else None
        if message and message.id:
            yield self._joined_to_last(message)
        elif message:
            yield from (replace(message, id=self._id(message, account, entry)) for _ in range(entry.times))

    def _message(self, row: RowFields, times: RowTimes, faults: list[BadEntry]) -> ChatMessage:
        check_minutes(row["date"])
        check_minutes(row["time"])
        at, ours = times.moment(row["date"], row["time"]), bool(row.get("id"))
        who = row.get("who") or row.get("player") or (None if ours else UNKNOWN)
        player = row.get("player") or (None if ours else who)
        message = ChatMessage(row.get("id", "")[:300], at, who, player, row["text"])
        if any(map(row.get, ROLL_FIELDS)) or not message.text:
            roll = read_roll(row, faults, ours=ours, unstated_bonuses=self._survey.unstated_bonuses)
            message.rolls = (replace(roll, veiled=True) if row["secret"] == "veiled" else roll,)
        if row["secret"] == "unclear":
            faults.append(BadEntry("bad-secret", value=row["secret as written"][:60]))
        if self.tab.hidden:
            message.readers = ()
        elif row["secret"] not in ("open", "veiled"):
            message.readers = (player,) if player and row["secret"] == "secret" else ()
        return message

    def _joined_to_last(self, message: ChatMessage) -> ChatMessage:
        """Join the rows of one message, since scenelog writes a row for each roll. Some may be blind."""
        if (last := self._last) is not None and last.id == message.id:
            readers = last.readers if message.readers == () else message.readers
            rolls = (
                replace(roll, secret=roll.secret or part.readers != readers)
                for part in (last, message)
                for roll in part.rolls
            )
            message = replace(last, rolls=tuple(rolls), readers=readers)
        self._last = message
        return message

    def _id(self, message: ChatMessage, account: str | None, entry: SheetEntry) -> str:
        """Make a row's id. With no date it depends on the rows above, or rows of two sheets would collide.

        A tally has no order, and its counts grow in place.
        """
        tallied = self._layout.is_tally or "count" in entry.row
        above = self._above.get(entry.column) if message.at is None else None
        context = entry.row.get("key") or ("tally" if tallied else above)
        self._above[entry.column] = self._ids.of(message, account, context)
        return self._above[entry.column]


class _FirstReleaseIds:
    """Gives rows the ids of scenelog 1.0, which knew fewer headings and spellings, and misread some."""

    def __init__(self, headings: Sequence[str], order: DateOrder) -> None:
        self._columns, self._width = fields_of([plain_word(heading) for heading in headings]), len(headings)
        self._times, self._ids = RowTimes(order), MessageIds("sheet:")
        self._last: str | None = None

    def ids_of(self, cells: Sequence[str]) -> tuple[str, ...]:
        """The id that scenelog 1.0 gave the next row, or no id if it refused that row."""
        if not has_dice_and_results(self._columns) or "id" in self._columns or any(cells[self._width :]):
            return ()
        row = {name: tidy(cells[at]) if at < len(cells) else "" for name, at in self._columns.items()}
        secrecy = {name_key(row.get(name, "")) for name in SECRECY_COLUMNS} - _OPEN
        try:
            at = self._times.moment(row.get("date", ""), row.get("time", ""))
            roll = read_roll(row, []) if any(map(row.get, ROLL_FIELDS)) or not row.get("text") else None
        except (BadEntry, AmbiguousCell):
            return ()
        if not secrecy <= _SECRET:
            return ()
        said = None if secrecy else [(roll.dice, roll.faces or roll.total)] if roll else row["text"]
        who = name_key(row.get("who") or row.get("player") or UNKNOWN)
        self._last = self._ids.next(at, self._last if at is None else None, who, said)
        return (self._last,)
