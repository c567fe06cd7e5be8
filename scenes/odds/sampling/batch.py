"""What the samplers share: batches of a bounded size, and weighted draws."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..answers import Ending

Ints = NDArray[np.int64]

_CELLS = 2**18
"""The most numbers in one array. A seed's counts depend on it."""


class Batch(NamedTuple):
    endings: Counter[Ending]
    rolls: int


def sizes(runs: int, width: int) -> Iterator[int]:
    """The runs in each batch, when one run takes `width` numbers."""
    most = max(1, _CELLS // max(1, width))
    return (min(most, runs - done) for done in range(0, runs, most))


def drawn(ways: Sequence[int], size: int, rng: np.random.Generator) -> Ints:
    """Places in `ways`, each as often as its number of ways."""
    bounds = np.cumsum(ways)
    return np.searchsorted(bounds, rng.integers(int(bounds[-1]), size=size), side="right")


def tally(endings: Sequence[Ending], places: Ints) -> Counter[Ending]:
    counts: Counter[Ending] = Counter()
    for place, count in enumerate(np.bincount(places).tolist()):
        counts[endings[place]] += count
    return counts
