"""One function for each change that a consequence makes to a character (E4, E7, P2 and P4)."""

from collections.abc import Callable, Sequence
from typing import Any, cast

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
from ....events.abilities import ROLLED, Until
from ....events.agenda import Aftermath, Fall, Job
from ....text.names import find_named, spelling_of
from ...dice.amounts import names_in, parse_amount, with_value
from ...refusals import Refused
from ..common.abilities import bound, bound_but_rolled
from ..engine.stage import Events, known
from .port import Mask, Number, Throw, Told, Total, World
from .sites import site_of

MAX_CONDITIONS = 100

_FACTORS = {None: (1, 1), "both": (1, 1), "immune": (0, 1), "vulnerable": (2, 1), "resists": (1, 2)}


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
            return Total(
                world.rules.scaled(formula.sum.constant, critical) if critical else formula.sum.constant
            )
        afresh = part.test is not None
        shared_as = None if afresh or not job.is_shared else f"{aim.job}.{aim.part}.{path}"
        target = None if shared_as and self.consequence.to != "self" else self.who
        site, name = site_of(job, aim, path, afresh=afresh), part.name or job.name
        throw = Throw(job, name, purpose, amount, site, target, self.consequence.type, critical, shared_as)
        return (yield from world.total(throw, where))


def _at_least(world: World, least: Number, number: Number) -> Number:
    return world.choose(number < least, least, number)


def _at_most(world: World, most: Number, number: Number) -> Number:
    return world.choose(number > most, most, number)


