"""What a viewer has missed, as server-sent events."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from typing import NamedTuple

import msgspec

from ....scenes import SceneLogError
from ....scenes.session.history import History
from ....scenes.session.viewers import Viewer
from ....text.messages import speaking
from ..errors import ErrorData, WebError, error_data
from .reader import RequestView, reading
from .served_file import ServedFile

_BATCH = 500
_ID_DIGITS = 16


class Place(NamedTuple):
    """All that decides what a stream gets next, so streams in the same place get the same bytes."""

    viewer: Viewer
    language: str
    cursor: str | None
    """An event id: a step and the end of its receipt. Without one, the news starts now."""
    on_table: bool | None = None
    """What the stream's last table said, or None if it is owed a table."""


class News(NamedTuple):
    data: bytes
    place: Place
    more: bool = False
    error: ErrorData | None = None
    fault: BaseException | None = None
    """The bug behind an `error`, if it was one."""


def gather(file: ServedFile, places: list[Place]) -> list[News]:
    """The news for each place. Whatever goes wrong with one becomes its `error`, and touches no other."""
    with ExitStack() as stack:
        view = cache(lambda: stack.enter_context(reading(file)))
        return [_news_or_fault(view, place) for place in places]


def status_event(error: ErrorData | None) -> bytes:
    return b"event: status\ndata: " + msgspec.json.encode({"error": error}) + b"\n\n"


def _news_or_fault(view: Callable[[], RequestView], place: Place) -> News:
    with speaking(place.language):
        try:
            return _news_or_error(view, place)
        except BaseException as fault:  # Even a rule set's `sys.exit`. Ctrl-C never reaches this thread.
            return _error_news(place, WebError("server-fault"))._replace(fault=fault)


def _news_or_error(view: Callable[[], RequestView], place: Place) -> News:
    try:
        return _news(view(), place)
    except SceneLogError as error:
        return _error_news(place, error)


def _error_news(place: Place, error: SceneLogError) -> News:
    return News(b"", place._replace(on_table=None), error=error_data(error, place.viewer.player))


def _news(view: RequestView, place: Place) -> News:
    """The steps after the cursor, then the table.

    A cursor from another history, as after a change of scene or a restored backup, gets a `reset`.
    """
    seen = view.access.seen_by(place.viewer)
    history, last = seen.history, seen.history.last
    after, on_table = _step_of(history, place.cursor), view.access.live == history.name
    if after == last and on_table == place.on_table:
        return News(b"", place)
    if after is None:
        events, to = [_event("reset", _id(history, last), {"scene": history.name})], last
    else:
        to = min(last, after + _BATCH)
        story = view.story(seen, range(after + 1, to + 1), last)
        events = [_event("step", _id(history, entry.step), entry) for entry in story]
    if to == last:
        events.append(_event("table", _id(history, last), view.table(place.viewer)))
    return News(b"".join(events), Place(place.viewer, place.language, _id(history, to), on_table), to < last)


def _id(history: History, step: int) -> str:
    return f"{step}-{history.receipt(step)[-_ID_DIGITS:]}"


def _step_of(history: History, cursor: str | None) -> int | None:
    if cursor is None:
        return history.last
    step = int(cursor.partition("-")[0])
    return step if step <= history.last and cursor in (str(step), _id(history, step)) else None


def _event(kind: str, event_id: str, data: object) -> bytes:
    return f"id: {event_id}\nevent: {kind}\ndata: ".encode() + msgspec.json.encode(data) + b"\n\n"
