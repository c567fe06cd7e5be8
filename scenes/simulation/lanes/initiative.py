"""Rolling the order of turns in lanes, at the start of the rounds or anew for each (R1, R10, G9)."""

from collections.abc import Mapping, Sequence
from typing import cast

import numpy as np
from msgspec.structs import replace

from ....events import Played, RollEvent, Standing, Tested
from ....projections import Challenge, State
from ....text.names import name_key
from ...rules.engine.rule_set import Table
from ...rules.engine.stage import Withheld
from ...rules.finish import MAX_ROLLS
from ...rules.kinds.initiative import Rounds
from ..slow_path import NotCovered
from .columns import Bools, Ints, Lookup, places
from .runs import MOST_ROWS
from .selection import Play
from .setting import copy_of
from .stand_ins import TestOrPlay, plan_attempt

_EVENTS_OF_A_ROLL = 3
_MOST_TIES = 200


class OrderRoll:
    """The rolls of one initiative. `tests` has each roller's command, in the order of `finish`."""

    def __init__(
        self, play: Play, state: State, challenge: Challenge, tests: Mapping[str, TestOrPlay]
    ) -> None:
        self._play, self._tests, self._plans, self._id = play, tests, Lookup(), challenge.id
        self._settings: Rounds = play.setting.table.kind(challenge).settings_of(challenge.terms)
        self._state = replace(copy_of(state), turns=None, ids={name_key(challenge.id): challenge.id})
        self._state.challenges[challenge.id] = replace(challenge, outcome=None, standing=Standing((*tests,)))
        self._rows = np.array([play.setting.rows[who] for who in tests])

    def planned(self, who: str) -> Tested | Played:
        """Someone's roll, with no conditions on them. Any total will do, since lanes keep the real ones."""
        table = Table(self._state, self._play.setting.rules, self._play.setting.table.dice)
        return replace(plan_attempt(table, self._tests[who]), total=0)

    def first(self, lanes: Ints, challenge: Challenge) -> None:
        """Finish an initiative in which some may have rolled, and seat everyone."""
        rolls, standing, rollers = self._play.rolls, challenge.standing, list(self._tests)
        if any(roll.withheld or roll.veiled_from_reader for roll in challenge.latest.values()):
            raise Withheld
        tiers = {who: place for place, tier in enumerate(standing.tiers) for who in tier}
        with self._play.runs.charging(lanes):
            latest = [
                self._roll(lanes, self._rows[slot])
                if who in standing.waiting
                else np.full(len(lanes), rolls.number_of_rank(challenge.latest[who]))
                for slot, who in enumerate(rollers)
            ]
            # `finish` goes on round the table from whoever rolled last.
            after = rollers.index(standing.waiting[-1]) + 1
            order = [*range(after, len(rollers)), *range(after)]
            ahead = self._ranked(
                lanes, self._rows[:, None], latest, np.array([[tiers.get(who, 0)] for who in rollers]), order
            )
        first = [
            rolls.number_of_rank(challenge.first[who]) if who in challenge.first else own
            for who, own in zip(rollers, latest, strict=True)
        ]
        self._seat(lanes, self._rows, ahead, first, self._settings.followers(challenge.terms.who))

    def anew(self, lanes: Ints) -> None:
        """Roll for a new round, in the order of the last."""
        runs, followers = self._play.runs, self._settings.followers(self._play.setting.seated)
        places = runs.place.take(runs.cells(self._rows[:, None], lanes))
        slots = np.sort(places, axis=0).astype(np.int64) & 2**runs.row_bits - 1
        with runs.charging(lanes):
            latest = [self._roll(lanes, rows) for rows in slots]
            ahead = self._ranked(lanes, slots, latest, np.zeros((len(slots), 1), np.int64), range(len(slots)))
        self._seat(lanes, slots, ahead, latest, followers)

    def late(self, lanes: Ints, seats: int) -> None:
        """Seat the one roller among so many, behind the last whose first roll was no worse (R8)."""
        runs, (row,) = self._play.runs, self._rows.tolist()
        if any(
            roll.withheld or roll.veiled_from_reader
            for roll in self._state.challenges[self._id].first.values()
        ):
            raise Withheld
        rolls = self._roll(lanes, row)
        seated = runs.seated.take(runs.cells(np.arange(seats)[:, None], lanes)).astype(np.int64)
        ranks = self._ranks()
        is_ahead = ranks.take(runs.order_roll.take(runs.cells(seated, lanes))) >= ranks.take(rolls)
        place = (is_ahead * np.arange(1, seats + 1)[:, None]).max(axis=0)
        for seat, rows in enumerate(seated):
            runs.seat_at(lanes, seat + (place <= seat), rows)
        runs.seat_at(lanes, place, row)
        runs.seat[lanes] += place <= runs.seat.take(lanes)
        cells = runs.cells(row, lanes)
        runs.order_roll[cells], runs.first_place[cells] = rolls, (seats + 1) * MOST_ROWS
        runs.actions[cells] = runs.has_begun[cells] = runs.spent["reactions"][cells] = 0

    def _ranked(
        self,
        lanes: Ints,
        slots: Ints,
        latest: Sequence[Ints],
        ahead: Ints,
        order: Sequence[int],
        rolls: int = 0,
    ) -> Ints:
        """How many end up ahead of each roller. Those who are level roll again, in an `order` of slots."""
        ahead, tied = self._sorted(latest, ahead)
        if not len(again := places(cast("Bools", tied.any(axis=0)))):
            return ahead
        if (rolls := rolls + len(slots)) + len(slots) >= MAX_ROLLS or rolls > _MOST_TIES * len(slots):
            raise NotCovered("too-long")
        lanes = lanes.take(again)
        tied = tied.take(again, axis=1)
        anew = np.zeros((len(slots), len(again)), np.int64)
        slots = slots.take(again, axis=1) if slots.shape[1] > 1 else slots
        for slot in order:
            if len(at := places(tied[slot])):
                anew[slot, at] = self._roll(
                    lanes.take(at), slots[slot].take(at) if slots.shape[1] > 1 else slots[slot, 0]
                )
        for whole, own in zip(
            ahead,
            self._ranked(lanes, slots, list(anew), ahead.take(again, axis=1), order, rolls),
            strict=True,
        ):
            whole[again] = own
        return ahead

    def _roll(self, lanes: Ints, rows: Ints | int) -> Ints:
        runs, setting, rolls, _ = self._play
        guises = runs.guises_in(cells := runs.cells(rows, lanes))

        def planned(at: int) -> int:
            character = setting.guises.character(guises[at])
            table = Table(
                replace(self._state, cast=self._state.cast | {character.name: character}),
                setting.rules,
                setting.table.dice,
            )
            return rolls.plan(table, plan_attempt(table, self._tests[character.name]))

        runs.count_effort(_EVENTS_OF_A_ROLL)
        return rolls.make(
            setting, runs, self._plans(planned, guises, sizes=[setting.guises.count]), lanes, cells
        )

    def _ranks(self) -> Ints:
        """For each roll that has been made, a small number that is higher if the roll is better (G9)."""
        made = self._play.rolls.made
        ranks = np.unique(made.column(_rank_of), return_inverse=True)[1]
        if self._settings.ties != "bonus":
            return ranks
        bonuses = np.unique(made.column(_bonus_of), return_inverse=True)[1]
        return np.unique(ranks * len(made) + bonuses, return_inverse=True)[1]

    def _sorted(self, latest: Sequence[Ints], ahead: Ints) -> tuple[Ints, Bools]:
        """How many are now ahead of each roller, and whether another is level."""
        count = len(latest)
        ranks = self._ranks() * (count if self._settings.ties == "bonus" else 1)
        span = int(ranks.max()) + count
        kind, narrow = np.min_scalar_type(-span * count - 1), np.min_scalar_type(-count - 1)
        keys = np.array([ranks.astype(kind).take(rolls) for rolls in latest])
        keys -= ahead.astype(kind) * kind.type(span)  # A reroll only settles a tie.
        if self._settings.ties == "bonus":  # Those who are level stay as they were.
            keys -= np.arange(count, dtype=kind)[:, None]
        before, level = np.zeros((2, *keys.shape), narrow)
        for other in keys:
            before += (other > keys).view(np.int8)
            level += (other == keys).view(np.int8)
        return before, level > 1

    def _seat(
        self,
        lanes: Ints,
        slots: Ints,
        ahead: Ints,
        rolls: Sequence[Ints | int],
        followers: Mapping[str, list[str]],
    ) -> None:
        """Seat each roller, with the rest of their group just behind."""
        runs, setting = self._play.runs, self._play.setting
        seats, behind = ahead, setting.by_row(lambda one: len(followers.get(one.name, ())))
        for slot in range(len(slots) if followers else 0):
            seats = seats + (ahead[slot] < ahead) * behind.take(slots[slot : slot + 1])
        for seat, rows, roll in zip(seats, slots, rolls, strict=True):
            runs.order_roll[runs.span(rows, lanes)] = roll
            runs.seat_at(lanes, seat.astype(np.int64), rows)
        for leader, rest in followers.items():
            cells = runs.cells(setting.rows[leader], lanes)
            seat = runs.place.take(cells).astype(np.int64) >> runs.row_bits
            for further, who in enumerate(rest, 1):
                runs.seat_at(lanes, seat + further, setting.rows[who])
                runs.order_roll[runs.cells(setting.rows[who], lanes)] = runs.order_roll.take(cells)


def _rank_of(roll: RollEvent) -> int:
    return roll.rank or 0  # A roll that is secret from the reader has none, and nobody is then seated late.


def _bonus_of(roll: RollEvent) -> int:
    return sum(term.amount for term in roll.terms)
