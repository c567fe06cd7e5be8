"""The dates of a roll sheet, however they are spelt. One with no time zone is taken as UTC."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from pathlib import Path
from typing import Literal

from dateutil import parser

from ....events import LAST_MOMENT
from ....text import Message
from ..common import BadEntry, ImportFailed
from .cells import DATE_FILLERS, MONTHS, WEEKDAYS, folded

DateOrder = Literal["dmy", "mdy"]

_NUMERIC = re.compile(r"(?<![0-9:./-])([0-9]{1,2})([-/.]) ?([0-9]{1,2})\2 ?(?:[0-9]{4}|[0-9]{2})(?![0-9])")
_ISO = re.compile("[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[ T][0-9:]+)?")
_SERIAL = re.compile(r"[0-9]{5}(?:[.,][0-9]+)?")
_UNIX = re.compile(r"[0-9]{9,10}|[0-9]{12,13}")
_CLOCK_ALONE = re.compile(r"[0-9]{1,2}:[0-9]{2}(?::[0-9]{2})? ?(?:[ap]m)?", re.IGNORECASE)
# dateutil reads GMT+2 as POSIX does, two hours behind. People and JavaScript mean two ahead.
_NAME_OF_AN_OFFSET = re.compile(r"(?:GMT|UTC) ?(?=[-+][0-9])|(?<=[-+][0-9]{4}) \(.*", re.IGNORECASE)

_WORD = re.compile(r"(?<![^\W\d_])([^\W\d_]+)\.?")
_CLOCK_WITH_H = re.compile(
    r"(?<![0-9:./-])([0-9]{1,2}) ?h ?([0-9]{2})?(?:m(?:in|n)?([0-9]{2})?s?)?(?![0-9a-z])", re.I
)
_CLOCK_WITH_DOT = re.compile(r"(?<![0-9:./-])([0-9]{1,2})\.([0-9]{2})(?![0-9./-])")
_DOTS_AFTER_A_DATE = re.compile(r"(?<=[0-9][ T])([0-9]{1,2})\.([0-9]{2})\.([0-9]{2})(?![0-9])")
_LOOSE_CLOCK = re.compile(r"([0-9]{1,2})[.,:]?([0-9]{2})(?:[.:]([0-9]{2}))? ?(?:([ap])\.?m\.?|hr?s?)?", re.I)
_HOUR_ALONE = re.compile(r"^([0-9]{1,2}) ?([ap])\.?m\.?$", re.IGNORECASE)
_PART_OF_A_DAY = re.compile(r"0[.,][0-9]{3,}")
_ONE_DECIMAL = re.compile(r"(?<![0-9:./-])[0-9]{1,2}\.[0-9](?![0-9./-])|^[0-9]{1,2},[0-9]$")

_DAY = 86_400_000
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)


class DateOrders:
    """Works out whether the day or the month comes first. One date such as 31/03/2024 settles it."""

    def __init__(self) -> None:
        self._lines: dict[DateOrder, int] = {}
        self._doubtful: tuple[int, str] | None = None

    def add(self, line: int, text: str) -> None:
        if found := _NUMERIC.search(text):
            first, second = int(found[1]), int(found[3])
            if second > 12 >= first:
                self._lines.setdefault("mdy", line)
            elif second <= 12 and (first > 12 or found[2] == "."):  # Nobody puts dots after the month first.
                self._lines.setdefault("dmy", line)
            elif first != second and second <= 12:
                self._doubtful = self._doubtful or (line, text)

    @property
    def shown(self) -> list[DateOrder]:
        """The orders that some date has proved."""
        return list(self._lines)

    @property
    def in_doubt(self) -> bool:
        return self._doubtful is not None and not self._lines

    def settled(self, path: Path | Message) -> DateOrder:
        if len(self._lines) > 1:
            raise ImportFailed("mixed-dates", place=path, line=self._lines["dmy"], other=self._lines["mdy"])
        if self._doubtful and not self._lines:
            raise ImportFailed("which-date", place=path, line=self._doubtful[0], value=self._doubtful[1][:60])
        return "dmy" if "dmy" in self._lines else "mdy"


class RowTimes:
    """Gives each row its time. People write the date once and leave it out of the rows below."""

    def __init__(self, order: DateOrder) -> None:
        self._order: DateOrder = order
        self._date = ""
        self._at: int | None = None

    def moment(self, date: str, time: str) -> int | None:
        inherited = not date and is_clock_alone(time)
        if date or inherited:
            date = self._date = date or self._date
            time = time if date else ""
        if date or time:
            at = _read_moment(f"{date} {time}".strip(), self._order)
            if inherited and self._at is not None:  # The clock may have passed midnight since that date.
                at += max(0, round((self._at - at) / _DAY)) * _DAY
            self._at = at
        return self._at


@lru_cache(maxsize=256)
def plain_date(text: str) -> str:
    """Put a date in English: `vendredi 1er mars 2024 à 19h30` becomes `1 Mar 2024 19:30:00`."""
    if _ISO.fullmatch(text):
        return text
    text = text[:100].replace("º", "").replace("°", "")
    if (first := _WORD.match(text)) and _is_weekday(folded(first[1]), text[first.end() :]):
        text = text[first.end() :]
    text = _CLOCK_WITH_H.sub(lambda found: ":".join(found.groups("00")), text)
    text = _CLOCK_WITH_DOT.sub(r"\1:\2", _DOTS_AFTER_A_DATE.sub(r"\1:\2:\3", text))
    return " ".join(_WORD.sub(_in_english, text).split()).lstrip(",- ")


def _is_weekday(word: str, rest: str) -> bool:
    """True if a date's first word is a weekday. `mar.` is Tuesday before a whole date, and else March."""
    return word in WEEKDAYS and (word != "mar" or is_date(rest.strip()))


