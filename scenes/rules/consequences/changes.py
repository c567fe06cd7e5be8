"""One function for each change that a consequence makes to a character (E4, E7, P2 and P4)."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple, cast

from msgspec import Struct
from msgspec.structs import asdict, replace

from ....events import (
    Buffered,
    Cancelled,
    Changed,
    Check,
    Cleared,
    ConditionStarted,
    ConditionTerms,
    Consequence,
    Harmed,
    HitSpent,
    Joined,
    Said,
    Unaffected,
)
from ....events.abilities import ROLLED
from ....events.agenda import Aftermath, Fall, Job
from ....projections import Character
from ....text.names import find_named, spelling_of
from ...dice.amounts import names_in, parse_amount, with_value
from ...refusals import Refused
from ..common.abilities import bound, bound_but_rolled
from ..common.turns import end_lasting
from ..engine.rule_set import Table
from ..engine.stage import Events, conditions_of, known, sheet_of
from .paying import resource_of
from .port import Mask, Number, Throw, Told, Total, World
from .sites import site_of

MAX_CONDITIONS = 100

_FACTORS = {"immune": (0, 1), "vulnerable": (2, 1), "resists": (1, 2)}


class Falling(Struct, gc=False):
    """A consequence, as it falls on someone."""

    world: World
    job: Job
    task: Fall
    consequence: Consequence
    who: str | None
    """None only for damage that is rolled at nobody."""
    halved: bool

    @property
    def name(self) -> str | None:
        """The ability, condition or challenge that the consequence comes from, unless that is a secret."""
        return None if self.job.secret else self.job.parts[self.task.aim.part].name or self.job.name

    def sheet_for(self, amount: int | str) -> Joined | None:
        """The sheet whose attributes and skills a formula names, if it names any (N5)."""
        return self.world.sheet(self.job.source) if self.job.source and names_in(amount) else None

    def total(self, purpose: str, amount: int | str | None, where: Mask) -> Told[Total]:
        """What a formula comes to. Its dice are rolled afresh under a test, or else serve all (E5)."""
        world, job, aim, path = self.world, self.job, self.task.aim, self.task.path
        amount, part = known(amount), job.parts[aim.part]
        if (rolled := self.task.verdict.rolled) is not None:
            amount = with_value(amount, ROLLED, rolled)
        critical = self.task.verdict.critical if purpose == "damage" else None
        if not (
            formula := parse_amount(bound(amount, self.sheet_for(amount)) if names_in(amount) else amount)
        ).groups:
            return Total(world.scaled(formula.sum.constant, critical) if critical else formula.sum.constant)
        afresh = part.test is not None
        shared_as = None if afresh or not job.is_shared else f"{aim.job}.{aim.part}.{path}"
        target = None if shared_as and self.consequence.to != "self" else self.who
        site, name = site_of(job, aim, path, afresh=afresh), part.name or job.name
        throw = Throw(job, name, purpose, amount, site, target, self.consequence.type, critical, shared_as)
        return (yield from world.total(throw, where))


def _damage(falling: Falling, where: Mask) -> Events:
    world, job, who, kind = falling.world, falling.job, falling.who, falling.consequence.type
    rolled = yield from falling.total("damage", falling.consequence.damage, where)
    total, cause = rolled.amount, rolled.cause
    if cause is None and job.site is None and job.source is not None and world.rules.common_version > 2:
        yield world.written(HitSpent(job.source), where)  # A roll of damage says as much by itself.
    if who is not None:
        total = world.larger(0, total)
        is_answerable = job.kind in ("use", "attack") and world.rules.common_version > 2
        told = Harmed(who, cause=cause, half=falling.halved, by=job.source if is_answerable else None)
        if cause is None and world.rules.common_version > 2:
            told = replace(told, total=total, damage_type=kind, name=falling.name, source=job.source)
        yield from hurt(world, told, total // 2 if falling.halved else total, kind, where, falling.task)


def hurt(
    world: World, told: Harmed, total: Number, damage_type: str | None, where: Mask, task: Fall | None = None
) -> Events:
    """Take damage from a character's temporary points and health. `told` says whose, and its cause."""
    who = told.who
    for guard, lanes in world.cases(guard_of, who, where, damage_type):
        dealt = world.larger(0, guard.lets_through(total))
        absorbed, is_hurt = world.smaller(world.temporary(who), dealt), lanes & (dealt > 0)
        had = world.health(who) if guard.has_health else 0
        left = had - dealt + absorbed
        yield world.written(
            replace(
                told,
                hidden=world.is_hidden(who),
                response=guard.response,
                halved_by=guard.halved_by,
                reduction=guard.reduction,
                dealt=dealt,
                absorbed=absorbed,
                current=world.larger(0, left) if guard.has_health else None,
                by=world.other_than(who, told.by, is_hurt),
            ),
            lanes,
        )
        yield from world.by_rule(end_lasting, who, is_hurt, "hurt")
        if world.rules.sustaining or world.rules.dying:
            blow = Aftermath(who, dealt, world.larger(0, -left), had == 0, task and task.verdict.critical)
            world.after_harm(task and task.aim, blow, is_hurt)
    yield from world.fall_or_rise(who, where)


