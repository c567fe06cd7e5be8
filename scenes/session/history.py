"""A scene held in memory, which gives any step and its state as any viewer knew them at any time.

The steps are read once for all viewers. A viewer adds one state, which is rewound and folded on to wherever
it is asked for, so a question costs the distance from the last one.
"""

from collections import defaultdict
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from ...events import Corrected, Revealed, Voided
from ...events.base import Seal
from ...events.errors import LogError
from ...events.reveals import RevealIndex
from ...events.scene import request_label
from ...events.store.chain import EMPTY, Head, Record
from ...events.store.view import NOBODY, may_see, record_seen_by
from ...projections.fold import fold, rewind
from ...projections.state import State
from ...text.names import name_key
from ..scene import Recording, source_of
from ..steps import Receipt, Step, read_steps, seals_in, steps_of
from ..storage.streams import start_of

_MOST_VIEWS = 128
"""States in memory. The one that has gone unread the longest makes room."""


def lasting_id(recording: Recording) -> str:
    """What a scene keeps through any rewrite that is to pass for it. It is empty if the scene is unreadable.

    That is its uid, on which its dice depend, unless it shares that with every scene from its seed.
    """
    with suppress(LogError):
        started = start_of(source_of(recording))
        return recording.identity if started.seeded else started.uid
    return ""


class _Sealed(NamedTuple):
    records: list[Record]
    seals: list[Seal]
    versions: dict[tuple[bool, ...], Step]
    """By which of the seals are open."""


class History:
    """It is for one thread at a time, and holds nothing until `catch_up` is called."""

    def __init__(self, recording: Recording) -> None:
        self._source, self._head = source_of(recording), EMPTY
        self.name, self.viewer, self.place = recording.name, recording.viewer, self._source.place
        self.id = lasting_id(recording)
        self._steps: list[Step] = []
        self._sealed: dict[int, _Sealed] = {}
        self._reveals = RevealIndex()
        self._void_marks: defaultdict[int, list[int]] = defaultdict(list)
        """For each step, those that took it out and put it back, by turns."""
        self._dropped: dict[int, tuple[int, ...]] = {}
        self._confided: set[str] = set()
        self._views: dict[str | None, ViewerHistory] = {}

    @property
    def last(self) -> int:
        return len(self._steps) - 1

    def is_of(self, recording: Recording) -> bool:
        """Whether a recording is the same scene of its file as this, and not one that took over its name."""
        return getattr(self._source, "number", None) == getattr(source_of(recording), "number", None)

    def catch_up(self, to: int | None = None) -> bool:
        """Read the new steps, through `to`. False means that the log no longer has the old ones."""
        source, head = self._source, self._head
        if (end := source.head()) == head != EMPTY:
            return True
        if head != EMPTY:
            same_place = next(source.records(head.step, after=head.position - 1), None)
            if same_place is None or same_place[2] != head.hash:
                return False
        records = source.checked_records(end.step if to is None else min(to, end.step), after=head)
        with source.newer_only_if_intact():
            for step, stored in read_steps(records, self.name, self.place, head.step + 1):
                self._add(step, stored)
        return True

    def _add(self, step: Step, records: list[Record]) -> None:
        for event in step.events:
            if isinstance(event, Revealed):
                self._reveals.add_reveal(step.number, event)
            elif isinstance(event, Voided):
                for number in (event.step, *self._dropped.get(event.step, ())):
                    self._void_marks[number].append(step.number)
            elif isinstance(event, Corrected):
                self._dropped[step.number] = event.dropped
                for number in event.dropped:
                    self._void_marks[number].append(step.number)
        if seals := seals_in(records, self.place):
            self._sealed[step.number] = _Sealed(records, seals, {(True,) * len(seals): step})
            self._reveals.add_seals(step.number, seals)
            self._confided.update(name_key(player) for seal in seals for player in seal.players)
        self._steps.append(step)
        self._head = Head(self._head.position + len(records), step.number, records[-1][2])

    def receipt(self, step: int) -> str:
        return self._steps[step].receipt

    def holds(self, receipt: Receipt) -> bool:
        """Whatever scene it names, since an import may rename one."""
        return receipt.step <= self.last and self.receipt(receipt.step).endswith(receipt.hash)

    def void_marks(self, step: int) -> tuple[int, ...]:
        """The steps that took this one out and put it back, by turns."""
        return tuple(self._void_marks.get(step, ()))

    def voided_at(self, step: int, known: int | None = None) -> int | None:
        """The step that took this one out, if it is out at step `known`, or at the end."""
        marks = [mark for mark in self._void_marks.get(step, ()) if known is None or mark <= known]
        return marks[-1] if len(marks) % 2 else None

    def step_of(self, request: str) -> int | None:
        """The step that was taken under a request id."""
        return next(
            (step for step, _ in self._source.labelled(request_label(request)) if step <= self.last), None
        )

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
        """Players who know the same share one. Ask again after `catch_up`, which may have set them apart."""
        if (player := player or self.viewer) is not None:
            player = key if (key := name_key(player)) in self._confided else NOBODY
        view = self._views[player] = self._views.pop(player, None) or ViewerHistory(self, player)
        if len(self._views) > _MOST_VIEWS:
            del self._views[next(iter(self._views))]
        return view


class ViewerHistory:
    """Nothing that its viewer may not see comes out, so whatever is made from it is safe to send to them."""

    def __init__(self, history: History, player: str | None) -> None:
        self.history, self._player = history, player
        self._known = 0
        self._steps: list[Step] = []
        """The first steps, as they were known at step `_known`."""
        self._state: State | None = None

    def at(self, number: int, known: int) -> tuple[Step, State]:
        """A step and the state after it, with the secrets that were open at step `known`.

        The state is one object, which the next call changes.
        """
        if self._state is not None and (self._state.step, self._known) == (number, known):
            return self._steps[number], self._state
        state, self._state = self._state, None  # One that fails half way is not used again.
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

    def after(self, number: int) -> State:
        """The state after a step, as it was known then."""
        return self.at(number, number)[1]

    def opened_by(self, reveal: int) -> list[int]:
        """The earlier steps of which this one showed the viewer more, oldest first."""
        step, player = self.history.step, self._player
        sealed = self.history.opened_between(reveal - 1, reveal)
        return [
            number
            for number in sealed
            if step(number, player, reveal) is not step(number, player, reveal - 1)
        ]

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