def _in_english(found: re.Match[str]) -> str:
    word = folded(found[1])
    return "" if word in DATE_FILLERS and found[0].lower() != "a." else MONTHS.get(word, found[0])


def plain_time(text: str) -> str:
    """Normalise a time: `1930`, `19,30` and a spreadsheet's `0.8125` are all half past seven."""
    if _PART_OF_A_DAY.fullmatch(text):
        return str(timedelta(seconds=min(round(float(text.replace(",", ".")) * 86_400), 86_399)))
    if found := _LOOSE_CLOCK.fullmatch(text):
        return f"{found[1]}:{found[2]}:{found[3] or '00'}" + (f" {found[4]}m" if found[4] else "")
    return plain_date(_HOUR_ALONE.sub(r"\1:00 \2m", text))


def check_minutes(text: str) -> None:
    """Refuse a time such as 19.3, which a spreadsheet makes of 19.30 but which could be 19:18."""
    if ("." in text or "," in text) and (found := _ONE_DECIMAL.search(text)):
        raise BadEntry("which-time", value=found[0])


def is_clock_alone(text: str) -> bool:
    return _CLOCK_ALONE.fullmatch(text) is not None


def is_date(text: str) -> bool:
    try:
        _read_moment(plain_date(text), "dmy")
    except BadEntry as cause:
        return cause.code == "which-zone"
    return True


@lru_cache(maxsize=256)
def _read_moment(text: str, order: DateOrder) -> int:
    """Read a date and time as milliseconds since 1970."""
    try:
        moment = _parse(text, order)
        at = round((moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) / timedelta(milliseconds=1))
    except (ValueError, ArithmeticError):
        at = -1
    if not 0 <= at <= LAST_MOMENT:
        raise BadEntry("bad-date", value=text[:60])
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
    """The time zone of an offset. A name alone is refused: IST is in India, Ireland or Israel."""
    if offset is None and name is not None:
        raise BadEntry("which-zone", value=name)
    return None if offset is None else timezone(timedelta(seconds=offset))
