"""The log's times, which are milliseconds since 1970."""

from datetime import UTC, datetime, timedelta

from ...events.scene import LAST_MOMENT
from ...text.messages import Catalogue

_words = Catalogue("explanations")


def utc(milliseconds: int) -> datetime:
    return datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=min(max(milliseconds, 0), LAST_MOMENT))


def moment(milliseconds: int) -> str:
    """As the reader's language writes a date and a time."""
    at = utc(milliseconds)
    return str(_words("moment", year=f"{at:%Y}", month=f"{at:%m}", day=f"{at:%d}", time=f"{at:%H:%M:%S}"))
