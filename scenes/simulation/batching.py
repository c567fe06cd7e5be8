"""Playing a batch of runs, each in the quickest way that gives exactly what the rules would."""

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
from .tally import Batch, Tally, tallies_of


class Batcher:
    def __init__(self, script: Script) -> None:
        self.player = RunSimulator(script)
        self._endgame = FastPath.of(self.player)

    def batch(self, first: int, size: int) -> Batch:
        batch, player, left = Batch(first, size), self.player, np.arange(size)
        keys, events = keys_of(player.dice.seed, first, size), player.events
        if self._endgame is not None:
            left = self._fast(self._endgame, batch, keys)
            batch.forget(left)
        for runs in self._alike(batch, keys, left, None):
            batch.note(runs, player.facts())
        batch.events = player.events - events
        return batch

    def _fast(self, endgame: FastPath, batch: Batch, keys: Keys) -> Ints:
        """It gives back the runs that it does not cover."""
        arrivals: dict[bytes, list[Ints]] = {}
        for runs in self._alike(batch, keys, np.arange(batch.size), endgame.begins):
            batch.note(runs, self.player.facts(of_fights=False))
            arrivals.setdefault(endgame.situation(), []).append(runs)
        together = ((situation, np.concatenate(runs)) for situation, runs in arrivals.items())
        return np.concatenate(
            [endgame.play(batch, situation, runs, keys.take(runs)) for situation, runs in together]
        )

    def _alike(self, batch: Batch, keys: Keys, runs: Ints, until: int | None) -> Iterator[Ints]:
        """Runs whose dice all fall alike are played once. The player stands at the end of each such set."""
        player, waiting = self.player, [(runs, 0)] if len(runs) else []
        while waiting:
            runs, agreed = waiting.pop()
            player.play(batch.first + int(runs[0]), until)
            batch.plays += 1
            if not player.is_repeatable:
                waiting += [(runs[at : at + 1], 0) for at in range(len(runs) - 1, 0, -1)]
                runs = runs[:1]
            for depth, (offset, ways, cell) in enumerate(player.dice.trail[agreed:], agreed + 1):
                if len(runs) == 1:
                    break
                cells = cells_of(keys.take(runs) + np.uint64(offset), ways)
                batch.draws += len(runs)
                differ = cells != cell
                waiting += [(others, depth) for others in _parted(runs[differ], cells[differ], ways)]
                runs = runs[~differ]
            yield runs


def _parted(runs: Ints, cells: Ints, ways: int) -> list[Ints]:
    if len(runs) < 2:
        return [runs] if len(runs) else []
    order = cells.astype(np.min_scalar_type(ways)).argsort(kind="stable")  # Narrow numbers sort by radix.
    return np.split(runs.take(order), np.flatnonzero(np.diff(cells.take(order))) + 1)


MAX_MINUTES = 30
"""Of one core's work."""

_LARGEST_BATCH = 2**14
"""Its arrays stay in a processor's cache."""
_MOST_VALUES = 2**22
_SECONDS_A_BATCH = 0.15
_WORTH_SHARING = 0.25

_batchers: list[Batcher] = []
"""Those of a worker process."""


def tallied(batchers: Sequence[Batcher], runs: int, cores: int) -> Generator[list[Tally]]:
    """For each batch in turn, a tally of each variant. The first batches show how much work the rest is."""
    done, size, pace = 0, 1, 0.0
    while done < runs:
        batches = [batcher.batch(done + 1, min(size, runs - done)) for batcher in batchers]
        done, pace = done + batches[0].size, sum(batch.seconds for batch in batches) / batches[0].size
        before, size, tallies = size, next_size(batches), tallies_of(batches)
        batches.clear()
        if size == before:
            _check_limit(runs, pace)
        yield tallies
        if size == before:
            break
    spans = ((first + 1, min(size, runs - first)) for first in range(done, runs, size))
    if cores > 1 and pace * (runs - done) > _WORTH_SHARING:
        yield from _shared(
            [batcher.player.script for batcher in batchers], spans, min(cores, ceil((runs - done) / size))
        )
    else:
        yield from (tallies_of([batcher.batch(*span) for batcher in batchers]) for span in spans)


def _check_limit(runs: int, pace: float) -> None:
    if (minutes := pace * runs / 60) > MAX_MINUTES:
        fit = int(float(f"{0.95 * runs * MAX_MINUTES / minutes:.2g}"))
        raise NoForecast("too-much-work", runs=runs, minutes=ceil(minutes), limit=MAX_MINUTES, fit=fit)


def next_size(batches: Sequence[Batch]) -> int:
    """Growing may let the fast path in, or find more runs that are alike."""
    size, seconds = batches[0].size, max(batch.seconds for batch in batches)
    room = _MOST_VALUES // max(1, sum(len(batch.values) for batch in batches))
    wanted = min(_LARGEST_BATCH, room, 32 * size, int(size * _SECONDS_A_BATCH / seconds))
    return wanted if wanted >= 2 * size or wanted == _LARGEST_BATCH else size


def _shared(scripts: Sequence[Script], spans: Iterator[tuple[int, int]], cores: int) -> Iterator[list[Tally]]:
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
