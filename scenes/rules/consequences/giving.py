"""How a command's typed faces reach its step's rolls (E5)."""

from ....text.names import name_key
from ... import commands
from ...commands import COMMANDS, Command
from ...dice.typed import TypedFaces
from ...refusals import Refused
from ..engine.rule_set import Given, Table


def given_by(table: Table, command: Command) -> Given:
    fields = vars(command)  # Pydantic is slow to say that an attribute is missing.
    faces: list[int] | None = fields.get("faces")
    damage_faces: list[int] | None = fields.get("damage_faces")
    if (faces is None and damage_faces is None) or COMMANDS.get(command.do) is not type(command):
        return Given()
    if _has_one_roll(table, command):
        if faces is not None and table.rules.attempt is commands.Play:
            raise Refused("other-rule-set", rules=table.rules.name, what="faces")
        return Given(faces, damage_faces)
    for_consequences = None if damage_faces is None else TypedFaces("damage_faces", damage_faces)
    if isinstance(command, commands.Damage) or (
        isinstance(command, commands.Change) and isinstance(command.by, str)
    ):
        return Given(None, for_consequences, faces)
    return Given(None if faces is None else TypedFaces("faces", faces), for_consequences)


def _has_one_roll(table: Table, command: Command) -> bool:
    """True if a command can roll only its own test. A spare face is then a slip."""
    if not isinstance(command, commands.Test | commands.Play | commands.Help):
        return False
    state = table.state
    if state.waiting is not None or any(
        type(one.modifier) is str for one in table.character(command.who).conditions
    ):
        return False
    if isinstance(command, commands.Help):
        return True
    challenge = state.challenges.get(state.ids.get(name_key(command.challenge or ""), ""))
    if challenge is None:
        return not command.then
    starts_turn = challenge.kind == "initiative" and any(
        one.each_turn for who in state.present for one in who.conditions
    )
    return not (
        starts_turn or (challenge.stipulated and (challenge.stipulated.each or challenge.stipulated.then))
    )
