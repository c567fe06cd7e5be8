"""A6-A8: an `extended` test. One whose rolls are all alike has a closed form.

It ends at so many successes or so many failures, whichever come first, so each ending is a sum of negative
binomial terms. That takes time by the length of the race, where the walk takes time by the square.
"""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from math import comb
from typing import Any, NamedTuple

from msgspec.structs import replace

from ....events import RollEvent, Standing
from ....projections import UNSEEN, approach_key
from ...rules import Withheld
from ..models import (
    AT_THE_LIMIT,
    MAX_ROLLS,
    Batch,
    Budget,
    Chain,
    Ending,
    Falls,
    Finishing,
    Model,
    Race,
    Sampler,
    Solution,
    merged,
)


class _Outcomes(Race):
    """A critical counts for no more than any other roll."""

    def falls(self, changes: dict[str, Any], roll: RollEvent) -> Falls:
        return merged(self.finishing.verdicts(roll), lambda one: one.outcome)


class _Alternatives(_Outcomes):
    """A7 and A8: an alternative is allowed or refused by what was tried, and by the successes so far."""

    def bearing_on_plans(self, standing: Standing) -> Hashable:
        return standing.successes

    def tried_after(self, tried: dict[str, bool], roll: RollEvent) -> dict[str, bool]:
        """Only the main skill's success is noted. Noting every other would double the positions each time."""
        approach = approach_key(roll.attribute, roll.skill)
        is_main = approach == approach_key(None, self.finishing.challenge.terms.skill)
        if UNSEEN in tried and not is_main:
            raise Withheld
        return tried | {approach: tried.get(approach, False) or (is_main and roll.outcome == "success")}


class _Track(NamedTuple):
    ways: int
    """In which a roll moves it."""
    length: int
    ending: Ending


@dataclass(frozen=True, slots=True)
class _NegativeBinomial:
    tracks: tuple[_Track, _Track]

    def solve(self, budget: Budget) -> Solution:
        first, second = self.tracks
        sides, longest = first.ways + second.ways, min(MAX_ROLLS, first.length + second.length - 1)
        budget.spend(longest * (2 + longest * sides.bit_length() // 50))
        denominator, rolls_made = sides**longest, 0
        ended: dict[Ending, int] = {}
        for own, other in ((first, second), (second, first)):
            for others in range(min(other.length, longest - own.length + 1)):
                made = own.length + others
                ways = comb(made - 1, others) * own.ways**own.length * other.ways**others
                ways *= sides ** (longest - made)
                ended[own.ending] = ended.get(own.ending, 0) + ways
                rolls_made += ways * made
        if unended := denominator - sum(ended.values()):
            ended[AT_THE_LIMIT] = unended
        chances = {ending: Fraction(ways, denominator) for ending, ways in ended.items()}
        return Solution(chances, (rolls_made + unended * MAX_ROLLS) / denominator)

    def sample(self, runs: int, sampler: Sampler) -> Iterator[Batch]:
        """The runs that are as far along the first track roll together, in a binomial draw."""
        first, second = self.tracks
        crowds = sampler.zeros(min(first.length, MAX_ROLLS + 1) + 1)
        crowds[0], endings, rolls = runs, Counter[Ending](), 0
        for made in range(1, min(MAX_ROLLS, first.length + second.length - 1) + 1):
            rolls += runs - endings.total()
            moved = sampler.rng.binomial(crowds[:-1], first.ways / (first.ways + second.ways))
            crowds[:-1] -= moved
            crowds[1:] += moved
            for track, place in ((first, first.length), (second, made - second.length)):
                if 0 <= place < len(crowds):
                    endings[track.ending] += int(crowds[place])
                    crowds[place] = 0
        endings[AT_THE_LIMIT] = runs - endings.total()
        yield Batch(endings, rolls)


def extended(finishing: Finishing) -> Model:
    challenge = finishing.challenge
    terms = challenge.terms
    if terms.form != "fixed-skill":
        return _Alternatives(finishing).chain(loops=False)
    if challenge.tries:
        return _Outcomes(finishing).chain(loops=False)
    ways = {
        roll.outcome: count
        for count, roll in merged(finishing.verdicts(finishing.plan(terms.who[0])), lambda roll: roll.outcome)
    }
    successes = _Track(
        ways.get("success", 0), (terms.successes or 0) - challenge.successes, Ending("success")
    )
    failures = _Track(ways.get("failure", 0), (terms.failures or 0) - challenge.failures, Ending("failure"))
    return _NegativeBinomial((successes, failures))


class _Timed(Race):
    def forget(self, standing: Standing) -> Standing:
        """Failures end nothing, nor does time without a deadline. Without them, positions repeat."""
        endless = self.finishing.challenge.terms.deadline is None
        return replace(standing, failures=0, elapsed=0 if endless else standing.elapsed)


def timed(finishing: Finishing) -> Chain:
    return _Timed(finishing).chain(loops=finishing.challenge.terms.deadline is None)
