"""An `.xlsx` workbook. Each tab is written out as CSV, and then read as any other roll sheet."""

import csv
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from datetime import datetime, time, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from zipfile import BadZipFile, ZipFile

from ....text import Message
from ..buffer import MessageBuffer
from ..common import BadEntry, FileHead, ImportFailed, words
from ..markup import squeezed
from . import SheetHints, SheetReader, Tab
from .header import HEAD, NoLayout, find_layout
from .layout import Layout, is_a_roll
from .rows import SharedFacts

MAX_UNPACKED = 200 * 2**20
"""The most bytes in a workbook's unpacked files, and the most characters in all its cells."""

_COST_OF_A_ROW = 20
"""The characters that a row counts for. Otherwise a cell in row 1,000,000,000 would be free."""
_MOST_IN_A_CELL = 32_767
_MERGED = re.compile(rb"""mergeCell ref=["']([A-Z]{1,3})([0-9]{1,7}):[A-Z]{1,3}([0-9]{1,7})["']""")


class _Unpacked(NamedTuple):
    tab: Tab
    head: list[str]
    """The first lines of the tab's CSV, each as wide as the tab."""


def is_workbook(head: FileHead) -> bool:
    if not head.text.startswith("PK\3\4"):
        return False
    try:
        with ZipFile(head.path) as archive:
            return "xl/workbook.xml" in archive.namelist()
    except (BadZipFile, ValueError, NotImplementedError):
        return False


def read_workbook(path: Path, buffer: MessageBuffer, hints: SheetHints) -> None:
    with TemporaryDirectory(prefix="scenelog-") as folder:
        tabs = [one for one in _Unpacker(path, Path(folder)).unpack() if one.head]
        buffer.size = sum(one.tab.file.stat().st_size for one in tabs)
        layouts = _layouts(tabs, hints, path)
        lists = {tab: layout for tab, layout in layouts.items() if not _may_sum_up(layout)} or layouts
        _note(buffer, "note-tabs-without-rolls", [one.tab for one in tabs if one.tab not in layouts])
        _note(buffer, "note-tally-tabs", [tab for tab in layouts if tab not in lists])
        _note(buffer, "note-hidden-tabs", [tab for tab in lists if tab.hidden])
        shared = SharedFacts()
        _read([SheetReader(tab, layout, buffer, hints, shared) for tab, layout in lists.items()], buffer)


def _may_sum_up(layout: Layout) -> bool:
    """True for a tally or a table of bare totals, which beside lists of rolls would count them again."""
    shows_dice = layout.columns.keys() & {"dice", "formula", "faces", "result", "dice with faces"}
    return layout.is_tally or not (shows_dice or layout.series or "one face" in layout.shared.values())


def _note(buffer: MessageBuffer, key: str, tabs: Sequence[Tab]) -> None:
    if tabs:
        buffer.notes.append(words(key, count=len(tabs), tabs=_names(tabs)))


def _names(tabs: Sequence[Tab]) -> list[Message]:
    return [words("quoted", text=tab.name) for tab in tabs]


def _read(readers: Sequence[SheetReader], buffer: MessageBuffer) -> None:
    """Read the tabs, and give each assumption once. A tab that names no die does not stop the others."""
    noted, nameless = dict[str, tuple[Message, list[Tab]]](), list[ImportFailed]()
    for reader in readers:
        try:
            for note in reader.read():
                noted.setdefault(str(note), (note, []))[1].append(reader.tab)
        except ImportFailed as failure:
            if failure.code != "which-die":
                raise
            nameless.append(failure)
            buffer.skip(words("tab", tab=reader.tab.name), BadEntry("tab-without-die"))
    if len(nameless) == len(readers):
        raise nameless[0]
    for note, tabs in noted.values():
        of_some = words("note-of-tabs", count=len(tabs), tabs=_names(tabs), note=note)
        buffer.notes.append(note if len(tabs) == len(readers) else of_some)


def _layouts(tabs: Sequence[_Unpacked], hints: SheetHints, path: Path) -> dict[Tab, Layout]:
    """The layouts of the tabs that hold rolls.

    Given a die, any column of numbers passes for a player's faces, so that reading is the last resort.
    """
    if not tabs:
        raise ImportFailed("empty", place=path)
    for die in dict.fromkeys((None, hints.die)):
        found = {one.tab: both for one in tabs if (both := _layout(one, hints.columns, die))}
        if found:
            for heading in hints.columns:
                if not any(heading in given for _, given in found.values()):
                    raise ImportFailed("no-such-column", place=path, heading=heading)
            return {tab: layout for tab, (layout, _) in found.items()}
    raise ImportFailed("no-tab-with-rolls", place=path)


