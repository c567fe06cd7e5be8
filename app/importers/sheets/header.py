"""Finding where a roll sheet starts, and its layout."""

import csv
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from ....text import Message
from ...tables.rolls import DETAILS
from ..common import ImportFailed
from .cells import SUMMARIES, as_one_word, counts_up, folded, is_result, mostly, rejoined, without_point_zero
from .dates import is_date
from .headings import (
    COMMON_DICE,
    fields_of,
    has_dice_and_results,
    meaning_of,
    meanings_by_content,
    plain_word,
)
from .layout import RESULT_FIELDS, Column, Layout, is_a_roll, read_as_tally, start_with_rolls

HEAD = 250
"""The number of lines in which the layout is looked for."""
FIELDS = (
    *("date", "time", "who", "player", "dice", "faces", "total", "modifier", "count"),
    *("secret", "blind", "public", "text", "ignore"),
)
"""The fields that a user can assign to a column."""

_SEPARATORS = ",;\t|"
_MOST_TITLE_LINES = 100
_MOST_COLUMNS = 120
_SAMPLE = 120
_OF_SEVERAL_COLUMNS = ("secret", "blind", "public", "label", "one face")


class NoLayout(Exception):
    """Nothing in a text says where its rolls are, so it may not be a roll sheet at all."""


def find_layout(
    lines: Sequence[str], path: Path | Message, given: Mapping[str, str], die: str | None
) -> Layout:
    """Find the layout from the first line that can be a header, or else the first that can be a roll."""
    split = {separator: _split(lines, separator) for separator in _SEPARATORS}
    tables = {separator: [row for row, _ in table] for separator, table in split.items()}
    for headed in (True, False):
        for at in range(min(len(lines), _MOST_TITLE_LINES)):
            widest = max(len(rows[at]) for rows in tables.values())
            for separator, rows in tables.items():
                # A full line above it is a header that was not understood, and may speak of secrets.
                below_a_header = not headed and any(_filled(row) >= _filled(rows[at]) for row in rows[:at])
                if any(rows[at]) and (len(rows[at]) > 1 or widest == 1) and not below_a_header:
                    start, headings = (split[separator][at][1], rows[at]) if headed else (at, ())
                    layout = Layout(separator, start, headings)
                    if _fill_in(layout, rows[layout.start :], given, die, path):
                        return layout
    raise NoLayout


def _split(lines: Sequence[str], separator: str) -> list[tuple[list[str], int]]:
    """For each line, the row that starts on it and the line that follows that row. A cell may span lines."""
    table = [(list[str](), at + 1) for at in range(len(lines))]
    reader, at = csv.reader(lines, delimiter=separator, skipinitialspace=True), 0
    while at < len(lines):
        with suppress(csv.Error):
            table[at] = rejoined([one.strip() for one in next(reader)]), reader.line_num
        at = reader.line_num
    return table


def _filled(row: Sequence[str]) -> int:
    return len(row) - row.count("")


def _fill_in(
    layout: Layout,
    below: Sequence[list[str]],
    given: Mapping[str, str],
    die: str | None,
    path: Path | Message,
) -> bool:
    sample = [row for row in below if any(row) and row != layout.headings][:_SAMPLE]
    rows = [row for row in sample if as_one_word(next(filter(None, row))) not in SUMMARIES]
    columns = _columns(layout.headings, rows)
    unknown = [name for name, meaning in given.items() if not _give(columns, name, meaning)]
    for column in columns:
        _tell_dice_from_faces(column, columns)
    _place(layout, columns)
    results = [columns[at] for name, at in layout.columns.items() if name in RESULT_FIELDS]
    results += (column for column in columns if column.meaning == "one face")
    if any(is_a_roll(column.heading) for column in results):
        return False
    names_dice = bool(layout.columns.keys() & {"dice", "formula", "dice with faces"})
    if not (
        (layout.headings and has_dice_and_results(layout.columns))
        or (names_dice and start_with_rolls(results))
        or read_as_tally(layout, columns, has_sums=len(rows) < len(sample))
        or _read_as_columns(layout, columns, of_players=die is not None and not results)
        or start_with_rolls(results)
    ):
        return False
    if unknown:
        raise ImportFailed("no-such-column", place=path, heading=unknown[0])
    alike = Counter(
        (one.meaning, plain_word(one.heading)) for one in columns if one.heading and not one.given
    )
    for column in (columns[at] for at in layout.columns.values()):
        if alike[column.meaning, plain_word(column.heading)] > 1:
            raise ImportFailed("two-columns", place=path, line=layout.start, heading=column.heading)
    return True


