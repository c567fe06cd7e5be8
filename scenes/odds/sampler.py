"""Random draws for many runs at a time. NumPy is imported only when a simulation begins."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from hashlib import sha256
from random import Random
from typing import TYPE_CHECKING

from ...events import Origin
from ...events.rolls import faces_of
from ..dice.sources import DieLabel
from .answers import Ending

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Ints = NDArray[np.int64]

_CELLS = 2**18
"""The most numbers in one array. A seed's counts depend on it."""


class Sampler:
    """A seeded source of draws. It also serves as the rules' dice, for runs that are played out."""

    origin: Origin = "typed-in"

    def __init__(self, seed: str) -> None:
        import numpy as np

        entropy = int.from_bytes(sha256(seed.encode(errors="surrogatepass")).digest())
        self.rng = np.random.Generator(np.random.PCG64(entropy))
        self._one_by_one = Random(entropy)  # NumPy is slow at drawing a few.

    def roll(self, dice: Sequence[int], label: DieLabel | None = None) -> tuple[int, ...]:
        return tuple([self._one_by_one.choice(faces_of(sides)) for sides in dice])

    def shuffle(self, cards: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Shuffle without salts, since nobody audits a run."""
        order: list[int] = self.rng.permutation(len(cards)).tolist()
        return tuple(cards[place] for place in order), ()

    def split(self, crowd: int, ways: Sequence[int]) -> list[int]:
        """How many of a crowd go each way."""
        all_ways = sum(ways)
        return self.rng.multinomial(crowd, [one / all_ways for one in ways]).tolist()

    def drawn(self, ways: Sequence[int], size: int) -> Ints:
        """Draw indexes into `ways`, each with a chance in proportion to its number of ways."""
        import numpy as np

        excess = max(0, sum(ways).bit_length() - 62)  # A pool can have more ways than NumPy's integers hold.
        bounds = np.cumsum([one >> excess for one in ways])
        return np.searchsorted(bounds, self.rng.integers(int(bounds[-1]), size=size), side="right")

    @staticmethod
    def sizes(runs: int, width: int) -> Iterator[int]:
        """The runs in each batch, when one run takes `width` numbers."""
        most = max(1, _CELLS // max(1, width))
        return (min(most, runs - done) for done in range(0, runs, most))

    @staticmethod
    def tally(endings: Sequence[Ending], places: Ints) -> Counter[Ending]:
        import numpy as np

        counts: Counter[Ending] = Counter()
        for place, count in enumerate(np.bincount(places).tolist()):
            counts[endings[place]] += count
        return counts
