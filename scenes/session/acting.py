"""The one way in which someone at a shared table makes a move, and learns which moves are open."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple, cast

from ...events import StepTaken
from ...events.store.log import Log
from ...projections import State
from ...text.messages import Catalogue
from ...text.names import name_key
from ..commands import Command
from ..dice.typed import TYPED_FIELDS
from ..lines.completion import Completion, complete
from ..lines.line import command_word, parse_words, quoted, words_of
from ..moves.builder import MoveContext
from ..moves.forms import Move
from ..moves.offers import moves_in
from ..moves.overtaking import still_stands
from ..moves.permissions import Role
from ..moves.trials import trial_table, why_refused, why_refused_midway
from ..refusals import Refused
from ..rules.engine.reading import read_command
from ..rules.installed import narration_rules
from ..sheet_files import SheetFiles
from ..steps import Receipt, Step
from ..storage.staging import Staging
from ..storage.step_writer import StepWriter
from .history import History, ViewerHistory
from .viewers import Access, Viewer

__all__ = [
    "SentMove", "act_as", "in_public", "is_first_word", "move_context", "open_completions", "open_moves",
    "typed_command",
]  # fmt: skip

_FILLED_IN = ("who", "type")
"""The fields that a player may leave for their sheet to fill in."""
_ABOUT_THE_REQUEST = (
    "stale",
    "request-reused",
    "bad-receipt",
    "nonce-alone",
    "cannot-play-on",
    "imported-scene",
    "players-copy",
)
"""Refusals that depend on nothing secret, and that a trial of the command does not meet."""


class SecretRefusal(Refused):
    """Stands in for a refusal whose own words would tell a player too much."""

    words = Catalogue("permissions")


class SentMove(NamedTuple):
    """A `command` or else a typed `line`, with what `Scene.do` takes beside it."""

    command: object = None
    line: str | Sequence[str] | None = None
    """A whole line, or the words that a shell has made of one."""
    request: str | None = None
    nonce: str | None = None
    seen: str | None = None
    on_table: bool = False
    """True if the move was made for a scene on the table, and is stale once that has left it."""
    files: Mapping[str, str] | None = None
    """The texts that came with the move, by name. They are the only files that its `from` can name."""

    def read(self, state: State, role: Role) -> Command:
        """What the move means in the state that its sender sees."""
        rules, written = narration_rules(state.started), self.command
        if self.files and role.player is None:
            if self.line is not None:
                written = parse_words(_words(self.line), rules, state, shell=not isinstance(self.line, str))
            if isinstance(written, dict):
                written = SheetFiles(uploads=self.files).whole_step(cast("dict[str, Any]", written), rules)
        elif self.line is not None:
            return typed_command(self.line, state, role)
        return read_command(rules, written)


def act(history: History, writer: StepWriter, role: Role, move: SentMove) -> Step:
    """Take a step with only the rights of a role. The step, or the refusal, is the sender's view of it."""
    database = writer.stream.database
    with database.lock:
        database.check_in_place()
        history.catch_up()  # A broken log is refused before a step is added, and with no write lock held.
        first = history.step_of(move.request) if isinstance(move.request, str) else None
        if first is None and move.on_table and Staging(Log(database)).live != history.name:
            raise Refused("stale", unchanged_at=None)
        # A repeat is read as it was the first time, whatever its words would mean by now.
        meant = move.read(history.seen_by(role.player).state(first and first - 1), role)
        if first is not None and _is_repeat(history.step(first, None, first), role, meant):
            return history.step(first, role.player, first)
        with database:  # Who plays whom cannot change between the check and the step.
            state = writer.state(whole=False)
            command, now = role.permitted(state, meant), state.step
            sender = role.as_on_sheets(state)
            try:
                result = writer.do(writer.read(command, {}), move.request, move.nonce, move.seen, sender)
            except Refused as refusal:
                result = refusal
        history.catch_up()
        if isinstance(result, Step):
            return result if role.player is None else history.step(result.number, role.player, result.number)
        seen = history.seen_by(role.player)
        if result.code == "stale":
            unchanged = _outlives_later_steps(seen, role, move, meant, command, now)
            raise Refused("stale", unchanged_at=history.receipt(now) if unchanged else None)
        raise result if role.player is None else _for_player(result, seen.state(now), command)


def act_as(access: Access, viewer: Viewer, role: Role, move: SentMove) -> Step:
    """`act` in a viewer's scene, for a caller who holds no `Scene`."""
    with access.session.lock:
        history = access.seen_by(viewer).history
        history.writer = history.writer or access.session.new_writer(access.find(viewer))
        return act(history, history.writer, role, move)


