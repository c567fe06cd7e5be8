"""Contests in which the best rank wins and those who tie roll again: an initiative, A4 and A5."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

from ....events import RollEvent, Standing
from ...refusals import Refused
from ...rules.engine.stage import known
from ...rules.finish import MAX_ROLLS
from ...rules.kinds.contests import rank_with_terms
from ...rules.kinds.initiative import Rounds
from ..answers import AT_THE_LIMIT, Ending
from ..budget import Budget, NoOdds
from ..finishing import Finishing
from ..models.model import Batch, Chain, Model, Solution
from ..sampler import Sampler
from ..throws import Distribution, merged
from .ties import Entrant, Rank, Ranks, Ties

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_STEADY = 0.95
"""Two rolls that each have one rank more often than this may go on tying to the limit of `finish`."""


@dataclass(frozen=True, slots=True)
class Contest:
    tiers: list[dict[str, Entrant]]
    """The participants who are level so far, best first."""
    waiting: int
    outcome: str
    every_tie: bool = False
    """True if ties below the first place are broken too."""
    failing: frozenset[Rank] = frozenset()
    """The ranks that end the contest as a failure if nobody does better in this round."""

    def solve(self, budget: Budget) -> Solution:
        ties = [Ties(tier, self.failing, budget) for tier in self.tiers]
        extra = sum(tier.extra_rolls(every_tie=self.every_tie) for tier in ties)
        if self.waiting + 2 * extra > MAX_ROLLS:  # The limit would no longer be out of reach.
            raise NoOdds("too-large")
        chances = {Ending(self.outcome, who): chance for who, chance in ties[0].winners().items()}
        return Solution(
            chances | {Ending("failure"): Fraction(1) - sum(chances.values())}, self.waiting + extra
        )

    def sample(self, runs: int, sampler: Sampler) -> Iterator[Batch]:
        """Sample with a row for each participant, whose key is their place and then their last rank."""
        import numpy as np

        seats = [(-place, who, one) for place, tier in enumerate(self.tiers) for who, one in tier.items()]
        winners = [Ending(self.outcome, who) for _, who, _ in seats]
        dice = (ranks for _, _, one in seats for ranks in one if isinstance(ranks, tuple))
        codes = {rank: code for code, rank in enumerate(sorted({rank for die in dice for rank, _ in die}))}
        failing = [codes[rank] for rank in self.failing]

        def rolled(ranks: Ranks, size: int) -> NDArray[np.int64]:
            return np.array([codes[rank] for rank, _ in ranks])[
                sampler.drawn([ways for _, ways in ranks], size)
            ]

        for size in sampler.sizes(runs, len(seats)):
            keys = np.stack([place * len(codes) + rolled(one.first, size) for place, _, one in seats])
            keys = keys[:, ~np.isin(keys.max(axis=0), failing)]
            failed = size - keys.shape[1]
            endings, rolls = Counter({Ending("failure"): failed}), failed * self.waiting
            made = np.full(size - failed, self.waiting)
            while made.size:
                places, tied = _places(keys) if self.every_tie else _leaders(keys)
                more = tied.sum(axis=0)
                made += more
                over, cut_off = more == 0, made > MAX_ROLLS
                endings += sampler.tally(winners, keys[:, over].argmax(axis=0))
                endings[AT_THE_LIMIT] += int(cut_off.sum())
                rolls += int(made[over].sum()) + MAX_ROLLS * int(cut_off.sum())
                going = ~(over | cut_off)
                keys, tied, made = places[:, going] * len(codes), tied[:, going], made[going]
                for row in np.flatnonzero(tied.any(axis=1)).tolist():
                    keys[row, tied[row]] += rolled(seats[row][2].tie_break(), int(tied[row].sum()))
            yield Batch(endings, rolls)


def initiative(finishing: Finishing) -> Model | None:
    terms = finishing.challenge.terms
    settings: Rounds = finishing.kind.settings_of(terms)
    if settings.ties != "bonus":
        return _best_rank(finishing, lambda roll: (known(roll.rank),), "ordered")
    seats = {who: -seat for seat, who in enumerate(terms.standing.waiting)}  # Whoever is listed first (G9).
    return _best_rank(
        finishing, lambda roll: (*settings.rank_of(roll), seats[known(roll.who)]), "ordered", can_tie=False
    )


def duel(finishing: Finishing) -> Model | None:
    return _best_rank(finishing, rank_with_terms, "won")


def competitive(finishing: Finishing) -> Model | None:
    return _best_rank(finishing, rank_with_terms, "won", is_judged=not finishing.challenge.standing.tiers)


def _best_rank(
    finishing: Finishing,
    rank_of: Callable[[RollEvent], Rank],
    outcome: str,
    *,
    is_judged: bool = False,
    can_tie: bool = True,
) -> Model | None:
    """Model a contest. If it `is_judged` and not ranked, nobody wins unless someone succeeds at first.

    Returns None if a failure can rank as high as a success, if ties may well outlast `finish`, or if
    someone's tie-breaks are not all alike.
    """
    challenge = finishing.challenge
    plans, stop = finishing.plan_each(challenge.waiting)
    if stop is not None:
        return Chain.of_one([(1, len(plans), stop)])
    if can_tie and finishing.has_passing_conditions and len(plans) < len(challenge.terms.standing.waiting):
        return None
    failing, succeeding, steady = set[Rank](), set[Rank](), set[str]()

    def ranks(rolls: Distribution) -> Ranks:
        return tuple(sorted((rank_of(roll), ways) for ways, roll in merged(rolls, rank_of)))

    def entrant(who: str) -> Entrant:
        rolls = finishing.rolls_of(who, plans)
        for _, roll in rolls if is_judged else ():
            (succeeding if finishing.succeeds(roll) else failing).add(rank_of(roll))
        if not can_tie:
            return Entrant(ranks(rolls), ())
        used_up = finishing.used_up_by(plans[who]) if who in plans else ()
        first = {who: challenge.first.get(who) or plans[who]}
        try:
            plan = finishing.plan(
                who, standing=Standing((who,), tiers=((who,),)), first=first, tries={}, used_up=used_up
            )
        except NoOdds:
            raise
        except Refused as refusal:
            return Entrant(ranks(rolls), NoOdds("no-tie-break", who=who, why=refusal))
        again = ranks(finishing.roll_distribution(plan))
        if max(ways for _, ways in again) / sum(ways for _, ways in again) > _STEADY:
            steady.add(who)
        return Entrant(ranks(rolls), again)

    placed = Entrant((((), 1),), ())
    tiers = [
        {who: entrant(who) if len(tier) > 1 else placed for who in tier}
        for tier in challenge.standing.tiers or (challenge.terms.standing.waiting,)
    ]
    if len(steady) > 1 or (failing and succeeding and max(failing) >= min(succeeding)):
        return None
    return Contest(
        tiers, len(plans), outcome, outcome == "ordered", frozenset(() if challenge.terms.ranked else failing)
    )


def _leaders(keys: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """1 for those in the lead and 0 for the rest, and who shares the lead."""
    import numpy as np

    leading: NDArray[np.bool_] = keys == keys.max(axis=0)
    return leading.astype(np.int64), leading & (leading.sum(axis=0) > 1)


def _places(keys: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """Everyone's place counted from the last, and who shares theirs."""
    import numpy as np

    order = keys.argsort(axis=0)
    same: NDArray[np.bool_] = np.diff(np.take_along_axis(keys, order, axis=0), axis=0) == 0
    as_previous, as_next = np.pad(same, ((1, 0), (0, 0))), np.pad(same, ((0, 1), (0, 0)))
    places, tied = np.empty_like(keys), np.empty(keys.shape, np.bool_)
    np.put_along_axis(places, order, np.cumsum(~as_previous, axis=0), axis=0)
    np.put_along_axis(tied, order, as_previous | as_next, axis=0)
    return places, tied
