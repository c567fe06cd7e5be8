"""The commands for one consequence each: `damage`, `change`, `condition`, `clear` and `rest`."""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from ....events import (
    Ability,
    Changed,
    Cleared,
    ConditionTerms,
    Consequence,
    Damaged,
    Harmed,
    Resource,
    Rested,
    Unaffected,
)
from ....events.agenda import Aim, CloseHit, Fall, Job, Verdict
from ....projections import Character
from ....text.names import find_named, spelling_of
from ...commands import Change, Clear, Condition, Damage, Rest
from ...fields.types import listed
from ...refusals import Malformed, Refused, misspelt
from ..common.abilities import bound, words
from ..common.bonuses import attribute_of, critical_of_hit
from ..common.dying import death_of
from ..common.foreseeing import check_can_save
from ..common.held import is_hit, still_secret, with_its_dice
from ..common.rolling import free_to_roll, thrown_formula
from ..common.turns import end_sustained, fall_or_rise, pass_turn_if_down, sustained_by
from ..common.writing import Checker, check_resources_exist
from ..engine.rule_set import Table
from ..engine.stage import Events, Stage, distinct, known, sheet_of
from .changes import MAX_CONDITIONS, hurt
from .paying import needed_resource
from .table_world import TableWorld, latest_roll_as_cause
from .using import attack_of


def _named(stage: Stage, names: str | list[str] | None) -> list[Character]:
    characters = [stage.character(name) for name in listed(names)]
    distinct(one.name for one in characters)
    return characters


def _bring_about(
    table: Table,
    consequence: Consequence,
    on: Sequence[Character],
    verdict: Verdict | None = None,
    **job: Any,
) -> Events:
    """Put a consequence on the agenda for each of some characters. With none, damage is only rolled."""
    fields: dict[str, Any] = {"kind": "command", "name": None, "source": None, **job}
    parts = (Ability("", then=(consequence,)),)
    number = table.agenda.add(Job(parts=parts, is_shared=len(on) > 1, **fields))
    for who in [one.name for one in reversed(on)] or [None]:
        if fields["kind"] == "attack" and who is not None:
            table.agenda.tasks.append(CloseHit(Aim(number, 0, who)))
        table.agenda.tasks.append(Fall(Aim(number, 0, who), (0,), verdict or Verdict()))
    return iter(())


def damage(table: Table, command: Damage) -> Events:
    if command.who is None:
        return _damage_from_nobody(table, command)
    character = free_to_roll(table, command.who)
    if (test := character.undamaged) is None or not is_hit(table, test):
        raise Refused("no-hit", who=character.name)
    dice, damage_type, roll = command.dice, command.type, with_its_dice(table, test)
    if dice is None and roll.attack is not None:
        used = attack_of(character, roll.attack)
        dice, damage_type = used.damage, damage_type or used.type
    if dice is None:
        raise Refused("dice-needed")
    return _bring_about(
        table,
        Consequence(damage=dice, type=damage_type),
        _named(table, command.target or roll.target),
        Verdict(critical=critical_of_hit(roll) if table.rules.criticals_scale_damage else None),
        kind="command" if roll.attack is None else "attack",
        name=roll.attack,
        source=character.name,
        manner={"challenge": roll.challenge, "caption": command.label},
        secret=still_secret(table, test),
    )


def _damage_from_nobody(table: Table, command: Damage) -> Events:
    if command.dice is None:
        raise Refused("dice-needed")
    if command.target is None:
        raise Malformed(words("who-or-target"))
    consequence = Consequence(damage=bound(command.dice, None), type=command.type)
    return _bring_about(table, consequence, _named(table, command.target), manner={"caption": command.label})


def change(table: Table, command: Change) -> Events:
    characters, by = _named(table, command.who), command.by
    for character in characters:
        resource = needed_resource(character, command.resource)
        overspends = isinstance(by, int) and resource != character.health and resource.current + by < 0
        if overspends and table.rules.common_version > 1:
            raise Refused(
                "too-little-left",
                who=character.name,
                name=resource.name,
                left=resource.current,
                cost=-int(by),
            )
    consequence, secret = (
        Consequence(change=by, resource=command.resource),
        all(map(table.state.hides, characters)),
    )
    return _bring_about(table, consequence, characters, manner={"reason": command.reason}, secret=secret)


