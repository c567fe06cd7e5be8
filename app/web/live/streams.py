"""The open event streams, and the loop that sends each what it has missed, as server-sent events."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import msgspec
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from ....scenes import SceneLogError
from ....scenes.session import History, Viewer
from ....text import in_page, speaking
from ..errors import ErrorData, WebError, error_data, log_fault
from ..labels import FormLabels
from ..limits import MAX_STREAMS
from .reader import RequestView, reading
from .served_file import ServedFile

_POLL_SECONDS = 0.2
"""How often the file is checked for steps that another program took."""
HEARTBEAT_SECONDS = 5
_HEADERS = [(b"content-type", b"text/event-stream; charset=utf-8"), (b"x-accel-buffering", b"no")]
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
    in_page: bool = False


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


def _status_event(error: ErrorData | None) -> bytes:
    return b"event: status\ndata: " + msgspec.json.encode({"error": error}) + b"\n\n"


def _news_or_fault(view: Callable[[], RequestView], place: Place) -> News:
    with speaking(place.language), in_page(FormLabels() if place.in_page else None):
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
    return News(b"".join(events), place._replace(cursor=_id(history, to), on_table=on_table), to < last)


def _id(history: History, step: int) -> str:
    return f"{step}-{history.receipt(step)[-_ID_DIGITS:]}"


def _step_of(history: History, cursor: str | None) -> int | None:
    if cursor is None:
        return history.last
    step = int(cursor.partition("-")[0])
    return step if step <= history.last and cursor in (str(step), _id(history, step)) else None


def _event(kind: str, event_id: str, data: object) -> bytes:
    return f"id: {event_id}\nevent: {kind}\ndata: ".encode() + msgspec.json.encode(data) + b"\n\n"


@dataclass(eq=False)
class Listener:
    """An open stream. It has its own place, so joining late or reading slowly loses and repeats nothing."""

    place: Place
    wants_status: bool
    error: ErrorData | None = None
    inbox: asyncio.Queue[bytes | None] = field(default_factory=asyncio.Queue[bytes | None])

    def send(self, news: News, *, heartbeat: bool) -> None:
        data = news.data
        if self.wants_status and (heartbeat or news.error != self.error):
            data += _status_event(news.error)
        self.place, self.error = news.place, news.error
        if data or heartbeat:
            self.inbox.put_nowait(data or b":\n\n")


class Streams:
    def __init__(self, gather: Callable[[list[Place]], Awaitable[list[News]]]) -> None:
        self._gather = gather
        self._listeners: set[Listener] = set()
        self._woken = asyncio.Event()

    def open(self, place: Place, *, wants_status: bool) -> Response:
        if sum(other.place.viewer.player == place.viewer.player for other in self._listeners) >= MAX_STREAMS:
            raise WebError("too-many-streams", limit=MAX_STREAMS)
        self._listeners.add(listener := Listener(place, wants_status))
        self.wake()
        return _EventStream(listener.inbox, lambda: self._listeners.discard(listener))

    def wake(self) -> None:
        self._woken.set()

    def close_all(self) -> None:
        """End every stream, or the server would wait for them for ever when it stops."""
        for listener in self._listeners:
            listener.inbox.put_nowait(None)

    def disconnect(self, player: str) -> None:
        """End the streams of a link that has been withdrawn. Nothing more is sent on them."""
        for listener in [one for one in self._listeners if one.place.viewer.player == player]:
            self._listeners.remove(listener)
            with speaking(listener.place.language):
                error = error_data(WebError("no-access"), player)
            listener.send(News(b"", listener.place, error=error), heartbeat=False)
            listener.inbox.put_nowait(None)

    async def run(self) -> None:
        """Deliver news for ever. The heartbeat comes from here too, so it stops whenever news would."""
        last_beat = time.monotonic()
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(_POLL_SECONDS):
                    await self._woken.wait()
            self._woken.clear()
            if heartbeat := time.monotonic() - last_beat >= HEARTBEAT_SECONDS:
                last_beat = time.monotonic()
            try:
                await self._deliver(heartbeat)
            except Exception as fault:  # Of this loop itself. Pages must not look live and hear nothing.
                log_fault(fault)
                self.close_all()

    async def _deliver(self, heartbeat: bool) -> None:
        """Bring each stream its news. A stream whose inbox is full waits for a later round."""
        groups: defaultdict[Place, list[Listener]] = defaultdict(list)
        for listener in self._listeners:
            if listener.inbox.qsize() < 2:
                groups[listener.place].append(listener)
        if not groups:
            return
        for listeners, news in zip(groups.values(), await self._gather(list(groups)), strict=True):
            # A fault comes up again at every poll, and is logged only the first time.
            if news.fault is not None and any(one.error != news.error for one in listeners):
                log_fault(news.fault)
            for listener in listeners:
                listener.send(news, heartbeat=heartbeat)
            if news.more:
                self.wake()


class _EventStream(Response):
    def __init__(self, inbox: asyncio.Queue[bytes | None], leave: Callable[[], None]) -> None:
        super().__init__()
        self._inbox, self._leave = inbox, leave

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def notice_leaving() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass
            self._inbox.put_nowait(None)

        watcher = asyncio.create_task(notice_leaving())
        try:
            await send({"type": "http.response.start", "status": 200, "headers": _HEADERS})
            data: bytes | None = b"retry: 1000\n\n"
            while data is not None:
                await send({"type": "http.response.body", "body": data, "more_body": True})
                data = await self._inbox.get()
            await send({"type": "http.response.body", "body": b""})
        finally:
            watcher.cancel()
            self._leave()
