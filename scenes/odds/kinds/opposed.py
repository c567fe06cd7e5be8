"""An `opposed` test in which everyone rolls once, and only ranks and high criticals count.

Against one roll, a whole field comes down to its best rank and whether it has no, one or more high criticals.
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
from ..finishing import Finishing
from ..models.model import Batch, Chain, Model, Solution
from ..sampler import Sampler
from ..throws import Distribution

Fields = dict[tuple[float, int], tuple[int, tuple[RollEvent, ...]]]
"""For each best rank and number of criticals: the ways in which they come about, and one set of rolls."""

NOBODY: Fields = {(float("-inf"), 0): (1, ())}


@dataclass(frozen=True, slots=True)
class _OneRollEach:
    distributions: dict[str, Distribution]
    waiting: int
    leaders: Callable[[Rolls], list[str]]

    def solve(self, budget: Budget) -> Solution:
        alike: defaultdict[object, list[str]] = defaultdict(list)
        for who, rolls in self.distributions.items():
            alike[tuple((ways, roll.rank, roll.critical) for ways, roll in rolls)].append(who)
        twins = {first: others for first, *others in alike.values()}
        fields = joined(
            NOBODY, (self.distributions[who] for others in twins.values() for who in others), budget
        )
        all_ways = prod(sum(ways for ways, _ in one) for one in self.distributions.values())
        chances: dict[Ending, Fraction] = {}
        for who, rivals in self._rivals(list(twins), fields, budget):
            wins = sum(
                ways
                for ways, rolls in against(self.distributions[who], rivals, budget)
                if self.leaders(rolls) == [who]
            )
            chances |= {Ending("won", one): Fraction(wins, all_ways) for one in (who, *twins[who])}
        return Solution(chances | {Ending("tie"): Fraction(1) - sum(chances.values())}, self.waiting)

    def sample(self, runs: int, sampler: Sampler) -> Iterator[Batch]:
        """Sort the runs by all that `leaders` looks at, and ask it about one run of each sort."""
        import numpy as np

        names, distributions = list(self.distributions), list(self.distributions.values())
        endings = [*(Ending("won", who) for who in names), Ending("tie")]
        rank_of = [np.array([known(roll.rank) for _, roll in one]) for one in distributions]
        is_critical = [np.array([roll.critical == "high" for _, roll in one]) for one in distributions]
        for size in sampler.sizes(runs, len(names)):
            faces = [sampler.drawn([ways for ways, _ in one], size) for one in distributions]
            ranks = np.stack([table[row] for table, row in zip(rank_of, faces, strict=True)])
            criticals = np.stack([table[row] for table, row in zip(is_critical, faces, strict=True)])
            highest, critical = ranks.argmax(axis=0), criticals.argmax(axis=0)
            shared = (ranks == ranks.max(axis=0)).sum(axis=0) > 1
            sorts = 4 * criticals.sum(axis=0).clip(max=2) + 2 * shared + (highest == critical)
            results = np.full(size, len(names))
            for sort in np.flatnonzero(np.bincount(sorts)).tolist():
                alike = sorts == sort
                run = int(alike.argmax())
                leading = self.leaders(
                    {who: distributions[row][int(faces[row][run])][1] for row, who in enumerate(names)}
                )
                if len(leading) == 1:
                    results[alike] = (highest if leading == [names[highest[run]]] else critical)[alike]
            yield Batch(sampler.tally(endings, results), size * self.waiting)

    def _rivals(self, names: list[str], rest: Fields, budget: Budget) -> Iterator[tuple[str, Fields]]:
        """Each name with the fields of everyone else. Halving shares most of the work between them."""
        if len(names) == 1:
            yield names[0], rest
            return
        left, right = names[: len(names) // 2], names[len(names) // 2 :]
        for own, other in ((left, right), (right, left)):
            yield from self._rivals(
                own, joined(rest, (self.distributions[who] for who in other), budget), budget
            )


def opposed(finishing: Finishing) -> Model:
    challenge = finishing.challenge
    plans, stop = finishing.plan_each(challenge.waiting)
    if stop is not None:
        return Chain.of_one([(1, len(plans), stop)])
    distributions = {who: finishing.rolls_of(who, plans) for who in challenge.terms.who}
    return _OneRollEach(distributions, len(plans), cast("HighestWins", finishing.kind).leaders)


def joined(fields: Fields, newcomers: Iterable[Distribution], budget: Budget) -> Fields:
    for newcomer in newcomers:
        budget.spend(len(fields) * len(newcomer))
        before, fields = fields, {}
        for ways, roll in newcomer:
            rank, critical = known(roll.rank), roll.critical == "high"
            for (best, criticals), (count, rolls) in before.items():
                key = max(best, rank), min(2, criticals + critical)
                so_far, example = fields.get(key) or (0, (*rolls, roll))
                fields[key] = so_far + count * ways, example
    return fields


def against(own: Distribution, rivals: Fields, budget: Budget) -> Iterator[tuple[int, dict[str, RollEvent]]]:
    """Each of one participant's rolls with each field, as everyone's rolls by name."""
    for count, rolls in rivals.values():
        budget.spend(len(own) * (3 + len(rolls) // 5))
        others = {known(roll.who): roll for roll in rolls}
        for ways, roll in own:
            yield count * ways, others | {known(roll.who): roll}
