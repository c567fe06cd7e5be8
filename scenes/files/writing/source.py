"""A whole scene as a scene file, which plays to the same state without its campaign."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

from ....events import Event
from ....projections import State, fold, report
from ....text.messages import Message
from ...refusals import Refused
from ...scene import Recording
from ...steps import Step
from ...storage.supplies import words
from ..expectations import changed_paths
from .hidden import what_is_hidden
from .rehearsal import Move
from .setups import setup_of, todays_rules
from .toml import toml_text
from .transcript import StepRefused, played, transcripts


def scene_source(recording: Recording, to: int | None = None) -> str:
    """The text of a scene file that plays to the state after step `to`, or after the last.

    The file is played before it is returned. If it gives another state, `Refused` says where and why.
    """
    recording.check_chain()
    steps = list(recording.steps(to))
    opening = fold(steps[0].events)
    rules, wanted = todays_rules(opening.started), _compared(recording.replay(to))
    setup = setup_of(opening, rules, opening.cast.values())
    remarks = [words("source-of", receipt=steps[-1].receipt), whose_view(recording)]
    failure = None
    try:
        for table in transcripts(setup, rules, list(map(_move, steps))):
            again = played(text := toml_text(table, remarks))
            view = again if recording.viewer is None else again.seen_by(recording.viewer, stranger=True)
            if _compared(view.state) == wanted:
                return text
            failure = _first_difference(steps, list(view.steps()))
    except StepRefused as stopped:
        failure = stopped.step, words("cause.refused", refusal=stopped.refusal)
    assert failure is not None
    step, cause = failure
    hidden = what_is_hidden(steps[step].events) or what_is_hidden(_events(steps[:step]))
    if hidden is not None:
        raise Refused(words("source-is-hidden", step=step, player=reader_of(recording), what=hidden))
    raise Refused(words("no-source", step=step, cause=cause))


def whose_view(recording: Recording) -> Message:
    """The remark that tells whether a file may be shown to others."""
    if recording.viewer is None:
        return words("may-hold-secrets")
    return words("known-to", player=reader_of(recording))


def reader_of(recording: Recording) -> Message | str:
    return recording.viewer or words("the-public")


def _move(step: Step) -> Move:
    """A step as a move. If the reader may not see a note, any text keeps its place."""
    if step.command["do"] == "note" and step.events[0].seals:
        return Move.of(step.events, {"do": "note", "secret": True, "text": "…"})
    return Move.of(step.events)


def _events(steps: Sequence[Step]) -> list[Event]:
    return [event for step in steps for event in step.events]


def _compared(state: State) -> dict[str, Any]:
    """A state as JSON, less where its faces came from: in a file they are all typed in."""
    found = report(state)
    for roll in found["rolls"]:
        del roll["origin"]
    return found


def _first_difference(steps: Sequence[Step], again: Sequence[Step]) -> tuple[int, Message]:
    """A step at which two scenes that end in different states part ways, and how."""

    def differences(last: int) -> dict[str, Any]:
        then, now = (_compared(fold(_events(some[: last + 1]))) for some in (steps, again))
        return changed_paths(then, now)

    step = bisect_left(range(len(steps)), True, key=lambda last: bool(differences(last)))
    path, value = next(iter(differences(step).items()))
    return step, words("cause.other-state", path=path, value=str(value)[:80])
