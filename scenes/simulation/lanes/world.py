"""The port for lanes: values are columns, each write is masked, and nothing ever stops for an answer."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any, Self, cast

import numpy as np
from msgspec.structs import replace

from ....events import (
    Ability,
    Buffered,
    Cancelled,
    Changed,
    ConditionStarted,
    ConditionTerms,
    Event,
    Harmed,
    Joined,
    Resource,
)
from ....events.abilities import Auto
from ....events.agenda import Aftermath, Aim, Job, JobTask
from ....events.rolls import Critical
from ....projections import Character
from ...dice.amounts import names_in
from ...rules.common.abilities import bound
from ...rules.consequences.interpreter import perform
from ...rules.consequences.paying import aims_of
from ...rules.consequences.port import Check, Question, Result, Throw, Total, World
from ...rules.consequences.table_world import TableWorld
from ...rules.engine.rule_set import Table
from ...rules.engine.stage import Events, known, sheet_of
from . import falls
from .aftermath import Blow, follow_blows, may_matter
from .agenda import Aiming, LaneAgenda
from .checks import judge_again, roll_amount, roll_check, total_of
from .columns import EVERYWHERE, Bools, Cases, Ints, Where, among, both, some
from .reacting import can_react, reactions_to_a_hit, spend_on
from .rolls import CRITICALS
from .selection import Play, Price, Role, Selection, price_for


class LaneWorld(Selection):
    """See `World` for what each method of the port does."""

    def __init__(
        self, play: Play, lanes: Ints | None, whole: Self | None = None, where: Bools | None = None
    ) -> None:
        super().__init__(play, lanes, whole, where)
        self.rules = play.setting.rules
        self._agenda: LaneAgenda[Self] = LaneAgenda() if whole is None else whole._agenda

    # Doing jobs.

    def add(self, job: Job) -> int:
        self._agenda.jobs.append(job)
        return len(self._agenda.jobs) - 1

    def work(self, *tasks: JobTask) -> None:
        """Do some tasks of one aim, with all that they lead to."""
        first, aims = tasks[0], self._agenda.aims
        aims.append(aiming := Aiming(self, self.job((first if isinstance(first, Aim) else first.aim).job)))
        aiming.tasks = {task: [(self, EVERYWHERE)] for task in tasks}
        while aiming.tasks:
            task, world = aiming.next_task()
            events = list(perform(cast("World", world), task, cast("bool", EVERYWHERE)))
            self.runs.count_effort(1 + len(events))
        aims.pop()
        if aiming.blows:
            follow_blows(self, aiming.blows, aiming.rolls)

    def do(self, job: Job, target: str) -> None:
        """Do a job that has one part and one target."""
        self.work(Aim(self.add(job), 0, target))

    def start(
        self,
        user: str,
        ability: Ability,
        parts: Sequence[Ability],
        price: Price,
        manner: Mapping[str, Any] | None,
    ) -> int:
        """Pay an ability's `uses`, as `paying.start` does, and return the number of its job."""
        self.pay(user, ability.name, price, sustains=ability.sustained or any(one.sustained for one in parts))
        kind, own = "reaction" if ability.is_reaction else "use", dict(manner) if manner else None
        in_parts = bool(ability.parts)
        is_shared = not in_parts and ability.targets > 1
        return self.add(
            Job(kind, ability.name, user, (*parts,), None, own, is_shared, in_parts, ability.sustained)
        )

    def pay(self, user: str, name: str, price: Price, *, sustains: bool) -> None:
        self.runs.count_effort(2)
        self.runs.used[name][self.cells(user)] += 1
        for resource, amount in price:
            self.runs.amounts[self.cells_of(user, resource)] -= amount
        if sustains:
            self.release(user, EVERYWHERE)
        if any(self.setting.store(resource).may_be_health for resource, _ in price):
            self.fall_or_rise(user, EVERYWHERE)

    def later(self, task: JobTask, where: Where) -> None:
        if some(where):
            self._agenda.aims[-1].tasks.setdefault(task, []).append((self, where))

    # What is the same in every lane.

    def job(self, number: int) -> Job:
        return self._agenda.jobs[number]

    def sheet(self, who: str) -> Joined:
        name = self.setting.names[self.cells(who)[0] // self.runs.size] if isinstance(who, Role) else who
        return sheet_of(self.setting.state.cast[name])

    def is_hidden(self, who: str) -> bool:
        return False  # That bears only on who may read an event, and lanes keep none.

    def declared(self, condition: str) -> tuple[str, ConditionTerms]:
        return TableWorld(self.setting.table).declared(condition)

    # Arithmetic.

    any, larger, smaller = staticmethod(some), np.maximum, np.minimum

    def other_than(self, who: str, other: str | None, where: Where) -> Role | None:
        if other is None or self.play.prompts is None:
            return None
        rows = self.rows(other)
        return self.role(np.where(where & (rows != self.rows(who)), rows, -1))

    # Reading.

    def health(self, who: str) -> Ints:
        return self.runs.amounts.take(self.cells(who))

    def resource(self, who: str, name: str) -> Resource:
        most = self.setting.store(name).most.take(self.rows(who))
        current = self.runs.amounts.take(self.cells_of(who, name))
        return Resource(name, cast("int", most), cast("int", current.astype(np.int64)))

    def temporary(self, who: str) -> Ints | int:
        return self.runs.temporary.take(self.cells(who)) if self.runs.has_temporary else 0

    def standing(self, who: str, where: Where) -> Where:
        down = self.runs.down.take(self.cells(who))
        return both(where, ~down) if some(down) else where

    # Reacting to a hit.

    def reactions(self, who: str, where: Where) -> Cases[Sequence[tuple[Ability, Auto]]]:
        return [(own, lanes) for (own, _), lanes in self.cases(reactions_to_a_hit, who, where)]

    def can_react(self, who: str, reaction: Ability, attacker: str, where: Where) -> Where:
        return can_react(self, who, reaction, attacker, where)

    def _hits(self) -> Ints:
        aiming = self._agenda.answered
        return self.narrowed(known(aiming.rolls), aiming.lanes)

    def would_miss(self, attacker: str, target: str, more_defence: int, where: Where) -> Where:
        return both(where, self.play.rolls.fail(judge_again(self, self._hits(), target, more_defence)))

    def judge_again(self, attacker: str, target: str, where: Where) -> Iterator[Event]:
        aiming, where = self._agenda.answered, self.standing(attacker, where)
        self.runs.count_effort(2)
        if some(aiming.cancelled):
            cancelled = np.broadcast_to(aiming.cancelled, len(aiming.lanes.lanes))
            where = both(where, ~self.narrowed(cancelled, aiming.lanes))
        again = judge_again(self, self._hits(), target, 0)
        known(aiming.rolls)[self.places_in(aiming.lanes)] = again
        return _given(self._results(again, where, aiming.job))

    def ask(self, who: str, job: Job, answers: str, choices: Sequence[Ability]) -> Ability | None:
        return None

    def react(self, who: str, reaction: Ability, answers: str, attacker: str, where: Where) -> Events:
        part = self.part(where)
        if self.play.prompts is not None:
            self.play.prompts.answered_a_hit(
                self.runs, part.lanes, part.rows(who), reaction, part.rows(attacker)
            )
        part.make_reaction(who, reaction, attacker)
        return iter(())

    def make_reaction(self, who: str, reaction: Ability, target: str) -> None:
        """Pay for a reaction, and do it. Whoever makes it has the same sheet in every lane."""
        character = self.setting.state.cast[self.sheet(who).who]
        spend_on(self, who, reaction)
        aims = aims_of(character, reaction, [target])
        job = self.start(who, reaction, [part for part, _ in aims], price_for(character, reaction), None)
        for at, (part, _) in enumerate(aims):
            self.work(Aim(job, at, target if part.targets or not reaction.parts else who))

    # Rolling.

    def check(self, check: Check, where: Where) -> Iterator[Event]:
        part, terms, nds = self.part(where), check.terms, None
        if terms.nd is not None and names_in(terms.nd):
            check = replace(
                check, terms=replace(terms, nd=bound(terms.nd, self.sheet(known(check.job.source))))
            )
        if terms.against is not None and check.target is not None:
            nds = self.play.rolls.made.column(total_of).take(part._hits())
        made = self._spread(roll_check(part, check, nds), part)
        if not check.is_save:
            self._agenda.aims[-1].rolls = made
        return _given(self._results(made, where, check.job))

    def _spread(self, values: Ints, part: Self) -> Ints:
        """A part's column as one of this world. The other lanes get a value that one of the part's has."""
        if part is self:
            return values
        whole = np.full(len(self.lanes), values[0])
        whole[part.at] = values
        return whole

    def _results(self, made: Ints, where: Where, job: Job) -> Cases[Result]:
        return self.play.rolls.results(made, where, with_dice=self.setting.names_rolled(job))

    def _criticals(self) -> Ints:
        aiming = self._agenda.aims[-1]
        return self.play.rolls.criticals(self.narrowed(known(aiming.rolls), aiming.lanes))

    def scaled(self, damage: int, critical: Critical) -> Ints:
        scaled = [self.rules.scaled(damage, one) if one else damage for one in CRITICALS]
        return np.array(scaled).take(self._criticals())

    def total(self, throw: Throw, where: Where) -> Iterator[Event]:
        source = throw.job.source
        formula = bound(throw.formula, self.sheet(source) if source and names_in(throw.formula) else None)
        if throw.shared_as is None:
            part = self.part(where)
            totals = roll_amount(part, formula, throw.purpose, part._criticals() if throw.critical else None)
            return _given(Total(cast("int", self._spread(totals, part))))
        whole, shared = self.outermost, self._agenda.totals
        if throw.shared_as not in shared:
            shared[throw.shared_as] = np.zeros(len(whole.lanes), np.int64), np.zeros(len(whole.lanes), bool)
        totals, have = shared[throw.shared_as]
        if some(new := ~have & self.mask_in(whole, where)):
            first = whole.part(new)
            totals[first.at], have[first.at] = roll_amount(first, formula, throw.purpose, None), True
        return _given(Total(cast("int", self.narrowed(totals, whole))))

    # Writing.

    def written(self, event: Event, where: Where) -> Event:
        runs = self.runs
        match event:
            case _ if not some(where):
                pass
            case Harmed():
                self._harmed(event, where)
            case Changed(current=current, resource=str(name)) if current is not None:
                runs.amounts[among(self.cells_of(event.who, name), where)] = _own(current, where)
            case Buffered():
                runs.has_temporary = True
                runs.temporary[among(self.cells(event.who), where)] = _own(event.current, where)
            case Cancelled():
                aiming = self._agenda.answered
                aiming.cancelled = aiming.cancelled | self.mask_in(aiming.lanes, where)
            case ConditionStarted():
                self.part(where).put_on(event)
            case _:
                pass
        return event

    def _harmed(self, event: Harmed, where: Where) -> None:
        runs, cells, source = self.runs, among(self.cells(event.who), where), self._agenda.aims[-1].job.source
        if event.current is not None:
            runs.amounts[cells] = _own(event.current, where)
        if runs.has_temporary:
            runs.temporary[cells] -= _own(event.absorbed, where)
        runs.count_damage(
            _own(event.dealt, where), cells, None if source is None else among(self.cells(source), where)
        )
        if event.by is not None and some(by_another := self.rows(event.by) >= 0):
            part = self.part(by_another)
            known(self.play.prompts).hurt(runs, part.lanes, part.rows(event.who), part.rows(event.by))

    def by_rule(self, rule: Question[Events], who: str, where: Where, *arguments: Hashable) -> Events:
        if some(matters := self.holds(_does_something, who, rule, arguments)) and some(
            where := both(where, matters)
        ):
            self.part(where).change(rule, who, *arguments)
        return iter(())

    def fall_or_rise(self, who: str, where: Where) -> Events:
        falls.fall_or_rise(self, who, where)
        return iter(())

    def release(self, who: str, where: Where) -> Events:
        falls.release(self, who, where)
        return iter(())

    def after_harm(self, aim: Aim | None, harm: Aftermath, where: Where) -> None:
        self.runs.count_effort(1)
        if may_matter(self, harm.who):
            self._agenda.aims[-1].blows.append(Blow(self, harm, where))


def _own(number: Any, where: Where) -> Any:
    """A `Number` in the lanes `where`."""
    return among(number, where) if where.ndim and np.ndim(number) else number


def _given(value: object) -> Any:
    """A value as the port tells one: after events, of which lanes have none."""
    return value
    yield


def _does_something(
    table: Table, character: Character, rule: Question[Events], arguments: tuple[Hashable, ...]
) -> bool:
    return any(True for _ in rule(table, character, *arguments))
