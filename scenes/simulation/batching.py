"""Playing runs in batches, on one core or several, within the limit on work."""

import signal
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from math import ceil

import numpy as np

from ...text.names import name_key
from ..refusals import misspelt
from .arrays.fast_path import FastPath
from .arrays.trees import Ints, Keys, cells_of, keys_of
from .facts import Fact
from .playing import RunSimulator
from .script import NoForecast, Script
from .tally import RunBatch, Tally, tallies_of

MAX_MINUTES = 30
"""The most work that a simulation may take, in minutes of one core."""

_LARGEST_BATCH = 2**14
"""The arrays of a batch this large still fit in a processor's cache."""
_MOST_VALUES = 2**22
_SECONDS_A_BATCH = 0.15
_WORTH_SHARING = 0.25


class Batcher:
    """Plays each run in the quickest way that gives exactly what the rules would."""

    def __init__(self, script: Script) -> None:
        self.simulator = RunSimulator(script)
        self._fast_path = FastPath.of(self.simulator)

    def batch(self, first: int, size: int) -> RunBatch:
        batch, simulator, left = RunBatch(first, size), self.simulator, np.arange(size)
        keys, events = keys_of(simulator.dice.seed, first, size), simulator.events
        if self._fast_path is not None:
            left = self._play_fast(self._fast_path, batch, keys)
            batch.forget(left)
        for runs in self._play_groups(batch, keys, left, None):
            batch.note(runs, simulator.facts())
        batch.events = simulator.events - events
        return batch

    def _play_fast(self, fast_path: FastPath, batch: RunBatch, keys: Keys) -> Ints:
        """Play the batch on the fast path, and return the runs that it does not cover."""
        arrivals: dict[bytes, list[Ints]] = {}
        for runs in self._play_groups(batch, keys, np.arange(batch.size), fast_path.begins):
            batch.note(runs, self.simulator.facts(of_fights=False))
            arrivals.setdefault(fast_path.situation(), []).append(runs)
        left: list[Ints] = []
        for situation, groups in arrivals.items():
            runs = np.concatenate(groups)
            left.append(fast_path.play(batch, situation, runs, keys.take(runs)))
        return np.concatenate(left)

    def _play_groups(self, batch: RunBatch, keys: Keys, runs: Ints, until: int | None) -> Iterator[Ints]:
        """Play each group of runs with the same faces once, and yield it while its state stands."""
        simulator, waiting = self.simulator, [(runs, 0)] if len(runs) else []
        while waiting:
            runs, agreed = waiting.pop()
            simulator.play(batch.first + int(runs[0]), until)
            batch.plays += 1
            if not simulator.is_repeatable:
                waiting += [(runs[at : at + 1], 0) for at in range(len(runs) - 1, 0, -1)]
                runs = runs[:1]
            for depth, (offset, ways, cell) in enumerate(simulator.dice.draw_path[agreed:], agreed + 1):
                if len(runs) == 1:
                    break
                cells = cells_of(keys.take(runs) + np.uint64(offset), ways)
                batch.draws += len(runs)
                differ = cells != cell
                waiting += [(others, depth) for others in _split_by_cell(runs[differ], cells[differ], ways)]
                runs = runs[~differ]
            yield runs


def _split_by_cell(runs: Ints, cells: Ints, ways: int) -> list[Ints]:
    if len(runs) < 2:
        return [runs] if len(runs) else []
    order = cells.astype(np.min_scalar_type(ways)).argsort(kind="stable")  # Narrow numbers sort by radix.
    return np.split(runs.take(order), np.flatnonzero(np.diff(cells.take(order))) + 1)


_batchers: list[Batcher] = []
"""The batchers of a worker process, one for each variant."""


def play_batches(batchers: Sequence[Batcher], runs: int, cores: int) -> Generator[list[Tally]]:
    """Yield each batch's tallies, one for each variant. The first batches measure the work of the rest."""
    done, size, pace = 0, 1, 0.0
    while done < runs:
        batches = [batcher.batch(done + 1, min(size, runs - done)) for batcher in batchers]
        done, pace = done + batches[0].size, sum(batch.seconds for batch in batches) / batches[0].size
        before, size, tallies = size, _next_size(batches), tallies_of(batches)
        batches.clear()
        if size == before:
            _check_limit(runs, pace)
        yield tallies
        if size == before:
            break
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


def _next_size(batches: Sequence[RunBatch]) -> int:
    """The size of the next batch. A larger one may let the fast path in, or hold more runs alike."""
    size, seconds = batches[0].size, max(batch.seconds for batch in batches)
    room = _MOST_VALUES // max(1, sum(len(batch.values) for batch in batches))
    wanted = min(_LARGEST_BATCH, room, 32 * size, int(size * _SECONDS_A_BATCH / seconds))
    return wanted if wanted >= 2 * size or wanted == _LARGEST_BATCH else size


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
        done, size, seconds = done + batch.size, _next_size([batch]), seconds + batch.seconds
    unseen = next((path for path in wanted if name_key(path) not in seen), None)
    hints = {} if unseen is None else misspelt(unseen, [fact.path for fact in seen.values()])
    raise NoForecast("no-such-run", count=done, wanted=tuple(wanted), **hints)
