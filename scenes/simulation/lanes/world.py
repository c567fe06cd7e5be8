"""The port for lanes: values are columns, each write is masked, and nothing ever stops for an answer."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any, Self, TypeVar, cast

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
from ....events.agenda import Aftermath, Aim, Answer, CloseHit, Fall, Job, JobTask, Rejudge
from ....events.rolls import Critical
from ....projections import Character
from ....text.names import find_named
from ...dice.amounts import names_in, parse_amount
from ...odds.file_rolls import is_transparent
from ...refusals import Refused
from ...rules.common.abilities import bound
from ...rules.common.turns import check_able
from ...rules.consequences.interpreter import perform
from ...rules.consequences.paying import aims_of, aims_of_reaction, check_can_make, owed_for, reactions_of
from ...rules.consequences.port import Check, Question, Result, Throw, Total, World
from ...rules.consequences.table_world import TableWorld, formula_of
from ...rules.engine.rule_set import Table
from ...rules.engine.stage import Events, known, sheet_of
from . import falls
from .aftermath import Blow, follow_blows, may_matter
from .checks import judge_again, roll_check, total_of
from .columns import EVERYWHERE, NOWHERE, Bools, Ints, Where, among, both, places, some
from .dice import LaneDice
from .guises import has_use_for_source
from .rolls import CRITICALS
from .selection import Cases, Play, Price, Role, Selection

T = TypeVar("T")

_ORDER = {Aim: 0, Answer: 1, Rejudge: 2, Fall: 3, CloseHit: 4}


class _Aiming:
    """One part of a job at one target, while its tasks are being done in the lanes of a world."""

    def __init__(self, world: LaneWorld, job: Job) -> None:
        self.world, self.job = world, job
        self.tasks: dict[JobTask, list[tuple[LaneWorld, Where]]] = {}
        self.blows: list[Blow] = []
        self.rolls: Ints | None = None
        """The roll of the part's test in each lane. A reaction may answer it, and have it judged again (E9)."""
        self.cancelled: Where = NOWHERE
        self._latest: tuple[Where, LaneWorld] = EVERYWHERE, world

    def next_task(self) -> tuple[JobTask, LaneWorld]:
        """Every lane takes its tasks in the same order, so those that came by different ways can go together."""
        task = min(self.tasks, key=_place_of) if len(self.tasks) > 1 else next(iter(self.tasks))
        (world, where), *others = self.tasks.pop(task)
        if others:
            where = world.mask_in(self.world, where)
            for other, own in others:
                where = where | other.mask_in(self.world, own)
            world = self.world
        if self._latest[0] is not where:  # One result often leads to several tasks.
            self._latest = where, world.part(where)
        return task, self._latest[1] if where.ndim else world


def _place_of(task: JobTask) -> tuple[int, ...]:
    return (_ORDER[Fall], *task.path) if type(task) is Fall else (_ORDER[type(task)],)


class _Work:
    """What a world and its parts share."""

    def __init__(self) -> None:
        self.jobs: list[Job] = []
        self.aims: list[_Aiming] = []
        """The aim in hand comes last. One before it is waiting for a reaction."""
        self.totals: dict[str, tuple[Ints, Bools]] = {}
        """Each total that serves every target, and the lanes that have rolled it (E5)."""


