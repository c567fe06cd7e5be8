"""A draft of a cut, and the trial of whether it still gives the step's events."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from ....events import (
    CardsMoved,
    Corrected,
    Event,
    Harmed,
    KeyUsed,
    Shuffled,
    StepTaken,
    Stipulated,
    TurnStarted,
    Voided,
    Won,
)
from ....projections import State
from ....projections.report import plain
from ....projections.revisions.step_index import StepIndex, without_key
from ...refusals import Refused
from ...storage.supplies import Supplies
from .dealing import dealt
from .rehearsal import Move, Rehearsal
from .setups import Written, todays_rules

_INCIDENTAL = frozenset(
    ("origin", "seals", "step", "opened", "alias", "commitment", "prompt", "site", "cause")
)
"""The fields of an event that tell where it lies in its log, and not what happened."""
_OPENING_EFFORT = 5
_LETTERS_FOR_A_STEP = 150
"""Checking so much of a sheet is about as much work as playing a step."""


class Draft(NamedTuple):
    setup: Written
    moves: Sequence[Move]
    """The last is the step that is cut out."""
    first_hands: Supplies | None = None
    """The shuffles of step 0, if the moves keep theirs. With None, the deck is stacked to suit the moves."""
    rounds_skipped: int = 0
    """How much lower the draft's rounds are numbered than the log's."""


def versions_of(index: StepIndex, step: int) -> list[Sequence[Event]]:
    """What a step comes to: its events or, for a void or a correction, other steps before and after it."""
    events = index.indexed().stored(step)
    if not isinstance(without_key(events)[-1], Voided | Corrected):
        return [events]
    first, *later = index.revisions(step)
    changed = (one for one in later if _essence(one.before) != _essence(one.after))
    return [version for one in (first, *changed) for version in (one.before, one.after)]


def _as_older_rules_tell(events: Sequence[Event]) -> list[Event]:
    """Events less what only version 3 of the common rules notes, for the sake of reactions and prices."""
    told = (
        one for one in events if not isinstance(one, Stipulated) or one != Stipulated(one.challenge, True)
    )
    return [replace(one, by=None) if isinstance(one, Harmed) else one for one in told]


def _essence(events: Sequence[Event], face_down: Sequence[str] = (), rounds: int = 0) -> list[object]:
    return [part for event in events for part in _parts(event, face_down, rounds)]


def _parts(event: Event, face_down: Sequence[str], rounds_skipped: int) -> Iterator[object]:
    """What an event says happened. When a pile is shuffled depends on the history, so that is left out."""
    if isinstance(event, CardsMoved):
        is_unseen = event.secret and event.who in face_down
        yield from (
            (type(event), event.who, card) for card in [None] * event.count * is_unseen or event.cards
        )
    elif not isinstance(event, StepTaken | KeyUsed | Shuffled):
        fields = {key: value for key, value in plain(event).items() if key not in _INCIDENTAL}
        if isinstance(event, TurnStarted | Won):
            fields["round"] += rounds_skipped
        yield fields


class Trials:
    """Tries drafts of one step, and counts the work that this takes."""

    def __init__(self, before: State, versions: Sequence[Sequence[Event]]) -> None:
        """`versions` is what the step came to, from the state `before` it."""
        self.rules, self._held, self.effort = todays_rules(before.started), before.hands, 0
        self._is_older = before.started.common_version < 3
        unseen = (
            one.who for events in versions for one in events if isinstance(one, CardsMoved) and one.seals
        )
        self.face_down = [*unseen, *(who for who, hand in self._held.items() if None in hand)]
        """The characters whose cards the reader does not know."""
        self._wanted = self._compared(versions, 0)
        self.objection: Refused | None = None
        """Why the step itself was refused in the latest trial, if it was."""

    def rehearsed(self, draft: Draft) -> tuple[Rehearsal, list[Move]]:
        """Play a draft, passing over the moves that are refused. Gives the draft's moves that were not."""
        supplies, moves = draft.first_hands, draft.moves
        self.effort += _OPENING_EFFORT + len(str(draft.setup.get("cast"))) // _LETTERS_FOR_A_STEP
        if supplies is None and self.rules.cards:
            supplies, moves = dealt(draft.setup, self.rules, moves, self._held)
        rehearsal, taken = Rehearsal(draft.setup, self.rules, supplies), list[Move]()
        for place, move in enumerate(moves, len(draft.moves) - len(moves)):
            try:
                self.effort += 1 + len(rehearsal.take(move)) // 4
            except Refused as refusal:
                self.effort += 1
                self.objection = refusal.with_traceback(None)
            else:
                self.objection = None
                taken += draft.moves[place : place + 1] if place >= 0 else ()
        return rehearsal, taken

    def passed(self, draft: Draft) -> tuple[Draft, Rehearsal] | None:
        """The draft less its refused moves, and its rehearsal, if its last move gives the step's events."""
        try:
            rehearsal, taken = self.rehearsed(draft)
        except Refused as refusal:
            self.objection = refusal.with_traceback(None)
            return None
        if self.objection is None and self.gives_step(rehearsal.state.undo.index, draft):
            return draft._replace(moves=taken), rehearsal
        return None

    def gives_step(self, index: StepIndex, draft: Draft) -> bool:
        """True if the last step of a draft's scene came to what the step of the log did."""
        return self._compared(versions_of(index, index.indexed().last), draft.rounds_skipped) == self._wanted

    def _compared(self, versions: Sequence[Sequence[Event]], rounds_skipped: int) -> list[list[object]]:
        told = map(_as_older_rules_tell, versions) if self._is_older else versions
        return [_essence(events, self.face_down, rounds_skipped) for events in told]
