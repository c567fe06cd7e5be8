"""What each task of a job does: the roll, the reaction to a hit, and the consequences (E2-E4, E9)."""

from collections.abc import Callable, Sequence
from typing import Any

from ....events import Ability, Consequence
from ....events.abilities import Auto
from ....events.agenda import Aim, Answer, CloseHit, Fall, Job, JobTask, Rejudge, Verdict
from ....projections import Character
from ....text.names import find_named
from ..common.abilities import due_among, is_met, names_rolled
from ..common.turns import end_lasting
from ..engine.rule_set import Table
from ..engine.stage import Events, conditions_of, known
from .changes import CHANGES, Falling, terms_of
from .port import Check, Mask, Result, World
from .sites import site_of

_NO_ROLL = Verdict()


def perform(world: World, task: JobTask, where: Mask) -> Events:
    """Do one task, in the lanes `where`. It may put others on the agenda."""
    return _TASKS[type(task)](world, task, where)


def _aim(world: World, aim: Aim, where: Mask) -> Events:
    job = world.job(aim.job)
    part, target = job.parts[aim.part], aim.target
    if not world.any(where := _goes_ahead(world, job, target, where)):
        return
    if part.test is not None:
        user, site = known(job.source), site_of(job, aim, afresh=True)
        check = Check(job, part.name, user, part.test, site, target if part.targets else None, is_save=False)
        results = yield from world.check(check, where)
        if check.target is not None and part.test.against is None and world.rules.common_version > 2:
            yield from world.by_rule(end_lasting, check.target, where, "attacked")
        for result, lanes in results:
            verdict = _after_test(world, result, part.then)
            if verdict.follows and job.kind != "reaction" and part.targets:
                hit(world, aim, verdict, lanes)
            else:
                _queue(world, aim, part.then, (), verdict, lanes)
    elif part.save is not None:
        yield from _save(
            world, aim, Check(job, part.name, known(target), part.save, site_of(job, aim)), (), where
        )
    else:
        _queue(world, aim, part.then, (), _NO_ROLL, where)


def _goes_ahead(world: World, job: Job, target: str | None, where: Mask) -> Mask:
    """Where a part is made at all. Its user must be standing (E2), and so may its target (E6, E7)."""
    if (user := job.user) is not None:
        where = world.standing(user, where)
    if job.in_parts or job.kind == "condition":
        where = world.standing(known(target), where)
    if job.kind == "condition":  # What fell before may have ended it.
        for has_it, lanes in world.cases(_has_condition, known(target), where, job.name):
            where = where if has_it else where ^ lanes
    return where


def _has_condition(table: Table, character: Character, name: str) -> bool:
    return find_named(name, conditions_of(table.state, character)) is not None


def _after_test(world: World, result: Result, then: Sequence[Consequence]) -> Verdict:
    critical = result.critical if world.rules.criticals_scale_damage else None
    return Verdict(result.outcome, world.rules.succeeds(result.outcome), critical, _rolled(result, then))


def _rolled(result: Result, then: Sequence[Consequence]) -> int | None:
    return result.rolled if names_rolled(then) else None


def hit(world: World, aim: Aim, verdict: Verdict, where: Mask) -> None:
    """Put on the agenda what follows a test that beat a defence."""
    world.later(CloseHit(aim), where)
    for reactions, lanes in world.reactions(known(aim.target), where):
        if reactions:
            world.later(Answer(aim, verdict), lanes)
        else:
            _queue(world, aim, world.job(aim.job).parts[aim.part].then, (), verdict, lanes)


def _save(world: World, aim: Aim, check: Check, path: tuple[int, ...], where: Mask) -> Events:
    then = _at(check.job, aim, path).then
    for result, lanes in (yield from world.check(check, where)):
        verdict = Verdict(
            result.outcome, not world.rules.succeeds(result.outcome), rolled=_rolled(result, then)
        )
        _queue(world, aim, then, path, verdict, lanes)


def _queue(
    world: World, aim: Aim, then: Sequence[Consequence], path: tuple[int, ...], verdict: Verdict, where: Mask
) -> None:
    for at in reversed(due_among(then, verdict)):
        world.later(Fall(aim, (*path, at), verdict), where)


def _at(job: Job, aim: Aim, path: Sequence[int]) -> Ability | Consequence:
    found: Ability | Consequence = job.parts[aim.part]
    for at in path:
        found = found.then[at]
    return found


