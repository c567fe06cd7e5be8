"""The JSON routes for playing and following a scene."""

import re
from typing import Any

from msgspec import Struct
from starlette.responses import Response

from ....scenes import Malformed, Receipt
from ....scenes.fields import Flag, Name, Named, Text, Written
from ....scenes.moves import read_nested
from ....scenes.rules import narration_rules
from ....scenes.session import Viewer
from ....scenes.session.acting import SentMove, is_first_word, open_completions
from ....text import language, page_labels
from ...terminal.manual import purpose
from ..errors import WebError
from ..limits import LOOK, WORK
from ..live.reader import Entry, RequestView, TableView
from ..live.streams import Place
from .call import AnyCommand, Call, Upload
from .endpoint import Endpoint

_STORY_STEPS, _MOST_SUGGESTIONS = 40, 100


class Suggestion(Struct):
    text: str
    replaces: int
    name: str
    about: str


class MoveBody(Written):
    command: AnyCommand = None
    line: Text | None = None
    request: Name | None = None
    nonce: Name | None = None
    seen: Text | None = None
    on_table: Flag = False


class JoinBody(MoveBody, Upload):
    files: Named[str]


class Story(Struct):
    story: list[Entry]


class StoryAndTable(Story):
    table: TableView


class Completions(Struct):
    completions: list[Suggestion]


class NestedBody(Written):
    do: Name
    field: Name
    text: Text


class NestedValue(Struct):
    value: Any


def table(view: RequestView, viewer: Viewer, *, to: int | None = None) -> StoryAndTable:
    """The table at step `to` or now, with the latest steps of its story."""
    return StoryAndTable(story(view, viewer, to=to).story, view.table(viewer, to))


def story(view: RequestView, viewer: Viewer, *, to: int | None = None, before: int | None = None) -> Story:
    """The steps before step `before`, as they were known at step `to`."""
    seen = view.access.seen_by(viewer)
    known = seen.history.step_or_last(to)
    end = known + 1 if before is None else min(before, known + 1)
    return Story(view.story(seen, range(max(0, end - _STORY_STEPS), end), known))


async def take_step(call: Call, move: MoveBody) -> Entry:
    """Make a move, given as a `command` or as a typed `line`."""
    if (move.command is None) == (move.line is None):
        raise WebError("command-or-line")
    step = await call.hub.write(lambda file: file.act(call.viewer, SentMove(**dict(move))))
    made = Receipt.parse(step.receipt)
    viewer = call.viewer._replace(scene=made.scene)

    def entry(view: RequestView) -> Entry:
        if not view.access.seen_by(viewer).history.holds(made):
            raise WebError("log-trouble")  # Another file has just taken this one's place.
        return view.entry(viewer, made.step)

    return await call.hub.read(entry)


async def join_from_file(call: Call, move: JoinBody) -> Entry:
    """Make a `join` whose `from` names one of the `files`, which are given as name and text."""
    return await take_step(call, move)


def completions(view: RequestView, viewer: Viewer, *, line: str = "") -> Completions:
    """The ways to finish a typed line. Each `text` takes the place of its last `replaces` characters."""
    state, role = view.access.seen_by(viewer).state(), view.file.role(viewer)
    rules, found = narration_rules(state.started), open_completions(line, state, role)[:_MOST_SUGGESTIONS]
    return Completions(
        [Suggestion(*one, purpose(one.name, rules) if is_first_word(line) else "") for one in found]
    )


def nested(view: RequestView, viewer: Viewer, asked: NestedBody) -> NestedValue:
    """What a `text` in the syntax of a typed line stands for, in a `field` of a command or an entry of it."""
    rules = narration_rules(view.access.seen_by(viewer).state().started)
    return NestedValue(read_nested(rules, asked.do, asked.field, asked.text))


async def events(call: Call, *, after: str | None = None, status: str | None = None) -> Response:
    """Server-sent events: each `step` as it lands, then the `table`."""
    cursor = call.request.headers.get("last-event-id") or after
    if cursor is not None and not re.fullmatch(r"[0-9]{1,12}(-[0-9a-f]{1,32})?", cursor):
        raise Malformed("bad-value", field="after", cause=WebError.words("step-or-event-id"))
    if call.viewer.scene is not None:
        await call.hub.read(lambda view: view.access.find(call.viewer))
    place = Place(call.viewer, language(), cursor, in_page=page_labels() is not None)
    return call.hub.streams.open(place, wants_status=status is not None)


ENDPOINTS = (
    Endpoint("GET", "api/table", LOOK, table),
    Endpoint("GET", "api/steps", LOOK, story),
    Endpoint("POST", "api/steps", WORK, take_step),
    Endpoint("POST", "api/join", WORK, join_from_file, game_master_only=True),
    Endpoint("GET", "api/completions", LOOK, completions),
    Endpoint("POST", "api/nested", LOOK, nested),
    Endpoint("GET", "api/events", LOOK, events, media_type="text/event-stream"),
)