class LaneWorld(Selection):
    """See `World` for what each method of the port does."""

    def __init__(
        self, play: Play, lanes: Ints | None, whole: Self | None = None, where: Bools | None = None
    ) -> None:
        super().__init__(play, lanes, whole, where)
        self.rules, self._work = play.setting.rules, _Work() if whole is None else whole._work

    # Doing jobs.

    def add(self, job: Job) -> int:
        self._work.jobs.append(job)
        return len(self._work.jobs) - 1

    def work(self, *tasks: JobTask) -> None:
        """Do some tasks of one aim, with all that they lead to."""
        first, aims = tasks[0], self._work.aims
        aims.append(aiming := _Aiming(self, self.job((first if isinstance(first, Aim) else first.aim).job)))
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
            self._work.aims[-1].tasks.setdefault(task, []).append((self, where))

    # What is the same in every lane.

    def job(self, number: int) -> Job:
        return self._work.jobs[number]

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
        most, current = (
            self.setting.store(name).most.take(self.rows(who)),
            self.runs.amounts.take(self.cells_of(who, name)),
        )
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
        runs, setting, cells, able = self.runs, self.setting, self.cells(who), NOWHERE
        allowances = known(setting.state.turns).allowances
        if "reactions" not in allowances:
            where = both(where, runs.has_begun.take(cells) & (runs.actions.take(cells) >= reaction.cost))
        elif reaction.cost:
            where = both(where, runs.spent["reactions"].take(cells) < allowances["reactions"])
        for price, lanes in self.cases(_price_of_reacting, who, where, reaction.name):
            if price is not None:
                able = able | self.can_pay(who, price, lanes)
        if not some(able):
            return NOWHERE
        rows, others = self.rows(who), self.rows(attacker)

        def can_aim(at: int) -> int:
            return _can_aim(setting.table, setting.names[rows[at]], reaction.name, setting.names[others[at]])

        return able & (
            setting.lookups[_can_aim, reaction.name](can_aim, rows, others, sizes=[runs.rows] * 2) > 0
        )

    def _answered(self) -> _Aiming:
        """The aim whose hit is being answered."""
        return next(one for one in reversed(self._work.aims) if one.job.kind != "reaction")

    def _hits(self) -> Ints:
        aiming = self._answered()
        return self.narrowed(known(aiming.rolls), aiming.world)

    def would_miss(self, attacker: str, target: str, more_defence: int, where: Where) -> Where:
        return both(where, self.play.rolls.fail(judge_again(self, self._hits(), target, more_defence)))

    def judge_again(self, attacker: str, target: str, where: Where) -> Iterator[Event]:
        aiming, where = self._answered(), self.standing(attacker, where)
        self.runs.count_effort(2)
        if some(aiming.cancelled):
            where = both(
                where,
                ~self.narrowed(np.broadcast_to(aiming.cancelled, len(aiming.world.lanes)), aiming.world),
            )
        again = judge_again(self, self._hits(), target, 0)
        known(aiming.rolls)[self.narrowed(np.arange(len(aiming.world.lanes)), aiming.world)] = again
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
        runs, character = self.runs, self.setting.state.cast[self.sheet(who).who]
        if reaction.cost and "reactions" in known(self.setting.state.turns).allowances:
            runs.spent["reactions"][self.cells(who)] += 1
        elif reaction.cost:
            runs.actions[self.cells(who)] -= reaction.cost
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
            self._work.aims[-1].rolls = made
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
        aiming = self._work.aims[-1]
        return self.play.rolls.criticals(self.narrowed(known(aiming.rolls), aiming.world))

    def scaled(self, damage: int, critical: Critical) -> Ints:
        scaled = [self.rules.scaled(damage, one) if one else damage for one in CRITICALS]
        return np.array(scaled).take(self._criticals())

    def total(self, throw: Throw, where: Where) -> Iterator[Event]:
        if throw.shared_as is None:
            part = self.part(where)
            return _given(Total(cast("int", self._spread(part._thrown(throw), part))))
        whole = self.outermost
        if throw.shared_as not in self._work.totals:
            self._work.totals[throw.shared_as] = (
                np.zeros(len(whole.lanes), np.int64),
                np.zeros(len(whole.lanes), bool),
            )
        totals, have = self._work.totals[throw.shared_as]
        if some(new := ~have & self.mask_in(whole, where)):
            first = whole.part(new)
            totals[first.at], have[first.at] = first._thrown(throw, self), True
        return _given(Total(cast("int", self.narrowed(totals, whole))))

    def _thrown(self, throw: Throw, asker: Self | None = None) -> Ints:
        rules, source = self.rules, throw.job.source
        sheet = (asker or self).sheet(source) if source and names_in(throw.formula) else None
        formula = bound(throw.formula, sheet)
        criticals = self._criticals() if throw.critical else None
        if (
            criticals is None
            or rules.critical_dice == 1
            or not some(is_high := criticals == CRITICALS.index("high"))
        ):
            totals = self._rolled(self.lanes, formula)
        else:
            totals = np.empty(len(self.lanes), np.int64)
            for critical, at in (("high", places(is_high)), (None, places(~is_high))):
                if len(at):
                    totals[at] = self._rolled(self.lanes.take(at), formula_of(formula, critical, None, rules))
        if throw.purpose != "damage" or (
            is_transparent(rules) and not (throw.critical and rules.rolls.damage)
        ):
            return totals  # Damage below 0 is taken as 0 when it falls.
        kinds = np.zeros_like(totals) if criticals is None else criticals

        def scaled(at: int) -> int:
            return rules.scaled(int(totals[at]), CRITICALS[kinds[at]])

        return self.setting.lookups[Throw](scaled, kinds, totals, sizes=[len(CRITICALS)])

    def _rolled(self, lanes: Ints, formula: str) -> Ints:
        dice = LaneDice(self.runs.positions.take(lanes))
        totals = dice.total(parse_amount(formula))
        self.runs.positions[lanes] = dice.positions
        self.runs.count_effort(1, dice.count)
        return totals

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
                aiming = self._answered()
                aiming.cancelled = aiming.cancelled | self.mask_in(aiming.world, where)
            case ConditionStarted():
                self.part(where)._started(event)
            case _:
                pass
        return event

    def _harmed(self, event: Harmed, where: Where) -> None:
        runs, cells, source = self.runs, among(self.cells(event.who), where), self._work.aims[-1].job.source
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

    def _started(self, event: ConditionStarted) -> None:
        setting, terms = self.setting, replace(event, who="", source=None)
        columns, sizes = [self.guises(event.who)], [setting.guises.count, self.runs.rows]
        if event.source is not None and has_use_for_source(event):
            columns.append(self.rows(event.source))

        def changed(at: int) -> int:
            source = setting.names[columns[1][at]] if columns[1:] else None
            return setting.changed(columns[0][at], _bearing, replace(terms, source=source))

        guises = setting.lookups[terms, len(columns)](changed, *columns, sizes=sizes[: len(columns)])
        self.runs.put_guises(self.cells(event.who), guises)
        self.runs.count_effort(1)  # For the event that will end it.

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
            self._work.aims[-1].blows.append(Blow(self, harm, where))


