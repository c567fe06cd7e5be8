"""P12 for many runs. They go through the seats of each round together, and drop out as they end.

A fighter in a run is one number: health, then seat, then who they are. The least number on a side is
therefore its first target, and a blow is a subtraction.
"""

from itertools import count

import numpy as np
from numpy.typing import NDArray

from ...rules.common.fight import MAX_TURNS
from ...rules.common.finish import MAX_ROLLS
from ..run_dice import address
from .fight_tables import DEATHLESS, FightTables
from .trees import LOST, Ints, Keys, Narrow


class VectorFight:
    """It fills `health`, `rounds` and `winner` (-1 for none). A run that is `lost` is left to the rules."""

    def __init__(
        self, arena: FightTables, place: int, keys: Keys, seats: Narrow, swings_left: int | None
    ) -> None:
        """With `swings_left`, it begins in the middle of the arena's current turn."""
        self._arena, self._place, self._keys, self._swings_left = arena, place, keys, swings_left
        size, bits = len(keys), (arena.size - 1).bit_length()
        self.health, self.rounds = np.empty((arena.size, size), np.int64), np.empty(size, np.int64)
        self.winner, self.lost, self.draws = np.empty(size, np.int64), np.zeros(size, bool), 0
        self._who, self._shift, self._down = 2**bits - 1, 2 * bits, DEATHLESS + 1 << 2 * bits
        narrow, who = np.int32 if self._down < 2**31 else np.int64, np.arange(arena.size)[:, None]
        self._dealt = arena.dealt.astype(narrow) << self._shift
        self._fighters: Narrow = np.full((arena.size + 1, size), self._down, narrow)
        self._fighters[:-1] = (arena.health[:, None] << self._shift | who).astype(narrow)
        self._fighters[:-1] |= seats.astype(narrow) << bits
        self._fighters[np.flatnonzero(arena.health == 0)] = self._down
        self._seated = np.empty(seats.shape, np.int8)
        np.put_along_axis(self._seated, seats, who, axis=0)
        self._runs, self._attacks = np.arange(size), np.zeros(size, np.int16)
        self._members = [np.flatnonzero(arena.side == side).tolist() for side in range(len(arena.sides))]
        self._aims = bool((arena.first_target < arena.size).any())

    def play(self) -> None:
        arena = self._arena
        for played in count(1):
            round_ = arena.round + played - 1
            self._addresses = np.array([address(self._place, round_, who) for who in arena.names], np.uint64)
            self._near_limit = played * int(arena.swings.sum()) + arena.swings_left >= MAX_ROLLS
            self._columns = np.arange(len(self._runs))
            midway = played == 1 and self._swings_left is not None
            for seat in range(arena.current if midway else 0, arena.size):
                left = self._swings_left if midway and seat == arena.current else None
                self._turn(self._seated[seat].astype(np.int64), left)
            if (played + 1) * arena.size >= MAX_TURNS:
                self.lost[self._runs] = True
            self._retire(played, last=round_ == arena.last_round)
            if not len(self._runs):
                return

    def _cells(self, rows: Ints) -> Ints:
        """Where each run has this row, in a table with a column for each."""
        cells = rows * len(self._columns)
        cells += self._columns
        return cells

    def _turn(self, who: Ints, swings_left: int | None) -> None:
        """Dice are drawn in every run, which is quicker than picking out those that need them."""
        arena = self._arena
        able = self._fighters.take(self._cells(who)) < self._down
        positions: Keys = self._addresses.take(who)
        positions += self._keys
        fewest, most = (arena.swings.min(), arena.swings.max()) if swings_left is None else (swings_left,) * 2
        for swing in range(most):
            targets = self._targets(who)
            able &= targets < self._down
            if swing >= fewest:
                able &= (arena.swings > swing).take(who)
            if self._near_limit:
                able &= self._attacks < MAX_ROLLS
            if not able.any():
                return
            self._attack(able, who, positions, targets, again=swing + 1 < most)

    def _weakest(self) -> Narrow:
        """On each side, in each run."""
        weakest = np.empty((len(self._members), len(self._runs)), self._fighters.dtype)
        for least, members in zip(weakest, self._members, strict=True):
            np.minimum(self._fighters[members[0]], self._fighters[members[-1]], out=least)
            for other in members[1:-1]:
                np.minimum(least, self._fighters[other], out=least)
        return weakest

    def _targets(self, who: Ints) -> Narrow:
        arena, weakest = self._arena, self._weakest()
        if len(weakest) == 2:
            targets = weakest.take(self._cells((1 - arena.side).take(who)))
        else:
            weakest.put(self._cells(arena.side.take(who)), self._down)
            targets = weakest.min(axis=0)
        if self._aims:
            named = self._fighters.take(self._cells(arena.first_target.take(who)))
            return np.where(named < self._down, named, targets)
        return targets

    def _attack(
        self, able: NDArray[np.bool], who: Ints, positions: Keys, targets: Narrow, *, again: bool
    ) -> None:
        arena = self._arena
        self._attacks += able
        pairs: Ints = who * arena.size
        np.add(pairs, targets & self._who, out=pairs)
        verdicts = arena.tests.walk(arena.test_roots.take(pairs), positions)
        runs = np.flatnonzero(able & (verdicts > 0))
        targets, onward = targets.take(runs), positions.take(runs)
        totals = arena.damage.walk(arena.damage_roots.take(who.take(runs)), onward)
        if again:
            positions[runs] = onward
        if arena.damage.are_cut:
            self.lost[self._runs.take(runs[totals >= LOST])] = True
        totals += verdicts.take(runs)
        left = targets - self._dealt.take(totals, mode="clip")
        np.maximum(left, (left < 1 << self._shift) * left.dtype.type(self._down), out=left)
        runs += (targets & self._who) * len(self._runs)
        self._fighters.ravel()[runs] = left
        self.draws += len(who)

    def _retire(self, played: int, *, last: bool) -> None:
        stands = self._weakest() < self._down
        decided = stands.sum(axis=0, dtype=np.uint8) == 1
        over = decided | (self._attacks >= MAX_ROLLS) | self.lost.take(self._runs) | last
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
