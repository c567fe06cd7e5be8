"""The port for a real table: values are numbers, each write is an event, and a step can stop."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, TypeVar, cast

from msgspec.structs import replace

from ....events import (
    Ability,
    Cancelled,
    ConditionTerms,
    Damaged,
    Event,
    Joined,
    Rejudged,
    Resource,
    Rolled,
    RollEvent,
    Term,
    Waiting,
)
from ....events.abilities import Auto
from ....events.agenda import Aftermath, Aim, Job, JobTask
from ....events.rolls import Critical
from ....projections import Roll
from ....projections.characters import first_roll_of_step
from ....text.names import find_named, name_key
from ...commands import React
from ...dice.amounts import names_in, parse_amount, with_more_dice, with_values
from ...refusals import Refused
from ..common.abilities import bound, values_for
from ..common.bonuses import critical_of_hit
from ..common.held import nd_is_hidden, still_secret, with_its_dice
from ..common.rolling import judged_again, thrown_formula
from ..common.turns import end_sustained, fall_or_rise
from ..engine.method import terms_of
from ..engine.rule_set import RuleSet, Table
from ..engine.stage import Events, known, sheet_of
from .aftermath import queue_aftermath
from .calling import Stop, is_veiled, make_check, manner_of
from .interpreter import defence_from
from .paying import aims_of_reaction, auto_of, check_can_react, make_reaction, reactions_of, resource_of
from .port import Cases, Check, Question, Result, Throw, Told, Total

T = TypeVar("T")

_NO_TERMS = ConditionTerms()


class TableWorld:
    """See `World` for what each method does. The only mask that a task ever gets here is True."""

    __slots__ = ("_causes", "_manner", "rules", "state", "table")

    def __init__(self, table: Table) -> None:
        self.table, self.state, self.rules = table, table.state, table.rules
        self._causes: dict[str, int | None] = {}
        """The place in this step of each roll whose total is shared."""
        self._manner: Mapping[str, Any] | None = None
        """The fields of the `react` that has just been taken as an answer."""

    def job(self, number: int) -> Job:
        return self.table.agenda.jobs[number]

    def sheet(self, who: str) -> Joined:
        return sheet_of(self.state.cast[who])

    def is_hidden(self, who: str) -> bool:
        return self.state.hides(self.state.cast[who])

    def declared(self, condition: str) -> tuple[str, ConditionTerms]:
        found = self.state.conditions.get(name_key(condition))
        return (condition, _NO_TERMS) if found is None else (found.name, found.terms)

    def reactions(self, who: str, where: bool) -> Cases[Sequence[tuple[Ability, Auto]]]:
        return ((self.reactions_to_a_hit(who), where),)

    def reactions_to_a_hit(self, who: str) -> Sequence[tuple[Ability, Auto]]:
        character = self.state.cast[who]
        if self.state.turns is None or not (self.state.reactions or sheet_of(character).abilities):
            return ()
        return [
            (one, self.auto(who, one)) for one in reactions_of(self.state, character) if one.moment == "hit"
        ]

    def auto(self, who: str, reaction: Ability) -> Auto:
        """When a reaction is made without asking. In a `fight` there is nobody to ask (P14)."""
        if (chosen := auto_of(self.state.cast[who], reaction)) is not None:
            return chosen
        if not self.table.unattended or not (reaction.moment or reaction.then or reaction.parts):
            return "never"
        return (
            "to-miss"
            if reaction.moment == "hit" and sum(defence_from(self, reaction).values()) > 0
            else "always"
        )

    def any(self, where: bool) -> bool:
        return where

    larger, smaller = staticmethod(max), staticmethod(min)

    def scaled(self, damage: int, critical: Critical) -> int:
        return self.rules.scaled(damage, critical)

    def other_than(self, who: str, other: str | None, where: bool) -> str | None:
        return other if where and other != who else None

    def cases(self, question: Question[T], who: str, where: bool, *arguments: Hashable) -> Cases[T]:
        return ((question(self.table, self.state.cast[who], *arguments), where),) if where else ()

    def health(self, who: str) -> int:
        return self.state.cast[who].resources[0].current

    def resource(self, who: str, name: str) -> Resource:
        return known(resource_of(self.state.cast[who], name))

    def temporary(self, who: str) -> int:
        sheet_of(character := self.state.cast[who])
        return character.temporary

    def standing(self, who: str, where: bool) -> bool:
        return where and not self.state.cast[who].down

    def can_react(self, who: str, reaction: Ability, attacker: str, where: bool) -> bool:
        try:
            check_can_react(self.table, character := self.state.cast[who], reaction)
            aims_of_reaction(self.table, character, reaction, attacker)
        except Refused:
            return False
        return where

    def _hit_by(self, attacker: str) -> Roll:
        terms_of(with_its_dice(self.table, roll := known(self.state.cast[attacker].undamaged)))
        return roll

    def would_miss(self, attacker: str, target: str, more_defence: int, where: bool) -> bool:
        again = judged_again(self.table, self._hit_by(attacker).event, self.state.cast[target], more_defence)
        return where and not self.rules.succeeds(again.outcome)

    def check(self, check: Check, where: bool) -> Told[Cases[Result]]:
        roll = yield from make_check(self.table, check)
        return () if roll.held else ((result_of(roll), where),)

    def judge_again(self, attacker: str, target: str, where: bool) -> Told[Cases[Result]]:
        hit, table = self._hit_by(attacker), self.table
        again, (hidden, guarded) = (
            judged_again(table, hit.event, self.state.cast[target]),
            nd_is_hidden(table, hit),
        )
        secret, veiled = still_secret(table, hit), self.is_hidden(attacker)
        is_over = hit.cancelled or self.state.cast[attacker].down
        if not is_over or again.outcome != hit.outcome:
            yield Rejudged(
                attacker, None, secret, hidden, again.outcome, again.margin, guarded, veiled, again.nd
            )
        if is_over and not hit.cancelled:
            yield Cancelled(attacker)
        return () if is_over else ((result_of(again), where),)

    def total(self, throw: Throw, where: bool) -> Told[Total]:
        table, key = self.table, throw.shared_as
        if key is not None and key in table.agenda.totals:
            return Total(table.agenda.totals[key], self._causes.get(key))
        source = throw.job.source
        sheet = self.sheet(source) if source and names_in(throw.formula) else None
        own = table.given.own_faces if throw.site is None else None
        typed = table.given.damage_faces if own is None else own
        roll = self.thrown(
            self._planned(throw), formula_of(throw.formula, throw.critical, sheet, self.rules), typed
        )
        total = known(roll.total)
        if throw.purpose == "damage":
            total = max(0, self.rules.scaled(total, throw.critical))
        if sheet is not None:
            roll = replace(roll, terms=_named(roll.terms, throw.formula, sheet))
        yield roll if total == roll.total else replace(roll, total=total)
        cause = latest_roll_as_cause(table)
        if key is not None:
            table.agenda.totals[key], self._causes[key] = total, cause
        return Total(total, cause)

    def thrown(self, planned: Damaged | Rolled, formula: str, typed: list[int] | None) -> Damaged | Rolled:
        """A consequence's roll, with the faces that were typed in or else fresh ones."""
        return thrown_formula(self.table, planned, formula, typed)[0]

    def _planned(self, throw: Throw) -> Damaged | Rolled:
        job, manner = throw.job, throw.job.manner or {}
        veiled = is_veiled(self.state, job)
        # What a hidden sheet gains or loses by its own dice is as secret as the sheet.
        unseen = veiled and throw.purpose != "damage" and bool(throw.target and self.is_hidden(throw.target))
        fields: dict[str, Any] = {
            "challenge": manner.get("challenge"),
            "secret": job.secret or unseen,
            "target": throw.target,
            "attack": throw.name,
            "caption": manner.get("caption"),
            "veiled": veiled,
            "site": throw.site,
        }
        if throw.purpose == "damage":
            return Damaged(
                job.source, "typed-in", critical=throw.critical, damage_type=throw.damage_type, **fields
            )
        return Rolled(job.source, "typed-in", purpose=cast("Any", throw.purpose), **fields)

    def written(self, event: Event, where: bool) -> Event:
        return event

    def by_rule(self, rule: Question[Events], who: str, where: bool, *arguments: Hashable) -> Events:
        character = self.state.cast[who]
        return rule(self.table, character, *arguments) if where and character.conditions else iter(())

    def fall_or_rise(self, who: str, where: bool) -> Events:
        return fall_or_rise(self.table, self.state.cast[who])

    def after_harm(self, aim: Aim | None, harm: Aftermath, where: bool) -> None:
        if where:
            queue_aftermath(self.table.agenda.tasks, aim, harm)

    def release(self, who: str, where: bool) -> Events:
        return end_sustained(self.table, who)

    def ask(self, who: str, job: Job, answers: str, choices: Sequence[Ability]) -> Ability | None:
        answer, self.table.given.answer = self.table.given.answer, None
        if answer is None and not self.table.unattended:
            raise Stop(Waiting(who, "reaction", answers, job.source, tuple(one.name for one in choices)))
        if not isinstance(answer, React):
            return None
        self._manner = manner_of(answer)
        return find_named(answer.name, reactions_of(self.state, self.state.cast[who]))

    def react(self, who: str, reaction: Ability, answers: str, attacker: str, where: bool) -> Events:
        manner, self._manner = self._manner, None
        return make_reaction(self.table, self.state.cast[who], reaction, answers, attacker, "hit", manner)

    def later(self, task: JobTask, where: bool) -> None:
        if where:
            self.table.agenda.tasks.append(task)


