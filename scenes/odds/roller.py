"""The rolls that `finish` would make in a challenge, as it stands or as it might come to stand."""

from collections.abc import Iterable
from typing import Any, cast

from msgspec.structs import replace

from ...events import RollEvent, Tested
from ...projections import Challenge
from ..commands import Finish, Tactic, Test
from ..refusals import Refused
from ..rules.finish import MAX_ROLLS, tactics_of
from ..rules.rolling import plan_test
from ..rules.table import Table, Withheld
from .answers import Ending
from .budget import Budget
from .falls import Falls, falls
from .question import with_challenge
from .refusals import NoOdds

AT_THE_LIMIT = Ending("open", stop=f"it makes at most {MAX_ROLLS:,} rolls.")

_PLAINLY = Tactic()


def stopped(who: str, refusal: Refused, *, made: bool) -> Ending:
    """As in `finish`: a refused roll leaves the challenge open, or refuses the step if none was `made`."""
    if not made or isinstance(refusal, NoOdds):
        raise refusal
    return Ending("open", stop=f"it cannot roll for {who}: {refusal}")


class Roller:
    def __init__(self, table: Table, command: Finish, budget: Budget) -> None:
        self.table, self.budget = table, budget
        self.challenge = table.challenge_in_play(command.challenge)
        self.kind = table.kind(self.challenge)
        self._tactics = tactics_of(table, self.challenge, command)
        self._plain: Test | None = None

    def tactic(self, who: str) -> Tactic:
        return self._tactics.get(who, _PLAINLY)

    def plan(self, who: str, **changes: Any) -> Tested:
        """Their roll without its faces, were the challenge changed like this. The rules may refuse it."""
        table = with_challenge(self.table, replace(self.challenge, **changes)) if changes else self.table
        self.budget.spend(40)
        roll = plan_test(table, self._test(who))
        if roll.hidden and roll.nd is None:
            raise Withheld
        return roll

    def _test(self, who: str) -> Test:
        """All who have no fields of their own share one command, since validating it is the slow part."""
        shared = who not in self._tactics
        if shared and self._plain is not None:
            return self._plain.model_copy(update={"who": who})
        test = cast("Test", self.table.rules.automatic(self.table, self.challenge, who, self.tactic(who)))
        if shared:
            self._plain = test
        return test

    def falls(self, roll: RollEvent) -> Falls:
        return falls(self.table, roll, self.budget)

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


def turn_from(challenge: Challenge, waiting: tuple[str, ...], seat: int) -> list[str]:
    """Those who are waited for, in the order in which `finish` comes to them from a seat."""
    who, due = challenge.terms.who, set(waiting)
    return [name for name in who[seat:] + who[:seat] if name in due]
