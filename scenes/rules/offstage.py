"""Wholly hidden characters, who are offstage until they act or are revealed (P11).

`Stage.character` refuses someone who is offstage, so the other rules need not know of them. This one lets a
few commands reach them unseen, and brings them on when they act.
"""

import dataclasses
from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from ...events import Entered, Joined, Offstage, OffstageFact
from ...projections import Character, State
from ...text.names import name_key
from .. import commands
from ..commands import Command, Edit, Join, Leave
from ..fields.types import WHOLLY, listed
from ..refusals import Refused
from .common.carrying import arrival_of, check_can_be_offstage, offstage_arrival_of
from .common.cast import leave
from .common.turns import fall_or_rise
from .engine.rule_set import Table
from .engine.stage import Events

AnyRule = Callable[[Table, Command], Events]

_UNSEEN = (Edit, Leave, commands.Change, commands.Rest, commands.Condition, commands.Clear, commands.Automate)
"""The commands that can be done to characters who stay offstage."""
_ACTS = (commands.Test, commands.Play, commands.Help, commands.Roll, commands.Attack, commands.Use)


def may_concern_offstage(state: State, command: Command) -> bool:
    return bool(state.covers) or (vars(command).get("hidden") == WHOLLY and isinstance(command, Join | Edit))


def with_offstage(table: Table, command: Command, rule: AnyRule) -> Events:
    """The events of a command by its usual `rule`, in a scene where someone may be offstage."""
    state = table.state
    named = listed(command.like if isinstance(command, Join) else getattr(command, "who", None))
    unseen = [one for name in named if (one := _offstage(state, name))]
    hidden = command.given().get("hidden") if isinstance(command, Join | Edit) else None
    if isinstance(command, Join):
        is_unseen = hidden == WHOLLY or (bool(unseen) and hidden is None)
    else:
        is_unseen = (
            isinstance(command, _UNSEEN) and 0 < len(unseen) == len(named) and hidden in (None, WHOLLY)
        )
    if is_unseen and not isinstance(getattr(command, "by", None), str):  # Dice cannot be rolled unseen.
        yield from _backstage(table, command, rule)
    elif isinstance(command, Edit) and hidden == WHOLLY:
        yield from _vanish(table, command, rule)
    else:
        if unseen and (isinstance(command, Edit) or _acts(command)):
            yield from _enter(table, unseen[0])
        yield from rule(table, command)
        if not isinstance(command, commands.Roll):  # No later step may depend on a plain roll.
            yield from _deal_to_the_revealed(table)


def _offstage(state: State, name: str) -> Character | None:
    character = state.cast.get(state.names.get(name_key(name), ""))
    return character if character is not None and state.is_offstage(character) else None


def _acts(command: Command) -> bool:
    """A secret roll would still show who made it, so of secret ones only an attack counts."""
    secret = getattr(command, "secret", False) and not isinstance(command, commands.Attack)
    return isinstance(command, _ACTS) and not secret


def _backstage(table: Table, command: Command, rule: AnyRule) -> Events:
    """Run a rule on a copy of the state that shares its cast, and in which nobody is offstage."""
    behind = replace(table.state, backstage=True, turns=None)
    for fact in rule(dataclasses.replace(table, state=behind), command):
        if not isinstance(fact, OffstageFact):  # A game's own version of the command may do anything.
            raise Refused("is-offstage", who=getattr(command, "who", None))
        if isinstance(fact, Joined):
            check_can_be_offstage(fact)
        yield Offstage(fact)
        behind.step = table.state.step


def _vanish(table: Table, command: Edit, rule: AnyRule) -> Events:
    """Take someone whom players know offstage. They see the sheet hidden, and then its character leave."""
    state, character = table.state, table.character(command.who)
    if state.turns is not None and character.name in state.turns.seats:
        raise Refused("offstage-seated", who=character.name)
    yield from rule(table, command)
    yield from leave(table, Leave(who=character.name))
    yield from offstage_arrival_of(state, character, state.started)


def _enter(table: Table, character: Character) -> Events:
    who = character.name
    table.rules.check_sheets(table, [character.sheet])
    yield Entered(who)
    yield from arrival_of(character, table.state.started, character.conditions, hidden=True)
    yield from table.rules.on_sheet(table, table.state.cast[who])
    yield from fall_or_rise(table, table.state.cast[who], arrives=True)


def _deal_to_the_revealed(table: Table) -> Events:
    """A `reveal` is no part of play and deals no card, so the next step that is does it."""
    for character in table.state.present if table.rules.cards else ():
        if character.came_offstage and not character.hand:
            with suppress(Refused):  # The deck has no room for another hand.
                table.rules.check_sheets(table, [character.sheet])
                yield from table.rules.on_sheet(table, character)
