"""Folds for reveals, keys and appeals, which last whatever is voided or corrected."""

from collections.abc import Callable
from typing import Any

from ..events import Appealed, Dismissed, Event, KeyUsed, Rekeyed, Revealed
from ..events.reveals import subjects_of
from .state import State


def revealed(state: State, event: Revealed) -> None:
    for subject in subjects_of(event):
        state.undo.put(state.reveals.latest, subject, state.step)
    if event.who is event.opened is None:
        state.undo.set(state, "piles_seen_at", state.step)


def key_used(state: State, event: KeyUsed) -> None:
    state.undo.on_rewind(_key_unused, state, state.keys_used, state.commitment)
    state.commitment = event.commitment
    state.keys_used += 1


def _key_unused(state: State, keys_used: int, commitment: str | None) -> None:
    state.keys_used, state.commitment = keys_used, commitment


def rekeyed(state: State, event: Rekeyed) -> None:
    state.undo.set(state, "commitment", event.commitment)
    state.undo.set(state, "seeded", False)


def appealed(state: State, event: Appealed) -> None:
    state.undo.put(state.appeals, event.step, event)


def dismissed(state: State, event: Dismissed) -> None:
    state.undo.drop(state.appeals, event.step)


FOLDS: dict[type[Event], Callable[[State, Any], object]] = {
    Revealed: revealed,
    KeyUsed: key_used,
    Rekeyed: rekeyed,
    Appealed: appealed,
    Dismissed: dismissed,
}