def _columns(headings: Sequence[str], rows: Sequence[list[str]]) -> list[Column]:
    width = min(len(headings) or max(map(len, rows), default=0), _MOST_COLUMNS)
    cells = [[without_point_zero(row[at]) if at < len(row) else "" for row in rows] for at in range(width)]
    meanings = list(map(meaning_of, headings, cells)) if headings else meanings_by_content(cells)
    if "scenelog id" in headings:  # A skill or a target of our own CSV is neither a label nor an audience.
        meanings = [
            None if one in DETAILS else meaning for one, meaning in zip(headings, meanings, strict=False)
        ]
    return list(map(Column, range(width), headings or [""] * width, cells, meanings))


def _give(columns: Sequence[Column], name: str, meaning: str) -> bool:
    """Give the user's meaning to the columns with this heading or number. False if there are none."""
    named = [column for column in columns if folded(column.heading) == folded(name)]
    named = named or [column for column in columns if str(column.at + 1) == name]
    for column in named:
        column.meaning, column.given = None if meaning == "ignore" else meaning, True
    return bool(named)


def _tell_dice_from_faces(column: Column, columns: Sequence[Column]) -> None:
    """Decide if bare numbers under `dice` or `roll` are sides, faces, a number of dice or row numbers."""
    in_doubt = not column.given and column.meaning in ("roll", "dice", "die", "count")
    if not (in_doubt and mostly(is_result, column.cells)):
        return
    others = fields_of([other.meaning or "" for other in columns if other is not column]).keys()
    later = [other.meaning for other in columns[column.at + 1 :]]
    if column.meaning == "roll":
        if not others & {"dice", "formula"}:
            beside = "faces" if others & {"total", "result", "modifier"} else "result"
            column.meaning = None if later and counts_up(column.cells) else beside
    elif "sides" in later:
        column.meaning = "number"
    elif column.meaning == "count":
        if fields_of([meaning or "" for meaning in later]).keys() & {"faces", "result"}:
            column.meaning = None  # Before the faces, it is as likely a number of dice.
    elif not others & {"faces", "result"} and not set(column.cells) <= {"", *COMMON_DICE}:
        column.meaning = "faces"


def _place(layout: Layout, columns: Sequence[Column]) -> None:
    """Assign columns to fields: first as the user said, then by plain headings, then by guesses."""
    ranked = sorted(columns, key=lambda one: (not one.given, one.meaning != plain_word(one.heading)))
    for column in ranked:
        if column.meaning in _OF_SEVERAL_COLUMNS:
            layout.shared[column.at] = column.meaning
        elif column.meaning in ("dice with faces", "number", "count", "key"):
            layout.columns.setdefault(column.meaning, column.at)
    rest = [column for column in ranked if column.meaning and column.at not in layout.used]
    layout.columns |= {
        name: rest[at].at for name, at in fields_of([one.meaning or "" for one in rest]).items()
    }
    time = columns[layout.columns["time"]] if "time" in layout.columns else None
    # With no date it is a place in a recording, and with a date of its own it is not when the roll was made.
    has_own_date = time is not None and mostly(is_date, time.cells)
    if time and not time.given and any(time.cells) and has_own_date == ("date" in layout.columns):
        del layout.columns["time"]


def _read_as_columns(layout: Layout, columns: Sequence[Column], *, of_players: bool) -> bool:
    """Try a layout with a column of faces for each die or, if the user names the die, for each player."""
    faces = [column for column in columns if column.meaning == "a die"]
    if not faces and of_players:
        faces = [column for column in columns if column.is_plain_numbers and not counts_up(column.cells)]
    if any(is_a_roll(column.heading) for column in faces) or not start_with_rolls(faces):
        return False
    sums = {name: at for name, at in layout.columns.items() if name in ("total", "modifier")}
    layout.spread({column.at: column.series for column in faces}, sums if len(faces) == 1 else {})
    return True
