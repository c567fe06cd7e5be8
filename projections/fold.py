"""Applying events to a state. No rule runs here, so an old log means the same forever."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from ..events import (
    Abstained,
    Carried,
    Closed,
    Corrected,
    DiceAdded,
    Event,
    Noted,
    Patched,
    Posted,
    Postponed,
    Reopened,
    Restated,
    Said,
    SceneStarted,
    StepTaken,
    Ticked,
    TurnPassed,
    Unaffected,
    Voided,
)
from ..events.errors import Broken
from . import cards, challenges, characters, consequences, offstage, record, rolls, turns
from .revisions.refold import mark_corrected, refold_steps
from .revisions.step_index import PERMANENT, StepIndex
from .state import State

FOLD_ERRORS = (LookupError, ValueError, OverflowError)
"""What a fold raises on an event that cannot follow those before it."""


def _step_taken(state: State, event: StepTaken) -> None:
    state.step = event.step
    state.undo.begin(event.step, event.command["do"] not in PERMANENT)


def _voided(state: State, event: Voided) -> None:
    if (undone := state.undo.index.corrections.get(event.step)) is None:
        state.undo.take_back(event.step)
        state.undo.drop(state.appeals, event.step)
    elif state.undo.steps[-1] == event.step:
        refold(state, undone.step)
    else:
        raise LookupError(f"step {event.step} is not the latest that stands")


def _corrected(state: State, event: Corrected) -> None:
    refold(state, event.step)


def _closed(state: State, event: Closed | Reopened) -> None:
    state.undo.set(state, "closed", isinstance(event, Closed))


def _no_change(_state: State, _event: Event) -> None:
    """The fold of an event that only the story or the step index needs."""


_FOLDS: dict[type[Event], Callable[[State, Any], object]] = {
    StepTaken: _step_taken,
    Voided: _voided,
    Corrected: _corrected,
    Closed: _closed,
    Reopened: _closed,
    **dict.fromkeys(
        (Restated, Patched, Carried, Noted, Said, Posted, Abstained, Ticked, Unaffected), _no_change
    ),
    **dict.fromkeys((DiceAdded, Postponed, TurnPassed), _no_change),
    **record.FOLDS,
    **characters.FOLDS,
    **consequences.FOLDS,
    **offstage.FOLDS,
    **rolls.FOLDS,
    **challenges.FOLDS,
    **turns.FOLDS,
    **cards.FOLDS,
}
"""The function that applies each type of event. Every type needs one."""


def begin(event: SceneStarted) -> State:
    """The state of a scene that has only just started."""
    return State(event, commitment=event.commitment, seeded=event.seeded)


def evolve(state: State, event: Event) -> None:
    """Apply the log's next event, in place."""
    state.undo.index.events.append(event)
    _FOLDS[type(event)](state, event)


def reapply(state: State, event: Event) -> None:
    """Apply an event of a step that is being folded again."""
    _FOLDS[type(event)](state, event)


def fold(events: Iterable[Event], state: State | None = None, *, place: str = "the log") -> State:
    """The state after these events, which either start a scene or go on from `state`."""
    remaining = iter(events)
    if state is None:
        first = next(remaining, None)
        if not isinstance(first, SceneStarted):
            raise Broken("senseless", place=place, step=0)
        state = begin(first)
    new, index = list(remaining), state.undo.index
    known = len(index.events)
    index.events += new
    try:
        # However many corrections there are, each step is folded once, as the last of them leaves it.
        revised = min(_steps_revised(index, new)) if _revises(index, new) else None
        if revised is not None:
            del new[max(0, index.indexed().start_of(revised) - known) :]
        for event in new:
            _FOLDS[type(event)](state, event)
        if revised is not None:
            refold(state, revised)
    except FOLD_ERRORS:
        raise Broken("senseless", place=place, step=max(state.step, index.last)) from None
    return state


def _revises(index: StepIndex, events: Sequence[Event]) -> bool:
    """True if one of the events makes or undoes a correction."""
    if index.corrections:
        return any(map(index.is_revised_by, events))
    return Corrected in set(map(type, events))


def _steps_revised(index: StepIndex, events: Sequence[Event]) -> list[int]:
    """The steps that the voids and corrections among the events go back to."""
    steps = [event.step for event in events if type(event) is Corrected or type(event) is Voided]
    return steps + [index.corrections[step].step for step in steps if step in index.corrections]


def refold(state: State, first: int, last: int | None = None) -> None:
    """Fold the steps from `first` on again, as they now stand, through `last` or to the end."""
    for step, version in refold_steps(state, first, last):
        for event in version[1:]:
            _FOLDS[type(event)](state, event)
        if version is state.undo.index.restated(step):
            mark_corrected(state, version)


def rewind(state: State, step: int) -> None:
    """Put the state back, in place, as it was just before `step`, ready to fold on from there.

    Raises `LookupError` for a step that was never folded: step 0, a later one, or one before a snapshot.
    """
    state.undo.rewind(step)
    state.step = step - 1
    index = state.undo.index
    start = index.find_start(step)
    first = min(_steps_revised(index, index.events[start:]), default=step) if index.refolded else step
    index.cut(start)
    if first < step:
        refold(state, first)
