"""Contests in which the best rank wins and those who tie roll again: A4, A5 and R1."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from ....events import RollEvent, Standing
from ...refusals import Refused
from ...rules.attribute_dice.contests import rank
from ...rules.finish import MAX_ROLLS
from ...rules.table import known
from ..answers import Ending
from ..budget import Budget
from ..refusals import NoOdds
from ..roller import Roller
from .chain import Chain
from .model import Model, Solution
from .ties import Entrant, Rank, Ranks, Ties


@dataclass(frozen=True, slots=True)
class Contest:
    tiers: list[dict[str, Entrant]]
    """Those who are level so far, best first."""
    waiting: int
    outcome: str
    every_tie: bool = False
    """Whether ties below the first place are broken too."""
    failing: frozenset[Rank] = frozenset()
    """The ranks that end it as a failure if nobody does better in this round."""

    def solve(self, budget: Budget) -> Solution:
        ties = [Ties(tier, self.failing, budget) for tier in self.tiers]
        extra = sum(tier.extra_rolls(every_tie=self.every_tie) for tier in ties)
        if self.waiting + 2 * extra > MAX_ROLLS:  # The limit would no longer be out of reach.
            raise NoOdds("too-large")
        chances = {Ending(self.outcome, who): chance for who, chance in ties[0].winners().items()}
        return Solution(
            chances | {Ending("failure"): Fraction(1) - sum(chances.values())}, self.waiting + extra
        )


def contest(roller: Roller) -> Model:
    return _model(roller, rank, "won", every_tie=False)


def initiative(roller: Roller) -> Model:
    return _model(roller, lambda roll: (known(roll.total),), "ordered", every_tie=True)


def _model(roller: Roller, rank_of: Callable[[RollEvent], Rank], outcome: str, *, every_tie: bool) -> Model:
    challenge = roller.challenge
    plans, stop = roller.plan_each(challenge.waiting)
    if stop is not None:
        return Chain.of_one([(1, len(plans), stop)])
    failing: set[Rank] = set()
    can_fail = not (challenge.standing.tiers or challenge.terms.ranked)

    def ranks(falls: list[tuple[int, RollEvent]]) -> Ranks:
        ways: Counter[Rank] = Counter()
        for count, roll in falls:
            ways[rank_of(roll)] += count
        failing.update(rank_of(roll) for _, roll in falls if can_fail and roll.outcome == "failure")
        return tuple(sorted(ways.items()))

    def entrant(who: str) -> Entrant:
        now = ranks(roller.falls(plans[who]) if who in plans else [(1, challenge.latest[who])])
        first = {who: challenge.first.get(who) or plans[who]}
        try:
            again = roller.plan(who, standing=Standing((who,), tiers=((who,),)), first=first, tries={})
        except NoOdds:
            raise
        except Refused as refusal:
            return Entrant(now, NoOdds("no-tie-break", who=who, why=refusal))
        return Entrant(now, ranks(roller.falls(again)))

    placed = Entrant((((), 1),), ())
    tiers = [
        {who: entrant(who) if len(tier) > 1 else placed for who in tier}
        for tier in challenge.standing.tiers or (challenge.terms.who,)
    ]
    return Contest(tiers, len(plans), outcome, every_tie, frozenset(failing))
