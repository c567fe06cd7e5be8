"""Playing runs batch after batch, on one core or several, within the limit on work."""

import signal
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from math import ceil

import numpy as np

from ...text.names import name_key
from ..refusals import misspelt
from .batcher import Batcher
from .facts import Fact
from .script import NoForecast, Script
from .tally import RunBatch, Tally, tallies_of

MAX_MINUTES = 30
"""The most work that a simulation may take, in minutes of one core."""

_MOST_VALUES = 2**24
_SECONDS_A_BATCH, _SECONDS_BESIDE_LANES = 0.15, 1.0
"""The time that the rules may take in a batch. Lanes have a cost however few their runs are."""
_COUNTS = ".counts"
_WORTH_SHARING = 0.25
_A_SAMPLE = 2**14
"""The runs by which lanes measure their work, before that is shared out or may pass the limit."""
_MAY_PASS_THE_LIMIT = 10**7

_batchers: list[Batcher] = []
"""The batchers of a worker process, one for each variant."""


def play_batches(batchers: Sequence[Batcher], runs: int, cores: int) -> Generator[list[Tally]]:
    """Yield each batch's tallies, one for each variant. The first batches measure the work of the rest."""
    # The first run is the rules' own, which gives an answer at once and finds what they would refuse.
    batches = [batcher.batch(1, 1, by_the_rules=True) for batcher in batchers]
    widest = _widest(batchers, batches)
    done, size, pace, is_steady = 1, _next_size(batchers, batches, 1), 0.0, False
    yield tallies_of(batches)
    # One pass of the lanes serves all the small batches, so that those cost only what the rules do in them.
    ahead = min(runs - 1, widest, _A_SAMPLE if cores > 1 or runs > _MAY_PASS_THE_LIMIT else widest)
    ahead *= any(batcher.has_lanes for batcher in batchers)
    if ahead and min([batcher.look_ahead(2, ahead) for batcher in batchers]):
        size = ahead
    while done < runs and not (is_steady and done > ahead):
        now = min(size, (ahead + 1 if done <= ahead else runs) - done)
        batches = [batcher.batch(done + 1, now) for batcher in batchers]
        done, pace = done + now, sum(batch.seconds for batch in batches) / now
        before, size, tallies = size, _next_size(batchers, batches, size), tallies_of(batches)
        batches.clear()
        if is_steady := size in (before, widest):
            _check_limit(runs, pace)
        yield tallies
    size = ceil((runs - done) / (cores * ceil((runs - done) / size / cores))) if done < runs else size
    spans = ((first + 1, min(size, runs - first)) for first in range(done, runs, size))
    if cores > 1 and pace * (runs - done) > _WORTH_SHARING:
        scripts = [batcher.simulator.script for batcher in batchers]
        yield from _in_pool(scripts, spans, min(cores, ceil((runs - done) / size)))
    else:
        yield from (tallies_of([batcher.batch(*span) for batcher in batchers]) for span in spans)


def _check_limit(runs: int, pace: float) -> None:
    if (minutes := pace * runs / 60) > MAX_MINUTES:
        fit = int(float(f"{0.95 * runs * MAX_MINUTES / minutes:.2g}"))
        raise NoForecast("too-much-work", runs=runs, minutes=ceil(minutes), limit=MAX_MINUTES, fit=fit)


def _widest(batchers: Sequence[Batcher], batches: Sequence[RunBatch]) -> int:
    """The most runs in a batch, which holds every fact of every variant."""
    room = _MOST_VALUES // max(1, sum(len(batch.values) for batch in batches))
    return max(1, min(room, *(batcher.width for batcher in batchers)))


def _next_size(batchers: Sequence[Batcher], batches: Sequence[RunBatch], size: int) -> int:
    """The size of the next batch. A larger one makes better use of NumPy, or holds more runs alike."""
    widest, wanted = _widest(batchers, batches), 32 * size
    for batcher, batch in zip(batchers, batches, strict=True):
        allowed = _SECONDS_BESIDE_LANES if batcher.has_lanes else _SECONDS_A_BATCH
        wanted = min(wanted, int(batch.size * allowed / max(batch.seconds_by_the_rules, 1e-9)))
    return widest if wanted >= widest else wanted if wanted >= 2 * size else size


def _in_pool(
    scripts: Sequence[Script], spans: Iterator[tuple[int, int]], cores: int
) -> Iterator[list[Tally]]:
    pool = ProcessPoolExecutor(cores, initializer=_set_up, initargs=(scripts,))
    under_way: deque[Future[list[Tally]]] = deque()
    try:
        for span in spans:
            under_way.append(pool.submit(_work, *span))
            if len(under_way) > 2 * cores:
                yield under_way.popleft().result()
        while under_way:
            yield under_way.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _set_up(scripts: Sequence[Script]) -> None:
    # Ctrl-C reaches every process. It is for the first to act on.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _batchers[:] = map(Batcher, scripts)


def _work(first: int, size: int) -> list[Tally]:
    return tallies_of([batcher.batch(first, size) for batcher in _batchers])


def first_run(script: Script, wanted: Sequence[str], runs: int) -> int:
    """The first run in which all of `wanted` happen. Each is the path of a count in the JSON."""
    batcher, seen, asked = Batcher(script), dict[str, Fact](), list(map(_fact_and_value, wanted))
    done, size, seconds = 0, 1, 0.0
    while done < runs and seconds < MAX_MINUTES * 60:
        batch = batcher.batch(done + 1, min(size, runs - done), by_the_rules=not done)
        seen |= {name_key(fact.path + _COUNTS * fact.is_amount): fact for fact in batch.values}
        if all(key in seen for key, _ in asked):
            fits = np.logical_and.reduce([batch.of(seen[key]) == value for key, value in asked])
            if np.any(fits):
                return batch.first + int(np.argmax(fits))
        for path in wanted:
            if name_key(path + _COUNTS) in seen:
                raise NoForecast("is-an-amount", path=path)
        done, size, seconds = done + batch.size, _next_size([batcher], [batch], size), seconds + batch.seconds
    unseen = next((path for path, (key, _) in zip(wanted, asked, strict=True) if key not in seen), None)
    hints = (
        {}
        if unseen is None
        else misspelt(unseen, [fact.path for fact in seen.values() if not fact.is_amount])
    )
    raise NoForecast("no-such-run", count=done, wanted=tuple(wanted), **hints)


def _fact_and_value(path: str) -> tuple[str, int]:
    """The key of the fact that a count is of, and the value that it counts, as in `health.Ana.counts.0`."""
    fact, _, value = path.rpartition(".")
    is_of_an_amount = (
        name_key(fact).endswith(_COUNTS) and value.isascii() and value.isdecimal() and len(value) < 19
    )
    return (name_key(fact), int(value)) if is_of_an_amount else (name_key(path), 1)
