"""Folds for abilities: what is declared, what is paid, and whom the table waits for."""

from ..events import (
    AbilitiesDefined,
    AutoSet,
    Buffered,
    Cancelled,
    ConditionDefined,
    HitSpent,
    Resumed,
    Retained,
    Staked,
    Stipulated,
    Used,
    Waiting,
)
from ..text.names import name_key
from .characters import set_spendable
from .rolls import held_by, latest_test
from .state import State


def abilities_defined(state: State, event: AbilitiesDefined) -> None:
    state.undo.set(state, "abilities", (*state.abilities, event))


def condition_defined(state: State, event: ConditionDefined) -> None:
    state.undo.put(state.conditions, name_key(event.name), event)


def used(state: State, event: Used) -> None:
    if event.who and event.targets[1:] and state.turns is not None and state.turns.prompts:
        state.undo.set(state.turns.prompts[-1], "also_at", event.targets[1:])
    for spent in event.spent:
        set_spendable(state, state.cast[event.who or ""], spent.resource, spent.current)


def auto_set(state: State, event: AutoSet) -> None:
    if event.name is not None:
        state.undo.put(state.cast[event.who].auto, name_key(event.name), event)


def waiting(state: State, event: Waiting) -> None:
    state.undo.set(state, "waiting", event)


def resumed(state: State, _: Resumed) -> None:
    state.undo.set(state, "waiting", None)


def cancelled(state: State, event: Cancelled) -> None:
    state.undo.set(latest_test(state, event.who), "cancelled", True)


def hit_spent(state: State, event: HitSpent) -> None:
    state.undo.set(state.cast[event.who], "undamaged", None)


def buffered(state: State, event: Buffered) -> None:
    if event.current is not None:
        state.undo.set(state.cast[event.who], "temporary", event.current)


def retained(state: State, event: Retained) -> None:
    state.undo.set(state.cast[event.who], "temporary", event.temporary)
    for name, auto in event.auto:
        auto_set(state, AutoSet(event.who, event.hidden, name, auto))


def stipulated(state: State, event: Stipulated) -> None:
    state.undo.set(state.challenges[event.challenge], "stipulated", event)


def staked(state: State, event: Staked) -> None:
    state.undo.set(held_by(state, event.who), "staked", event)


FOLDS = {
    AbilitiesDefined: abilities_defined,
    ConditionDefined: condition_defined,
    Used: used,
    AutoSet: auto_set,
    Waiting: waiting,
    Resumed: resumed,
    Cancelled: cancelled,
    HitSpent: hit_spent,
    Buffered: buffered,
    Retained: retained,
    Stipulated: stipulated,
    Staked: staked,
}
