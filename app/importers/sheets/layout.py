"""How a roll sheet is laid out: a row for each roll, a column for each die or player, or a tally."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ..markup import squeezed
from .cells import A_DIE, is_dice_with_faces, is_result, mostly
from .headings import tokens_of
from .vocabulary import FILLERS, NO_VALUES, folded

OF_A_RESULT = ("faces", "total", "result", "dice with faces")


class Series(NamedTuple):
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
    def series(self) -> Series:
        """The fields that follow from a heading such as `d20`, `Red d6` or `Ana`."""
        if (die := A_DIE.search(self.heading)) is None:
            return Series(player=squeezed(self.heading))
        says_more = not FILLERS.issuperset(tokens_of(A_DIE.sub("", self.heading)))
        return Series(dice=die[0].lower(), text=squeezed(self.heading) if says_more else "")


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
    series: dict[int, Series] = field(default_factory=dict[int, Series])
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

    def spread(self, series: dict[int, Series], keeping: dict[str, int]) -> None:
        """Make each cell of these columns a roll, and stop using the row's other results."""
        of_one_roll = (*OF_A_RESULT, "modifier", "count", "number")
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
