"""Damage as it reaches a character, and going down or getting up (P4 and P5)."""

from msgspec.structs import replace

from ....events import GotUp, Harmed, Joined, WentDown
from ....projections import Character
from ....projections.characters import first_roll_of_step
from ....text.names import spelling_of
from ..common.turns import break_pending, pass_turn
from ..engine.stage import Events, Stage, known, sheet_of


def suffered(sheet: Joined, total: int, damage_type: str | None) -> Harmed:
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


def harm(stage: Stage, target: Character, total: int, damage_type: str | None, cause: int | None) -> Events:
    """Take damage from a character's health, once their sheet has resisted or reduced it."""
    harmed, health = suffered(sheet_of(target), total, damage_type), target.health
    current = None if health is None else max(0, health.current - known(harmed.dealt))
    yield replace(harmed, hidden=stage.state.hides(target), current=current, cause=cause)
    yield from fall_or_rise(stage, target)


def fall_or_rise(stage: Stage, character: Character) -> Events:
    """Put a character down at no health, or get them up. Call it whenever health may have changed (P5)."""
    who, turns = character.name, stage.state.turns
    is_down = character.health is not None and character.health.current == 0
    if character.down and not is_down:
        yield GotUp(who)
    elif is_down and not character.down:
        yield WentDown(who)
        if turns is not None:
            yield from break_pending(stage, who)
            if turns.current == who:
                yield from pass_turn(stage)