def condition(table: Table, command: Condition) -> Events:
    characters, turns = _named(table, command.who), table.state.turns
    terms = command.model_dump(exclude_none=True, include=set(ConditionTerms.__struct_fields__))
    consequence = msgspec.convert({"condition": command.name, **terms}, Consequence)
    Checker(table.rules, has_owner=False).condition(consequence, "")
    check_resources_exist(table.state, [("each_turn", consequence.each_turn or ())])
    for character in characters:
        who = character.name
        if (had := find_named(command.name, character.conditions)) is not None:
            raise Refused("has-condition", who=who, name=had.name)
        if len(character.conditions) >= MAX_CONDITIONS:
            raise Refused("too-many-conditions", who=who, limit=MAX_CONDITIONS)
        if command.rounds is not None and (turns is None or who not in turns.actions):
            raise Refused("rounds-need-order", who=who)
        attribute_of(character, command.attribute)
        check_can_save(table.state, [consequence], character)
    return _bring_about(table, consequence, characters)


def clear(stage: Stage, command: Clear) -> Events:
    """End a condition, the effects of that name, and what a character sustains by an ability of that name."""
    ending = [(one.name, _clearable(stage, one, command.name)) for one in _named(stage, command.who)]
    for who, (own, sustained) in ending:
        if sustained is not None:
            yield from end_sustained(stage, who, sustained)
        if own is not None and _clearable(stage, stage.state.cast[who], own, needed=False)[0]:
            yield Cleared(who, own)


def _clearable(
    stage: Stage, character: Character, name: str, *, needed: bool = True
) -> tuple[str | None, str | None]:
    """How a name is spelt as a condition or effect on a character, and as an ability that they sustain."""
    effects: Iterable[Any] = () if stage.state.turns is None else stage.state.turns.effects
    own = [
        one.name for one in (*character.conditions, *(one for one in effects if one.target == character.name))
    ]
    found = spelling_of(name, own), spelling_of(name, sustained := sustained_by(stage, character.name))
    if needed and not any(found):
        sheet_of(character)  # What a hidden sheet sustains is sealed.
        raise Refused("unknown-condition", who=character.name, **misspelt(name, [*own, *sustained]))
    return found


def resting(stage: Stage, command: Rest) -> list[Character]:
    """The characters who are named, or else the party. In a scene with no players, all rest."""
    present = stage.state.present
    party = [one for one in present if one.sheet.player is not None] or present
    if not (found := party if command.who is None else _named(stage, command.who)):
        raise Refused("nobody-to-rest")
    return found


def rest(stage: Table, command: Rest) -> Events:
    for character in resting(stage, command):
        if (death := death_of(stage, character)) is not None:
            yield Unaffected(character.name, death.name, because=True)
            continue
        yield from _short_rest(stage, character) if command.short else [Rested(character.name)]
        sheet_of(character)  # Whether they get up follows from their health, which may be sealed.
        yield from fall_or_rise(stage, character)


def refilled_by_short_rest(table: Table, character: Character) -> list[Resource]:
    """The resources that a sheet lists under `short_rest` (G10)."""
    names = table.rules.further(sheet_of(character), "short_rest") or ()
    return list(dict.fromkeys(needed_resource(character, name) for name in names))


def _short_rest(table: Table, character: Character) -> Events:
    who = character.name
    spent = [one for one in refilled_by_short_rest(table, character) if one.current < one.maximum]
    if table.state.hides(character):  # An event for each resource would say how many had been spent.
        yield Rested(who, True, tuple(Resource(one.name, one.maximum, one.maximum) for one in spent))
    else:
        yield Rested(who, True)
        yield from (Changed(who, False, one.name, one.maximum - one.current, one.maximum) for one in spent)


def harm(
    stage: Table, target: Character, total: int, damage_type: str | None = None, cause: int | None = None
) -> Events:
    """Take damage from a character's health, once their sheet has resisted or reduced it."""
    yield from hurt(TableWorld(stage), Harmed(target.name, cause=cause), total, damage_type, True)
    yield from pass_turn_if_down(stage)


def roll_damage(
    table: Table, roller: Character, target: Character, dice: str, damage_type: str | None = None
) -> Events:
    """Roll a formula as damage that follows no test, and harm the target with it."""
    veiled = table.state.hides(roller)
    planned = Damaged(roller.name, "typed-in", target=target.name, veiled=veiled, damage_type=damage_type)
    (roll,) = thrown_formula(table, planned, dice, None)
    total = max(0, table.rules.scaled(known(roll.total), None))
    yield msgspec.structs.replace(roll, total=total)
    yield from harm(table, target, total, damage_type, latest_roll_as_cause(table))
