"""Challenges that count successes: `single`, `extended`, `timed` and `collective`."""

from collections.abc import Hashable
from math import comb
from typing import Any, NamedTuple

from msgspec.structs import replace

from ....events import RollEvent, Standing
from ....projections import UNSEEN, approach_key
from ...rules.engine.stage import Withheld
from ...rules.finish import MAX_ROLLS
from ...rules.kinds.one_round import collective_outcome
from ..answers import AT_THE_LIMIT, Ending
from ..budget import Budget
from ..distributions import verdicts
from ..finishing import Finishing
from ..models.model import Chain, Model, Move
from ..models.walk import Memory, Tried, Walk
from ..throws import Distribution, merged


class Race(Walk):
    """A walk that keeps only the verdict of each roll, and plans the same roll at any standing of one ND."""

    def distribution(self, changes: dict[str, Any], roll: RollEvent) -> Distribution:
        return merged(verdicts(self.finishing.table, roll, self.finishing.budget), self.verdict)

    def verdict(self, roll: RollEvent) -> Hashable:
        return roll.outcome

    def bearing_on_plans(self, standing: Standing) -> Hashable:
        return self.finishing.nd_at(standing)

    def methods_after(self, memory: Memory, who: str, roll: RollEvent) -> Memory:
        return memory

    def tried_after(self, tried: Tried, roll: RollEvent) -> Tried:
        return tried


class _Timed(Race):
    def verdict(self, roll: RollEvent) -> Hashable:
        return roll.outcome, roll.critical

    def forget(self, standing: Standing) -> Standing:
        """Drop the failures, and the time if there is no deadline. They end nothing (D4)."""
        endless = self.finishing.challenge.terms.deadline is None
        return replace(standing, failures=0, elapsed=0 if endless else standing.elapsed)


class _Alternatives(Race):
    """An extended test whose alternatives depend on what was tried, and on the successes so far (A7, A8)."""

    def bearing_on_plans(self, standing: Standing) -> Hashable:
        return standing.successes

    def tried_after(self, tried: Tried, roll: RollEvent) -> Tried:
        """Note only the main skill's first success. Each other outcome would multiply the positions."""
        approach, is_success = approach_key(roll.attribute, roll.skill), self.finishing.kind.is_success
        is_main = approach == approach_key(None, self.finishing.challenge.terms.skill)
        if UNSEEN in tried and not is_main:
            raise Withheld
        outcomes = (*tried.get(approach, ()), roll.outcome or "") if is_main else ()
        return tried | {approach: tuple(filter(is_success, outcomes))[:1]}


def single(finishing: Finishing) -> Model:
    return Race(finishing).chain(loops=False)


def timed(finishing: Finishing) -> Model:
    return _Timed(finishing).chain(loops=finishing.challenge.terms.deadline is None)


def extended(finishing: Finishing) -> Model:
    challenge, terms = finishing.challenge, finishing.challenge.terms
    if terms.form != "fixed-skill":
        return _Alternatives(finishing).chain(loops=False)
    if (
        challenge.tries
        or finishing.has_passing_conditions
        or (challenge.stipulated and challenge.stipulated.nds)
    ):
        return Race(finishing).chain(loops=False)
    succeeds, fails = _success_and_failure(finishing, finishing.plan(terms.who[0]))
    successes = _Track(succeeds, (terms.successes or 0) - challenge.successes, Ending("success"))
    failures = _Track(fails, (terms.failures or 0) - challenge.failures, Ending("failure"))
    return _negative_binomial(successes, failures, finishing.budget)


class _Track(NamedTuple):
    ways: int
    """The ways in which a roll moves the track."""
    length: int
    ending: Ending


def _negative_binomial(first: _Track, second: _Track, budget: Budget) -> Model:
    """A race of like rolls in closed form. Its cost grows with the length, and the walk's with the square."""
    sides, longest = first.ways + second.ways, min(MAX_ROLLS, first.length + second.length - 1)
    budget.spend(longest * (2 + longest * sides.bit_length() // 50))
    moves: list[Move] = []
    for own, other in ((first, second), (second, first)):
        for others in range(min(other.length, longest - own.length + 1)):
            made = own.length + others
            ways = comb(made - 1, others) * own.ways**own.length * other.ways**others
            moves.append((ways * sides ** (longest - made), made, own.ending))
    unended = sides**longest - sum(ways for ways, _, _ in moves)
    return Chain.of_one([*moves, (unended, MAX_ROLLS, AT_THE_LIMIT)])


def collective(finishing: Finishing) -> Model:
    """Everyone rolls once, and only the number of successes counts (A9)."""
    challenge = finishing.challenge
    plans, stop = finishing.plan_each(challenge.waiting)
    if stop is not None:
        return Chain.of_one([(1, len(plans), stop)])
    finishing.budget.spend(len(plans) ** 2 // 2)
    by_successes = [1]
    for roll in plans.values():
        succeeds, fails = _success_and_failure(finishing, roll)
        pairs = zip([*by_successes, 0], [0, *by_successes], strict=True)
        by_successes = [as_many * fails + one_fewer * succeeds for as_many, one_fewer in pairs]
    lowest, size = (challenge.balance or 0) - len(plans), len(challenge.terms.who)
    return Chain.of_one(
        (ways, len(plans), Ending(collective_outcome(lowest + 2 * successes, size)))
        for successes, ways in enumerate(by_successes)
    )


def _success_and_failure(finishing: Finishing, roll: RollEvent) -> tuple[int, int]:
    """The ways in which a planned roll succeeds, and those in which it fails."""
    ways = [0, 0]
    for count, one in verdicts(finishing.table, roll, finishing.budget):
        ways[finishing.succeeds(one)] += count
    return ways[True], ways[False]
