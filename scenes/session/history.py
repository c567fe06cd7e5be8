"""A scene held in memory, which gives any step and its state as any viewer knew them at any time.

The steps are read once for all viewers. A viewer adds one state, which is rewound and folded on to wherever
it is asked for, so a question costs the distance from the last one.
"""

from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING, Literal, NamedTuple

from msgspec.structs import replace

from ...events import Revealed
from ...events.base import Seal
from ...events.errors import Broken, LogError
from ...events.reveals import RevealIndex
from ...events.scene import request_label
from ...events.store.source import EMPTY, Head, Record, Source
from ...events.store.view import NOBODY, may_see, record_seen_by
from ...projections.fold import FOLD_ERRORS, fold, refold, rewind
from ...projections.revisions.step_index import (
    StepEvents,
    StepIndex,
    as_seen,
    command_of,
    revised_by,
    without_key,
)
from ...projections.state import State
from ...text.names import name_key
from ..steps import Receipt, Step, check_step, read_steps, seals_in, steps_of
from ..storage.step_writer import StepWriter
from ..storage.streams import start_of

if TYPE_CHECKING:
    from ..moves.builder import MoveContext

_MOST_VIEWS = 128
"""The most states that a scene keeps in memory. The one that has gone unread the longest makes room."""


def still_has(source: Source, head: Head) -> bool:
    """False once the steps through `head` have left the log, as they do when a batch fails."""
    if head == EMPTY:
        return True
    record = next(source.records(head.step, after=head.position - 1), None)
    return record is not None and record[2] == head.hash


class LogCursor:
    """A reader's place in a scene, from which it reads on with the chain checked."""

    def __init__(self, source: Source, head: Head = EMPTY) -> None:
        self.source, self.head = source, head

    def read(self, to: int | None = None) -> Iterator[tuple[Step, list[Record]]]:
        """The new steps through `to`, with their records. Raises `moved` if the log has lost the old ones."""
        source, head = self.source, self.head
        if (end := source.head()) == head != EMPTY:
            return
        if not still_has(source, head):
            raise LogError("moved", place=source.place)
        records = source.checked_records(end.step if to is None else min(to, end.step), after=head)
        with source.newer_only_if_intact():
            for step, stored in read_steps(records, source.name, source.place, head.step + 1):
                self.head = Head(self.head.position + len(stored), step.number, stored[-1][2])
                yield step, stored


class Revised(NamedTuple):
    """What voids and corrections have made of a step, as far as its reader can tell."""

    how: Literal["corrected", "overturned", "voided"]
    """A step is `overturned` if it comes out otherwise because an earlier one was corrected or voided."""
    by: int
    """The latest step that changed it."""
    step: Step
    """The step as it now stands, or as it last stood."""


class _SealedStep(NamedTuple):
    records: list[Record]
    seals: list[Seal]
    versions: dict[tuple[bool, ...], Step]
    """The step as it reads, for each choice of which seals are open."""


