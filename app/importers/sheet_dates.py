"""The dates of a roll sheet, however they are spelt. One with no time zone is taken as UTC."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from pathlib import Path
from typing import Literal

from dateutil import parser

from ...events.scene import LAST_MOMENT
from .errors import ImportFailed, Unreadable

DateOrder = Literal["dmy", "mdy"]

_NUMERIC = re.compile(r"(?<![0-9:./-])([0-9]{1,2})([-/.]) ?([0-9]{1,2})\2 ?(?:[0-9]{4}|[0-9]{2})(?![0-9])")
_SERIAL = re.compile(r"[0-9]{5}(?:[.,][0-9]+)?")
_UNIX = re.compile(r"[0-9]{9,10}|[0-9]{12,13}")
_CLOCK_ALONE = re.compile(r"[0-9]{1,2}:[0-9]{2}(?::[0-9]{2})? ?(?:[ap]m)?", re.IGNORECASE)
# dateutil reads GMT+2 as POSIX does, two hours behind. People and JavaScript mean two ahead.
_NAME_OF_AN_OFFSET = re.compile(r"(?:GMT|UTC) ?(?=[-+][0-9])|(?<=[-+][0-9]{4}) \(.*", re.IGNORECASE)

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)


def date_order(dates: Iterable[tuple[int, str]], path: Path) -> DateOrder:
    """One date such as 31/03/2024 settles how all the others are read. Each comes with its line."""
    lines: dict[DateOrder, int] = {}
    doubtful: tuple[int, str] | None = None
    for line, text in dates:
        if found := _NUMERIC.search(text):
            first, second = int(found[1]), int(found[3])
            if second > 12 >= first:
                lines.setdefault("mdy", line)
            elif second <= 12 and (first > 12 or found[2] == "."):  # Nobody puts dots after the month first.
                lines.setdefault("dmy", line)
            elif first != second and second <= 12:
                doubtful = doubtful or (line, text)
    if len(lines) > 1:
        raise ImportFailed("mixed-dates", place=path, line=lines["dmy"], other=lines["mdy"])
    if doubtful and not lines:
        raise ImportFailed("which-date", place=path, line=doubtful[0], value=doubtful[1][:60])
    return "dmy" if "dmy" in lines else "mdy"


def is_clock_alone(text: str) -> bool:
    return _CLOCK_ALONE.fullmatch(text) is not None


@lru_cache(maxsize=256)
def read_moment(text: str, order: DateOrder) -> int:
    """Milliseconds since 1970."""
    try:
        moment = _parse(text, order)
        at = round((moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) / timedelta(milliseconds=1))
    except (ValueError, ArithmeticError):
        at = -1
    if not 0 <= at <= LAST_MOMENT:
        raise Unreadable("bad-date", value=text[:60])
    return at


def _parse(text: str, order: DateOrder) -> datetime:
    if _UNIX.fullmatch(text):
        return _EPOCH + timedelta(milliseconds=int(text) * (1000 if len(text) <= 10 else 1))
    if _SERIAL.fullmatch(text):  # A spreadsheet's date, in a cell that lost its format.
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        day_first = order == "dmy" and _NUMERIC.search(text) is not None
    text = _NAME_OF_AN_OFFSET.sub("", text[:100])
    # The parser fills in what is missing from `default`, so two defaults show whether anything was.
    one, other = (
        parser.parse(text, dayfirst=day_first, default=default, tzinfos=_zone)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
    )
    if one != other:
        raise ValueError("part of the date is missing")
    return one


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    """Letters alone will not do: IST is in India, Ireland or Israel."""
    if offset is None and name is not None:
        raise Unreadable("which-zone", value=name)
    return None if offset is None else timezone(timedelta(seconds=offset))
