"""Changes to a character's resources: by hand, by rest and by harm (P2 and P4)."""

from ....events import Changed, Resource, Rested
from ....events.characters import LUCK
from ....projections import Character
from ....text.keywords import SHARED
from ....text.names import called
from ...commands import Change, Rest
from ...refusals import Refused, misspelt
from ..consequences.health import fall_or_rise
from ..engine.rule_set import Table
from ..engine.stage import Events, Stage, distinct, sheet_of


def change(table: Table, command: Change) -> Events:
    character = table.character(command.who)
    resource = _resource(character, command.resource)
    if resource != character.health and resource.current + command.by < 0 and table.rules.common_version > 1:
        raise Refused(
            "too-little-left", who=character.name, name=resource.name, left=resource.current, cost=-command.by
        )
    current = max(0, min(resource.maximum, resource.current + command.by))
    yield Changed(
        character.name, table.state.hides(character), resource.name, command.by, current, command.reason
    )
    yield from fall_or_rise(table, character)


def rest(stage: Stage, command: Rest) -> Events:
    """Refill the resources of those named, or else of the party. In a scene with no players, all rest."""
    present = stage.state.present
    resting = [one for one in present if one.sheet.player is not None] or present
    if command.who is not None:
        resting = [stage.character(name) for name in command.who]
        distinct(one.name for one in resting)
    if not resting:
        raise Refused("nobody-to-rest")
    for character in resting:
        yield Rested(character.name)
        sheet_of(character)  # Whether they get up follows from their health, which may be sealed.
        yield from fall_or_rise(stage, character)


def _resource(character: Character, name: str | None) -> Resource:
    sheet_of(character)
    if found := character.health if name is None else called(name, character.spendable):
        return found
    if name and SHARED.english("field", name, {LUCK}) and (luck := called(LUCK, character.spendable)):
        return luck
    if not character.resources:
        raise Refused("no-resources", who=character.name)
    names = (resource.name for resource in character.spendable)
    raise Refused("unknown-resource", who=character.name, **misspelt(name or "", names))


def check_standing(character: Character) -> None:
    if character.down:
        raise Refused("is-down", who=character.name)