class Guard(NamedTuple):
    """What a sheet and its conditions do to one type of damage (P4, E7)."""

    response: Literal["immune", "vulnerable", "resists", "both"] | None
    halved_by: str | None
    reduction: int
    has_health: bool

    def lets_through(self, total: Number) -> Number:
        """What is left of some damage. It may be below 0."""
        if self.response in _FACTORS:
            times, over = _FACTORS[self.response]
            total = total * times // over
        total = total // 2 if self.halved_by else total
        return total - self.reduction if self.reduction else total


def guard_of(table: Table, character: Character, damage_type: str | None) -> Guard:
    sheet, response = sheet_of(character), None
    conditions = character.conditions and conditions_of(table.state, character)
    if damage_type is not None:
        resisted = (*sheet.resists, *(kind for one in conditions for kind in one.resists))
        immune, vulnerable, resists = (
            spelling_of(damage_type, kinds) is not None
            for kinds in (sheet.immune, sheet.vulnerable, resisted)
        )
        both = "both" if resists else "vulnerable"
        response = "immune" if immune else both if vulnerable else "resists" if resists else None
    halved_by = next((one.name for one in conditions if one.halves), None) if conditions else None
    return Guard(response, halved_by, sheet.reduction, bool(character.resources))


def _heal(falling: Falling, where: Mask) -> Events:
    amount = (yield from falling.total("heal", falling.consequence.heal, where)).amount
    yield from _add(falling, None, falling.world.larger(0, amount), where)


def _change(falling: Falling, where: Mask) -> Events:
    amount = (yield from falling.total("change", falling.consequence.change, where)).amount
    yield from _add(falling, falling.consequence.resource, amount, where)


def _add(falling: Falling, name: str | None, amount: Number, where: Mask) -> Events:
    """Add to a resource, up to its maximum, or take from it what there is (P2)."""
    world, who, reason = falling.world, known(falling.who), (falling.job.manner or {}).get("reason")
    for (spelling, death), lanes in world.cases(_changeable, who, where, name):
        if death is not None:
            yield world.written(Unaffected(who, death, because=True), lanes)
            continue
        current = None
        if spelling is not None:
            resource = world.resource(who, spelling)
            current = world.larger(0, world.smaller(resource.maximum, resource.current + amount))
        yield world.written(
            Changed(who, world.is_hidden(who), spelling or name, amount, current, reason, falling.name), lanes
        )
        yield from world.fall_or_rise(who, lanes)


def _changeable(table: Table, character: Character, name: str | None) -> tuple[str | None, str | None]:
    """How a character spells a resource, if they have it, and any death that keeps it as it is (G12)."""
    resource, dying, death = resource_of(character, name), table.rules.dying, None
    if dying is not None and resource == character.health:
        death = find_named(dying.dead, conditions_of(table.state, character))
    return resource and resource.name, death and death.name


def _temporary(falling: Falling, where: Mask) -> Events:
    world, who = falling.world, known(falling.who)
    points = (yield from falling.total("temporary", falling.consequence.temporary, where)).amount
    current = world.larger(world.temporary(who), points)
    yield world.written(Buffered(who, world.is_hidden(who), points, current), where)


