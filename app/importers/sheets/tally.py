"""Sheets that count how often each face came up. Such a sheet looks much like one of numbered rolls."""

from collections.abc import Sequence

from .cells import A_DIE, is_dice, mostly
from .headings import COMMON_DICE, tokens_of
from .layout import Column, Layout, Series, start_with_rolls
from .vocabulary import FILLERS, TALLY_KEYS

_FEWEST_FACES = 4
_MOST_STRAY_ROWS = 3
"""How many rows of a tally may be something else, such as a footnote or a line of percentages."""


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
        series = series or dict.fromkeys(lone[:1], Series(die))
    else:
        faces, keeping = [column.heading for column in counts], _side(layout, columns)
        counted = _is_every_face(faces) and (sums or _have_zeros(counts))
        series = {column.at: Series(faces=column.heading) for column in counts if counted}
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
