"""Passing the turn in lanes, with all that the start and the end of a turn bring (R2, E7, G10, G12)."""

from collections.abc import Sequence
from math import inf

import numpy as np
from msgspec.structs import replace

from ....events import Joined
from ....events.agenda import Job
from ....projections import Character
from ....text.names import find_named, name_key
from ...commands import Command, Test
from ...rules.common.dying import dying_of
from ...rules.common.turns import (
    actions_before_effects,
    end_lasting,
    expire,
    jobs_at_turn_end,
    jobs_at_turn_start,
    reach,
    recharging,
)
from ...rules.consequences.aftermath import check_of_death_save, marks_from
from ...rules.consequences.paying import reactions_of
from ...rules.consequences.port import Question
from ...rules.engine.method import method_of
from ...rules.engine.rule_set import EFFORT_OF_AN_EVENT, Table
from ...rules.engine.stage import Events, known
from ...rules.kinds.initiative import Rounds as Terms
from ..run_dice import address
from ..slow_path import NotCovered
from .aftermath import add_marks
from .checks import roll_check
from .columns import EVERYWHERE, NO_LANES, Ints, Keys, Where, among, both, greatest, least, places, some
from .initiative import OrderRoll
from .selection import Play, Role
from .stand_ins import TestOrPlay
from .world import LaneWorld

EFFORT_OF_A_SEAT = 2 * EFFORT_OF_AN_EVENT
"""The most that it takes to come to a seat and start its turn."""
_GETS_UP = 2**62


