"""The state of many runs, as columns.

Each character has a *row*. What they have in a lane is in the *cell* `row * size + lane` of a flat column, so
one `take` reads a different character in each lane.
"""

from collections import defaultdict
from collections.abc import Generator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from ....events.turns import ALLOWANCES
from ....projections import Character, Turns
from ...rules.consequences.aiming import BOUNDLESS
from ...rules.engine.rule_set import EFFORT_OF_AN_EVENT
from ..slow_path import SlowPath
from .columns import Ints, Keys, greatest
from .hands import Hands
from .setting import Setting, slots_of

S = TypeVar("S", bound=np.generic)

MOST_ROWS = 2**11
_MOST_IN_32_BITS = 2**13
"""No run has so many blows of this size that their sum needs more bits."""


class Runs:
    """Columns are no wider than they must be, since most of their time goes into fetching cells."""

    def __init__(self, keys: Keys, rows: int) -> None:
        self.size = size = len(keys)
        self.rows, self.row_bits = rows, rows.bit_length()

        def per_lane(kind: type[np.integer[Any]] = np.int32) -> Ints:
            return cast("Ints", np.zeros(size, kind))

        def per_cell(kind: type[np.integer[Any]] = np.int32) -> Ints:
            return cast("Ints", np.zeros(rows * size, kind))

        self.keys, self.positions = keys, keys.copy()
        """Each run's key, and where its dice have got to."""
        self.stage = per_lane(np.int64)
        self.is_in_play = np.zeros(size, bool)
        self.given_up: dict[SlowPath, list[Ints]] = {}
        """The lanes that are left to the rules, by the reason."""
        self.effort = per_lane()
        """No less than the step's effort at a table, leaving out that of a fight's moves and turns."""
        self.effort_so_far = self.moves = 0
        """The effort of every task that has been done in any lane, and the moves of all lanes together."""

        self.guise, self.down = per_cell(np.int16), np.zeros(rows * size, bool)
        self.guises_version = 0
        """Rises with each change of a guise."""
        self.amounts: Ints = per_cell()
        """What is left of each resource, slot after slot. Health has the first slot."""
        self.temporary, self.has_temporary = per_cell(np.int64), False
        self.has_been_here = np.zeros(rows * size, bool)
        self.dealt: Ints = per_cell()
        self.taken: Ints = per_cell()
        self.used: defaultdict[str, Ints] = defaultdict(per_cell)

        self.in_rounds, self.fell = np.zeros(size, bool), np.zeros(size, bool)
        self.round, self.seat, self.current = per_lane(), per_lane(np.int16), per_lane(np.int16)
        self.seated = per_cell(np.int16)
        """The row of whoever has each seat, with a seat in place of a row."""
        self.place = per_cell()
        """Each character's seat and row in one number, which sorts as the order of turns does."""
        self.first_place = per_cell()
        """Each character's place when the rounds began."""
        self.order_roll = per_cell()
        """The roll by which each character was placed."""
        self.actions, self.has_begun = per_cell(), np.zeros(rows * size, bool)
        self.spent = {allowance: per_cell(np.int16) for allowance in ALLOWANCES}
        self.standing = cast("Ints", np.zeros((rows + 1) * size, np.int16))
        """How many are standing on each side, with a side in place of a row."""
        self.sides_standing = per_lane(np.int16)
        self.prompts = per_lane(np.int64)
        self.effects: defaultdict[int, Ints] = defaultdict(per_lane)
        """The rounds that are left of each of the setting's effects."""
        self.hands: Hands | None = None
        """The cards, once the first deck is in play."""

    def hands_in(self, setting: Setting) -> Hands:
        """The cards, for a setting that has a deck."""
        self.hands = self.hands or Hands(setting, self.keys, self.rows)
        return self.hands

    def cells(self, rows: Ints | int, lanes: Ints) -> Ints:
        return rows * self.size + lanes

    def span(self, rows: Ints | int, lanes: Ints) -> Ints | slice:
        """The cells of some lanes that are in order. For one row in all lanes that is a slice."""
        if len(lanes) == self.size and not np.ndim(rows):
            return slice(rows * self.size, (rows + 1) * self.size)
        return self.cells(rows, lanes)

    def of_row(self, column: NDArray[S], row: int) -> NDArray[S]:
        """One character's part of a column, with a value for each lane."""
        return column[row * self.size : (row + 1) * self.size]

    def guises_in(self, cells: Ints) -> Ints:
        return self.guise.take(cells).astype(np.int64)

    def put_guises(self, cells: Ints | slice, guises: Ints | int) -> None:
        self.guise[cells] = guises
        self.guises_version += 1

    def count_damage(self, dealt: Ints, taken_in: Ints, dealt_in: Ints | None) -> None:
        """Add damage to the sums in the cells of those who took it, and of any who dealt it."""
        if self.dealt.dtype != np.int64 and (greatest(dealt) if dealt.ndim else dealt) > _MOST_IN_32_BITS:
            self.widen_damage()
        dealt = dealt.astype(self.dealt.dtype, copy=False)
        np.add.at(self.taken, taken_in, dealt)
        if dealt_in is not None:
            np.add.at(self.dealt, dealt_in, dealt)

    def widen_damage(self) -> None:
        self.dealt = self.dealt.astype(np.int64, copy=False)
        self.taken = self.taken.astype(np.int64, copy=False)

    def count_effort(self, events: int, dice: int = 0) -> None:
        self.effort_so_far += events * EFFORT_OF_AN_EVENT + dice

    @contextmanager
    def charging(self, lanes: Ints) -> Generator[None]:
        """Charge some lanes with all the effort of a block, though none may have had every task of it."""
        before = self.effort_so_far
        yield
        self.effort[lanes] += self.effort_so_far - before

    def in_slot(self, slots: Ints | int, cells: Ints) -> Ints:
        """The cells of `amounts` for some characters' slots."""
        return cells + slots * (self.rows * self.size)

    def give_up(self, lanes: Ints, why: SlowPath) -> None:
        if len(lanes := lanes.compress(self.is_in_play.take(lanes))):
            self.is_in_play[lanes] = False
            self.given_up.setdefault(why, []).append(lanes)

    def put(self, setting: Setting, character: Character, lanes: Ints) -> None:
        """Have a character be, in some lanes, as they are at a table."""
        who, slots = character.name, slots_of(character)
        row = setting.rows[who]
        cells = self.span(row, lanes)
        self.put_guises(cells, setting.guises.number(setting.people[who], character))
        if (needed := (max(slots.values(), default=0) + 1) * self.rows * self.size) > len(self.amounts):
            self.amounts = np.concatenate(
                (self.amounts, np.zeros(needed - len(self.amounts), self.amounts.dtype))
            )
        self.amounts[cells], self.down[cells] = BOUNDLESS, character.down
        for resource in character.spendable:
            self.amounts[self.span(slots[resource.name] * self.rows + row, lanes)] = resource.current
        self.has_temporary |= bool(character.temporary)
        if self.has_temporary:
            self.temporary[cells] = character.temporary

    def seat_at(self, lanes: Ints, seats: Ints | int, rows: Ints | int) -> None:
        self.seated[self.cells(seats, lanes)] = rows
        self.place[self.span(rows, lanes)] = seats << self.row_bits | rows

    def begin_rounds(self, lanes: Ints, rows: Ints, *, notes_order: bool) -> None:
        """Have rounds begin just before the first seat, once some rows have been seated."""
        self.in_rounds[lanes], self.round[lanes], self.seat[lanes] = True, 1, -1
        for row in rows.tolist():
            cells = self.span(row, lanes)
            self.actions[cells] = self.has_begun[cells] = self.spent["reactions"][cells] = 0
            if notes_order:
                self.first_place[cells] = self.place[cells]

    def put_turns(self, setting: Setting, turns: Turns, lanes: Ints) -> None:
        """Have rounds be, in some lanes, as they are at a table."""
        self.in_rounds[lanes], self.round[lanes], self.fell[lanes] = True, turns.round, turns.fell
        self.seat[lanes], self.current[lanes] = turns.seats.index(turns.current), setting.rows[turns.current]
        for seat, who in enumerate(turns.seats):
            self.seat_at(lanes, seat, setting.rows[who])
        for first, (who, actions) in enumerate(turns.actions.items()):
            cells = self.cells(setting.rows[who], lanes)
            self.actions[cells], self.has_begun[cells] = actions, who in turns.have_begun
            self.first_place[cells] = first
            for allowance, column in self.spent.items():
                column[cells] = turns.spent.get(who, ()).count(allowance)
        for number, effect in enumerate(turns.effects):
            self.effects[number][lanes] = effect.rounds
