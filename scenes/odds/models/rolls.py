"""The models of one step's rolls: the outcome of a test, and the total of a formula."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, Self

from ....events import RollEvent
from ...commands import Play, Roll
from ...dice.arithmetic import Formula
from ...dice.formula import parse_formula, typed_rolls
from ...dice.sources import AllOnes
from ...lines.line import quoted
from ...rules.common.rolling import has_outcome, judged
from ...rules.decide import decide
from ...rules.engine.rule_set import Table
from ...rules.engine.stage import Withheld, known
from ..answers import Ending
from ..budget import Budget, NoOdds
from ..distributions import before_bonus_dice, every_throw, own_model, verdicts
from ..formulas import Totals, totals_of
from ..kinds.cards import as_if_dealt, check_could_hold
from ..question import OneRoll, Question
from ..sampler import Sampler
from ..throws import Distribution
from .model import Batch, Chain, Model, Solution, slow_sizes


class _Outcomes(NamedTuple):
    """The ways of each outcome of one roll."""

    ways: dict[str, int]

    def solve(self, budget: Budget) -> Solution:
        all_ways = sum(self.ways.values())
        return Solution({Ending(outcome): Fraction(ways, all_ways) for outcome, ways in self.ways.items()}, 1)

    def sample(self, runs: int, sampler: Sampler) -> Iterator[Batch]:
        counts = sampler.split(runs, list(self.ways.values()))
        yield Batch(Counter(dict(zip(map(Ending, self.ways), counts, strict=True))), runs)


def one_roll(question: Question, command: OneRoll, budget: Budget) -> Model:
    found: dict[str, int] = {}
    for ways, roll in _distribution(question, command, budget):
        outcome = known(roll.outcome)
        found[outcome] = found.get(outcome, 0) + ways
    return _Outcomes(found)


def _distribution(question: Question, command: OneRoll, budget: Budget) -> Distribution:
    table, roll = planned(question, command)
    if command.faces is not None:
        return [(1, judged(table, roll))]
    return (every_throw if question.general else verdicts)(table, roll, budget)


def planned(question: Question, command: OneRoll) -> tuple[Table, RollEvent]:
    """The roll that the rules would make, with any faces that were typed in."""
    table = question.table
    if isinstance(command, Play) and (prepare := own_model(table, "play")) is not None:
        table, command = prepare(table, command)
    elif isinstance(command, Play) and (dealt := as_if_dealt(table)).options != table.options:
        table, command = dealt, command.model_copy(update={"draws": None})
    # A rule makes every check before its roll, and changes nothing itself. An action may be paid first.
    events = decide(Table(table.state, table.rules, AllOnes()), command)
    roll = next(event for event in events if isinstance(event, RollEvent))
    if table.rules.cards:
        check_could_hold(table, roll)
    if roll.hidden and question.viewer is not None and (roll.challenge or roll.target) is None:
        raise Withheld
    if roll.hidden and roll.nd is None:
        raise Withheld
    if not has_outcome(table, roll):
        raise NoOdds("no-own-outcome", challenge=quoted(roll.challenge))
    return table, before_bonus_dice(table, roll) if command.faces is None else roll


@dataclass(frozen=True, slots=True)
class FormulaRolls:
    formula: Formula
    times: int
    typed: Totals | None

    @classmethod
    def of(cls, question: Question, command: Roll) -> Self:
        table = question.table
        if Roll in table.rules.commands:
            raise NoOdds("own-rule", do=command.do, rules=table.rules.name)
        next(decide(Table(table.state, table.rules, AllOnes()), command))  # Its checks come first.
        formula = parse_formula(command.dice)
        if command.faces is None:
            return cls(formula, command.times, None)
        typed = typed_rolls(formula, command.faces, command.times)
        return cls(formula, command.times, Totals(Counter(one.total for one in typed)))

    def solve(self, budget: Budget) -> Solution:
        totals = self.typed or totals_of(self.formula, budget)
        budget.spend(len(totals.ways) * 10)
        chain = Chain.of_one((ways, self.times, _total(total)) for total, ways in totals.ways.items())
        return chain.solve(budget)._replace(cut_off=totals.cut_off)

    def sample(self, runs: int, sampler: Sampler) -> Iterator[Batch]:
        """Really roll the formula, so that nothing is cut off and none is too large."""
        for size in slow_sizes(runs):
            yield Batch(Counter(map(_total, self._drawn(size, sampler))), size * self.times)

    def _drawn(self, crowd: int, sampler: Sampler) -> list[int]:
        if self.typed is None:
            return [self.formula.roll(sampler.roll).total for _ in range(crowd)]
        totals, ways = zip(*self.typed.ways.items(), strict=True)
        return [totals[at] for at in sampler.drawn(ways, crowd).tolist()]


def _total(total: int) -> Ending:
    return Ending(str(total), total=total)
