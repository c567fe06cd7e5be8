"""Folds for characters who are offstage. Only a reader who can open their seals has them in the cast."""

from collections.abc import Callable
from typing import Any

from ..events import Entered, Event, Joined, Left, Offstage, Unaffected
from ..text.names import name_key
from . import characters, consequences
from .state import Cover, State

_OF_A_FACT: dict[type[Event], Callable[[State, Any], object]] = {**characters.FOLDS, **consequences.FOLDS}


def offstage(state: State, event: Offstage) -> None:
    step, count = state.offstage_events
    count = count + 1 if step == state.step else 1
    state.undo.set(state, "offstage_events", (state.step, count))
    if (fact := event.fact) is None:
        state.undo.set(state, "offstage_unseen", True)
    elif isinstance(fact, Left):
        _forget(state, fact.who)
    elif type(fact) is Joined:
        cover = Cover(f"#{state.step}.{count}", state.step, state.cast.get(fact.who))
        state.undo.put(state.covers, name_key(fact.who), cover)
        characters.joined(state, fact)
        state.cast[fact.who].came_offstage = True
    elif not isinstance(fact, Unaffected):
        _OF_A_FACT[type(fact)](state, fact)


def entered(state: State, event: Entered) -> None:
    if event.who in state.cast and state.cast[event.who].came_offstage:
        _forget(state, event.who)


def _forget(state: State, who: str) -> None:
    """Leave the cast as players have it, so that what follows is the same for every reader."""
    key = name_key(who)
    state.undo.drop(state.names, key)
    if (leaver := state.covers[key].leaver) is not None:
        state.undo.put(state.cast, who, leaver)
    else:
        state.undo.drop(state.cast, who)
        state.undo.drop(state.spellings, key)


FOLDS = {Offstage: offstage, Entered: entered}