def terms_of(world: World, consequence: Consequence) -> tuple[str, dict[str, Any]]:
    """A condition's name, and its terms: those that the consequence gives, over those that were declared."""
    name, declared = world.declared(known(consequence.condition))
    given = (
        (field, getattr(one, field))
        for one in (declared, consequence)
        for field in ConditionTerms.__struct_fields__
    )
    return name, {field: value for field, value in given if value is not None}


def _condition(falling: Falling, where: Mask) -> Events:
    world, job, who = falling.world, falling.job, known(falling.who)
    part = job.parts[falling.task.aim.part]
    name, terms = terms_of(world, falling.consequence)
    sustained = job.name if job.sustained else part.name if part.sustained else None
    for (is_unaffected, attribute), lanes in world.cases(_bearing, who, where, name, terms.get("attribute")):
        if is_unaffected:
            yield world.written(Unaffected(who, name), lanes)
            continue
        own = {field: _with_numbers(falling, field, value) for field, value in terms.items()}
        own["attribute"] = attribute
        if sustained is not None and job.user is not None:
            lanes = world.standing(job.user, lanes)
        hidden = world.is_hidden(job.source) if job.source else job.kind == "condition" and job.hidden
        started = ConditionStarted(who, name, source=job.source, sustained=sustained, hidden=hidden, **own)
        if any(is_full for is_full, _ in world.cases(_has_no_room, who, lanes, name)):
            raise Refused("too-many-conditions", who=who, limit=MAX_CONDITIONS)
        if not world.any(lanes):
            continue
        yield world.written(started, lanes)
        if started.helpless and (sustaining := world.rules.sustaining) and sustaining.ends_if_helpless:
            yield from world.release(who, lanes)


def _bearing(table: Table, character: Character, name: str, attribute: str | None) -> tuple[bool, str | None]:
    """Whether a character cannot have a condition, and how they spell the attribute that it names."""
    unaffected = table.rules.common_version > 2 and table.rules.further(sheet_of(character), "unaffected")
    own = attribute and find_named(attribute, sheet_of(character).attributes)
    return bool(unaffected) and spelling_of(name, unaffected) is not None, own.name if own else attribute


def _has_no_room(table: Table, character: Character, name: str) -> bool:
    conditions = conditions_of(table.state, character)
    return len(conditions) >= MAX_CONDITIONS and find_named(name, conditions) is None


def _with_numbers(falling: Falling, field: str, value: Any) -> Any:
    """A condition's term, with the source's numbers in its formulas, so that it outlasts their sheet."""
    if isinstance(value, Check | Consequence):
        return replace(value, **{key: _with_numbers(falling, key, one) for key, one in asdict(value).items()})
    if field in ("each_turn", "then") and value:
        return tuple(_with_numbers(falling, "", one) for one in cast("Sequence[Consequence]", value))
    if field in ("modifier", "nd", "damage", "heal", "temporary", "change") and isinstance(value, str):
        if field not in ("modifier", "nd") and (partly := bound_but_rolled(value, falling.sheet_for(value))):
            return partly
        formula = parse_amount(bound(value, falling.sheet_for(value)))
        return str(formula) if formula.groups else formula.sum.constant
    return value


def _clear(falling: Falling, where: Mask) -> Events:
    return falling.world.by_rule(_cleared, known(falling.who), where, falling.consequence.clear)


def _cleared(table: Table, character: Character, name: str) -> Events:
    if (found := find_named(name, conditions_of(table.state, character))) is not None:
        yield Cleared(character.name, found.name)


def _say(falling: Falling, where: Mask) -> Events:
    yield falling.world.written(Said(known(falling.who), known(falling.consequence.say)), where)


def _cancel(falling: Falling, where: Mask) -> Events:
    yield falling.world.written(Cancelled(known(falling.task.aim.target)), where)


def _release(falling: Falling, where: Mask) -> Events:
    return falling.world.release(known(falling.who), where)


CHANGES: dict[str, Callable[[Falling, Mask], Events]] = {
    "damage": _damage,
    "heal": _heal,
    "temporary": _temporary,
    "change": _change,
    "condition": _condition,
    "clear": _clear,
    "say": _say,
    "cancel": _cancel,
    "release": _release,
}
"""The function for each kind of consequence but `save`, which leads to others and is the interpreter's."""
