"""Damage, which follows a hit, and attacks, which are a test and its damage (A3, P4 and P6)."""

from msgspec.structs import replace

from ....events import Attack, Damaged, Event, RollEvent
from ....events.rolls import Critical
from ....projections import Character, Roll
from ....text.names import find_named
from ... import commands
from ...commands import Play, Test
from ...refusals import Refused, misspelt
from ..common.actions import act
from ..common.held import still_secret
from ..common.rolling import attempt, check_typed, free_to_roll, thrown_formula
from ..common.turns import check_standing
from ..engine.rule_set import Table
from ..engine.stage import Events, in_clear, known, sheet_of
from .health import harm, latest_roll_as_cause

_NOT_OF_A_TEST = {"name", "damage_faces"}


def damage(table: Table, command: commands.Damage) -> Events:
    character = free_to_roll(table, command.who)
    if (test := character.undamaged) is None or not is_hit(table, test):
        raise Refused("no-hit", who=character.name)
    dice, damage_type, aimed_at = command.dice, command.type, command.target or test.event.target
    if dice is None and test.event.attack is not None:
        used = attack_of(character, test.event.attack)
        dice, damage_type = used.damage, damage_type or used.type
    if dice is None:
        raise Refused("dice-needed")
    target = None if aimed_at is None else table.character(aimed_at)
    roll = Damaged(
        character.name,
        "typed-in",
        challenge=test.event.challenge,
        secret=still_secret(table, test),
        critical=damage_critical(table, test.event),
        target=target and target.name,
        attack=test.event.attack,
        caption=command.label,
        veiled=table.state.hides(character),
        damage_type=damage_type,
    )
    yield from _deal(table, roll, dice, command.faces)


def roll_damage(
    table: Table, roller: Character, target: Character, dice: str, damage_type: str | None = None
) -> Events:
    """Roll a formula as damage that follows no test, and harm the target with it."""
    veiled = table.state.hides(roller)
    planned = Damaged(roller.name, "typed-in", target=target.name, veiled=veiled, damage_type=damage_type)
    yield from _deal(table, planned, dice, None)


def _deal(table: Table, planned: Damaged, dice: str, typed: list[int] | None) -> Events:
    (roll,) = thrown_formula(table, planned, dice, typed)
    total = scaled_damage(table, known(roll.total), roll.critical)
    yield replace(roll, total=total)
    if roll.target is not None:
        yield from harm(
            table, table.state.cast[roll.target], total, roll.damage_type, latest_roll_as_cause(table)
        )


def damage_critical(table: Table, test: RollEvent) -> Critical | None:
    """A test's critical, in a game where that bears on its damage (A3)."""
    return test.critical if table.rules.criticals_scale_damage else None


def scaled_damage(table: Table, total: int, critical: Critical | None) -> int:
    return max(0, table.rules.scaled(total, critical))


def is_hit(table: Table, test: Roll) -> bool:
    roll = in_clear(test.event)
    challenge = None if roll.challenge is None else table.state.challenges[roll.challenge]
    won = challenge is not None and table.kind(challenge).win_is_a_hit and challenge.winner == roll.who
    return won or table.rules.outcomes.get(roll.outcome or "", 0) > 0


def attack_of(character: Character, name: str) -> Attack:
    attacks = sheet_of(character).attacks
    if found := find_named(name, attacks):
        return found
    raise Refused("unknown-attack", who=character.name, **misspelt(name, (one.name for one in attacks)))


def plan_attack(table: Table, command: commands.Attack) -> tuple[Attack, list[Event], Test | Play]:
    """Every check but those of its test. It gives the events that pay for it, and that test."""
    character = free_to_roll(table, command.who)
    used, payment = attack_of(character, command.name), list[Event]()
    check_standing(character)
    if table.state.turns is not None:
        payment += act(
            table, commands.Act.made(who=command.who, name=used.name, cost=used.cost, target=command.target)
        )
    if command.damage_faces is not None:
        if command.hold or used.damage is None:
            raise Refused("damage-faces-unused")
        check_typed(used.damage, command.damage_faces)
    given = [(name, getattr(command, name)) for name in command.model_fields_set - _NOT_OF_A_TEST]
    fields = {name: value for name, value in given if value is not None and value is not False}
    return used, payment, table.rules.attempt.made(**fields, attribute=used.attribute, skill=used.skill)


def attack(table: Table, command: commands.Attack) -> Events:
    used, payment, test = plan_attack(table, command)
    events = attempt(table, test)
    roll = next(events)  # Its checks come before the action is paid for.
    yield from payment
    yield replace(roll, attack=used.name)
    yield from events
    character = table.character(command.who)
    if not command.hold and used.damage is not None and is_hit(table, known(character.undamaged)):
        yield from damage(table, commands.Damage.made(who=character.name, faces=command.damage_faces))
