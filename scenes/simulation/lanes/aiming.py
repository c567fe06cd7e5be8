"""Choosing targets in lanes (P12, P13)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....projections import Character
from ...rules.common.abilities import tests_a_defence
from ...rules.common.dying import death_of
from ...rules.consequences.aiming import AT_FOES
from ...rules.engine.rule_set import Table
from ...rules.plans import Move
from .columns import Bools, Ints, greatest
from .dice import STEP, cells_of
from .selection import Selection


class Candidates:
    """Whom a move could take in some lanes.

    There is a line of keys for each character. A key is, from its highest bits down: whether they are no
    candidate, whether others are preferred, their health, their seat and their row. The least comes first.
    """

    def __init__(self, move: Move, side: int, lanes: Selection, user: str) -> None:
        runs, setting = lanes.runs, lanes.setting
        self._lanes, self._is_random, self._row_bits = lanes, move.aim == "random-foe", runs.row_bits
        self.names, self.rows = setting.members(side, others=move.aim in AT_FOES)
        self.shape = len(self.rows), len(lanes.lanes)
        health_at = 2 * runs.row_bits
        self._passed_over = 1 << health_at + (0 if self._is_random else setting.most_health.bit_length())
        self._out = 2 * self._passed_over
        self._kind = kind = np.int32 if self._out < 2**30 else np.int64
        health = self._of_each(runs.amounts)
        if move.aim in AT_FOES:
            are_out = health == 0
        else:
            are_out = np.zeros(self.shape, bool)
            if setting.rules.dying is not None:
                are_out = setting.answers(is_dead).truths.take(self._of_each(runs.guise))
            if tests_a_defence(move.parts):
                are_out |= self.rows[:, None] == lanes.rows(user)
        self._keys = keys = self._of_each(runs.place).astype(kind, copy=False)
        if not self._is_random:
            health = setting.most_health - health if move.aim == "strongest-foe" else health
            keys |= health.astype(kind, copy=False) << health_at
        keys |= are_out * kind(self._out)

    def _of_each(self, column: NDArray[Any]) -> NDArray[Any]:
        found, runs = np.empty(self.shape, column.dtype), self._lanes.runs
        for line, row in zip(found, self.rows.tolist(), strict=True):
            runs.of_row(column, row).take(
                self._lanes.lanes, out=line, mode="wrap"
            )  # It then needs no buffer.
        return found

    @property
    def are_in(self) -> Bools:
        return self._keys < self._out

    def prefer(self, preferred: Bools) -> None:
        self._keys |= ~preferred * self._kind(self._passed_over)

    def first(self) -> Ints:
        """The row of the first choice in each lane, or -1."""
        return self._rows_of(self._keys.min(axis=0))

    def take(self, count: int) -> list[Ints]:
        """The rows of so many targets. A row is -1 where the candidates have run out."""
        taken: list[Ints] = []
        for _ in range(min(count, len(self.rows))):
            best = self._keys.min(axis=0)
            chosen = self._by_the_dice(best) if self._is_random else best
            taken.append(self._rows_of(chosen))
            if len(taken) < count:
                self._keys |= (self._keys == chosen) * self._kind(self._out)
        return taken

    def _by_the_dice(self, best: Ints) -> Ints:
        """The key of one of those who are as good as the best, by a die with a face for each."""
        runs, lanes, keys = self._lanes.runs, self._lanes.lanes, self._keys
        in_pool = keys <= np.minimum(best | self._passed_over - 1, self._out - 1)
        faces = in_pool.sum(axis=0, dtype=np.int16)
        positions = runs.positions.take(lanes)
        wanted = cells_of(positions, faces.astype(np.uint64)).astype(np.int16)
        runs.positions[lanes] = positions + (faces > 1) * STEP
        runs.count_effort(1, 1)
        ahead = np.zeros(self.shape, np.int16)
        for other in keys:
            ahead += other < keys
        return (keys * (ahead == wanted)).sum(axis=0, dtype=keys.dtype)

    def _rows_of(self, keys: Ints) -> Ints:
        rows = (keys & (1 << self._row_bits) - 1).astype(np.int64)
        if greatest(keys) >= self._out:
            rows[keys >= self._out] = -1
        return rows


def is_dead(table: Table, character: Character) -> bool:
    return death_of(table, character) is not None
