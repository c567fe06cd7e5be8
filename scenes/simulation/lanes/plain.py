"""A short cut for a fight in which nothing happens but attacks, and nothing changes but health (P12).

Two sides each attack the other's weakest, who stays so until they fall. Every attack is two look-ups, and all
the runs go round the seats together. A fighter in a run is one number: health less one, then seat, then who
they are. Read without a sign, the least number on a side is its weakest, and the fallen come after all.
"""

from collections.abc import Hashable, Mapping
from typing import Self, cast

import numpy as np

from ....projections import Character
from ...rules.common.dying import makes_death_saves
from ...rules.consequences.paying import reactions_of
from ...rules.consequences.table_world import TableWorld
from ...rules.engine.rule_set import Table
from ...rules.engine.stage import known
from ...rules.fight import Fighter
from ..run_dice import address
from ..slow_path import SlowPath
from .columns import Ints, Keys, greatest, least, places
from .dice import STEP, cells_of
from .falls import at_health
from .plain_tables import NotPlain, PlainTables
from .rounds import Rounds

_MOST_FIGHTERS = 32
_MOST_ATTACKS = 1000
"""A plain attack takes so little effort that no other limit on a step comes before this one."""
_COUNT_BITS = 10
_AT_A_TIME = 2**16


def _is_steady(table: Table, character: Character) -> bool:
    """True if all that a character has lasts through a fight, and bears only on tests and damage."""
    world, who = TableWorld(table), character.name
    return not (
        table.rules.further(character.sheet, "recharge")
        or makes_death_saves(table, character)
        or any(world.auto(who, one) != "never" for one in reactions_of(table.state, character))
        or any(one.is_timed or one.each_turn or one.ends_on or one.helpless for one in character.conditions)
    )