def _answer(world: World, task: Answer, where: Mask) -> Events:
    for reactions, lanes in world.reactions(known(task.aim.target), where):
        yield from _answer_with(world, task, reactions, lanes)


def _answer_with(
    world: World, task: Answer, reactions: Sequence[tuple[Ability, Auto]], where: Mask
) -> Events:
    """The first automatic reaction that applies is made. Failing that, the target is asked (E9, P14)."""
    aim, job = task.aim, world.job(task.aim.job)
    part, target, attacker = job.parts[aim.part], known(aim.target), known(job.source)
    made: list[tuple[Ability, Mask]] = []
    choices: list[Ability] = []
    for reaction, auto in reactions:
        if reaction.melee and part.test is not None and part.test.ranged:
            continue
        lanes = world.can_react(target, reaction, attacker, where)
        if auto == "to-miss" and world.any(lanes):
            lanes = turns_to_miss(world, reaction, target, attacker, lanes)
        if world.any(lanes) and auto == "never":
            choices.append(reaction)
        elif world.any(lanes):
            made.append((reaction, lanes))
            where = where ^ lanes
    if choices and world.any(where) and (chosen := world.ask(target, job, part.name, choices)) is not None:
        made.append((chosen, where))
    elif world.any(where):
        _queue(world, aim, part.then, (), task.verdict, where)
    for reaction, lanes in made:
        world.later(Rejudge(aim), lanes)
        yield from world.react(target, reaction, part.name, attacker, lanes)


def defence_from(world: World, reaction: Ability) -> dict[str, int]:
    """The defence that each of a reaction's conditions gives to whoever makes it, by the condition's name."""
    own = (one for one in reaction.then if one.condition is not None and one.to == "self")
    return {name: terms.get("defence", 0) for name, terms in (terms_of(world, one) for one in own)}


def turns_to_miss(world: World, reaction: Ability, who: str, attacker: str, where: Mask) -> Mask:
    """Where the defence that a reaction gives would make a miss of the attacker's hit (P14)."""
    gains, found = defence_from(world, reaction), where ^ where
    for replaced, lanes in world.cases(_defence_under, who, where, tuple(gains)):
        found = found | world.would_miss(attacker, who, sum(gains.values()) - replaced, lanes)
    return found


def _defence_under(table: Table, character: Character, names: Sequence[str]) -> int:
    """The defence that a character has from their conditions of some names."""
    conditions = conditions_of(table.state, character)
    return sum(one.defence for name in names if (one := find_named(name, conditions)))


def _rejudge(world: World, task: Rejudge, where: Mask) -> Events:
    job = world.job(task.aim.job)
    for result, lanes in (yield from world.judge_again(known(job.source), known(task.aim.target), where)):
        then = job.parts[task.aim.part].then
        _queue(world, task.aim, then, (), _after_test(world, result, then), lanes)


def _close_hit(world: World, task: CloseHit, where: Mask) -> Events:
    for who in (known(task.aim.target), known(world.job(task.aim.job).source)):
        yield from world.by_rule(end_lasting, who, where, "settled")


def _is_for_user(job: Job, aim: Aim, path: Sequence[int]) -> bool:
    """True if a consequence has `to = "self"`, or says nothing and follows a save that has."""
    to, level = None, job.parts[aim.part].then
    for at in path:
        to, level = level[at].to or to, level[at].then
    return to == "self"


def _fall(world: World, task: Fall, where: Mask) -> Events:
    aim, job = task.aim, world.job(task.aim.job)
    consequence = _at(job, aim, task.path)
    assert isinstance(consequence, Consequence)
    who = job.user if job.user and _is_for_user(job, aim, task.path) else aim.target
    if consequence.save is not None:
        site = site_of(job, aim, task.path, afresh=who != aim.target)
        return _save(
            world,
            aim,
            Check(job, job.parts[aim.part].name or job.name, known(who), consequence.save, site),
            task.path,
            where,
        )
    halved = consequence.half and not is_met(consequence, task.verdict)
    return CHANGES[consequence.kind](Falling(world, job, task, consequence, who, halved), where)


_TASKS: dict[type[JobTask], Callable[[World, Any, Mask], Events]] = {
    Aim: _aim,
    Answer: _answer,
    Rejudge: _rejudge,
    Fall: _fall,
    CloseHit: _close_hit,
}
