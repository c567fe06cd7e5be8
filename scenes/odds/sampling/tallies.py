"""Runs of the models that count successes."""

from collections import Counter
from collections.abc import Hashable, Iterator

import numpy as np

from ...rules.finish import MAX_ROLLS
from ..answers import Ending
from ..models.chain import Chain
from ..models.pool import Pool
from ..models.sprint import Sprint
from ..roller import AT_THE_LIMIT
from .batch import Batch, sizes, tally


def chain(model: Chain, runs: int, rng: np.random.Generator) -> Iterator[Batch]:
    """The runs that are at one position roll together, in a multinomial draw.

    That is the same as rolling for each in turn, and only positions that some run reaches are looked at.
    """
    ahead, made = Counter({model.start: runs}), 0
    while ahead:
        behind, ahead, before = ahead, Counter[Hashable](), made
        endings, rolls_made = Counter[Ending](), 0
        for position, crowd in behind.items():
            all_ways, moves = model.fork(position)
            counts: list[int] = rng.multinomial(crowd, [ways / all_ways for ways, _, _ in moves]).tolist()
            for count, (_, rolls, target) in zip(counts, moves, strict=True):
                if before + rolls > MAX_ROLLS:
                    rolls, target = MAX_ROLLS - before, AT_THE_LIMIT
                if type(target) is Ending:
                    endings[target] += count
                    rolls_made += count * (before + rolls)
                elif count:
                    ahead[target] += count
                    made = before + rolls
        yield Batch(endings, rolls_made)


def sprint(model: Sprint, runs: int, rng: np.random.Generator) -> Iterator[Batch]:
    return chain(model.chain, runs, rng)


def pool(model: Pool, runs: int, rng: np.random.Generator) -> Iterator[Batch]:
    for size in sizes(runs, 4):
        successes = np.zeros(size, np.int64)
        for fails, succeeds in model.rolls:
            successes += rng.integers(fails + succeeds, size=size) < succeeds
        yield Batch(tally(model.endings, successes), size * len(model.rolls))