class Rounds:
    """The running rounds of some lanes, during the step at one `place` of the script."""

    def __init__(self, play: Play, place: int) -> None:
        self.play, self.runs, self.setting, self.place = play, play.runs, play.setting, place
        state = self.setting.state
        turns = known(state.turns)
        self.initiative = initiative = state.challenges[turns.challenge]
        self.terms: Terms = self.setting.table.kind(initiative).settings_of(initiative.terms)
        self.seats, self._effects, self._allowances = turns.seats, turns.effects, turns.allowances
        self._takes_turns = self.setting.by_row(lambda one: one.name in turns.actions) > 0
        self._reactors = {who for who in turns.actions if reactions_of(state, state.cast[who])}
        self._addresses: Keys = np.empty((0, 0), np.uint64)
        self._first_round = 0
        self._order_roll = self._anew() if self.terms.each_round else None

    def _anew(self) -> OrderRoll:
        initiative, tests = self.initiative, dict[str, TestOrPlay]()
        for who in self.terms.rollers(self.setting.seated):
            attribute, skill, _ = method_of(initiative.latest.get(who) or initiative.first[who])
            tests[who] = self.setting.rules.attempt.made(
                who=who, challenge=initiative.id, attribute=attribute, skill=skill
            )
        return OrderRoll(self.play, self.setting.state, initiative, tests)

    @property
    def are_plain(self) -> bool:
        """True if the same characters take turns in the same order every round, under no effect."""
        return not (self._effects or self._order_roll) and len(self.seats) == len(self.setting.seated)

    def is_joined_by(self, command: Command) -> bool:
        """True for a roll by which someone comes late into the order (R8)."""
        return isinstance(command, Test) and name_key(command.challenge or "") == name_key(self.initiative.id)

    def has_all_actions(self, lanes: Ints) -> bool:
        """True if nobody has spent anything yet in the turn in hand."""
        world, who = self.current(lanes)
        given = self.setting.answers(actions_before_effects).values.take(world.guises(who))
        return not some(self.runs.actions.take(world.cells(who)) != given)

    def take_up(self, lanes: Ints) -> None:
        """Count who is standing on each side."""
        runs, setting = self.runs, self.setting
        standing = np.zeros((len(setting.sides), len(lanes)), np.int16)
        for row in setting.fighters.tolist():
            standing[setting.side_of[row]] += ~runs.down[runs.span(row, lanes)]
        for side, count in enumerate(standing):
            runs.standing[runs.span(side, lanes)] = count
        runs.sides_standing[lanes] = (standing > 0).sum(axis=0, dtype=np.int16)
        self._first_round = least(runs.round.take(lanes))

    def current(self, lanes: Ints, among: tuple[str, ...] = ()) -> tuple[LaneWorld, str]:
        """Some lanes, and whose turn it is there. That may be known to be `among` a few."""
        world, among = LaneWorld(self.play, lanes), among or self.seats
        return world, among[0] if len(among) == 1 else world.role(
            self.runs.current.take(lanes).astype(np.int64), among
        )

    def go_to_turn(self, world: LaneWorld, who: str) -> None:
        """Move the dice to those of someone's turn in the present round."""
        runs, names, lanes = self.runs, self.setting.names.items, world.lanes
        rounds = runs.round.take(lanes) - self._first_round
        if (needed := greatest(rounds)) >= self._addresses.shape[1]:
            numbers = range(self._first_round, self._first_round + 2 * needed + 4)
            self._addresses = np.array(
                [[address(self.place, one, name) for one in numbers] for name in names], np.uint64
            )
        if isinstance(who, Role):
            index: Ints = world.rows(who) * len(self._addresses[0]) + rounds
            positions: Keys = self._addresses.take(index)
        else:
            positions = self._addresses[self.setting.rows[who]].take(rounds.astype(np.int64))
        positions += runs.keys.take(lanes)
        runs.positions[lanes] = positions

    def end_turn(self, world: LaneWorld, who: str) -> None:
        """Make the saves at the end of a turn, unless its character `fell`, and end what has run out."""
        if some(has_conditions := world.holds(_minds_turn_end, who)):
            ending = world.part(has_conditions)
            with self.runs.charging(ending.lanes):
                for jobs, where in ending.cases(_at_turn_end, who, ~self.runs.fell.take(ending.lanes)):
                    _do_all(ending, jobs, who, where)
            _if_timed(ending, who, expire)

    def pass_turn(self, lanes: Ints) -> None:
        """End a turn, and go on until someone has begun one that they can take."""
        if len(lanes):
            self.end_turn(*self.current(lanes))
            self.begin_next_turn(lanes)

    def begin_next_turn(self, lanes: Ints) -> None:
        while len(lanes):
            standing, dying, passed = self.next_seat(np.sort(lanes))
            if len(standing):
                self.start_turn(*self.current(standing))
            if len(dying):
                self.start_dying_turn(dying)
            begun = np.concatenate((standing, dying))
            if len(fallen := begun.compress(self.runs.fell.take(begun))):
                self.end_turn(*self.current(fallen))
            lanes = np.concatenate((passed, fallen))

    def next_seat(self, lanes: Ints) -> tuple[Ints, Ints, Ints]:
        """Come to the next seat. Returns the lanes where its holder stands, is dying, and takes no turn."""
        runs = self.runs
        if some(nobody := runs.sides_standing.take(lanes) == 0):
            self.stop(lanes.compress(nobody))
            lanes = lanes.compress(~nobody)
        seats = runs.seat.take(lanes)
        seats += 1
        if len(ends := places(seats == len(self.seats))):
            seats[ends] = 0
            if not self._next_round(lanes.take(ends)):
                goes_on = runs.in_rounds.take(lanes)
                lanes, seats = lanes.compress(goes_on), seats.compress(goes_on)
        runs.seat[lanes] = seats
        runs.current[lanes] = rows = runs.seated.take(runs.cells(seats.astype(np.int64), lanes))
        for number, effect in enumerate(self._effects):
            runs.effects[number][lanes] -= rows == self.setting.rows[effect.who]
        is_out = runs.down.take(runs.cells(rows.astype(np.int64), lanes))
        if len(self.seats) > len(self.setting.seated):
            is_out |= ~self._takes_turns.take(rows)
        if not some(is_out):
            return lanes, NO_LANES, NO_LANES
        out, who = self.current(lanes.compress(is_out))
        _if_timed(out, who, reach)
        is_dying = both(out.holds(_is_dying, who), self._takes_turns.take(out.rows(who)))
        if some(~is_dying):
            _if_timed(out.part(~is_dying), who, expire)
        return lanes.compress(~is_out), among(out.lanes, is_dying), among(out.lanes, ~is_dying)

    def _next_round(self, lanes: Ints) -> bool:
        """Go on to a new round, or stop after the last. True if none of the lanes stopped."""
        runs, asked = self.runs, len(lanes)
        if self.terms.rounds is not None and some(is_last := runs.round.take(lanes) >= self.terms.rounds):
            self.stop(lanes.compress(is_last))
            lanes = lanes.compress(~is_last)
        if self._order_roll is not None and len(lanes):
            self._order_roll.anew(lanes)
            empty = [who for who in self.seats if who not in self.setting.seated]
            for seat, who in enumerate(empty, len(self.setting.seated)):
                runs.seat_at(lanes, seat, self.setting.rows[who])
        runs.round[lanes] += 1
        return len(lanes) == asked

    def _begin_turn(self, world: LaneWorld, who: str) -> None:
        runs = self.runs
        self.go_to_turn(world, who)
        runs.fell[world.lanes] = False
        if "bonus_actions" in self._allowances:
            runs.spent["bonus_actions"][world.cells(who)] = 0
        if self._reactors.isdisjoint(known(world.among(who))):
            return
        if "reactions" in self._allowances:
            runs.spent["reactions"][world.cells(who)] = 0
        else:
            runs.has_begun[world.cells(who)] = True

    def start_turn(self, world: LaneWorld, who: str) -> None:
        """Start the turn of someone who stands. Wherever that brings them down, they `fell`."""
        _if_timed(world, who, reach)
        self._begin_turn(world, who)
        self._count_actions(world, who)
        ticking = world.cases(_at_turn_start, who, EVERYWHERE)
        for (spent, full, _), where in world.cases(_recharging, who, EVERYWHERE):
            if spent:
                self._recharge(world.part(where), who, spent, full)
        for jobs, where in ticking:
            if jobs:
                with self.runs.charging((part := world.part(where)).lanes):
                    _do_all(part, jobs, who, EVERYWHERE)
                if some(goes_on := ~self.runs.fell.take(part.lanes)):
                    self._count_actions(part.part(goes_on), who)

    def _count_actions(self, world: LaneWorld, who: str) -> None:
        given = self.setting.answers(actions_before_effects)
        actions = (
            given.values.take(world.guises(who))
            if (only := given.only_one(world.among(who))) is None
            else given[only]
        )
        for number, effect in enumerate(self._effects):
            lasts = self.runs.effects[number].take(world.lanes) > 0
            actions = actions + effect.actions * (
                lasts & (world.rows(who) == self.setting.rows[effect.target])
            )
        self.runs.actions[world.cells(who)] = np.maximum(actions, 0)

    def _recharge(self, world: LaneWorld, who: str, spent: Sequence[Job], full: Sequence[Job]) -> None:
        due: list[tuple[Job, Where]] = []
        for job in spent:
            resource = world.resource(who, known(job.name))
            is_spent = np.less(resource.current, resource.maximum)
            due += [(job, is_spent), *((one, ~is_spent) for one in full if one.name == job.name)]
        with self.runs.charging(world.lanes):
            for job, lanes in due:
                _do_all(world, [replace(job, source=who)], who, lanes)

    def start_dying_turn(self, lanes: Ints) -> None:
        """Make a death save. Whoever does not get up by it counts as having fallen in their turn."""
        world, who = self.current(lanes)
        self._begin_turn(world, who)
        runs, rules, made = self.runs, self.setting.rules, self.play.rolls.made

        def marks_of(at: int) -> int:
            return _GETS_UP if (marks := marks_from(rules, made[rolls[at]])) is None else marks

        with runs.charging(world.lanes):
            runs.count_effort(3)
            runs.actions[world.cells(who)] = 0
            rolls = roll_check(world, check_of_death_save(rules, who), by_every_face=True)
            marks = self.setting.lookups[marks_from](marks_of, rolls)
            add_marks(world, who, marks * (stays := marks != _GETS_UP))
            runs.fell[world.lanes] = stays
            if some(~stays):
                risen = world.part(~stays)
                runs.amounts[risen.cells(who)] = 1
                risen.fall_or_rise(who, EVERYWHERE)
                self._count_actions(risen, who)

    def has_effects(self, lanes: Ints) -> Where:
        return np.any(
            [self.runs.effects[number].take(lanes) > 0 for number in range(len(self._effects))], axis=0
        )

    def check_no_effect_was_cleared(self) -> None:
        """Clearing a condition ends the effects of that name too, which lanes do not follow."""
        for effect in self._effects:
            if any(
                find_named(effect.name, look.conditions) for look in self.setting.guises.characters_by_look()
            ):
                raise NotCovered("effect")

    def stop(self, lanes: Ints) -> None:
        self.runs.in_rounds[lanes], self.runs.fell[lanes], world = False, False, LaneWorld(self.play, lanes)
        for character in self.setting.state.present if len(lanes) else ():
            if character.name in self.setting.seated:
                world.by_rule(expire, character.name, EVERYWHERE, inf)
            world.by_rule(end_lasting, character.name, EVERYWHERE, "turn")


