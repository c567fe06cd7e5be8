"""The log's times, which count milliseconds since 1970, as dates in a reader's language and time zone.

A `zone` of None is this computer's.
"""

from datetime import UTC, date, datetime, timedelta, tzinfo

from ...events import LAST_MOMENT
from ...text import Catalogue
from .lines import Line, Span

_explanations, _looking_back = Catalogue("explanations"), Catalogue("looking_back")


def utc(milliseconds: int) -> datetime:
    return datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=min(max(milliseconds, 0), LAST_MOMENT))


def local(milliseconds: int, zone: tzinfo | None = None) -> datetime:
    return _in_zone(utc(milliseconds), zone)


def _in_zone(at: datetime, zone: tzinfo | None) -> datetime:
    try:
        return at.astimezone(zone)
    except (OverflowError, OSError, ValueError):  # A system's calendar may not reach the first or last day.
        return at


def written_date(day: date) -> str:
    return str(_looking_back("date", year=f"{day:%Y}", month=f"{day:%m}", day=f"{day:%d}"))


def date_and_time(milliseconds: int) -> str:
    """A time to the minute, on this computer's clock."""
    return f"{written_date(at := local(milliseconds))} {at:%H:%M}"


def moment(milliseconds: int) -> Span:
    """A time to the second, in UTC and in one form for all languages.

    A program gets it so. For a person, a page's script or `in_local_time` writes it anew.
    """
    return Span(f"{utc(milliseconds):%Y-%m-%d %H:%M:%S} UTC", "moment")


def in_local_time(spans: Line) -> Line:
    """A line with each `moment` in the reader's language and on this computer's clock."""
    return [_local_moment(one) if one.tone == "moment" else one for one in spans]


def _local_moment(span: Span) -> Span:
    at = _in_zone(datetime.fromisoformat(span.text.replace(" UTC", "Z")), None)
    zone = f"UTC{at:%z}" if at.utcoffset() else "UTC"
    return Span(
        str(_explanations("moment", date=written_date(at), time=f"{at:%H:%M:%S}", zone=zone)), "faint"
    )
