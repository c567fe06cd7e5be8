"""A world in which a step stops before each roll, and is then told how that roll fell."""

from collections import Counter
from collections.abc import Hashable, Sequence
from copy import copy
from typing import NamedTuple, cast

from msgspec.structs import replace

from ....events import Ability, Damaged, Rolled, RollEvent, Waiting
from ....events.abilities import every_consequence
from ....events.agenda import Job
from ....text.messages import Message
from ...commands import Play
from ...dice.amounts import parse_amount
from ...dice.sources import AllOnes
from ...rules.common.abilities import names_rolled
from ...rules.common.rolling import used_up_by
from ...rules.consequences.calling import Stop, make_check
from ...rules.consequences.port import Cases, Check, Result, Told
from ...rules.consequences.table_world import TableWorld, result_of
from ...rules.engine.rule_set import Table
from ...rules.engine.stage import Withheld
from ..budget import Budget, CutOff, NoOdds
from ..distributions import before_bonus_dice, every_throw, roll_distribution, rolled, verdicts
from ..file_rolls import rejudges_by_total
from ..formulas import Totals, totals_of
from ..kinds.cards import check_could_hold
from ..sampler import Sampler
from ..throws import Distribution, merged

Fallen = RollEvent | int
"""How a roll fell: a whole test or save, or the total of a formula."""

_PAUSE = Waiting("", "test")


class Crowd(NamedTuple):
    """The runs of a simulation that have come the same way."""

    runs: int
    sampler: Sampler


class ForkingWorld(TableWorld):
    """After a stop, `wanted` is the check or the formula to roll. Set `fallen`, and do the task anew.

    A reaction that would be asked for is passed, and nobody is waited for to make their own roll.
    """

    def __init__(self, table: Table, budget: Budget, *, general: bool) -> None:
        super().__init__(table)
        self.wanted: Check | str | None = None
        self.fallen: Fallen | None = None
        self.picks: list[Fallen] = []
        """How the dice fall that pick the first targets. They come before the step has a task to do anew."""
        self.assumed: dict[tuple[str, str], Message] = {}
        """What was taken for granted about someone's choice, in any branch."""
        self._budget, self._general = budget, general
        self._totals: dict[str, Totals] = {}

    def ask(self, who: str, job: Job, answers: str, choices: Sequence[Ability]) -> Ability | None:
        if self.table.given.answer is not None:
            return super().ask(who, job, answers, choices)
        self._assume("passes", who)
        return None

    def check(self, check: Check, where: bool) -> Told[Cases[Result]]:
        roll = cast("RollEvent", self._fallen(check))
        yield roll
        yield from used_up_by(self.table, roll)
        return ((result_of(roll), where),)

    def thrown(self, planned: Damaged | Rolled, formula: str, typed: list[int] | None) -> Damaged | Rolled:
        if typed is not None:
            return super().thrown(planned, formula, typed)
        return replace(planned, total=self.picks.pop(0) if self.picks else self._fallen(formula))

    def _fallen(self, wanted: Check | str) -> Fallen:
        fallen, self.fallen = self.fallen, None
        if fallen is None:
            self.wanted = wanted
            raise Stop(_PAUSE)
        return fallen

    def _assume(self, what: str, who: str) -> None:
        self.assumed[what, who] = NoOdds.words(f"assumed-{what}", who=who)

    def branches(self, wanted: Check | str, crowd: Crowd | None) -> Sequence[tuple[int, Fallen]]:
        """How a roll can fall, each after its number of ways, or of the runs of a `crowd` that go so."""
        if not isinstance(wanted, str):
            return self._rolls(wanted, crowd)
        formula = parse_amount(wanted)
        if crowd is not None:  # The formula is really rolled, so that none is cut off or too large.
            ways = Counter(formula.roll(crowd.sampler.roll).total for _ in range(crowd.runs))
        else:
            if wanted not in self._totals:
                self._totals[wanted] = totals_of(formula, self._budget)
            ways = self._totals[wanted].ways
        return [(count, total) for total, count in ways.items()]

    def cut_off(self, formula: str) -> CutOff | None:
        """How far the exploding dice of a formula were followed, if it has any."""
        return self._totals[formula].cut_off if formula in self._totals else None

    def _rolls(self, check: Check, crowd: Crowd | None) -> Distribution:
        table, roll = self.table, self._plan(check)
        if table.given.faces is not None:
            return [(1 if crowd is None else crowd.runs, roll)]
        # A reaction to a hit may judge its total again, or be rolled against it.
        by_total = (
            check.target is not None
            and check.job.kind != "reaction"
            and self.reactions_to_a_hit(check.target)
        )
        by_all = by_total and (self._general or not rejudges_by_total(self.rules))
        by_dice = any(names_rolled([*every_consequence(part.then)]) for part in check.job.parts)
        scales = not check.is_save and self.rules.criticals_scale_damage

        def bearing(one: RollEvent) -> Hashable:
            if by_all:
                return one.outcome, one.critical, one.kept, one.terms, one.faces
            if by_total:
                return one.outcome, one.critical, one.total, one.under, by_dice and one.kept
            return one.outcome, scales and one.critical, by_dice and one.kept

        roll = before_bonus_dice(table, roll)
        distribution = (
            every_throw if self._general else roll_distribution if by_total or by_dice else verdicts
        )
        if crowd is None:
            return merged(distribution(table, roll, self._budget), bearing)
        try:
            possible = merged(distribution(table, roll, Budget(100 * crowd.runs)), bearing)
        except NoOdds:
            drawing = Table(self.state, self.rules, crowd.sampler)
            return merged(((1, rolled(drawing, roll)) for _ in range(crowd.runs)), bearing)
        counts = crowd.sampler.split(crowd.runs, [ways for ways, _ in possible])
        return [(count, one) for count, (_, one) in zip(counts, possible, strict=True) if count]

    def _plan(self, check: Check) -> RollEvent:
        """The roll that the rules would make, with any faces or cards that were given for it."""
        given = self.table.given
        if self.rules.attempt is Play:
            if any(roll.who == check.who and roll.cards is not None for roll in self.state.rolls):
                raise NoOdds("plays-twice", who=check.who)
            if given.answer is None and (given.play is None or check.target is None):
                self._assume("best-card", check.who)
            # A physical deck's typed draws have no bearing on a play's chances.
            given.answer = given.answer and given.answer.model_copy(update={"draws": None})
            given.play = given.play and {**given.play, "draws": None}
        table = copy(self.table)
        table.dice, table.unattended = AllOnes(), True
        roll = cast("RollEvent", next(make_check(table, check)))
        if self.rules.cards:
            check_could_hold(table, roll)
        if roll.hidden and roll.nd is None:
            raise Withheld
        return roll
