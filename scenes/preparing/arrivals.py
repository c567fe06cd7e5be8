"""The commands that bring a character into a scene exactly as they are."""

from collections.abc import Iterator
from typing import Any, cast

from ...events.names import called
from ...projections import Character, State
from ...projections.report import sheet_report
from ..commands import Change, Clear, Command, Condition, Edit, Join
from ..rules.common.sheets import Fields, written


def join_as(character: Character) -> Join:
    """A `join` with the character's sheet, which says no more than it must."""
    given = {name: value for name, value in _fields(character).items() if value not in (None, {}, [])}
    return Join.model_validate(given | {"who": character.name})


def commands_between(state: State, wanted: Character) -> Iterator[Command]:
    """What makes someone in a scene into the character who is `wanted`. Take each before asking for more."""
    now, who = state.cast[wanted.name], wanted.name
    if edit := _edit(written(state, now), _fields(wanted)):
        yield Edit.model_validate(edit | {"who": who})
    for resource in wanted.spendable:
        if (has := called(resource.name, now.spendable)) and has.current != resource.current:
            yield Change(who=who, resource=resource.name, by=resource.current - has.current)
    for condition in now.conditions:
        if condition not in wanted.conditions:
            yield Clear(who=who, name=condition.name)
    for one in wanted.conditions:
        if one not in now.conditions:
            yield Condition(
                who=who, name=one.name, modifier=one.modifier, attribute=one.attribute, actions=one.actions
            )


def _fields(character: Character) -> Fields:
    return sheet_report(character.sheet) | {"hidden": character.sheet.hidden}


def _edit(old: Fields, new: Fields) -> Fields:
    """The fields of an `edit` that turns one sheet into another, with each table in the right order."""
    edit: Fields = {}
    remove: list[str] = []
    for field in {**old, **new}:
        was, now = old.get(field), new.get(field)
        if isinstance(was, dict) and isinstance(now, dict):
            gone, given = _table_edit(cast("Fields", was), cast("Fields", now))
            remove += (f"{field}.{name}" for name in gone)
            edit |= {field: given} if given else {}
        elif was != now and now is None:
            remove.append(field)
        elif was != now:
            edit[field] = now
    return edit | ({"remove": remove} if remove else {})


def _table_edit(was: Fields, now: Fields) -> tuple[list[str], dict[str, Any]]:
    """The entries to remove, and then those to give. An attack is given whole, as its fields would merge."""
    gone = [
        name for name in was if name not in now or (isinstance(was[name], dict) and was[name] != now[name])
    ]
    kept = [name for name in was if name not in gone]
    if kept != list(now)[: len(kept)]:
        gone = list(was)
    return gone, {name: value for name, value in now.items() if name in gone or was.get(name) != value}
