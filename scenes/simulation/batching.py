"""Playing runs in batches, on one core or several, within the limit on work."""

import signal
from collections import defaultdict, deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from math import ceil
from typing import cast

import numpy as np

from ...text.names import name_key
from ..commands import Command, Fight
from ..refusals import misspelt
from .facts import Fact
from .lanes.columns import NO_LANES, Ints, Keys
from .lanes.covering import first_covered, why_not_the_game
from .lanes.dice import cells_of, keys_of
from .lanes.path import Arrival, LanePath
from .playing import RunSimulator
from .script import NoForecast, Script
from .slow_path import NotCovered, SlowPath
from .tally import RunBatch, Tally, tallies_of

MAX_MINUTES = 30
"""The most work that a simulation may take, in minutes of one core."""

_LARGEST_BATCH = 2**14
_MOST_VALUES = 2**24
_SECONDS_A_BATCH, _SECONDS_A_BATCH_IN_LANES = 0.15, 1.0
"""A batch in lanes has a cost of its own, however few its runs are, so it may take longer."""
_WORTH_SHARING = 0.25
_DRAWS_A_MOVE = 6
_EVENTS_AN_ARRIVAL = 20


class Batcher:
    """Plays each run in the quickest way that gives exactly what the rules would."""

    def __init__(self, script: Script) -> None:
        self.simulator = simulator = RunSimulator(script)
        self._path: LanePath | None = None
        self._ahead: RunBatch | None = None
        self._why: SlowPath | None = None
        """Why the rules play every run, up to the first step in lanes or else to its end."""
        steps, table, first = simulator.steps, simulator.table, simulator.go_to_first_roll()
        if first == len(steps) and table.state.waiting is None:
            return
        if (why := why_not_the_game(script, table.rules)) is not None:
            self._why = why
            return
        begins = first_covered(steps, first, table.state, table.rules)
        if begins > first:
            place, command, _ = steps[begins - 1]
            self._why = SlowPath("step", place, cast("Command", command).do)
        elif table.state.waiting is not None:
            self._why = SlowPath("waiting")
        if self._why is None or any(isinstance(step.command, Fight) for step in steps[begins:]):
            self._path = LanePath(simulator, begins)

    @property
    def width(self) -> int:
        """The most runs that are worth playing in one batch."""
        return _LARGEST_BATCH if self._path is None else self._path.width

    @property
    def seconds_a_batch(self) -> float:
        return _SECONDS_A_BATCH if self._path is None else _SECONDS_A_BATCH_IN_LANES

    def look_ahead(self, first: int, size: int) -> bool:
        """Play many runs in lanes now, for smaller batches to take. False if lanes do not play them whole."""
        if self._path is not None and self._why is None:
            self._ahead = self._in_lanes(self._path, first, size)[0]
        return self._ahead is not None and self._path is not None

    def batch(self, first: int, size: int, *, by_the_rules: bool = False) -> RunBatch:
        simulator, events, ahead = self.simulator, self.simulator.events, self._ahead
        if self._path is None or by_the_rules:
            batch, left = RunBatch(first, size), np.arange(size)
            batch.slow = {self._why: left} if self._why else {}
        elif ahead is not None and ahead.first <= first and first + size <= ahead.first + ahead.size:
            batch = ahead.part(first, size)
            left = np.sort(np.concatenate([NO_LANES, *batch.slow.values()]))
        else:
            self._ahead = None
            batch, left = self._in_lanes(self._path, first, size)
        batch.forget(left)
        for runs in self._play_groups(batch, keys_of(simulator.dice.seed, first, size), left, None):
            batch.note(runs, simulator.facts())
        batch.events += simulator.events - events
        return batch

    def _in_lanes(self, path: LanePath, first: int, size: int) -> tuple[RunBatch, Ints]:
        """Play a batch in lanes. Returns it with the runs that lanes have left to the rules."""
        batch, every, arrivals = RunBatch(first, size), np.arange(size), list[Arrival]()
        keys, left = keys_of(self.simulator.dice.seed, first, size), defaultdict[SlowPath, list[Ints]](list)
        try:
            if path.deals_the_opening:
                self.simulator.play(first, 0)
            for runs in (
                [every] if path.deals_the_opening else self._play_groups(batch, keys, every, path.begins)
            ):
                if isinstance(arrival := path.arrival(runs), SlowPath):
                    left[arrival].append(runs)
                else:
                    arrivals.append(arrival)
                    batch.note(runs, self.simulator.facts_of_steps())
            played = path.play(batch, keys, arrivals)
        except NotCovered as uncovered:
            self._path, self._why = None, uncovered.why
            batch.slow = {uncovered.why: every}
            return batch, every
        batch.draws += played.moves * _DRAWS_A_MOVE
        batch.events += len(arrivals) * _EVENTS_AN_ARRIVAL
        batch.slow = {why: np.concatenate(runs) for why, runs in (*left.items(), *played.given_up.items())}
        if self._why is not None:
            batch.slow[self._why] = every
        return batch, (~played.is_in_play).nonzero()[0]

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
    done, size, pace, ahead, is_steady = 0, 1, 0.0, 0, False
    width = min(batcher.width for batcher in batchers)
    while done < runs and not (is_steady and done >= ahead):
        if done == 1 and any([batcher.look_ahead(2, min(width, runs - 1)) for batcher in batchers]):  # noqa: C419
            ahead = 1 + min(width, runs - 1)
        now = min(size, (ahead if done < ahead else runs) - done)
        # The first run is the rules' own, which gives an answer at once and finds what they would refuse.
        batches = [batcher.batch(done + 1, now, by_the_rules=not done) for batcher in batchers]
        done, pace = done + now, sum(batch.seconds for batch in batches) / now
        before, size, tallies = size, _next_size(batchers, batches, size), tallies_of(batches)
        batches.clear()
        if is_steady := size == before and done > 1:
            _check_limit(runs, pace)
        yield tallies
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


def _next_size(batchers: Sequence[Batcher], batches: Sequence[RunBatch], size: int) -> int:
    """The size of the next batch. A larger one makes better use of NumPy, or holds more runs alike."""
    widest, room = (
        min(one.width for one in batchers),
        _MOST_VALUES // max(1, sum(len(one.values) for one in batches)),
    )
    in_time = (
        int(batch.size * one.seconds_a_batch / batch.seconds)
        for one, batch in zip(batchers, batches, strict=True)
    )
    wanted = min(widest, room, 32 * size, *in_time)
    return wanted if wanted >= 2 * size or wanted == widest else size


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
        done, size, seconds = done + batch.size, _next_size([batcher], [batch], size), seconds + batch.seconds
    unseen = next((path for path in wanted if name_key(path) not in seen), None)
    hints = {} if unseen is None else misspelt(unseen, [fact.path for fact in seen.values()])
    raise NoForecast("no-such-run", count=done, wanted=tuple(wanted), **hints)