def _damage(falling: Falling, where: Mask) -> Events:
    world, job, who, kind = falling.world, falling.job, falling.who, falling.consequence.type
    rolled = yield from falling.total("damage", falling.consequence.damage, where)
    total, cause = rolled.amount, rolled.cause
    if cause is None and job.site is None and job.source is not None and world.rules.common_version > 2:
        yield world.written(HitSpent(job.source), where)  # A roll of damage says as much by itself.
    if who is not None:
        total = _at_least(world, 0, total)
        by = job.source if job.kind in ("use", "attack") and job.source != who else None
        told = Harmed(
            who, cause=cause, half=falling.halved, by=by if world.rules.common_version > 2 else None
        )
        if cause is None and world.rules.common_version > 2:
            told = replace(told, total=total, damage_type=kind, name=falling.name, source=job.source)
        yield from hurt(world, told, total // 2 if falling.halved else total, kind, where, falling.task)


def hurt(
    world: World, told: Harmed, total: Number, damage_type: str | None, where: Mask, task: Fall | None = None
) -> Events:
    """Take damage from a character's temporary points and health. `told` says whose, and its cause."""
    who = told.who
    sheet, health = world.sheet(who), world.resource(who, None)
    for conditions, lanes in world.conditions(who, where):
        harm = harm_to(sheet, total, damage_type, conditions, world.choose)
        dealt = known(harm.dealt)
        absorbed = _at_most(world, world.temporary(who), dealt)
        yield world.written(
            replace(
                told,
                hidden=world.is_hidden(who),
                response=harm.response,
                halved_by=harm.halved_by,
                reduction=harm.reduction,
                dealt=dealt,
                absorbed=absorbed,
                current=None if health is None else _at_least(world, 0, health.current - dealt + absorbed),
                by=world.choose(dealt > 0, told.by, None),
            ),
            lanes,
        )
        if conditions:
            yield from end_lasting(world, who, "hurt", lanes & (dealt > 0))
        if world.rules.sustaining or world.rules.dying:
            left = 0 if health is None else health.current
            overflow = _at_least(world, 0, dealt - absorbed - left)
            blow = Aftermath(who, dealt, overflow, left == 0, task and task.verdict.critical)
            world.after_harm(task and task.aim, blow, lanes & (dealt > 0))
    yield from world.fall_or_rise(who, where)


def end_lasting(world: World, who: str, until: Until, where: Mask) -> Events:
    """End a character's conditions that last `until` what has just happened (E7)."""
    for conditions, lanes in world.conditions(who, where):
        for condition in conditions:
            if condition.until == until and world.any(lanes):
                yield world.written(Cleared(who, condition.name, expired=True), lanes)


def harm_to(
    sheet: Joined,
    total: Number,
    damage_type: str | None,
    conditions: Sequence[ConditionStarted] = (),
    choose: Callable[[Mask, Number, Number], Number] = lambda where, then, otherwise: (
        then if where else otherwise
    ),
) -> Harmed:
    """What damage comes to for a sheet, under some conditions (P4, E7)."""
    response = None
    if damage_type is not None:
        resisted = (*sheet.resists, *(kind for one in conditions for kind in one.resists))
        immune, vulnerable, resists = (
            spelling_of(damage_type, kinds) is not None
            for kinds in (sheet.immune, sheet.vulnerable, resisted)
        )
        both = "both" if resists else "vulnerable"
        response = "immune" if immune else both if vulnerable else "resists" if resists else None
    times, over = _FACTORS[response]
    halved_by = next((one.name for one in conditions if one.halves), None) if conditions else None
    dealt = total * times // over // (2 if halved_by else 1) - sheet.reduction
    return Harmed(
        sheet.who, False, response, sheet.reduction, choose(dealt < 0, 0, dealt), halved_by=halved_by
    )


def _heal(falling: Falling, where: Mask) -> Events:
    amount = (yield from falling.total("heal", falling.consequence.heal, where)).amount
    yield from _add(falling, None, _at_least(falling.world, 0, amount), where)


def _change(falling: Falling, where: Mask) -> Events:
    amount = (yield from falling.total("change", falling.consequence.change, where)).amount
    yield from _add(falling, falling.consequence.resource, amount, where)


def _add(falling: Falling, name: str | None, amount: Number, where: Mask) -> Events:
    """Add to a resource, up to its maximum, or take from it what there is (P2)."""
    world, who = falling.world, known(falling.who)
    current, resource = None, world.resource(who, name)
    if (dying := world.rules.dying) is not None and resource == world.resource(who, None):
        for conditions, lanes in world.conditions(who, where):
            if (death := find_named(dying.dead, conditions)) is not None:
                yield world.written(Unaffected(who, death.name, because=True), lanes)
                where = where ^ lanes
        if not world.any(where):
            return
    if resource is not None:
        name, current = (
            resource.name,
            _at_least(world, 0, _at_most(world, resource.maximum, resource.current + amount)),
        )
    reason = (falling.job.manner or {}).get("reason")
    yield world.written(
        Changed(who, world.is_hidden(who), name, amount, current, reason, falling.name), where
    )
    yield from world.fall_or_rise(who, where)


def _temporary(falling: Falling, where: Mask) -> Events:
    world, who = falling.world, known(falling.who)
    points = (yield from falling.total("temporary", falling.consequence.temporary, where)).amount
    current = _at_least(world, world.temporary(who), points)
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
    unaffected = world.rules.common_version > 2 and world.rules.further(world.sheet(who), "unaffected")
    if unaffected and spelling_of(name, unaffected) is not None:
        yield world.written(Unaffected(who, name), where)
        return
    terms = {field: _with_numbers(falling, field, value) for field, value in terms.items()}
    if "attribute" in terms and (own := find_named(terms["attribute"], world.sheet(who).attributes)):
        terms["attribute"] = own.name
    sustained = job.name if job.sustained else part.name if part.sustained else None
    if sustained is not None and job.user is not None:
        where = world.standing(job.user, where)
    hidden = world.is_hidden(job.source) if job.source else job.kind == "condition" and job.hidden
    started = ConditionStarted(who, name, source=job.source, sustained=sustained, hidden=hidden, **terms)
    for conditions, lanes in world.conditions(who, where):
        if len(conditions) >= MAX_CONDITIONS and find_named(name, conditions) is None:
            raise Refused("too-many-conditions", who=who, limit=MAX_CONDITIONS)
        if world.any(lanes):
            yield world.written(started, lanes)
    if started.helpless and (sustaining := world.rules.sustaining) and sustaining.ends_if_helpless:
        yield from world.release(who, where)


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
    world, who = falling.world, known(falling.who)
    for conditions, lanes in world.conditions(who, where):
        if (found := find_named(known(falling.consequence.clear), conditions)) is not None:
            yield world.written(Cleared(who, found.name), lanes)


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
