"""Changes to a character's resources: by hand, by rest and by harm (P2 and P4)."""

from msgspec.structs import replace

from ....events import Changed, Harmed, Joined, Resource, Rested
from ....events.characters import LUCK
from ....projections import Character
from ....projections.characters import first_roll_of_step
from ....text.keywords import SHARED
from ....text.names import find_named, spelling_of
from ...commands import Change, Rest
from ...refusals import Refused, misspelt
from ..common.turns import fall_or_rise
from ..engine.rule_set import Table
from ..engine.stage import Events, Stage, distinct, known, sheet_of


def harm_to(sheet: Joined, total: int, damage_type: str | None) -> Harmed:
    """What damage comes to for a sheet."""
    immune, vulnerable, resists = (
        damage_type is not None and spelling_of(damage_type, types) is not None
        for types in (sheet.immune, sheet.vulnerable, sheet.resists)
    )
    if immune:
        response, total = "immune", 0
    elif vulnerable and resists:
        response = "both"
    elif vulnerable:
        response, total = "vulnerable", total * 2
    elif resists:
        response, total = "resists", total // 2
    else:
        response = None
    return Harmed(sheet.who, False, response, sheet.reduction, max(0, total - sheet.reduction))


def latest_roll_as_cause(stage: Stage) -> int | None:
    """What harm is to name as its `cause`, if it comes of the roll that the rule has just yielded."""
    state = stage.state
    return len(state.rolls) - 1 - first_roll_of_step(state) if state.started.common_version > 2 else None


def harm(
    stage: Stage, target: Character, total: int, damage_type: str | None = None, cause: int | None = None
) -> Events:
    """Take damage from a character's health, once their sheet has resisted or reduced it."""
    harmed, health = harm_to(sheet_of(target), total, damage_type), target.health
    current = None if health is None else max(0, health.current - known(harmed.dealt))
    yield replace(harmed, hidden=stage.state.hides(target), current=current, cause=cause)
    yield from fall_or_rise(stage, target)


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
    if found := character.health if name is None else find_named(name, character.spendable):
        return found
    if name and SHARED.english("field", name, {LUCK}) and (luck := find_named(LUCK, character.spendable)):
        return luck
    if not character.resources:
        raise Refused("no-resources", who=character.name)
    names = (resource.name for resource in character.spendable)
    raise Refused("unknown-resource", who=character.name, **misspelt(name or "", names))