class History:
    """The steps of one scene. It starts empty, and only one thread at a time may use it."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.name, self.viewer, self.place = source.name, source.viewer, source.place
        self._forget()

    def _forget(self) -> None:
        self._cursor, self._id = LogCursor(self._source), ""
        self._steps: list[Step] = []
        self._sealed: dict[int, _SealedStep] = {}
        self._reveals, self._index = RevealIndex(), StepIndex()
        self._void_marks: defaultdict[int, list[int]] = defaultdict(list)
        self._corrections: defaultdict[int, list[int]] = defaultdict(list)
        self._marked_through = 0
        self.last_rewriting = 0
        """The latest step that may have changed how earlier ones read."""
        self._with_secrets: set[str] = set()
        self._views: dict[str | None, ViewerHistory] = {}
        self.writer: StepWriter | None = None
        """The writer for those who bring none of their own. It is forgotten along with the steps."""

    @property
    def last(self) -> int:
        return len(self._steps) - 1

    @property
    def id(self) -> str:
        """What the scene keeps through any rewrite that is to pass for it, or "" if it is unreadable.

        That is its uid, on which its dice depend, unless it shares that with every scene from its seed.
        """
        if not self._id:
            with suppress(LogError):
                started = start_of(self._source)
                self._id = self._source.identity() if started.seeded else started.uid
        return self._id

    def catch_up(self, to: int | None = None) -> None:
        """Read the new steps through `to`. If the log has lost the old ones, start again from step 0."""
        head = self._cursor.head
        if head != self._source.head() and not still_has(self._source, head):
            self._forget()
        deque(self.read(to), maxlen=0)

    def read(self, to: int | None = None) -> Iterator[int]:
        """Add the new steps one at a time, and yield the number of each."""
        for step, records in self._cursor.read(to):
            for event in step.events:
                if isinstance(event, Revealed):
                    self._reveals.add_reveal(step.number, event)
            if seals := seals_in(records, self.place):
                self._sealed[step.number] = _SealedStep(records, seals, {(True,) * len(seals): step})
                self._reveals.add_seals(step.number, seals)
                self._with_secrets.update(name_key(player) for seal in seals for player in seal.players)
            if step.command["do"] in ("void", "correct", "reveal"):
                self.last_rewriting = step.number
            self._steps.append(step)
            self._index.events += step.events
            yield step.number

    def step_or_last(self, step: int | None) -> int:
        """The step that someone asked for, which must exist, or else the latest."""
        check_step(step, self.last)
        return self.last if step is None else step

    def receipt(self, step: int) -> str:
        return self._steps[step].receipt

    def holds(self, receipt: Receipt) -> bool:
        """True if a receipt's step and hash are here. Its scene's name is ignored, as imports change that."""
        return receipt.step <= self.last and self.receipt(receipt.step).endswith(receipt.hash)

    def void_marks(self, step: int) -> tuple[int, ...]:
        """The later steps that took a step out and put it back, by turns."""
        index = self._marked()
        if step in index.corrections and step in index.ended:  # Nothing brings back a voided correction.
            return (index.ended[step],)
        return tuple(self._void_marks.get(step, ()))

    def _marked(self) -> StepIndex:
        """The index, once each step has been marked with the later ones that revised it."""
        try:
            index = self._index.indexed()
        except FOLD_ERRORS:
            raise Broken("senseless", place=self.place, step=self._index.last) from None
        for later in range(self._marked_through + 1, self.last + 1):
            for revision in index.revisions(later):
                if not (revision.before and revision.after):
                    self._void_marks[revision.step].append(later)
                elif later in index.corrections:
                    self._corrections[revision.step].append(later)
        self._marked_through = self.last
        return index

    def revised(self, number: int, player: str | None) -> Revised | None:
        """What has become of a step by now. A change that is secret from the player is no change."""
        index, found, known = self._marked(), None, self.last
        step = self.step(number, player, known)
        for by in self._corrections.get(number, ()):
            if by in index.ended:
                continue
            was: StepEvents = without_key(step.events)
            now = revised_by(self.step(by, player, known).events, number, was)
            step = replace(step, command=command_of(now), events=tuple(now))
            if index.corrections[by].step == number:
                found = Revised("corrected", by, step)
            elif as_seen(now) != as_seen(was):
                found = Revised("overturned", by, step)
        if self.is_voided(number, known):
            return Revised("voided", self.void_marks(number)[-1], step)
        return found

    def stands(self, step: int) -> bool:
        """True for a step of play that has not been voided. Step 0 and the record's own steps are none."""
        return self._marked().stands(step)

    def is_voided(self, step: int, known: int) -> bool:
        """True if a step no longer stood at step `known`."""
        return sum(mark <= known for mark in self.void_marks(step)) % 2 == 1

    def step_of(self, request: str) -> int | None:
        """The step that was taken under a request id."""
        steps = (step for step, _ in self._source.labelled(request_label(request)))
        return next((step for step in steps if step <= self.last), None)

    def opened_between(self, after: int, through: int) -> list[int]:
        """The earlier steps that may read differently because of the steps in this span."""
        return self._reveals.opened_between(after, through)

    def step(self, number: int, player: str | None, known: int) -> Step:
        """A step as a player knew it at step `known`. Those who know the same of it get the same object."""
        if player is None or (sealed := self._sealed.get(number)) is None:
            return self._steps[number]
        reveals = self._reveals.as_of(known, sealed.seals)
        opened = tuple(may_see(player, reveals, number, seal) for seal in sealed.seals)
        if opened not in sealed.versions:
            seen = (record_seen_by(player, reveals, record, self.place) for record in sealed.records)
            sealed.versions[opened] = next(steps_of(self._source, seen, number))
        return sealed.versions[opened]

    def seen_by(self, player: str | None) -> "ViewerHistory":
        """A player's view, shared by all who know the same. Ask again after new steps, which may split it."""
        if (player := self.viewer if player is None else player) is not None:
            player = key if (key := name_key(player)) in self._with_secrets else NOBODY
        view = self._views[player] = self._views.pop(player, None) or ViewerHistory(self, player)
        if len(self._views) > _MOST_VIEWS:
            del self._views[next(iter(self._views))]
        return view


