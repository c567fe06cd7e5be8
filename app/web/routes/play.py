"""The JSON routes for playing and following a scene."""

import re
from contextlib import suppress
from functools import partial

from msgspec import Struct
from starlette.responses import Response

from ....projections import State
from ....scenes import Malformed, Refused
from ....scenes.commands import Command
from ....scenes.fields.types import Flag, Name, Text, Written
from ....scenes.lines.completion import complete
from ....scenes.lines.line import command_word
from ....scenes.moves.overtaking import still_stands
from ....scenes.moves.permissions import Role, as_told_to_player
from ....scenes.rules.engine.reading import read_command
from ....scenes.rules.installed import telling_rules
from ....scenes.session.acting import typed_command
from ....scenes.session.history import ViewerHistory
from ....scenes.steps import Receipt
from ....text.messages import language
from ...terminal.manual import purpose
from ..errors import WebError
from ..limits import LOOK, WORK
from ..live.news import Place
from ..live.reader import Entry, RequestView, TableView, checked_step
from .call import AnyCommand, Call
from .endpoint import Endpoint

_MOST_SUGGESTIONS = 100


class Suggestion(Struct):
    text: str
    replaces: int
    name: str
    about: str


def suggestions(line: str, seen: State, role: Role) -> list[Suggestion]:
    """The prompt's completions, less the commands and fields that this viewer may not send."""
    rules, words = telling_rules(seen.started), line.split()
    first_word = not words or (len(words) == 1 and not line[-1].isspace())
    do = None if first_word else command_word(words, rules)[0]
    found: list[Suggestion] = []
    for text, replaces, name in complete(line, rules, seen):
        command = rules.vocabulary.get(do or name)
        if command is not None and role.may(command, "who" if first_word else name):
            found.append(Suggestion(text, replaces, name, purpose(name, rules) if first_word else ""))
    return found[:_MOST_SUGGESTIONS]


STORY_STEPS = 40


class Sent(Written):
    command: AnyCommand = None
    line: Text | None = None
    request: Name | None = None
    nonce: Name | None = None
    seen: Text | None = None
    on_table: Flag = False
    """Whether the move was made for a scene on the table, and is stale once that has left it."""


class Story(Struct):
    story: list[Entry]


class StoryAndTable(Story):
    table: TableView


class Completions(Struct):
    completions: list[Suggestion]


def _story(look: RequestView, call: Call, to: int | None, before: int | None) -> list[Entry]:
    seen = look.knowledge(call.viewer)
    known = checked_step(seen.history, to)
    end = known + 1 if before is None else min(before, known + 1)
    return look.story(seen, range(max(0, end - STORY_STEPS), end), known)


async def table(call: Call, *, to: int | None = None) -> StoryAndTable:
    """The table at step `to` or now, with the latest steps of its story."""
    return await call.hub.read(
        lambda look: StoryAndTable(_story(look, call, to, None), look.table(call.viewer, to))
    )


async def story(call: Call, *, to: int | None = None, before: int | None = None) -> Story:
    """The steps before step `before`, as they were known at step `to`."""
    return Story(await call.hub.read(lambda look: _story(look, call, to, before)))


async def take_step(call: Call, move: Sent) -> Entry:
    """Make a move, given as a `command` or as a typed `line`."""
    if (move.command is None) == (move.line is None):
        raise WebError("command-or-line")

    def meaning(look: RequestView, state: State) -> Command:
        if move.line is None:
            return read_command(telling_rules(state.started), move.command)
        return typed_command(move.line, state, look.role(call.viewer))

    def read(look: RequestView) -> tuple[str, Command, Entry | None]:
        seen = look.knowledge(call.viewer)
        history = seen.history
        # A repeat is read as it was the first time, whatever its words would mean by now.
        made = None if move.request is None else history.step_of(move.request)
        if made is None and move.on_table and not look.access.is_live(history.name):
            raise Refused("stale", unchanged_at=None)
        command = meaning(look, seen.after(history.last if made is None else max(0, made - 1)))
        return history.name, command, None if made is None else look.landed(call.viewer, command, made)

    # Reading first refuses a broken log before any step is added to it, and answers a repeat with no lock.
    name, meant, landed = await call.hub.read(read)
    if landed is not None:
        return landed
    viewer, envelope = call.viewer._replace(scene=name), move.model_dump(include={"request", "nonce", "seen"})
    command, receipt, refusal = await call.hub.write(lambda writer: writer.take(viewer, meant, **envelope))

    def stands(look: RequestView, seen: ViewerHistory, then: Receipt, now: int) -> bool:
        """Judged by what the sender knows, so that the answer gives no secret away."""
        with suppress(Refused):  # A line's words may have meant something else then, or nothing.
            if seen.history.holds(then) and meaning(look, seen.at(then.step, now)[1]) == meant:
                return still_stands(command, partial(seen.at, known=now), then.step, now)
        return False

    def told(look: RequestView) -> Entry:
        seen, made = look.knowledge(viewer), Receipt.parse(receipt)
        if not seen.history.holds(made):
            raise WebError("log-trouble")  # Another file has just taken this one's place.
        if refusal is None:
            return look.entry(seen, made.step)
        if refusal.code == "stale" and move.seen is not None:
            unchanged = stands(look, seen, Receipt.parse(move.seen), made.step)
            raise Refused("stale", unchanged_at=receipt if unchanged else None)
        if viewer.player is None:
            raise refusal
        raise as_told_to_player(refusal, seen.after(made.step), command)

    return await call.hub.read(told)


async def completions(call: Call, *, line: str = "") -> Completions:
    """The ways to finish a typed line. Each `text` takes the place of its last `replaces` characters."""

    def found(look: RequestView) -> Completions:
        seen = look.knowledge(call.viewer)
        return Completions(suggestions(line, seen.after(seen.history.last), look.role(call.viewer)))

    return await call.hub.read(found)


async def events(call: Call, *, after: str | None = None, status: str | None = None) -> Response:
    """Server-sent events: each `step` as it lands, then the `table`."""
    cursor = call.request.headers.get("last-event-id") or after
    if cursor is not None and not re.fullmatch(r"[0-9]{1,12}(-[0-9a-f]{1,32})?", cursor):
        raise Malformed("bad-value", field="after", cause=WebError.words("step-or-event-id"))
    if call.viewer.scene is not None:
        await call.hub.read(lambda look: look.access.find(call.viewer))
    return call.hub.streams.open(Place(call.viewer, language(), cursor), wants_status=status is not None)


ENDPOINTS = (
    Endpoint("GET", "api/table", LOOK, table),
    Endpoint("GET", "api/steps", LOOK, story),
    Endpoint("POST", "api/steps", WORK, take_step),
    Endpoint("GET", "api/completions", LOOK, completions),
    Endpoint("GET", "api/events", LOOK, events, media_type="text/event-stream"),
)
