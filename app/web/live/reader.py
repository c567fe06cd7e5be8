"""Answering from memory. One thread does it all, and never waits for a write lock."""

from bisect import bisect_left
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from ....events import AnyEvent, Event, KeyUsed, StepTaken
from ....projections import State
from ....projections.report import roll_report
from ....scenes import Campaign, Scene, SceneLogError, Step
from ....scenes.commands import Command
from ....scenes.moves.builder import MoveContext
from ....scenes.moves.forms import Move
from ....scenes.moves.objections import trial_table
from ....scenes.moves.offers import surveyed_moves
from ....scenes.moves.permissions import Role
from ....scenes.session.history import History, ViewerHistory
from ....scenes.steps import check_step
from ....text.messages import language
from ....text.names import name_key
from ...narration import Line, narrate
from ..board import board
from .served_file import Access, ServedFile, Viewer

if TYPE_CHECKING:
    Told = Event
else:  # A schema lists each kind of event.
    Told = AnyEvent


class Entry(Struct, frozen=True):
    step: int
    at: int
    command: dict[str, Any]
    sender: str | None
    request: str | None
    nonce: str | None
    receipt: str
    events: tuple[Told, ...]
    rolls: list[dict[str, Any]]
    """Those that it made, as the state gives them."""
    lines: list[Line]
    voided: bool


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
    board: Raw
    """A `Board`, encoded once for all who see the same one."""
    moves: list[Move]


_STEP = attrgetter("step")
_FILLED_IN = ("who", "type")
"""The fields that a player may leave for their sheet to fill in."""
_MOST_HISTORIES = 4
"""Scenes in memory. The one that has gone unread the longest makes room."""
_SLICE = 500
"""Steps that are read ahead at a time, which is all that a request can be kept waiting for."""


class Reader:
    def __init__(self, file: ServedFile) -> None:
        self.file = file
        self._campaign: Campaign | None = None
        self._histories: dict[str, History] = {}

    def history(self, scene: Scene, at_most: int | None = None) -> History:
        history = self._histories.pop(scene.name, None)
        if history is None or not history.is_of(scene):  # A prepared scene's name passes to its successor.
            history = History(scene)
        self._histories[scene.name] = history  # Even one that is broken has read up to its break.
        if not history.catch_up(at_most and history.last + at_most):
            history = self._histories[scene.name] = History(scene)
            history.catch_up(at_most)
        if len(self._histories) > _MOST_HISTORIES:
            del self._histories[next(iter(self._histories))]
        return history

    def read_ahead(self) -> bool:
        """Read a little more of the scene on the table, and say if more is left."""
        try:
            scene = self.look().access.find(Viewer(None))
            return self.history(scene, _SLICE).last < scene.last_step
        except SceneLogError:  # Whoever asks for it is told what is wrong.
            return False

    def look(self) -> "RequestView":
        access = self.file.access()
        if access.campaign is not self._campaign:  # Another file has taken the place of the last.
            self._campaign, self._histories = access.campaign, {}
        return RequestView(self, access)


class RequestView:
    """The campaign as it is for one request, or one round of news. What viewers share is worked out once."""

    def __init__(self, reader: Reader, access: Access) -> None:
        self.access, self._reader = access, reader
        self._histories: dict[str, History] = {}
        self._tables: dict[tuple[ViewerHistory, int, str], tuple[TableView, MoveContext | None]] = {}
        self._stories: dict[tuple[ViewerHistory, range, int, str], list[Entry]] = {}

    def knowledge(self, viewer: Viewer) -> ViewerHistory:
        scene = self.access.find(viewer)
        if scene.name not in self._histories:
            self._histories[scene.name] = self._reader.history(scene)
        return self._histories[scene.name].seen_by(viewer.player)

    def story(self, seen: ViewerHistory, steps: range, known: int) -> list[Entry]:
        """These steps, as they were known at step `known`."""
        if (key := (seen, steps, known, language())) not in self._stories:
            self._stories[key] = [_entry(seen, number, known) for number in steps]
        return self._stories[key]

    def entry(self, seen: ViewerHistory, number: int) -> Entry:
        return _entry(seen, number, seen.history.last)

    def table(self, viewer: Viewer, to: int | None = None) -> TableView:
        seen = self.knowledge(viewer)
        to = checked_step(seen.history, to)
        step, state = seen.at(to, to)
        if (key := (seen, to, language())) not in self._tables:
            self._tables[key] = self._shared_table(seen.history, step, state)
        (shared, survey), role = self._tables[key], self.role(viewer)
        playing = role.characters(state) if survey is None else survey.own(role)
        theirs = [] if role.player is None else playing
        return replace(
            shared,
            player=state.cast[theirs[0]].sheet.player if theirs else role.player,
            characters=theirs,
            moves=surveyed_moves(survey, role) if survey is not None and to == shared.last else [],
        )

    def _shared_table(
        self, history: History, step: Step, state: State
    ) -> tuple[TableView, MoveContext | None]:
        """As it is for all who know the same. There is no survey of a scene that cannot be played on."""
        file = self._reader.file
        table = None if file.read_only or history.viewer is not None else trial_table(state)
        survey = table and MoveContext(table)
        notices = {
            "read-only": survey is None,
            "seeded": state.started.seeded,
            "physical-deck": survey is not None and survey.physical and not file.typed_dice,
        }
        shared = TableView(
            scene=history.name,
            scene_id=history.id,
            title=state.title,
            rules=state.rules,
            on_table=self.access.is_live(history.name),
            prepared=self.access.find(Viewer(None, history.name)).prepared,
            step=step.number,
            last=history.last,
            receipt=step.receipt,
            voidable=state.undo.steps[-1] if state.undo.steps else None,
            player=None,
            characters=[],
            notices=[notice for notice, applies in notices.items() if applies],
            board=msgspec.Raw(msgspec.json.encode(board(state))),
            moves=[],
        )
        return shared, survey

    def role(self, viewer: Viewer) -> Role:
        return Role(viewer.player, self._reader.file.typed_dice)

    def landed(self, viewer: Viewer, command: Command, number: int) -> Entry | None:
        """That step, if this very move made it. Its sender is told, whatever they may do by now."""
        entry, asked = self.entry(self.knowledge(viewer), number), command.recorded()
        if viewer.player is not None:
            asked = {name: entry.command[name] for name in _FILLED_IN if name in entry.command} | asked
        same_sender = (entry.sender and name_key(entry.sender)) == viewer.player
        return entry if same_sender and entry.command == asked else None


def checked_step(history: History, step: int | None) -> int:
    check_step(step, history.last)
    return history.last if step is None else step


def _entry(seen: ViewerHistory, number: int, known: int) -> Entry:
    step, state = seen.at(number, known)
    first, last, voided_at = step.events[0], step.events[-1], seen.history.voided_at(number, known)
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
        lines=narrate(step, state),
        voided=voided_at is not None,
    )
