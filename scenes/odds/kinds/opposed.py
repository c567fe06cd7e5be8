"""A `HighestWins` whose `leaders` looks only at totals and high criticals, for any number of participants.

Against one roll, a whole field comes down to its best total and whether it has no, one or more such naturals.
So one field stands for all that agree in those, and the rule is asked about that one.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from math import prod
from typing import cast

from ....events import RollEvent
from ...rules.engine.kind import Rolls
from ...rules.engine.stage import known
from ...rules.kinds.contests import HighestWins
from ..answers import Ending
from ..budget import Budget
from ..faces import Falls
from ..finishing import Finishing
from ..models.model import Batch, Chain, Model, Solution
from ..sampler import Sampler

Fields = dict[tuple[float, int], tuple[int, tuple[RollEvent, ...]]]
"""By best total and number of naturals: the ways in which they come about, and the rolls of one of those."""

NOBODY: Fields = {(float("-inf"), 0): (1, ())}


@dataclass(frozen=True, slots=True)
class _OneRollEach:
    falls: dict[str, Falls]
    waiting: int
    leaders: Callable[[Rolls], list[str]]

    def solve(self, budget: Budget) -> Solution:
        alike: defaultdict[object, list[str]] = defaultdict(list)
        for who, falls in self.falls.items():
            alike[tuple((ways, roll.total, roll.critical) for ways, roll in falls)].append(who)
        twins = {first: others for first, *others in alike.values()}
        fields = joined(NOBODY, (self.falls[who] for others in twins.values() for who in others), budget)
        all_ways = prod(sum(ways for ways, _ in falls) for falls in self.falls.values())
        chances: dict[Ending, Fraction] = {}
        for who, rivals in self._rivals(list(twins), fields, budget):
            wins = sum(
                ways for ways, rolls in met(self.falls[who], rivals, budget) if self.leaders(rolls) == [who]
            )
            chances |= {Ending("won", one): Fraction(wins, all_ways) for one in (who, *twins[who])}
        return Solution(chances | {Ending("tie"): Fraction(1) - sum(chances.values())}, self.waiting)

    def sample(self, runs: int, sampler: Sampler) -> Iterator[Batch]:
        """Runs are sorted by all that `leaders` looks at, and it is asked about one run of each sort."""
        import numpy as np

        names, falls = list(self.falls), list(self.falls.values())
        endings = [*(Ending("won", who) for who in names), Ending("tie")]
        total_of = [np.array([known(roll.total) for _, roll in one]) for one in falls]
        is_natural = [np.array([roll.critical == "high" for _, roll in one]) for one in falls]
        for size in sampler.sizes(runs, len(names)):
            faces = [sampler.drawn([ways for ways, _ in one], size) for one in falls]
            totals = np.stack([table[row] for table, row in zip(total_of, faces, strict=True)])
            naturals = np.stack([table[row] for table, row in zip(is_natural, faces, strict=True)])
            highest, natural = totals.argmax(axis=0), naturals.argmax(axis=0)
            shared = (totals == totals.max(axis=0)).sum(axis=0) > 1
            sorts = 4 * naturals.sum(axis=0).clip(max=2) + 2 * shared + (highest == natural)
            results = np.full(size, len(names))
            for sort in np.flatnonzero(np.bincount(sorts)).tolist():
                alike = sorts == sort
                run = int(alike.argmax())
                leading = self.leaders(
                    {who: falls[row][int(faces[row][run])][1] for row, who in enumerate(names)}
                )
                if len(leading) == 1:
                    results[alike] = (highest if leading == [names[highest[run]]] else natural)[alike]
            yield Batch(sampler.tally(endings, results), size * self.waiting)

    def _rivals(self, names: list[str], rest: Fields, budget: Budget) -> Iterator[tuple[str, Fields]]:
        """Each name with the fields of everyone else. Halving shares most of the work between them."""
        if len(names) == 1:
            yield names[0], rest
            return
        left, right = names[: len(names) // 2], names[len(names) // 2 :]
        for own, other in ((left, right), (right, left)):
            yield from self._rivals(own, joined(rest, (self.falls[who] for who in other), budget), budget)


def one_each(finishing: Finishing) -> Model:
    challenge = finishing.challenge
    plans, stop = finishing.plan_each(challenge.waiting)
    if stop is not None:
        return Chain.of_one([(1, len(plans), stop)])
    falls: dict[str, Falls] = {
        who: finishing.falls(plans[who]) if who in plans else [(1, challenge.latest[who])]
        for who in challenge.terms.who
    }
    return _OneRollEach(falls, len(plans), cast("HighestWins", finishing.kind).leaders)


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
