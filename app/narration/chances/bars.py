"""Chances as percentages that add up, and as bars."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from ....text import written
from ..lines import Line, Span, column_width, faint, line, padded

_BAR = 20


class ChanceRow(NamedTuple):
    label: Span
    chance: Fraction
    percent: str
    note: str = ""


def percent(chance: float | Fraction) -> str:
    return _written(round(chance * 1000), chance)


def shares(chances: Sequence[Fraction], among: Sequence[Fraction] = ()) -> list[str]:
    """Percentages that add up to 100 if the chances add up to 1.

    If they split one of the chances `among`, they add up to what `shares` shows for that.
    """
    whole = sum(chances, Fraction())
    tenths = dict(zip(among, _tenths(among, 1000), strict=True)).get(whole, round(whole * 1000))
    return [_written(*pair) for pair in zip(_tenths(chances, tenths), chances, strict=True)]


def _tenths(chances: Sequence[Fraction], whole: int) -> list[int]:
    """Each chance in thousandths, rounded down, with what is left handed to the largest remainders."""
    tenths = [int(chance * 1000) for chance in chances]
    by_remainder = sorted(range(len(chances)), key=lambda at: tenths[at] - chances[at] * 1000)
    for at in by_remainder[: whole - sum(tenths)]:
        tenths[at] += 1
    return tenths


def _written(tenths: int, chance: float | Fraction) -> str:
    """A percentage. Only what is certain reads as 100%, and only what is impossible as 0%."""
    if chance in (0, 1):
        return written(float(chance), ".0%")
    return "<" * (tenths == 0) + ">" * (tenths == 1000) + written(min(999, max(1, tenths)) / 1000, ".1%")


def bars(rows: Sequence[ChanceRow], full: Fraction | int = 1) -> Iterator[Line]:
    """A labelled bar for each row. `full` is the chance that fills a bar."""
    width = column_width(row.label.text for row in rows)
    for label, chance, shown, note in rows:
        filled = round(chance / full * _BAR)
        bar = line("█" * filled, faint("·" * (_BAR - filled)))
        yield line(padded(label, width), f" {shown:>6}  ", bar, "  ", faint(note))
