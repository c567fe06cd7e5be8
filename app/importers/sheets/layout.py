"""How a roll sheet is laid out: a row for each roll, a column for each die or player, or a tally."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ..markup import squeezed
from .cells import (
    A_DIE,
    FILLERS,
    NO_VALUES,
    TALLY_KEYS,
    folded,
    is_dice,
    is_dice_with_faces,
    is_result,
    mostly,
)
from .headings import COMMON_DICE, tokens_of

RESULT_FIELDS = ("faces", "total", "result", "dice with faces")

_FEWEST_FACES = 4
_MOST_STRAY_ROWS = 3
"""How many rows of a tally may be something else, such as a footnote or a line of percentages."""


class ColumnSeries(NamedTuple):
    """The fields that a column's heading gives to each roll below it."""

    dice: str = ""
    player: str = ""
    faces: str = ""
    text: str = ""


@dataclass
class Column:
    """The top of a column, while the layout is being worked out."""

    at: int
    heading: str
    cells: Sequence[str]
    meaning: str | None = None
    given: bool = False
    """True if the user said what the column means."""

    @property
    def is_plain_numbers(self) -> bool:
        """True if the column holds whole numbers, under a heading with no other meaning and no `%`."""
        free = self.meaning in (None, "a die") and not self.given and "%" not in A_DIE.sub("", self.heading)
        return free and bool(self.heading) and mostly(str.isdecimal, self.cells)

    @property
    def series(self) -> ColumnSeries:
        """The fields that follow from a heading such as `d20`, `Red d6` or `Ana`."""
        if (die := A_DIE.search(self.heading)) is None:
            return ColumnSeries(player=squeezed(self.heading))
        says_more = not FILLERS.issuperset(tokens_of(A_DIE.sub("", self.heading)))
        return ColumnSeries(dice=die[0].lower(), text=squeezed(self.heading) if says_more else "")


@dataclass
class Layout:
    separator: str
    start: int
    """How many lines come before the first row."""
    headings: Sequence[str]
    """The header's cells, which are empty if the sheet has no header."""
    columns: dict[str, int] = field(default_factory=dict[str, int])
    shared: dict[int, str] = field(default_factory=dict[int, str])
    """The columns of the fields that may have several."""
    series: dict[int, ColumnSeries] = field(default_factory=dict[int, ColumnSeries])
    is_tally: bool = False
    """True if a cell of a series says how often a face came up. Otherwise the cell is the face."""
    guessed_die: str | None = None

    @property
    def used(self) -> set[int]:
        return {*self.columns.values(), *self.shared, *self.series}

    @cached_property
    def width(self) -> int:
        """The number of columns up to the last used one. Read it only once the layout is settled."""
        return max(self.used) + 1

    def spread(self, series: dict[int, ColumnSeries], keeping: dict[str, int]) -> None:
        """Make each cell of these columns a roll, and stop using the row's other results."""
        of_one_roll = (*RESULT_FIELDS, "modifier", "count", "number")
        self.columns = {name: at for name, at in self.columns.items() if name not in of_one_roll} | keeping
        self.shared = {at: meaning for at, meaning in self.shared.items() if meaning != "one face"}
        self.series = series


def is_a_roll(text: str) -> bool:
    return is_result(text) or is_dice_with_faces(text)


def start_with_rolls(columns: Sequence[Column]) -> bool:
    """True if the first filled row has a roll. A title would be followed by the header instead."""
    rows = zip(*(column.cells for column in columns), strict=True)
    first = next((row for row in rows if not NO_VALUES.issuperset(map(folded, row))), ())
    return any(map(is_a_roll, first))


def read_as_tally(layout: Layout, columns: Sequence[Column], *, has_sums: bool) -> bool:
    """Try the layout of a tally, which counts each face. The faces run down the side or along the top."""
    counts = [column for column in columns if column.is_plain_numbers]
    sums = has_sums or "total" in layout.columns
    edges = (*columns[:2], *columns[-1:])
    if key := next((column for column in edges if _lists_faces(column, columns, sums=sums)), None):
        faces, keeping = _numbers(key), {"faces": key.at}
        die, counts = key.series.dice, _beside(key, counts, last=key is columns[-1])
        series = {column.at: column.series._replace(dice=column.series.dice or die) for column in counts}
        lone = [layout.columns[name] for name in ("count", "total") if name in layout.columns]
        series = series or dict.fromkeys(lone[:1], ColumnSeries(die))
    else:
        faces, keeping = [column.heading for column in counts], _side(layout, columns)
        counted = _is_every_face(faces) and (sums or _have_zeros(counts))
        series = {column.at: ColumnSeries(faces=column.heading) for column in counts if counted}
    if not start_with_rolls([columns[at] for at in series]):
        return False
    layout.spread(series, keeping)
    layout.is_tally, layout.guessed_die = True, f"d{len(faces)}" if _is_every_face(faces) else None
    return True


def _lists_faces(column: Column, columns: Sequence[Column], *, sums: bool) -> bool:
    """True if a column lists a tally's faces. Under `roll` or `d6`, counts must stand beside it."""
    numbers = list(map(int, _numbers(column)))
    if len(numbers) < max(_FEWEST_FACES, len(column.cells) - _MOST_STRAY_ROWS):
        return False
    if sorted(set(numbers)) not in (numbers, numbers[::-1]):
        return False
    others = _beside(column, columns, last=column is columns[-1])
    unnamed = [other for other in others if other.is_plain_numbers and not other.series.dice]
    has_count = any(other.meaning == "count" for other in others)
    every_face = _is_every_face(_numbers(column))
    tokens = set(tokens_of(A_DIE.sub("", column.heading)))
    says_face = tokens & TALLY_KEYS and tokens <= TALLY_KEYS | FILLERS
    if says_face or (column.given and column.meaning == "faces"):
        return every_face or has_count or (bool(unnamed) and (sums or _have_zeros(unnamed)))
    evidence = has_count or (bool(unnamed) and (sums or _have_zeros(unnamed) or bool(column.series.dice)))
    return tokens <= FILLERS and every_face and evidence


def _numbers(column: Column) -> list[str]:
    return [cell for cell in column.cells if cell.isdecimal() and len(cell) < 10]


def _beside(key: Column, columns: Sequence[Column], *, last: bool) -> list[Column]:
    """The columns that may hold counts: those after the faces, or all others if the faces come last."""
    return [column for column in columns if column.at > key.at or (last and column is not key)]


def _is_every_face(faces: Sequence[str]) -> bool:
    return str(len(faces)) in COMMON_DICE and set(faces) == {str(face + 1) for face in range(len(faces))}


def _have_zeros(columns: Sequence[Column]) -> bool:
    return any("0" in column.cells for column in columns)


def _side(layout: Layout, columns: Sequence[Column]) -> dict[str, int]:
    """The field of the first column, dice or player, in a tally whose faces run along the top."""
    if not columns or 0 in layout.used or columns[0].is_plain_numbers:
        return {}
    return {"dice" if mostly(is_dice, columns[0].cells) else "player": 0}
