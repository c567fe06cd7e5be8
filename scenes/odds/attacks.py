"""A plain attack taken apart, for the models that count its test and its damage by themselves."""

from ...events import Attack, Event, RollEvent
from ...events.rolls import Critical
from .. import commands
from ..commands import Play, Test
from ..dice.sources import AllOnes
from ..rules.consequences.calling import cards_of, manner_of
from ..rules.consequences.using import attack_of
from ..rules.decide import decide
from ..rules.engine.rule_set import Table


def damage_critical(table: Table, test: RollEvent) -> Critical | None:
    """A test's critical, in a game where that bears on its damage (A3)."""
    return test.critical if table.rules.criticals_scale_damage else None


def scaled_damage(table: Table, total: int, critical: Critical | None) -> int:
    return max(0, table.rules.scaled(total, critical))


def plan_attack(table: Table, command: commands.Attack) -> tuple[Attack, list[Event], Test | Play]:
    """Check an attack, and return it with its test."""
    if not table.rules.cards:
        next(decide(Table(table.state, table.rules, AllOnes()), command))
    used = attack_of(table.character(command.who), command.name)
    fields = (
        manner_of(command) | (cards_of(command) or {}) | ({"faces": command.faces} if command.faces else {})
    )
    test = table.rules.attempt.made(
        who=command.who, target=command.target, attribute=used.attribute, skill=used.skill, **fields
    )
    return used, [], test