class PlainFight:
    def __init__(
        self, rounds: Rounds, tables: PlainTables, guises: list[int], fighters: list[Fighter]
    ) -> None:
        self._rounds, self._runs, self._tables, self._guises = rounds, rounds.runs, tables, guises
        setting, size = rounds.setting, len(fighters)
        self._rows, self._size, self._bits = setting.fighters.tolist(), size, (size - 1).bit_length()
        self._side = setting.side_of.take(setting.fighters)
        self._names = [known(one.attack).name for one in fighters]
        most = max(setting.most_health, greatest(tables.dealt))
        is_narrow = most << 2 * self._bits < 2**31 and most * _MOST_ATTACKS << _COUNT_BITS < 2**31
        self._kind = cast("type[np.int64]", np.int32 if is_narrow else np.int64)
        self._unsigned = cast("type[np.uint64]", np.uint32 if is_narrow else np.uint64)
        self._dealt = tables.dealt.astype(self._kind)
        ways = set(tables.test_ways[tables.test_ways > 1].tolist())
        self._same_ways = ways.pop() if len(ways) == 1 else None

    @classmethod
    def of(
        cls,
        rounds: Rounds,
        fighters: Mapping[str, Fighter],
        lanes: Ints,
        known_tables: dict[Hashable, PlainTables | None],
    ) -> Self | None:
        """The short cut, if every run is at the start of a round's first turn, with the same conditions."""
        runs, setting = rounds.runs, rounds.setting
        if (
            not rounds.are_plain
            or runs.has_temporary
            or runs.hands is not None
            or setting.guises.sustainers
            or len(fighters) > _MOST_FIGHTERS
        ):
            return None
        if (
            len(setting.sides) != 2
            or not all(one.attack and not one.first_target for one in fighters.values())
            or greatest(runs.seat.take(lanes))
        ):
            return None
        columns = [runs.round, *(runs.of_row(runs.guise, row) for row in setting.fighters.tolist())]
        if any(least(own := column[runs.span(0, lanes)]) != greatest(own) for column in columns):
            return None
        guises = [int(column[lanes[0]]) for column in columns[1:]]
        characters = list(map(setting.guises.character, guises))
        ordered = [fighters[who] for who in setting.seated]
        if any(one.down or not _is_steady(setting.table, one) for one in characters):
            return None
        if (key := (setting, rounds.place, *guises)) not in known_tables:
            try:
                with setting.table_with(*characters) as table:
                    known_tables[key] = PlainTables(table, rounds.play.rolls, characters, ordered)
            except NotPlain:
                known_tables[key] = None
        if (tables := known_tables[key]) is None or not rounds.has_all_actions(lanes):
            return None
        return cls(rounds, tables, guises, ordered) if tables.attacks.sum() < _MOST_ATTACKS else None

    def play(self, lanes: Ints) -> None:
        runs = self._runs
        for first in range(0, len(lanes), _AT_A_TIME):
            own = lanes[first : first + _AT_A_TIME]
            self._play(own, slice(own[0], own[-1] + 1) if own[-1] - own[0] == len(own) - 1 else own)
        self._rounds.take_up(lanes)
        self._rounds.stop(lanes.compress(runs.is_in_play.take(lanes) & (runs.sides_standing.take(lanes) > 1)))
        runs.guises_version += 1

    def _play(self, lanes: Ints, where: slice | Ints) -> None:
        runs, size, width, shift = self._runs, self._size, len(lanes), 2 * self._bits
        at_first = np.array([runs.of_row(runs.amounts, row)[where] for row in self._rows], self._kind)
        seats = np.array([runs.of_row(runs.place, row)[where] for row in self._rows]) >> runs.row_bits
        self._fighters = (
            at_first - 1 << shift | seats << self._bits | np.arange(size, dtype=np.int32)[:, None]
        )
        numbers = np.zeros(runs.rows, np.int8)
        numbers[self._rows] = range(size)
        self._seated = np.array([numbers[runs.of_row(runs.seated, seat)[where]] for seat in range(size)])
        self._acts, self._deeds = np.ones((size, width), bool), np.zeros((size, width), self._kind)
        """For each seat: whether it takes turns, and its damage dealt in the bits above its attacks."""
        unsigned = self._fighters.view(self._unsigned)
        weakest = np.array([unsigned[self._side != side].min(axis=0) for side in range(2)])
        self._aimed_at = (weakest & 2**self._bits - 1).astype(np.int8).ravel()
        """Whom each side attacks."""
        self._keys, self._rounds_taken = runs.keys[where], np.zeros(width, np.int32)
        first_round, attacks = int(runs.round[lanes[0]]), int(self._tables.attacks.sum())
        number = first_round - 1
        while True:
            self._round(number := number + 1)
            if number == self._rounds.terms.rounds or self._rounds_taken.all():
                break
            if (number - first_round + 2) * attacks >= _MOST_ATTACKS:
                runs.give_up(lanes.compress(self._rounds_taken == 0), SlowPath("too-long"))
                break
        runs.round[where] = np.where(self._rounds_taken, self._rounds_taken, number)
        deeds = self._deeds.ravel().take(seats * np.int64(width) + np.arange(width))
        self._write(where, at_first, (self._fighters >> shift) + 1, deeds)

    def _write(self, where: slice | Ints, at_first: Ints, left: Ints, deeds: Ints) -> None:
        """Put into the runs' columns how each fighter ends. Health that is `left` may be below 0."""
        runs, setting = self._runs, self._rounds.setting
        if self._kind is np.int64:
            runs.widen_damage()
        for who, row in enumerate(self._rows):
            runs.of_row(runs.amounts, row)[where] = np.maximum(left[who], 0)
            runs.of_row(runs.down, row)[where] = is_down = left[who] <= 0
            guise = self._guises[who]
            runs.of_row(runs.guise, row)[where] = (
                is_down * np.int16(setting.changed(guise, at_health, 0) - guise) + guise
            )
            runs.of_row(runs.taken, row)[where] += at_first[who] - left[who]
            runs.of_row(runs.dealt, row)[where] += deeds[who] >> _COUNT_BITS
            runs.of_row(runs.used[self._names[who]], row)[where] += deeds[who] & 2**_COUNT_BITS - 1
            runs.moves += len(is_down)

    def _round(self, number: int) -> None:
        names, attacks = self._rounds.setting.seated, self._tables.attacks
        addresses = np.array([address(self._rounds.place, number, who) for who in names], np.uint64)
        most = greatest(attacks)
        for seated, acts, deeds in zip(self._seated, self._acts, self._deeds, strict=True):
            lanes = places(acts)
            who: Ints = seated.take(lanes).astype(np.int64)
            positions: Keys = addresses.take(who)
            positions += self._keys.take(lanes)
            deeds += acts
            for made in range(1, most + 1):
                if not len(lanes):
                    break
                hits = self._attack(lanes, who, positions, deeds, number)
                if made < most:
                    positions += STEP
                    positions[hits] += STEP
                    again = places(acts.take(lanes) & (attacks.take(who) > made))
                    lanes, who, positions = lanes.take(again), who.take(again), positions.take(again)
                    deeds[lanes] += 1

    def _attack(self, lanes: Ints, who: Ints, positions: Keys, deeds: Ints, round_: int) -> Ints:
        """Make an attack in each of some lanes, and return the places of those that rolled damage."""
        tables, width = self._tables, len(self._keys)
        aims = (self._side * width).take(who)
        aims += lanes
        targets: Ints = self._aimed_at.take(aims)
        pairs: Ints = who * self._size
        pairs += targets
        cells = cells_of(positions, self._same_ways or tables.test_ways.take(pairs))
        cells += tables.test_at.take(pairs)
        verdicts: Ints = tables.verdicts.take(cells)
        hits = places(verdicts > 0)
        lanes, verdicts, onward = lanes.take(hits), verdicts.take(hits), positions.take(hits)
        onward += STEP
        verdicts += cells_of(onward, tables.damage_ways.take(verdicts))
        dealt: Ints = self._dealt.take(verdicts)
        np.add.at(deeds, lanes, dealt << _COUNT_BITS)
        cells = targets.take(hits).astype(np.int64) * width
        cells += lanes
        left: Ints = self._fighters.take(cells)
        left -= dealt << 2 * self._bits
        self._fighters.ravel()[cells] = left
        if len(falls := places(left < 0)):
            self._fall(lanes.take(falls), left.take(falls), aims.take(hits.take(falls)), round_)
        return hits

    def _fall(self, lanes: Ints, fallen: Ints, aims: Ints, round_: int) -> None:
        """Take the fallen out of the turns, and find the next weakest. With none, the fight ends."""
        self._acts.ravel()[(fallen >> self._bits & 2**self._bits - 1) * np.int64(len(self._keys)) + lanes] = (
            False
        )
        fighters = self._fighters.view(self._unsigned).take(lanes, axis=1)
        of_first, of_second = (fighters[self._side != side].min(axis=0) for side in range(2))
        weakest = cast("Keys", np.where(aims == lanes, of_first, of_second)).view(self._kind)
        self._aimed_at[aims] = weakest & 2**self._bits - 1
        over = lanes.compress(weakest < 0)
        self._acts[:, over], self._rounds_taken[over] = False, round_
