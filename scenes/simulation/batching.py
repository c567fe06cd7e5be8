"""Playing a batch of runs, each in the quickest way that gives exactly what the rules would."""

from collections.abc import Iterator

import numpy as np

from .arrays.fast_path import FastPath
from .arrays.numbers import Ints, Keys, cells_of, keys_of
from .batch import Batch
from .playing import RunSimulator
from .script import Script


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
