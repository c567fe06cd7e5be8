"""Going through a scene as it now stands, after its voids and corrections."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from ...events.errors import Broken
from ...projections import State, command_of, fold, refold
from ...projections.fold import FOLD_ERRORS
from ..scene import Recording, source_of
from ..steps import Step


class StandingStep(NamedTuple):
    step: Step
    """The step as its latest correction has it."""
    state: State
    """The state after the step: one object, which changes as the steps go by."""
    voided: bool
    corrected: bool


def standing_timeline(recording: Recording) -> Iterator[StandingStep]:
    """Each step with the state that it leaves, had the scene been played as it now stands.

    A voided step adds its rolls to the state, flagged, and changes nothing else. A damaged scene gives none.
    """
    recording.check_chain()
    place = source_of(recording).place
    first, *later = recording.steps()
    state = fold(first.events, place=place)
    yield StandingStep(first, state, voided=False, corrected=False)
    index = state.undo.index
    index.events += (event for step in later for event in step.events)
    for step in later:
        try:
            refold(state, step.number, step.number)
        except FOLD_ERRORS:
            recording.replay()  # It raises the error that names the damaged step.
            raise Broken("senseless", place=place, step=step.number) from None
        if version := index.restated(step.number):
            step = replace(step, command=command_of(version), events=tuple(version))
        yield StandingStep(step, state, step.number in index.ended, corrected=version is not None)