def _layout(one: _Unpacked, columns: Mapping[str, str], die: str | None) -> tuple[Layout, set[str]] | None:
    """A tab's layout, if it has one, and which of the user's columns are in it."""
    given = dict(columns)
    while True:
        try:
            return find_layout(one.head, one.tab.place, given, die), set(given)
        except NoLayout:
            return None
        except ImportFailed as failure:
            if failure.code != "no-such-column":
                raise
            del given[str(failure.params["heading"])]


class _Unpacker:
    """Writes a workbook's tabs into a folder, a line for each row, and refuses one that is too large."""

    def __init__(self, path: Path, folder: Path) -> None:
        self._path, self._folder, self._spent = path, folder, 0

    def unpack(self) -> list[_Unpacked]:
        from openpyxl import load_workbook

        with self._path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            try:
                with ZipFile(file) as archive:  # No member can be read beyond the size that it declares.
                    self._check(sum(member.file_size for member in archive.infolist()))
                with closing(load_workbook(file, read_only=True, data_only=True, keep_links=False)) as book:
                    return [self._write(sheet, number) for number, sheet in enumerate(book.worksheets)]
            except Exception as error:  # openpyxl lets through whatever a damaged file provokes.
                if isinstance(error, ImportFailed) or (isinstance(error, OSError) and error.errno):
                    raise
                raise ImportFailed("damaged-workbook", place=self._path) from None

    def _check(self, size: int) -> None:
        if size > MAX_UNPACKED:
            raise ImportFailed("workbook-too-large", place=self._path, limit=MAX_UNPACKED // 2**20)

    def _spend(self, size: int) -> None:
        self._spent += size
        self._check(self._spent)

    def _write(self, sheet: Any, number: int) -> _Unpacked:
        name, widths = squeezed(sheet.title)[:200], list[int]()
        place = words("file-tab", place=self._path, tab=name)
        tab = Tab(self._folder / f"{number}.csv", place, name, hidden=sheet.sheet_state != "visible")
        widest = 0
        with tab.file.open("w", encoding="utf-8", errors="replace", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            for cells in self._rows(sheet):
                writer.writerow(cells)
                widest = max(widest, len(cells))
                widths += [len(cells) or 1] if len(widths) < HEAD else []
        # With a header as wide as the tab, a note beside the table is only an unused column.
        with tab.file.open(encoding="utf-8") as file:
            head = [f"{file.readline()[:-1]}{',' * (widest - width)}\n" for width in widths if widest]
        return _Unpacked(tab, head)

    def _rows(self, sheet: Any) -> Iterator[list[str]]:
        merged, carried = self._merged(sheet), dict[int, tuple[int, str]]()
        sheet.reset_dimensions()  # Some programs declare a wrong size.
        for row, values in enumerate(sheet.iter_rows(values_only=True), 1):
            cells = ["" if value is None else _text(value) for value in values]
            carried = {column: one for column, one in carried.items() if one[0] >= row}
            for column, (_, text) in carried.items() if any(cells) else ():
                cells += [""] * (column + 1 - len(cells))
                cells[column] = cells[column] or text
            for column, last in merged.get(row, ()):
                # A name or a mark of secrecy holds for all its rows, but a result was rolled only once.
                if column < len(cells) and not is_a_roll(cells[column]):
                    carried[column] = last, cells[column]
            self._spend(_COST_OF_A_ROW + len(carried) + len(cells) + sum(map(len, cells)))
            while cells and not cells[-1]:
                cells.pop()
            yield cells

    def _merged(self, sheet: Any) -> dict[int, list[tuple[int, int]]]:
        """The merged cells by their first row, each as its column and its last row.

        openpyxl gives these only if it loads every cell that they cover.
        """
        from openpyxl.utils import column_index_from_string

        merged = defaultdict[int, list[tuple[int, int]]](list)
        with sheet._get_source() as source:
            xml: bytes = source.read()
        self._spend(len(xml) // 2)  # Many tabs may name the same file.
        for column, first, last in _MERGED.findall(xml):
            merged[int(first)].append((column_index_from_string(column.decode()) - 1, int(last)))
        return merged


def _text(value: object) -> str:
    """Write a cell so that it has only one reading."""
    if isinstance(value, float):
        text = f"{value:.15g}"
        return f"{text}0" if text[-4:-3] == "." else text  # 1.234 could be over a thousand.
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    if isinstance(value, time):
        return value.isoformat("seconds")
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return squeezed(str(value)[:_MOST_IN_A_CELL])
