"""Keeping later turns in step, when a correction changes who is down (K14).

Someone who now stands has turns that nobody played, and those are passed. Someone who now falls sooner has
played turns that they no longer get, and the steps that ended those are in the way.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...events import Event, RoundsEnded, TurnPassed
from ...projections import State
from ...projections.fold import reapply
from ...projections.revisions.refold import refold_steps
from ...projections.revisions.step_index import StepEvents, command_of
from ..commands.corrections import words
from ..refusals import Refused

_BESIDE_THE_TURNS = ("note", "roll", "carry")
_FOR_WANT_OF_FOES = ("won", "nobody-standing")


class AsPlayed(NamedTuple):
    """How the turns stood around one step, before the correction."""

    began: str | None
    """Whose turn it was when the step was taken."""
    skipped: frozenset[str]
    """Who was down after the step, and so would get no turn."""
    ended_rounds: bool
    """True if the step ended the rounds because of who was down."""


def as_played(state: State, first: int) -> dict[int, AsPlayed]:
    """The turns around each step from `first` on. The state is folded again, and is then as it was."""
    found: dict[int, AsPlayed] = {}
    for step, version in refold_steps(state, first):
        began = _current(state)
        for event in version[1:]:
            reapply(state, event)
        down = frozenset(one.name for one in state.present if one.down) - {_current(state)}
        ended = any(isinstance(one, RoundsEnded) and one.cause in _FOR_WANT_OF_FOES for one in version)
        if command_of(version)["do"] not in _BESIDE_THE_TURNS:
            found[step] = AsPlayed(began, down, ended)
    return found


def check_turn_still_comes(state: State, version: StepEvents, played: AsPlayed | None) -> None:
    """Refuse the end of a turn that someone who is now down no longer gets. It would end another's."""
    if played is None or played.began is None or command_of(version)["do"] != "end-turn":
        return
    if played.began != _current(state) and played.began in state.cast and state.cast[played.began].down:
        raise Refused(words("turn-is-gone", who=played.began))


def turns_to_pass(state: State, version: Iterable[Event], played: AsPlayed | None) -> Iterator[TurnPassed]:
    """The turns that pass at the end of a step. The caller ends each before asking for the next.

    They are those that the step's `version` passed, as far as they still come, and those skipped as `played`.
    """
    due = {event.who for event in version if isinstance(event, TurnPassed)}
    if played is not None:
        due |= {*played.skipped, *[None] * played.ended_rounds}
    while due and state.waiting is None and (who := _current(state)) is not None:
        if who not in due and None not in due:
            return
        yield TurnPassed(who if who in due else None)
        due.discard(who if who in due else None)


def _current(state: State) -> str | None:
    return None if state.turns is None else state.turns.current
