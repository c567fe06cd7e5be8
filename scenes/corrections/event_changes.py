"""Which events of a step changed, appeared or vanished between two tellings of it."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any

from msgspec import Struct

from ...events import Event
from ...projections.report import plain

_MOST_MATCHED = 1000
"""Past this many events, the commonest are not searched for, as that takes the square of their number."""


class EventChange(Struct, frozen=True):
    """An event as it was recorded and as it is now, in JSON. None is for one that appeared or vanished."""

    recorded: dict[str, Any] | None
    now: dict[str, Any] | None


def changed_events(recorded: Sequence[Event], now: Sequence[Event]) -> list[EventChange]:
    """Each event that differs, in order."""
    return [
        EventChange(plain(old), plain(new))
        for old, new in _paired(recorded, now, ("who", "faces"))
        if old != new
    ]


def _paired(
    old: Sequence[Event], new: Sequence[Event], fields: tuple[str, ...]
) -> Iterator[tuple[Event | None, Event | None]]:
    """Pair events of one type that agree in the `fields`, and then those between them on fewer fields."""
    keys = [
        [(type(one), *(str(getattr(one, name, None)) for name in fields)) for one in side]
        for side in (old, new)
    ]
    matcher = SequenceMatcher(None, keys[0], keys[1], autojunk=len(new) > _MOST_MATCHED)
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        gone, come = old[old_start:old_end], new[new_start:new_end]
        if tag == "equal":
            yield from zip(gone, come, strict=True)
        elif tag == "replace" and fields:
            yield from _paired(gone, come, fields[:-1])
        else:
            yield from ((one, None) for one in gone)
            yield from ((None, one) for one in come)
