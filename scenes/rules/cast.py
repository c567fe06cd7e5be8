"""Joining the scene, and R9: leaving it."""

from ...events import Joined, Left, Skill
from ...events.names import name_key
from ..commands import Join, Leave
from ..refusals import Refused
from .table import Events, Table, distinct
from .turns import break_pending, next_turn

MAX_CAST = 500


def join(table: Table, command: Join) -> Events:
    state, key = table.state, name_key(command.who)
    if key in state.names:
        raise Refused("already-joined", who=state.names[key])
    if len(state.names) >= MAX_CAST:
        raise Refused("cast-full", limit=MAX_CAST)
    who = state.spellings.get(key, command.who)  # Someone who returns keeps their spelling.
    attributes, skills = command.attributes or {}, command.skills or {}
    distinct(attributes)
    distinct(skills)
    table.rules.check_newcomer(table, command)
    yield Joined(
        who,
        command.player,
        tuple(table.rules.attribute(who, name.strip(), written) for name, written in attributes.items()),
        tuple(Skill(name.strip(), level) for name, level in skills.items()),
        command.luck,
        command.hand_size,
        command.extra_actions,
    )
    yield from table.rules.on_joining(table, state.cast[who])


def leave(table: Table, command: Leave) -> Events:
    character, state = table.character(command.who), table.state
    who = character.name
    for challenge in state.open_challenges:
        if who in challenge.terms.who:
            raise Refused("engaged", who=who, challenge=challenge.id)
    if character.held is not None:
        raise Refused("roll-held", who=who)
    if state.turns is not None:
        yield from break_pending(table, who)
    yield Left(who)
    yield from table.rules.on_leaving(table, character)
    if state.turns is not None and state.turns.current == who:
        yield from next_turn(table)
