"""Putting a condition on a character, and clearing it (P7). `common/turns.py` counts them down."""

from ....events import Cleared, ConditionStarted
from ....text.names import spelling_of
from ...commands import Clear, Condition
from ...refusals import Refused, misspelt
from ..common.bonuses import attribute_of
from ..engine.stage import Events, Stage

MAX_CONDITIONS = 100


def condition(stage: Stage, command: Condition) -> Events:
    character, turns = stage.character(command.who), stage.state.turns
    who = character.name
    if (spelling := spelling_of(command.name, (one.name for one in character.conditions))) is not None:
        raise Refused("has-condition", who=who, name=spelling)
    if len(character.conditions) >= MAX_CONDITIONS:
        raise Refused("too-many-conditions", who=who, limit=MAX_CONDITIONS)
    if command.rounds is not None and (turns is None or who not in turns.actions):
        raise Refused("rounds-need-order", who=who)
    attribute = attribute_of(character, command.attribute)
    yield ConditionStarted(
        who, command.name, command.modifier, attribute and attribute.name, command.actions, command.rounds
    )


def clear(stage: Stage, command: Clear) -> Events:
    character, turns = stage.character(command.who), stage.state.turns
    effects = () if turns is None else turns.effects
    names = [
        *(one.name for one in character.conditions),
        *(one.name for one in effects if one.target == character.name),
    ]
    if (spelling := spelling_of(command.name, names)) is None:
        raise Refused("unknown-condition", who=character.name, **misspelt(command.name, names))
    yield Cleared(character.name, spelling)
