"""D2: one roll each, decided by `leaders`, for any number of participants.

Against one roll, a whole field comes down to its best total and whether it has no, one or more natural 20s.
So one field stands for all that agree in those, and the rule is asked about that one.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from math import prod

from ....events import RollEvent
from ...rules.d20.opposed import leaders
from ...rules.table import in_clear, known
from ..answers import Ending
from ..budget import Budget
from ..falls import Falls
from ..roller import Roller
from .chain import Chain
from .model import Model, Solution

Fields = dict[tuple[float, int], tuple[int, tuple[RollEvent, ...]]]
"""By best total and number of naturals: the ways in which they come about, and the rolls of one of those."""

NOBODY: Fields = {(float("-inf"), 0): (1, ())}


@dataclass(frozen=True, slots=True)
class Showdown:
    falls: dict[str, Falls]
    waiting: int

    def solve(self, budget: Budget) -> Solution:
        alike: defaultdict[object, list[str]] = defaultdict(list)
        for who, falls in self.falls.items():
            alike[tuple((ways, roll.total, roll.critical) for ways, roll in falls)].append(who)
        twins = {first: others for first, *others in alike.values()}
        fields = joined(NOBODY, (self.falls[who] for others in twins.values() for who in others), budget)
        all_ways = prod(sum(ways for ways, _ in falls) for falls in self.falls.values())
        chances: dict[Ending, Fraction] = {}
        for who, rivals in self._rivals(list(twins), fields, budget):
            wins = sum(ways for ways, rolls in met(self.falls[who], rivals, budget) if ahead(rolls) == [who])
            chances |= {Ending("won", one): Fraction(wins, all_ways) for one in (who, *twins[who])}
        return Solution(chances | {Ending("tie"): Fraction(1) - sum(chances.values())}, self.waiting)

    def _rivals(self, names: list[str], rest: Fields, budget: Budget) -> Iterator[tuple[str, Fields]]:
        """Each name with the fields of everyone else. Halving shares most of the work between them."""
        if len(names) == 1:
            yield names[0], rest
            return
        left, right = names[: len(names) // 2], names[len(names) // 2 :]
        for own, other in ((left, right), (right, left)):
            yield from self._rivals(own, joined(rest, (self.falls[who] for who in other), budget), budget)


def showdown(roller: Roller) -> Model:
    challenge = roller.challenge
    plans, stop = roller.plan_each(challenge.waiting)
    if stop is not None:
        return Chain.of_one([(1, len(plans), stop)])
    falls = {
        who: roller.falls(plans[who]) if who in plans else [(1, in_clear(challenge.latest[who]))]
        for who in challenge.terms.who
    }
    return Showdown(falls, len(plans))


def joined(fields: Fields, newcomers: Iterable[Falls], budget: Budget) -> Fields:
    for falls in newcomers:
        budget.spend(len(fields) * len(falls))
        before, fields = fields, {}
        for ways, roll in falls:
            total, natural = known(roll.total), roll.critical == "high"
            for (best, naturals), (count, rolls) in before.items():
                key = max(best, total), min(2, naturals + natural)
                so_far, example = fields.get(key) or (0, (*rolls, roll))
                fields[key] = so_far + count * ways, example
    return fields


def met(falls: Falls, rivals: Fields, budget: Budget) -> Iterator[tuple[int, dict[str, RollEvent]]]:
    """Each of one participant's rolls with each field, as everyone's rolls by name."""
    for count, rolls in rivals.values():
        budget.spend(len(falls) * (3 + len(rolls) // 5))
        others = {known(roll.who): roll for roll in rolls}
        for ways, roll in falls:
            yield count * ways, others | {known(roll.who): roll}


def ahead(rolls: dict[str, RollEvent]) -> list[str]:
    return leaders(tuple(rolls), rolls)
