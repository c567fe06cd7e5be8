"""The models of one step's rolls: the outcome of a test, the total of a formula, the harm to a target."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

from ....events import Damaged, RollEvent
from ....events.rolls import Critical
from ....projections import Character
from ...commands import Attack, Damage, Help, Play, Roll, Test
from ...dice.arithmetic import Formula
from ...dice.formula import parse_formula, typed_rolls
from ...dice.sources import AllOnes
from ...lines.line import quoted
from ...rules.common.rolling import has_outcome, judged
from ...rules.consequences.changes import harm_to
from ...rules.decide import decide
from ...rules.engine.rule_set import Table
from ...rules.engine.stage import Withheld, known, sheet_of
from ..answers import Ending
from ..attacks import damage_critical, plan_attack, scaled_damage
from ..budget import Budget, NoOdds
from ..distributions import Distribution, every_throw, merged, own_model, verdicts
from ..formulas import Totals, totals_of
from ..kinds.cards import as_if_dealt, check_could_hold
from ..question import Question
from ..sampler import Sampler
from .model import Batch, Chain, Solution, slow_sizes


def one_roll(question: Question, command: Test | Play | Help, budget: Budget) -> Chain:
    found = merged(_distribution(question, command, budget), lambda one: one.outcome)
    return Chain.of_one((ways, 1, Ending(known(one.outcome))) for ways, one in found)


def _distribution(question: Question, command: Test | Play | Help, budget: Budget) -> Distribution:
    table, roll = planned(question, command)
    if isinstance(command, Play) or command.faces is not None:
        return [(1, judged(table, roll))]
    return (every_throw if question.general else verdicts)(table, roll, budget)


def planned(question: Question, command: Test | Play | Help) -> tuple[Table, RollEvent]:
    """The roll that the rules would make, with any faces on it."""
    table = question.table
    if isinstance(command, Play) and (prepare := own_model(table, "play")) is not None:
        table, command = prepare(table, command)
    elif isinstance(command, Play) and (dealt := as_if_dealt(table)).options != table.options:
        table, command = dealt, command.model_copy(update={"draws": None})
    # A rule makes every check before its first event, and changes nothing itself.
    roll = cast("RollEvent", next(decide(Table(table.state, table.rules, AllOnes()), command)))
    if table.rules.cards:
        check_could_hold(table, roll)
    if roll.hidden and question.viewer is not None and (roll.challenge or roll.target) is None:
        raise Withheld
    if roll.hidden and roll.nd is None:
        raise Withheld
    if not has_outcome(table, roll):
        raise NoOdds("no-own-outcome", challenge=quoted(roll.challenge))
    return table, roll


class _Case(NamedTuple):
    """One way for the step to go up to its formula."""

    ways: int
    rolls: int
    ending: Callable[[int], Ending] | Ending
    """A function of the formula's total, or the ending itself if the formula is not rolled."""


@dataclass(frozen=True, slots=True)
class FormulaRolls:
    cases: Sequence[_Case]
    formula: Formula | None
    typed: Totals | None

    def solve(self, budget: Budget) -> Solution:
        totals = self._totals(budget)
        return self._chain(totals, budget).solve(budget)._replace(cut_off=totals.cut_off)

    def sample(self, runs: int, sampler: Sampler) -> Iterator[Batch]:
        """Really roll the formula, so that nothing is cut off and none is too large."""
        for size in slow_sizes(runs):
            crowds = sampler.split(size, [case.ways for case in self.cases])
            for crowd, (_, rolls, ending) in zip(crowds, self.cases, strict=True):
                endings = (
                    [ending] * crowd
                    if isinstance(ending, Ending)
                    else map(ending, self._drawn(crowd, sampler))
                )
                yield Batch(Counter(endings), crowd * rolls)

    def _drawn(self, crowd: int, sampler: Sampler) -> list[int]:
        if self.typed is None:
            return [known(self.formula).roll(sampler.roll).total for _ in range(crowd)]
        totals, ways = zip(*self.typed.ways.items(), strict=True)
        return [totals[at] for at in sampler.drawn(ways, crowd).tolist()]

    def _totals(self, budget: Budget) -> Totals:
        return self.typed or (Totals({0: 1}) if self.formula is None else totals_of(self.formula, budget))

    def _chain(self, totals: Totals, budget: Budget) -> Chain:
        budget.spend(len(self.cases) * len(totals.ways) * 10)
        return Chain.of_one(
            (ways * count, rolls, ending if isinstance(ending, Ending) else ending(total))
            for ways, rolls, ending in self.cases
            for total, count in totals.ways.items()
        )


def formula_rolls(question: Question, command: Roll | Damage | Attack, budget: Budget) -> FormulaRolls:
    table = question.table
    if {type(command), *([Damage] if isinstance(command, Attack) else [])} & table.rules.commands.keys():
        raise NoOdds("own-rule", do=command.do, rules=table.rules.name)
    events = decide(Table(table.state, table.rules, AllOnes()), command)
    if isinstance(command, Attack):
        return _attack(question, command, budget)
    roll = cast("RollEvent", next(events))  # A rule makes every check before its first event.
    if isinstance(command, Roll):
        return _model([_Case(1, command.times, _total)], command.dice, command.faces, command.times)
    target = None if roll.target is None else table.character(roll.target)
    ending = _damage(table, None, roll.critical, target, cast("Damaged", roll).damage_type)
    return _model([_Case(1, 1, ending)], known(roll.formula), command.faces)


def _attack(question: Question, command: Attack, budget: Budget) -> FormulaRolls:
    table = question.table
    (used, _, test), target = plan_attack(table, command), table.character(command.target)
    cases: list[_Case] = []
    for ways, roll in merged(_distribution(question, test, budget), lambda one: (one.outcome, one.critical)):
        outcome, critical = known(roll.outcome), damage_critical(table, roll)
        ending = _damage(table, outcome, critical, target, used.type)
        if used.damage is None:
            cases.append(_Case(ways, 1, Ending(outcome)))
        elif table.rules.outcomes.get(outcome, 0) > 0:
            cases.append(_Case(ways, 2, ending))
        else:
            cases.append(_Case(ways, 1, _harmed(outcome, target, 0)))
    return _model(cases, used.damage, command.damage_faces)


def _model(cases: list[_Case], dice: str | None, faces: Sequence[int] | None, times: int = 1) -> FormulaRolls:
    formula = None if dice is None else parse_formula(dice)
    if formula is None or faces is None:
        return FormulaRolls(cases, formula, None)
    return FormulaRolls(
        cases, formula, Totals(Counter(one.total for one in typed_rolls(formula, faces, times)))
    )


def _total(total: int) -> Ending:
    return Ending(str(total), total=total)


def _damage(
    table: Table, outcome: str | None, critical: Critical | None, target: Character | None, kind: str | None
) -> Callable[[int], Ending]:
    sheet = None if target is None else sheet_of(target)

    def ending(total: int) -> Ending:
        total = scaled_damage(table, total, critical)
        if target is None or sheet is None:
            return _total(total)
        dealt = known(harm_to(sheet, total, kind).dealt)
        return _harmed(outcome or str(dealt), target, dealt)

    return ending


def _harmed(outcome: str, target: Character, dealt: int) -> Ending:
    down = None if target.health is None else dealt >= target.health.current
    return Ending(outcome, total=dealt, target=target.name, down=down)
