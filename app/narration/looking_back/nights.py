"""Nights as people name them: by a number or a date."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo

from ....scenes import Malformed
from ....scenes.looking_back import NIGHT_GAP, Night, words
from ....text import language
from ..dates import local, utc, written_date
from ..lines import Line, faint, line, strong
from . import say

Choice = int | str | date
"""A night's number, its date, or a time during it. Each may be given as text."""


def start_of(night: Night, zone: tzinfo | None = None) -> datetime:
    """When a night began. Its date is the night's, even if play went on past midnight."""
    return local(night.began, UTC if night.date_only else zone)


def night_lines(nights: Sequence[Night]) -> Iterator[Line]:
    """A line for each night, with its number, its date, its hours on this computer's clock and its scenes."""
    if not nights:
        yield say("nothing-played")
    for night in nights:
        began, number = start_of(night), f"{night.number:>{len(str(len(nights)))}}"
        hours = "" if night.date_only else f"{began:%H:%M}–{local(night.ended):%H:%M}"
        titles = " · ".join(one.title for one in night.scenes)
        yield line(strong(number), f"  {written_date(began)}  ", faint(f"{hours:11}"), f"  {titles}")


def chosen_night(nights: Sequence[Night], choice: Choice, zone: tzinfo | None = None) -> Night:
    """The night that someone means. A date that two nights share is refused, and their numbers given."""
    match _read(choice) if isinstance(choice, str) else choice:
        case int(number):
            found = [one for one in nights if one.number == number]
        case datetime() as at:
            found = _around(nights, at if at.tzinfo else at.replace(tzinfo=zone))
        case day:
            found = [one for one in nights if start_of(one, zone).date() == day]
            found = found or [one for one in nights if _ran_into(one, day, zone)]
    if len(found) > 1:
        raise Malformed(words("which-night", night=str(choice), numbers=[str(one.number) for one in found]))
    if not found:
        raise Malformed(words("unknown-night", night=str(choice)[:40], count=len(nights)))
    return found[0]


def _read(text: str) -> int | date:
    written = text.strip()
    if re.fullmatch("[0-9]{1,7}", written):
        return int(written)
    with suppress(ValueError):
        if language() != "en" and "/" in written:  # English readers disagree on which number is the month.
            return datetime.strptime(written, "%d/%m/%Y").date()
        return datetime.fromisoformat(written) if ":" in written else date.fromisoformat(written)
    raise Malformed(words("bad-night", night=text[:40]))


def _ran_into(night: Night, day: date, zone: tzinfo | None) -> bool:
    return not night.date_only and start_of(night, zone).date() < day <= local(night.ended, zone).date()


def _around(nights: Sequence[Night], at: datetime) -> list[Night]:
    """The nearest night within six hours, since a player who missed its first scene has it start later."""
    with suppress(OverflowError, OSError, ValueError):  # No night lies beyond the calendar.
        at = at.astimezone(UTC)
        away = {one: max(utc(one.began) - at, at - utc(one.ended)) for one in nights}
        near = (one for one in nights if away[one] <= timedelta(milliseconds=NIGHT_GAP))
        return sorted(near, key=away.__getitem__)[:1]
    return []