def _own(number: Any, where: Where) -> Any:
    """A `Number` in the lanes `where`."""
    return among(number, where) if where.ndim and np.ndim(number) else number


def _given(value: object) -> Any:
    """A value as the port tells one: after events, of which lanes have none."""
    return value
    yield


def price_for(character: Character, ability: Ability) -> Price:
    return tuple((resource.name, amount) for resource, amount in owed_for(character, ability).items())


def reactions_to_a_hit(
    table: Table, character: Character
) -> tuple[Sequence[tuple[Ability, Auto]], Joined | None]:
    """A character's reactions, with their sheet, since a job's source must have the same one in every lane."""
    if not (own := TableWorld(table).reactions_to_a_hit(character.name)):
        return (), None
    return own, replace(character.sheet, who="")


def _price_of_reacting(table: Table, character: Character, name: str) -> Price | None:
    """What a reaction uses, or None if the character could not make it whatever they had left."""
    if (reaction := find_named(name, reactions_of(table.state, character))) is None:
        return None
    try:
        check_able(table, character)
        check_can_make(table, character, reaction)
        return price_for(character, reaction)
    except Refused:
        return None


def _can_aim(table: Table, who: str, name: str, target: str) -> bool:
    character = table.state.cast[who]
    try:
        reaction = find_named(name, reactions_of(table.state, character))
        return reaction is not None and bool(aims_of_reaction(table, character, reaction, target))
    except Refused:
        return False


def _does_something(
    table: Table, character: Character, rule: Question[Events], arguments: tuple[Hashable, ...]
) -> bool:
    return any(True for _ in rule(table, character, *arguments))


def _bearing(table: Table, character: Character, condition: ConditionStarted) -> Events:
    yield replace(condition, who=character.name)
