"""The cast: sheets, resources and conditions."""

from bisect import bisect_left
from collections.abc import Mapping
from operator import attrgetter
from typing import Any, cast

from msgspec.structs import asdict, replace

from ..events import (
    Changed,
    Check,
    Cleared,
    ConditionsAged,
    ConditionStarted,
    Consequence,
    Edited,
    GotUp,
    Harmed,
    Joined,
    Left,
    LuckSpent,
    Rested,
    WentDown,
)
from ..events.characters import LUCK
from ..events.rolls import implies_cause
from ..text.names import find_named, name_key
from .state import Character, Roll, State
from .turns import unseat

_STEP = attrgetter("step")


def joined(state: State, event: Joined) -> None:
    before = state.cast.get(event.who)
    helping = {} if before is None else before.helping  # Help outlasts its helper's absence.
    hidden_at, luck = state.step if event.hidden else None, event.luck - event.luck_spent
    character = Character(event, luck, event.resources, hidden_at=hidden_at, helping=helping)
    state.undo.put(state.cast, event.who, character)
    state.undo.put(state.names, name_key(event.who), event.who)
    state.undo.put(state.spellings, name_key(event.who), event.who)


def edited(state: State, event: Edited) -> None:
    character, undo = state.cast[event.who], state.undo
    undo.set(character, "sheet", event)
    undo.set(character, "luck", event.luck - event.luck_spent)
    undo.set(character, "resources", event.resources)
    undo.set(character, "hidden_at", state.step if event.hidden else None)
    for key, chosen in list(character.auto.items()):  # An edit of a reaction has the last word on it.
        if f"abilities.{chosen.name}" in event.changed:
            undo.drop(character.auto, key)
    if event.renamed and character.conditions:
        names = {(table, name_key(old)): new for table, old, new in event.renamed}
        undo.set(character, "conditions", _renamed(character.conditions, names))


_TABLE_OF = {
    **dict.fromkeys(("attribute", "fails_saves", "hinders_saves"), "attributes"),
    **{"skill": "skills", "resource": "resources"},
}


def _renamed(value: Any, names: Mapping[tuple[str, str], str], field: str = "") -> Any:
    """Conditions, or any part of one, with the new names of the entries on their bearer's sheet."""
    if isinstance(value, ConditionStarted | Consequence | Check):
        return replace(value, **{key: _renamed(one, names, key) for key, one in asdict(value).items()})
    if isinstance(value, tuple):
        return tuple(_renamed(one, names, field) for one in cast("tuple[object, ...]", value))
    return names.get((_TABLE_OF[field], name_key(value)), value) if value and field in _TABLE_OF else value


def left(state: State, event: Left) -> None:
    state.undo.set(state.cast[event.who], "left", True)
    state.undo.drop(state.names, name_key(event.who))
    unseat(state, event.who)


def luck_spent(state: State, event: LuckSpent) -> None:
    character = state.cast[event.who]
    state.undo.set(character, "luck", character.luck - 1)


def _set_resource(state: State, character: Character, name: str | None, current: int | None) -> None:
    if current is not None:
        resources = [
            replace(one, current=current) if one.name == name else one for one in character.resources
        ]
        state.undo.set(character, "resources", tuple(resources))


def set_spendable(state: State, character: Character, name: str | None, current: int | None) -> None:
    """Set one of a character's resources, or their luck points."""
    if name == LUCK and current is not None and find_named(LUCK, character.resources) is None:
        state.undo.set(character, "luck", current)
    else:
        _set_resource(state, character, name, current)


def changed(state: State, event: Changed) -> None:
    set_spendable(state, state.cast[event.who], event.resource, event.current)


def rested(state: State, event: Rested) -> None:
    character = state.cast[event.who]
    if event.short:
        for one in event.refilled:
            set_spendable(state, character, one.name, one.current)
        return
    full = tuple(replace(one, current=one.maximum) for one in character.resources)
    state.undo.set(character, "resources", full)
    state.undo.set(character, "luck", character.sheet.luck)


def harmed(state: State, event: Harmed) -> None:
    character = state.cast[event.who]
    _set_resource(state, character, (health := character.health) and health.name, event.current)
    if event.dealt is not None and (cause := _cause_of(state, event)) and not cause.event.withheld:
        state.undo.set(cause, "harms", (*cause.harms, event))
    if event.absorbed:
        state.undo.set(character, "temporary", character.temporary - event.absorbed)
    if event.by is not None and state.turns is not None:
        state.undo.put(state.turns.hurt, event.who, event.by)


def _cause_of(state: State, harm: Harmed) -> Roll | None:
    if harm.cause is not None:
        if harm.cause < 0:
            raise LookupError("no roll has that position")
        return state.rolls[first_roll_of_step(state) + harm.cause]
    latest = state.rolls[-1] if state.rolls else None
    if latest is None or latest.step != state.step or latest.harms:
        return None
    return latest if state.started.common_version < 3 or implies_cause(latest.event, harm) else None


def first_roll_of_step(state: State) -> int:
    """The place in `state.rolls` where the rolls of the current step begin."""
    return bisect_left(state.rolls, state.step, key=_STEP)


def went_down(state: State, event: WentDown) -> None:
    state.undo.set(state.cast[event.who], "down", True)
    if state.turns is not None and event.who in state.turns.actions:
        state.undo.put(state.turns.actions, event.who, 0)
        if state.turns.current == event.who:
            state.undo.set(state.turns, "fell", True)
        state.undo.set(state.turns, "falls", state.turns.falls + 1)


def got_up(state: State, event: GotUp) -> None:
    state.undo.set(state.cast[event.who], "down", False)
    if state.turns is not None:
        state.undo.set(state.turns, "falls", state.turns.falls + 1)


def condition_started(state: State, event: ConditionStarted) -> None:
    character, key = state.cast[event.who], name_key(event.name)
    others = (one for one in character.conditions if name_key(one.name) != key)
    state.undo.set(character, "conditions", (*others, event))


def conditions_aged(state: State, event: ConditionsAged) -> None:
    character = state.cast[event.who]
    aged = (replace(one, rounds=one.rounds - 1) if one.rounds else one for one in character.conditions)
    state.undo.set(character, "conditions", tuple(aged))


def cleared(state: State, event: Cleared) -> None:
    character, key = state.cast[event.who], name_key(event.name)
    conditions = (one for one in character.conditions if name_key(one.name) != key)
    state.undo.set(character, "conditions", tuple(conditions))
    if state.turns is not None and not event.expired:
        effects = (one for one in state.turns.effects if (one.target, name_key(one.name)) != (event.who, key))
        state.undo.set(state.turns, "effects", tuple(effects))


FOLDS = {
    Joined: joined,
    Edited: edited,
    Left: left,
    LuckSpent: luck_spent,
    Changed: changed,
    Rested: rested,
    Harmed: harmed,
    WentDown: went_down,
    GotUp: got_up,
    ConditionStarted: condition_started,
    ConditionsAged: conditions_aged,
    Cleared: cleared,
}
