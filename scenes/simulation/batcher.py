"""Playing one batch of runs: in lanes as far as those go, and by the rules for the rest."""

from collections import defaultdict
from collections.abc import Iterator
from typing import cast

import numpy as np

from ..commands import Command, Fight
from .lanes.columns import NO_LANES, Ints, Keys
from .lanes.covering import first_covered, why_not_the_game
from .lanes.dice import cells_of, keys_of
from .lanes.path import Arrival, LanePath
from .playing import RunSimulator
from .script import Script
from .slow_path import NotCovered, SlowPath
from .tally import RunBatch

_LARGEST_BATCH = 2**14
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
            place, command, *_ = steps[begins - 1]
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
    def has_lanes(self) -> bool:
        return self._path is not None

    def look_ahead(self, first: int, size: int) -> bool:
        """Play many runs in lanes now, for the next batches to take. True if the rules have none to play."""
        if self._path is None or self._why is not None:
            return False
        self._ahead = self._in_lanes(self._path, first, size)[0]
        return not self._ahead.slow

    def batch(self, first: int, size: int, *, by_the_rules: bool = False) -> RunBatch:
        simulator, events, ahead = self.simulator, self.simulator.events, self._ahead
        if self._path is None or by_the_rules:
            batch, left = RunBatch(first, size), np.arange(size)
            batch.slow = {self._why: left} if self._why else {}
        elif ahead is not None and ahead.first <= first and first + size <= ahead.first + ahead.size:
            batch = ahead.part(first, size)
            left = np.sort(np.concatenate([NO_LANES, *batch.slow.values()]))
        else:
            self._ahead = ahead = None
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