class ViewerHistory:
    """A history with only what one viewer may see, so whatever is made from it is safe to send to them."""

    def __init__(self, history: History, player: str | None) -> None:
        self.history, self._player = history, player
        self._known = 0
        self._steps: list[Step] = []
        """The first steps, as they were known at step `_known`."""
        self._state: State | None = None
        self._standing: State | None = None
        self.move_context: MoveContext | None = None
        """What the moves of all who share this view are made from, until its state changes."""

    def at(self, number: int, known: int) -> tuple[Step, State]:
        """A step and the state after it, with the secrets that were open at step `known`.

        The state is one object, which the next call changes.
        """
        if self._state is not None and (self._state.step, self._known) == (number, known):
            return self._steps[number], self._state
        state, self._state = self._state, None  # A state that fails half way is not used again.
        self.move_context = None
        first = min([number + 1, *self._learn(known)])
        steps = self._steps
        steps += (self.history.step(new, self._player, known) for new in range(len(steps), number + 1))
        if state is None or first == 0:
            state = fold(steps[0].events, place=self.history.place)
        elif first <= state.step:
            rewind(state, first)
        events = chain.from_iterable([step.events for step in steps[state.step + 1 : number + 1]])
        self._state = fold(events, state, place=self.history.place)
        return steps[number], self._state

    def step(self, number: int) -> Step:
        """A step with all that the viewer knows of it by now. This leaves the state where it is."""
        return self.history.step(number, self._player, self.history.last)

    def state(self, number: int | None = None) -> State:
        """The state after a step, or after the latest, as it was known then."""
        number = self.history.step_or_last(number)
        return self.at(number, number)[1]

    def revised(self, number: int) -> Revised | None:
        """What voids and corrections have made of a step by now, if anything."""
        return self.history.revised(number, self._player)

    def as_it_stands(self, number: int) -> State:
        """The state after a step that has been revised, had the scene been played as it now stands.

        The state is one object, which the next call changes.
        """
        history, state, self._standing = self.history, self._standing, None
        known = history.last_rewriting
        if state is None or state.undo.index.last != known:
            first, *later = (history.step(one, self._player, known) for one in range(known + 1))
            state = fold(first.events, place=history.place)
            state.undo.index.events += (event for step in later for event in step.events)
        try:
            refold(state, min(state.step + 1, number), number)
        except FOLD_ERRORS:
            raise Broken("senseless", place=history.place, step=number) from None
        self._standing = state
        return state

    def opened_by(self, reveal: int) -> list[int]:
        """The earlier steps of which a reveal showed the viewer more, oldest first."""
        step, player = self.history.step, self._player
        sealed = self.history.opened_between(reveal - 1, reveal)
        return [one for one in sealed if step(one, player, reveal) is not step(one, player, reveal - 1)]

    def _learn(self, known: int) -> list[int]:
        """Move to what was known at another step, and say which steps that changed."""
        changed: list[int] = []
        for number in self.history.opened_between(*sorted((self._known, known))):
            if number < len(self._steps):
                step = self.history.step(number, self._player, known)
                if step is not self._steps[number]:
                    self._steps[number] = step
                    changed.append(number)
        self._known = known
        return changed
