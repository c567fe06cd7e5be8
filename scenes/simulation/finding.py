"""Looking for a run in which something happens."""

from collections.abc import Sequence

import numpy as np

from ...text.names import name_key
from ..refusals import misspelt
from .batching import Batcher
from .facts import Fact
from .refusals import NoForecast
from .script import Script
from .workers import MAX_MINUTES, next_size


def first_run(script: Script, wanted: Sequence[str], runs: int) -> int:
    """Each of `wanted` is the path of a count in the JSON."""
    batcher, seen = Batcher(script), dict[str, Fact]()
    done, size, seconds = 0, 1, 0.0
    while done < runs and seconds < MAX_MINUTES * 60:
        batch = batcher.batch(done + 1, min(size, runs - done))
        seen |= {name_key(fact.path): fact for fact in batch.values if not fact.is_amount}
        if all(name_key(path) in seen for path in wanted):
            fits = np.ones(batch.size, np.int64)
            for path in wanted:
                fits &= batch.of(seen[name_key(path)])
            if fits.any():
                return batch.first + int(fits.argmax())
        done, size, seconds = done + batch.size, next_size([batch]), seconds + batch.seconds
    unseen = next((path for path in wanted if name_key(path) not in seen), None)
    hints = {} if unseen is None else misspelt(unseen, [fact.path for fact in seen.values()])
    raise NoForecast("no-such-run", count=done, wanted=tuple(wanted), **hints)
