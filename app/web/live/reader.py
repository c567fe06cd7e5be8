"""Steps and the table, as the routes and the stream give them. They are told from the scene in memory."""

from bisect import bisect_left
from collections.abc import Generator
from contextlib import contextmanager
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from msgspec import Raw, Struct, json
from msgspec.structs import replace

from ....events import AnyEvent, Event, KeyUsed, StepTaken
from ....projections import roll_report
from ....scenes.rules import affected_by, narration_rules
from ....scenes.session import Viewer, ViewerHistory
from ....scenes.session.acting import move_context, open_moves
from ....text import language, page_labels
from ...narration import Line, narrate
from ...narration.waiting import waited_for
from ..board import board
from ..move_view import MoveView, move_view
from ..revised import Mark, mark_of
from .served_file import ServedFile

if TYPE_CHECKING:
    _Event = Event
else:  # A schema lists each kind of event.
    _Event = AnyEvent

_STEP = attrgetter("step")


class Entry(Struct, frozen=True):
    step: int
    at: int
    command: dict[str, Any]
    sender: str | None
    request: str | None
    nonce: str | None
    receipt: str
    events: tuple[_Event, ...]
    rolls: list[dict[str, Any]]
    """The rolls that the step made, as the state gives them."""
    affects: list[str]
    """The characters who rolled in the step or took its consequences, and so may appeal it."""
    lines: list[Line]
    voided: bool
    stands: bool
    """True for a step of play that has not been voided by now, and so can be voided or appealed."""
    correctable: bool
    """True if the step stands, and its command has a field that could be otherwise."""
    revised: Mark | None
    """What voids and corrections have made of the step by now. `lines` tells it as it was first taken."""


class SectionView(Struct, frozen=True):
    heading: str
    lines: list[Line]
    aligned: bool = False


class TableView(Struct, frozen=True):
    scene: str
    scene_id: str
    title: str
    rules: str
    on_table: bool
    prepared: bool
    step: int
    last: int
    receipt: str
    voidable: int | None
    player: str | None
    characters: list[str]
    notices: list[str]
    awaited: list[str]
    """The characters whom the table waits for."""
    board: Raw
    """A `Board`, encoded once for all who see the same one."""
    moves: list[MoveView]


class RequestView:
    """The campaign as it is for one request, or one round of news. What viewers share is worked out once."""

    def __init__(self, file: ServedFile) -> None:
        self.file, self.access = file, file.access()
        self._tables: dict[tuple[ViewerHistory, int, str], TableView] = {}
        self._stories: dict[tuple[ViewerHistory, range, int, str, bool], list[Entry]] = {}

    def story(self, seen: ViewerHistory, steps: range, known: int) -> list[Entry]:
        """Some steps, as they were known at step `known`."""
        if (key := (seen, steps, known, language(), page_labels() is None)) not in self._stories:
            self._stories[key] = [_entry(seen, number, known) for number in steps]
        return self._stories[key]

    def entry(self, viewer: Viewer, number: int) -> Entry:
        """One step, with all that a viewer knows of it by now."""
        seen = self.access.seen_by(viewer)
        return _entry(seen, number, seen.history.last)

    def table(self, viewer: Viewer, to: int | None = None) -> TableView:
        seen, role = self.access.seen_by(viewer), self.file.role(viewer)
        to = seen.history.step_or_last(to)
        if (key := (seen, to, language())) not in self._tables:
            self._tables[key] = self._shared_table(seen, to)
        state, context = seen.state(to), move_context(seen, to)
        playing = role.characters(state) if context is None else context.own(role)
        theirs = [] if role.player is None else playing
        moves = open_moves(seen, role) if to == seen.history.last and not self.file.read_only else []
        return replace(
            self._tables[key],
            player=state.cast[theirs[0]].sheet.player if theirs else role.player,
            characters=theirs,
            moves=[move_view(move, state) for move in moves],
        )

    def _shared_table(self, seen: ViewerHistory, to: int) -> TableView:
        """The part of the table that is the same for all who know the same."""
        history, state = seen.history, seen.state(to)
        context = None if self.file.read_only else move_context(seen, to)
        notices = {
            "read-only": context is None,
            "seeded": state.started.seeded,
            "physical-deck": context is not None and context.physical and not self.file.typed_dice,
            "no-defence": context is not None and context.lacks_targets,
        }
        on_table = self.access.live == history.name
        return TableView(
            scene=history.name,
            scene_id=history.id,
            title=state.title,
            rules=state.rules,
            on_table=on_table,
            prepared=not on_table and self.access.scene(Viewer(None, history.name)).prepared,
            step=to,
            last=history.last,
            receipt=history.receipt(to),
            voidable=state.undo.steps[-1] if state.undo.steps else None,
            player=None,
            characters=[],
            notices=[notice for notice, applies in notices.items() if applies],
            awaited=waited_for(state),
            board=Raw(json.encode(board(state))),
            moves=[],
        )


@contextmanager
def reading(file: ServedFile) -> Generator[RequestView]:
    """A view of the campaign, whose scenes in memory no other thread touches during the block."""
    view = RequestView(file)
    with view.access.session.lock:
        yield view


def _entry(seen: ViewerHistory, number: int, known: int) -> Entry:
    step, state = seen.at(number, known)
    first, last = step.events[0], step.events[-1]
    stands, model = (
        seen.history.stands(number),
        narration_rules(state.started).vocabulary.get(step.command["do"]),
    )
    return Entry(
        step=number,
        at=step.at,
        command=step.command,
        sender=first.sender if isinstance(first, StepTaken) else None,
        request=first.request if isinstance(first, StepTaken) else None,
        nonce=last.nonce if isinstance(last, KeyUsed) else None,
        receipt=step.receipt,
        events=step.events,
        rolls=[roll_report(roll) for roll in state.rolls[bisect_left(state.rolls, number, key=_STEP) :]],
        affects=affected_by(step.events),
        lines=narrate(step, state),
        voided=seen.history.is_voided(number, known),
        stands=stands,
        correctable=stands and model is not None and bool(model.model_fields),
        revised=mark_of(seen, number),
    )