def move_context(seen: ViewerHistory, step: int | None = None) -> MoveContext | None:
    """What a viewer's moves are made from, after a step or now. None if the scene cannot be played on."""
    state = seen.state(step)
    if seen.move_context is None and seen.history.viewer is None and (table := trial_table(state)):
        seen.move_context = MoveContext(table)
    return seen.move_context


def open_moves(seen: ViewerHistory, role: Role) -> list[Move]:
    """The moves that a viewer may make now."""
    return [] if (context := move_context(seen)) is None else moves_in(context, role)


def open_completions(line: str, seen: State, role: Role) -> list[Completion]:
    """The ways to finish a line, with names from only `seen`, and only what a role may send."""
    rules, words = narration_rules(seen.started), line.split()
    do = None if is_first_word(line) else command_word(words, rules)[0]
    return [
        found
        for found in complete(line, rules, seen)
        if (command := rules.vocabulary.get(do or found.name)) is not None
        and role.may(command, "who" if is_first_word(line) else found.name)
    ]


def is_first_word(line: str) -> bool:
    """True while the command's own name is being typed."""
    return len(line.split()) < 2 and not line.lstrip()[-1:].isspace()


def typed_command(line: str | Sequence[str], seen: State, role: Role) -> Command:
    """Read a line, with names looked up only in `seen`. A player of one character need not name them."""
    rules, words = narration_rules(seen.started), _words(line)

    def read(words: list[str]) -> Command:
        return read_command(rules, parse_words(words, rules, seen, shell=not isinstance(line, str)))

    try:
        return read(words)
    except Refused as refusal:
        do, rest = command_word(words, rules)
        if do and role.player is not None and len(theirs := role.characters(seen)) == 1:
            named = [do, f"who={quoted(theirs[0])}", *rest]
            if refusal.code == "missing-key" and refusal.params["field"] == "who":
                return read(named)  # If that is refused too, it has the real cause.
            with suppress(Refused):
                return read(named)
        raise


def in_public(refusal: Refused, public: State, line: str | Sequence[str], role: Role) -> Refused:
    """A refusal as it may be shown to everyone: one that the `public` state gives too, or else a blank."""
    if refusal.code in _ABOUT_THE_REQUEST:
        return refusal
    visible = None
    try:
        command = role.permitted(public, typed_command(line, public, role))
        if (table := trial_table(public)) is not None:
            visible = why_refused(table, command) or why_refused_midway(table, command)
    except Refused as unread:
        visible = unread
    return visible or SecretRefusal("reason-not-public")


def _words(line: str | Sequence[str]) -> list[str]:
    return words_of(line) if isinstance(line, str) else list(line)


def _is_repeat(step: Step, role: Role, command: Command) -> bool:
    """True if this very move made the step. Its sender then gets it again, whatever they may do by now."""
    taken, asked = step.events[0], command.recorded()
    if not isinstance(taken, StepTaken) or name_key(taken.sender or "") != name_key(role.player or ""):
        return False
    for field in _FILLED_IN if role.player is not None else ():
        if (filled := step.command.get(field)) and name_key(str(asked.get(field, filled))) == name_key(
            filled
        ):
            asked = asked | {field: filled}
    return asked == step.command


def _outlives_later_steps(
    seen: ViewerHistory, role: Role, move: SentMove, meant: Command, command: Command, now: int
) -> bool:
    """True if a stale move may be sent again. Only what its sender knows counts, so no secret is told."""
    with suppress(Refused):  # A line's words may have meant something else then, or nothing.
        then = Receipt.parse(move.seen or "")
        if seen.history.holds(then) and move.read(seen.at(then.step, now)[1], role) == meant:
            return still_stands(command, partial(seen.at, known=now), then.step, now)
    return False


def _for_player(refusal: Refused, seen: State, command: Command) -> Refused:
    """The refusal that a player gets, worked out again from the state that they see.

    The real one may name a card in another's hand, or the skill of a secret roll. Putting the visible reasons
    first also stops a player from fishing for those with moves that are sure to be refused.
    """
    if refusal.code in _ABOUT_THE_REQUEST:
        return refusal
    table = trial_table(seen)
    types_faces = not command.recorded().keys().isdisjoint(TYPED_FIELDS)
    visible = None if table is None else why_refused(table, command)
    if visible is None and table is not None and types_faces:
        visible = why_refused_midway(table, command)
    if visible is None and refusal.code == "no-key":
        return SecretRefusal("no-key")
    return visible or SecretRefusal("secret-reason-or-faces" if types_faces else "secret-reason")
