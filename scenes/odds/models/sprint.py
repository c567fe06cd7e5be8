"""A6: an `extended` test whose rolls are all alike, in closed form.

It ends at so many successes or so many failures, whichever come first, so each ending is a sum of negative
binomial terms. That takes time by the length of the race, where its chain takes time by the square.
"""

from dataclasses import dataclass
from fractions import Fraction
from math import comb
from typing import NamedTuple

from ....events import RollEvent
from ...rules.finish import MAX_ROLLS
from ..answers import Ending
from ..budget import Budget
from ..falls import merged, verdicts
from ..roller import AT_THE_LIMIT, Roller
from .chain import Chain
from .model import Model, Solution
from .race import race


class _Track(NamedTuple):
    ways: int
    """In which a roll moves it."""
    length: int
    ending: Ending


@dataclass(frozen=True, slots=True)
class Sprint:
    tracks: tuple[_Track, _Track]
    chain: Chain
    """The same race, roll by roll."""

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


def extended(roller: Roller) -> Model:
    challenge = roller.challenge
    if challenge.terms.form != "fixed-skill" or challenge.tries:
        return race(roller)
    [who] = challenge.terms.who
    match merged(verdicts(roller.table, roller.plan(who)), lambda roll: roll.outcome):
        case [one, other]:
            return Sprint((_track(roller, who, *one), _track(roller, who, *other)), race(roller))
        case _:
            return race(roller)


def _track(roller: Roller, who: str, ways: int, roll: RollEvent) -> _Track:
    """Ask the rule how many of this roll would end the challenge, and how."""
    standing, rolls = roller.challenge.standing, {who: roll}
    for made in range(1, MAX_ROLLS + 1):
        standing, outcome, _ = roller.kind.advance(roller.table, roller.challenge, standing, who, rolls)
        if outcome is not None:
            return _Track(ways, made, Ending(outcome))
    return _Track(ways, MAX_ROLLS + 1, AT_THE_LIMIT)
