"""A scene's state, kept up with its log without replaying it for each step."""

from collections.abc import Sequence
from contextlib import suppress

from ...events import Event
from ...events.errors import Broken
from ...events.store.log import Stream
from ...events.store.seals import seal_step
from ...events.store.source import EMPTY, Head
from ...projections import State, fold
from ...projections.revisions.step_index import without_key
from ..secrecy import Secrets, secrets_of
from . import snapshots


class StateCache:
    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._state: State | None = None
        self.head = EMPTY
        self.whole = False
        """True if the state has the scene's history, which one that came from a snapshot lacks."""
        self._snapshot_due = snapshots.due_after()

    def state(self, *, whole: bool) -> State:
        """The state at the end of the log, whoever wrote last."""
        # A step that was applied here but never stored shows as a state that is ahead of its head.
        state = self._state if self._state is not None and self._state.step == self.head.step else None
        if state is not None and whole and not self.whole:
            state = None
        if state is not None and self._stream.database.closed:
            return state
        end = self._stream.head()
        if state is not None and end == self.head:
            return state
        if state is not None and self._stream.head_at(self.head.position) != self.head:
            state = None  # The transaction that held our last steps was rolled back.
        self._state = None
        if state is None and not whole and (snapshot := snapshots.load(self._stream, end)):
            self.head, state, self._snapshot_due = snapshot
            self.whole = False
        if state is not None:
            with suppress(Broken):  # The later events may reach back past what a snapshot has.
                self._state = fold(self._stream.events(end.step, after=self.head.position), state)
        if self._state is None:
            self._state = fold(self._stream.events(end.step), place=self._stream.place)
            self.whole, self._snapshot_due = True, snapshots.due_after()
        self.head = end
        return self._state

    def append(self, state: State, events: Sequence[Event], secrets: Secrets | None = None) -> Head:
        """Store a step whose events have been applied to `state`, inside a transaction."""
        entries = seal_step(state.step, events, secrets or secrets_of(state, events))
        self.whole |= self.head is EMPTY
        self._state, self.head = state, self._stream.append(self.head, entries)
        if state.undo.index.is_revised_by(without_key(events)[-1]):
            # No earlier snapshot could be folded past it.
            snapshots.forget(self._stream)
            self._snapshot_due = snapshots.due_after()
        if self.head.position >= self._snapshot_due and self._stream.database.path is not None:
            self._snapshot_due = snapshots.save(self._stream, self.head, state)
        return self.head
