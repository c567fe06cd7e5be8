"""The rolls that `finish` would make in a challenge, as it stands or as it might come to stand."""

from collections.abc import Callable, Iterable
from typing import Any, cast

from msgspec.structs import replace

from ...events import RollEvent, Standing, Tested
from ...projections import Challenge
from ...projections.fold import evolve
from ..commands import Finish, Test
from ..refusals import Refused
from ..rules.common.finish import MAX_ROLLS, command_for, finish, tactics_of
from ..rules.common.rolling import attempt, plan_test
from ..rules.engine.kind import Progress, Rolls
from ..rules.engine.rule_set import Table
from ..rules.engine.stage import Withheld
from .answers import AT_THE_LIMIT, Ending
from .budget import Budget, NoOdds
from .faces import Falls, falls, verdicts
from .question import draft, with_challenge
from .sampler import Sampler


def stopped(who: str, refusal: Refused, *, made: bool) -> Ending:
    """As in `finish`: a refused roll leaves the challenge open, or refuses the step if none was `made`."""
    if not made or isinstance(refusal, NoOdds):
        raise refusal
    return Ending("open", stop=str(NoOdds.words("stop-refused", who=who, why=refusal)))


def rehearsal(table: Table, sampler: Sampler) -> Table:
    """A table of its own to play runs out on."""
    state = draft(table.state, set())
    state.piles_seen_at = -1  # Whoever lays out a run shuffles the piles.
    return Table(state, table.rules, sampler)


class Finishing:
    def __init__(self, table: Table, command: Finish, budget: Budget) -> None:
        self.table, self.budget, self._command = table, budget, command
        self.challenge = table.challenge_in_play(command.challenge)
        self.kind = table.kind(self.challenge)
        self._tactics = tactics_of(table, self.challenge, command)
        self._plain: Test | None = None

    def as_if(self, **changes: Any) -> Table:
        """The table, were the challenge changed like this."""
        return with_challenge(self.table, replace(self.challenge, **changes)) if changes else self.table

    def plan(self, who: str, **changes: Any) -> Tested:
        """Their roll without its faces. The rules may refuse it."""
        self.budget.spend(40)
        return _with_its_nd(plan_test(self.as_if(**changes), self._test(who)))

    def _test(self, who: str) -> Test:
        """All who have no fields of their own share one command, since validating it is the slow part."""
        shared = who not in self._tactics
        if shared and self._plain is not None:
            return self._plain.model_copy(update={"who": who})
        test = cast("Test", command_for(self.table, self.challenge, who, self._tactics.get(who)))
        if shared:
            self._plain = test
        return test

    def plan_each(
        self, order: Iterable[str], *, begun: bool = False, **changes: Any
    ) -> tuple[dict[str, Tested], Ending | None]:
        """The rolls of these participants up to the first that is refused, and how that stops the step."""
        plans: dict[str, Tested] = {}
        for who in order:
            try:
                plans[who] = self.plan(who, **changes)
            except Refused as refusal:
                return plans, stopped(who, refusal, made=begun or bool(plans))
        return plans, None

    def made_at(self, table: Table, who: str) -> RollEvent:
        """The roll that they would make at another table, where it needs no die."""
        command = command_for(table, self.challenge, who, self._tactics.get(who))
        return _with_its_nd(cast("Tested", next(attempt(table, command))))

    def falls(self, roll: RollEvent) -> Falls:
        return falls(self.table, roll, self.budget)

    def verdicts(self, roll: RollEvent) -> Falls:
        return verdicts(self.table, roll, self.budget)

    def advance(self, standing: Standing, who: str, rolls: Rolls) -> Progress[Standing]:
        return self.kind.advance(standing, self.table.contribution(self.challenge, standing, who, rolls))

    def rehearsed(self, table: Table, lay_out: Callable[[], None] | None = None) -> tuple[Ending, int]:
        """Play it out at a `rehearsal`, and take it back. It gives the ending and the number of rolls."""
        with table.state.undo.trial():
            return self._played_out(table, lay_out)

    def _played_out(self, table: Table, lay_out: Callable[[], None] | None) -> tuple[Ending, int]:
        state = table.state
        if lay_out is not None:
            lay_out()
        for event in finish(table, self._command):
            evolve(state, event)
            if isinstance(event, Tested):
                _with_its_nd(event)
        challenge, made = state.challenges[self.challenge.id], len(state.rolls)
        first = state.turns.seats[0] if state.turns and state.turns.challenge == challenge.id else None
        unended = AT_THE_LIMIT if made == MAX_ROLLS else Ending("open")
        ending = (
            unended if challenge.outcome is None else Ending(challenge.outcome, challenge.winner or first)
        )
        return ending, made


def _with_its_nd(roll: Tested) -> Tested:
    if roll.hidden and roll.nd is None:
        raise Withheld
    return roll


def turn_from(challenge: Challenge, waiting: tuple[str, ...], seat: int) -> list[str]:
    """Those who are waited for, in the order in which `finish` comes to them from a seat."""
    who, due = challenge.terms.who, set(waiting)
    return [name for name in who[seat:] + who[:seat] if name in due]
