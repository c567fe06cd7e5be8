"""`single` and `joint`: only the best card played counts, so only the best that is face down matters."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from math import comb, prod
from typing import NamedTuple

from ...rules.games.luck_cards.cards import DECK, value
from ...rules.games.luck_cards.options import options_of
from ..models import Batch, Budget, Ending, Finishing, Sampler, Solution
from .hands import face_down_by_deck, one_round, unseen


class _Hidden(NamedTuple):
    """The cards of one deck that are face down in the hands that will play."""

    held: int
    values: list[int]
    """What each card that they could be is worth."""


@dataclass(frozen=True, slots=True)
class BestCard:
    hidden: list[_Hidden]
    results: dict[int, tuple[Ending, int]]
    """The ending and the number of plays, by the value of that card, lowest first. With none it is 0."""

    def solve(self, budget: Budget) -> Solution:
        deals = prod(comb(len(values), count) for count, values in self.hidden)
        ways: Counter[Ending] = Counter()
        plays = lower = 0
        for best, (ending, made) in self.results.items():
            at_most = prod(comb(sum(one <= best for one in values), count) for count, values in self.hidden)
            ways[ending] += at_most - lower
            plays, lower = plays + made * (at_most - lower), at_most
        return Solution({ending: Fraction(count, deals) for ending, count in ways.items()}, plays / deals)

    def sample(self, runs: int, sampler: Sampler) -> Iterator[Batch]:
        import numpy as np

        endings = [ending for ending, _ in self.results.values()]
        plays = np.array([made for _, made in self.results.values()])
        for size in sampler.sizes(runs, len(DECK) if self.hidden else 1):
            best = sampler.zeros(size)
            for held, values in self.hidden:
                deals = sampler.rng.permuted(np.tile(values, (size, 1)), axis=1)
                best = np.maximum(best, deals[:, :held].max(axis=1))
            places = np.searchsorted(list(self.results), best)
            yield Batch(sampler.tally(endings, places), int(plays[places].sum()))


def best_card(finishing: Finishing) -> BestCard:
    table, face_down = finishing.table, face_down_by_deck(finishing)
    pools, options = {deck: unseen(table, deck) for deck in face_down}, options_of(table)
    examples = {value(card, options): card for pool in pools.values() for card in pool} or {0: DECK[0]}
    hidden = [
        _Hidden(face_down[deck], [value(card, options) for card in pool]) for deck, pool in pools.items()
    ]
    return BestCard(hidden, {best: one_round(finishing, examples[best]) for best in sorted(examples)})
