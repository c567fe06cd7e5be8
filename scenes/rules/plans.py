"""Following a plan in a `fight`: which of its entries a character takes next (P13)."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from ...events import Ability, Joined
from ...events.abilities import AimRule, PlanEntry
from ...projections import Character, Turns
from ...text.names import find_named
from ..commands import Use
from ..commands.plans import OF_A_TARGET
from ..dice.expressions import Expression
from .common.abilities import abilities_on, parts_of
from .common.writing import when_for
from .consequences.aiming import AT_FOES, are_allies, candidates, health_of, ranked, rule_for
from .consequences.paying import aims_of, check_aims, needed_resource, owed_for, uses_of
from .engine.rule_set import Table
from .engine.stage import known


class Move(NamedTuple):
    """An entry of a plan, with all that follows from its owner's sheet."""

    ability: Ability
    aim: AimRule
    """The entry's `target`, or `self` for an ability that takes no target."""
    when: Expression | None
    parts: tuple[Ability, ...]
    """What the ability comes to: its parts and theirs, or else itself."""
    is_free: bool
    """True if the ability takes no action, bonus action or resource. It is then taken once a turn."""
    resources: Mapping[str, str] = {}
    """The resource that each of the `when`'s further names stands for."""

    @property
    def has_test(self) -> bool:
        return any(part.test for part in self.parts)

    def reads(self, *names: str) -> bool:
        """True if the `when` reads one of these names."""
        return self.when is not None and not self.when.reads.keys().isdisjoint(names)


def is_free(sheet: Joined, ability: Ability) -> bool:
    return not (ability.cost or ability.bonus_action or any(amount for _, amount in uses_of(sheet, ability)))


def moves_in(sheet: Joined, plan: Sequence[PlanEntry]) -> tuple[Move, ...]:
    """The moves of a plan that has been checked against this sheet."""
    abilities, moves = list(abilities_on(sheet)) if plan else [], list[Move]()
    for entry in plan:
        ability = known(find_named(entry.use, abilities))
        parts = tuple(parts_of(ability, abilities))
        when, resources = (None, {}) if entry.when is None else when_for(sheet, entry.when)
        moves.append(
            Move(ability, rule_for(parts, entry.target), when, parts, is_free(sheet, ability), resources)
        )
    return tuple(moves)


def check_plan(table: Table, user: Character, plan: Sequence[Move]) -> None:
    """Refuse a plan that would be refused in mid-fight, as for a save that one of its targets cannot make."""
    for move in plan:
        for target in candidates(table, user, move.parts, move.aim):
            check_aims(table, user, aims_of(user, move.ability, [target.name]))
    if any(move.has_test for move in plan):
        table.rules.automatic(table, user.name, {})


def plan_may_wait(table: Table, user: Character, plan: Sequence[Move]) -> bool:
    """True if a plan that does nothing now may act in a later round, by its number or after a recharge."""
    return bool(plan) and bool(
        any(move.reads("round") for move in plan) or table.rules.further(user.sheet, "recharge")
    )


def next_use(
    table: Table,
    user: Character,
    plan: Sequence[Move],
    first_target: str | None,
    test_fields: Mapping[str, Any],
    taken: Collection[str],
) -> Use | None:
    """The command for the first entry that can be taken, if any. `taken` names those of this turn so far."""
    for move in plan:
        name = move.ability.name
        if (move.is_free and name in taken) or not can_pay(table.turns(), user, move.ability):
            continue
        if (preferred := _preferred(table, user, move, first_target)) is not None:
            fields: Mapping[str, Any] = test_fields if move.has_test else {}
            return Use.made(who=user.name, name=name, aim=move.aim, target=preferred or None, **fields)
    return None


def can_pay(turns: Turns, user: Character, ability: Ability) -> bool:
    if ability.bonus_action:
        has_time = turns.left(user.name, "bonus_actions") > 0
    else:
        has_time = ability.cost <= turns.actions[user.name]
    return has_time and all(amount <= one.current for one, amount in owed_for(user, ability).items())


def _preferred(table: Table, user: Character, move: Move, first_target: str | None) -> list[str] | None:
    """Whom a move is to take first, or None if it has nobody to aim at or its `when` does not hold."""
    if not (among := candidates(table, user, move.parts, move.aim)):
        return None
    preferred = [first_target] if first_target is not None and move.aim in AT_FOES else []
    if move.when is None:
        return preferred
    if move.aim == "random-foe" and move.reads(*OF_A_TARGET):
        fitting = [one.name for one in _holding(table, user, move, among)]
        return preferred if first_target in fitting else fitting or None
    return preferred if _holding(table, user, move, ranked(among, move.aim, preferred)[:1]) else None


def _holding(table: Table, user: Character, move: Move, targets: Sequence[Character]) -> list[Character]:
    """The targets for whom a `when` holds."""
    turns, cast = table.turns(), table.state.cast
    standing = [are_allies(user, cast[who]) for who in turns.order if not cast[who].down]
    health, most = health_of(user)
    values = {"health": health, "most": most, "round": turns.round}
    values |= {"allies": standing.count(True), "foes": standing.count(False)}
    values |= {name: needed_resource(user, own).current for name, own in move.resources.items()}
    when = known(move.when)
    return [
        one for one in targets if when.evaluate(values | dict(zip(OF_A_TARGET, health_of(one), strict=True)))
    ]
