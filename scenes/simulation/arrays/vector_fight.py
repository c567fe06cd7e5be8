"""A fight for many runs at once. The runs go through each round together, and drop out as they end (P12).

A fighter in a run is one number: health, then seat, then who they are. The least number on a side is
therefore its first target, and a blow is a subtraction.
"""

from itertools import count

import numpy as np
from numpy.typing import NDArray

from ...rules.engine.rule_set import EFFORT_OF_AN_EVENT, MAX_EFFORT
from ...rules.fight import MAX_TURNS
from ...rules.finish import MAX_ROLLS
from ..run_dice import address
from .fight_tables import NO_HEALTH, FightTables
from .trees import CUT_SHORT, Ints, Keys, Narrow


class VectorFight:
    """`play` fills in each run's `health`, `rounds` and `winner` (-1 for none), or sets `left_to_rules`."""

    def __init__(
        self, tables: FightTables, place: int, keys: Keys, seats: Narrow, attacks_left: int | None
    ) -> None:
        """With `attacks_left`, the fight begins in the middle of the current turn."""
        self._tables, self._place, self._keys, self._attacks_left = tables, place, keys, attacks_left
        size, bits = len(keys), (tables.size - 1).bit_length()
        self.health, self.rounds = np.empty((tables.size, size), np.int64), np.empty(size, np.int64)
        self.winner, self.left_to_rules, self.draws = np.empty(size, np.int64), np.zeros(size, bool), 0
        self._who, self._shift, self._down = 2**bits - 1, 2 * bits, NO_HEALTH + 1 << 2 * bits
        narrow, who = np.int32 if self._down < 2**31 else np.int64, np.arange(tables.size)[:, None]
        self._dealt = tables.dealt.astype(narrow) << self._shift
        self._fighters: Narrow = np.full((tables.size + 1, size), self._down, narrow)
        self._fighters[:-1] = (tables.health[:, None] << self._shift | who).astype(narrow)
        self._fighters[:-1] |= seats.astype(narrow) << bits
        self._fighters[np.flatnonzero(tables.health == 0)] = self._down
        self._seated = np.empty(seats.shape, np.int8)
        np.put_along_axis(self._seated, seats, who, axis=0)
        self._runs, self._attacks = np.arange(size), np.zeros(size, np.int16)
        self._members = [np.flatnonzero(tables.side == side).tolist() for side in range(len(tables.sides))]
        self._aims = bool((tables.first_target < tables.size).any())

    def play(self) -> None:
        tables = self._tables
        for played in count(1):
            round_ = tables.round + played - 1
            self._addresses = np.array([address(self._place, round_, who) for who in tables.names], np.uint64)
            self._near_limit = played * int(tables.attacks_per_turn.sum()) + tables.attacks_left >= MAX_ROLLS
            self._columns = np.arange(len(self._runs))
            midway = played == 1 and self._attacks_left is not None
            for seat in range(tables.current if midway else 0, tables.size):
                left = self._attacks_left if midway and seat == tables.current else None
                self._turn(self._seated[seat].astype(np.int64), left)
            self._leave_long_runs(played)
            if len(tables.may_die):
                dying = (self._fighters.take(tables.may_die, axis=0) >= self._down).any(axis=0)
                self.left_to_rules[self._runs[dying]] = True
            if (played + 1) * tables.size >= MAX_TURNS:
                self.left_to_rules[self._runs] = True
            self._drop_finished(played, last=round_ == tables.last_round)
            if not len(self._runs):
                return

    def _leave_long_runs(self, played: int) -> None:
        """Leave to the rules each run whose step may have taken so much effort that `fight` would stop."""
        tables = self._tables
        turns_and_falls = (played + 1) * tables.size * EFFORT_OF_AN_EVENT
        most = (MAX_EFFORT // 2 - turns_and_falls) // tables.effort_of_an_attack
        if played * int(tables.attacks_per_turn.sum()) + tables.attacks_left > most:
            self.left_to_rules[self._runs[self._attacks > most]] = True

    def _cells(self, rows: Ints) -> Ints:
        """The flat index of each run's row, in a table with a column for each run."""
        cells = rows * len(self._columns)
        cells += self._columns
        return cells

    def _turn(self, who: Ints, attacks_left: int | None) -> None:
        """Play one seat's turn. Drawing dice in every run is quicker than picking those that need them."""
        tables = self._tables
        able = self._fighters.take(self._cells(who)) < self._down
        positions: Keys = self._addresses.take(who)
        positions += self._keys
        counts = tables.attacks_per_turn
        fewest, most = (counts.min(), counts.max()) if attacks_left is None else (attacks_left,) * 2
        for made in range(most):
            targets = self._targets(who)
            able &= targets < self._down
            if made >= fewest:
                able &= (counts > made).take(who)
            if self._near_limit:
                able &= self._attacks < MAX_ROLLS
            if not able.any():
                return
            self._attack(able, who, positions, targets, again=made + 1 < most)

    def _weakest(self) -> Narrow:
        """The weakest fighter on each side, in each run."""
        weakest = np.empty((len(self._members), len(self._runs)), self._fighters.dtype)
        for least, members in zip(weakest, self._members, strict=True):
            np.minimum(self._fighters[members[0]], self._fighters[members[-1]], out=least)
            for other in members[1:-1]:
                np.minimum(least, self._fighters[other], out=least)
        return weakest

    def _targets(self, who: Ints) -> Narrow:
        tables, weakest = self._tables, self._weakest()
        if len(weakest) == 2:
            targets = weakest.take(self._cells((1 - tables.side).take(who)))
        else:
            weakest.put(self._cells(tables.side.take(who)), self._down)
            targets = weakest.min(axis=0)
        if self._aims:
            named = self._fighters.take(self._cells(tables.first_target.take(who)))
            return np.where(named < self._down, named, targets)
        return targets

    def _attack(
        self, able: NDArray[np.bool], who: Ints, positions: Keys, targets: Narrow, *, again: bool
    ) -> None:
        tables = self._tables
        self._attacks += able
        pairs: Ints = who * tables.size
        np.add(pairs, targets & self._who, out=pairs)
        verdicts = tables.tests.walk(tables.test_roots.take(pairs), positions)
        runs = np.flatnonzero(able & (verdicts > 0))
        targets, verdicts, onward = targets.take(runs), verdicts.take(runs), positions.take(runs)
        totals = tables.damage.walk(tables.damage_roots.take(verdicts), onward)
        if again:
            positions[runs] = onward
        if tables.damage.are_cut:
            self.left_to_rules[self._runs.take(runs[totals >= CUT_SHORT])] = True
        totals += verdicts
        left = targets - self._dealt.take(totals, mode="clip")
        np.maximum(left, (left < 1 << self._shift) * left.dtype.type(self._down), out=left)
        runs += (targets & self._who) * len(self._runs)
        self._fighters.ravel()[runs] = left
        self.draws += len(who)

    def _drop_finished(self, played: int, *, last: bool) -> None:
        stands = self._weakest() < self._down
        decided = stands.sum(axis=0, dtype=np.uint8) == 1
        over = decided | (self._attacks >= MAX_ROLLS) | self.left_to_rules.take(self._runs) | last
        if not len(ended := np.flatnonzero(over)):
            return
        runs, fighters = self._runs.take(ended), self._fighters[:-1].take(ended, axis=1)
        self.health[:, runs], self.rounds[runs] = (fighters >> self._shift) * (fighters < self._down), played
        self.winner[runs] = np.where(decided.take(ended), stands.take(ended, axis=1).argmax(axis=0), -1)
        kept = np.flatnonzero(~over)
        self._runs = self._runs.take(kept)
        self._keys = self._keys.take(kept)
        self._attacks = self._attacks.take(kept)
        self._fighters, self._seated = self._fighters.take(kept, axis=1), self._seated.take(kept, axis=1)