def formula_of(amount: int | str, critical: Critical | None, sheet: Joined | None, rules: RuleSet) -> str:
    """The formula to roll, with the numbers of the source's sheet and any dice that a critical adds."""
    formula = bound(amount, sheet)
    return (
        with_more_dice(formula, rules.critical_dice)
        if critical == "high" and rules.critical_dice > 1
        else formula
    )


def result_of(roll: RollEvent) -> Result:
    return Result(roll.outcome, critical_of_hit(roll), roll.kept)


def latest_roll_as_cause(table: Table) -> int | None:
    """What harm is to name as its `cause`, if it comes of the roll that the rule has just yielded."""
    state = table.state
    return len(state.rolls) - 1 - first_roll_of_step(state) if state.started.common_version > 2 else None


def _named(terms: tuple[Term, ...], formula: int | str, sheet: Joined) -> tuple[Term, ...]:
    """A roll's terms, with each attribute or skill that is simply added taken out of the constant."""
    values, named = values_for(formula, sheet), list[Term]()
    whole = parse_amount(with_values(formula, values)).sum
    for name, value in values.items():
        try:
            more = parse_amount(with_values(formula, values | {name: value + 1})).sum
        except Refused:
            continue
        if more.parts == whole.parts and abs(sign := more.constant - whole.constant) == 1:
            source = "attribute" if find_named(name, sheet.attributes) else "skill"
            named.append(Term(source, name, sign * value))
    rest = whole.constant - sum(term.amount for term in named)
    return (
        *(term for term in terms if term.source != "constant"),
        *named,
        *([Term("constant", "", rest)] * bool(rest)),
    )