def _if_timed(world: LaneWorld, who: str, rule: Question[Events]) -> None:
    if some(is_timed := world.holds(_is_timed, who)):
        world.part(is_timed).change(rule, who)


def _do_all(world: LaneWorld, jobs: Sequence[Job], who: str, where: Where) -> None:
    if jobs and some(where):
        part = world.part(where)
        for job in jobs:
            part.do(job, who)
        world.runs.count_effort(2)  # For passing the turn, or for counting the actions again.


def _nameless(jobs: Sequence[Job]) -> tuple[Job, ...]:
    return tuple(replace(job, site=None, hidden=False) for job in jobs)


def _at_turn_start(table: Table, character: Character) -> tuple[Job, ...]:
    return _nameless(jobs_at_turn_start(table, character))


def _at_turn_end(table: Table, character: Character) -> tuple[Job, ...]:
    return tuple(replace(job, source=None) for job in _nameless(jobs_at_turn_end(table, character)))


def _recharging(table: Table, character: Character) -> tuple[tuple[Job, ...], tuple[Job, ...], Joined | None]:
    """The jobs for resources that are spent, those for full ones, and the sheet whose numbers they name."""
    empty = tuple(replace(one, current=0) for one in character.resources)
    spent, full = (
        tuple(replace(job, source=None) for job in _nameless(recharging(table, one)))
        for one in (replace(character, resources=empty, luck=0), character)
    )
    return spent, full, replace(character.sheet, who="") if spent else None


def _minds_turn_end(table: Table, character: Character) -> bool:
    return any(one.ends_on or one.rounds is not None for one in character.conditions)


def _is_timed(table: Table, character: Character) -> bool:
    return any(one.rounds is not None or one.until == "turn" for one in character.conditions)


def _is_dying(table: Table, character: Character) -> bool:
    return dying_of(table, character) is not None
