"""Drawing runs from each model, many at a time. Nothing else in the odds imports NumPy."""

from collections.abc import Callable, Iterator
from hashlib import sha256
from typing import Any

import numpy as np

from ..models.cards import BestCard, CardOrder
from ..models.chain import Chain
from ..models.contest import Contest
from ..models.model import Model
from ..models.pool import Pool
from ..models.showdown import Showdown
from ..models.sprint import Sprint
from . import cards, contests, tallies
from .batch import Batch

_SAMPLERS: dict[type[Model], Callable[[Any, int, np.random.Generator], Iterator[Batch]]] = {
    Chain: tallies.chain,
    Sprint: tallies.sprint,
    Pool: tallies.pool,
    Contest: contests.contest,
    Showdown: contests.showdown,
    BestCard: cards.best_card,
    CardOrder: cards.card_order,
}


def batches(model: Model, runs: int, seed: str) -> Iterator[Batch]:
    entropy = int.from_bytes(sha256(seed.encode(errors="surrogatepass")).digest())
    return _SAMPLERS[type(model)](model, runs, np.random.Generator(np.random.PCG64(entropy)))
