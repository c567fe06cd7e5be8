"""The `fight` command in lanes (P12, P13).

Runs need not keep in step. Each waits in a queue for its next piece of work, such as a ghoul's turn, and the
queue that is longest for its cost is served first. So each rule serves as many runs at once as it can.
"""

from collections.abc import Mapping
from itertools import count

import numpy as np

from ....projections import Character
from ...rules.engine.rule_set import EFFORT_OF_AN_EVENT, MAX_EFFORT, Table
from ...rules.engine.supervising import supervisor
from ...rules.fight import Fighter, has_timed_condition
from ...rules.finish import MAX_ROLLS
from ...rules.plans import plan_may_wait
from ..slow_path import SlowPath
from .automatic import react_automatically
from .columns import NO_LANES, Ints, places, some
from .planning import Style
from .rounds import EFFORT_OF_A_SEAT, Rounds

_LEAST_EFFORT_OF_A_MOVE = MAX_EFFORT // 2 // MAX_ROLLS + 1
"""Charging each move this much leaves a run to the rules before it can reach the limit on attacks."""
_SERVED_UNCHECKED, _MOVES_UNCHECKED = 800, 50
"""Before so many, hardly any run is too long. All are checked at the end."""
_OVER, _SEATS, _DYING, _FIRST_STYLE = range(4)
"""The queues. Each style of fighter has one of its own, from the last of these on."""
_EFFORT_OF_SERVING = 100
"""About what it costs to serve a queue, beside the effort of the rules that then apply."""


class LaneFight:
    def __init__(self, rounds: Rounds, fighters: Mapping[str, Fighter]) -> None:
        runs, setting = rounds.runs, rounds.setting
        self._rounds, self._runs, self._setting = rounds, runs, setting
        alike: list[tuple[int, Fighter]] = []
        members: list[list[str]] = []
        self._queue_of = np.zeros(runs.rows, np.min_scalar_type(_FIRST_STYLE + len(fighters)))
        for who, fighter in fighters.items():
            if (key := (setting.guises.twin(setting.people[who]), fighter)) not in alike:
                alike.append(key)
                members.append([])
            members[alike.index(key)].append(who)
            self._queue_of[setting.rows[who]] = _FIRST_STYLE + alike.index(key)
        self._styles = [Style(rounds.play, names, fighters[names[0]]) for names in members]
        self._queues = np.zeros(runs.size, self._queue_of.dtype)
        self._lengths = np.zeros(_FIRST_STYLE + len(members))
        """The queue that each lane is in, and the length of each."""
        self._has_begun = np.zeros(runs.size, bool)
        """True for a lane that waits for a turn which has already started."""
        waits = (
            plan_may_wait(setting.table, setting.state.cast[who], one.plan) for who, one in fighters.items()
        )
        self._has_timer = bool(rounds.terms.rounds) or any(waits)
        self._first_round = runs.round.copy()
        self._moves_effort = np.zeros(runs.size, np.int32)
        self._idle_turns, self._idle_since = np.zeros((2, runs.size), np.int32)
        """The turns in a row in which nobody has moved, and the effort of the moves before them."""

    def play(self, lanes: Ints) -> None:
        """Fight until, in each lane, one side is left standing or `fight` would stop."""
        self._queue_begun(lanes)
        costs = np.full(len(self._lengths), _EFFORT_OF_SERVING)
        for served in count(1):
            if not (urgency := self._lengths / costs)[queue := int(urgency.argmax())]:
                break
            if (check := supervisor.get()) is not None:
                check()
            own, self._lengths[queue] = places(self._queues == queue), 0
            self._queues[own], before = _OVER, self._runs.effort_so_far
            if queue == _SEATS:
                self._go_round(own if served < _SERVED_UNCHECKED else self._unless_long(own))
            elif queue == _DYING:
                self._save_against_death(own)
            else:
                self._take_turns(self._styles[queue - _FIRST_STYLE], own)
            costs[queue] = _EFFORT_OF_SERVING + self._runs.effort_so_far - before
        self._unless_long(lanes)
        self._rounds.check_no_effect_was_cleared()

    def _unless_long(self, lanes: Ints) -> Ints:
        """Leave to the rules each run that may have taken so much effort that `fight` would stop."""
        runs, setting = self._runs, self._setting
        effort = (runs.round.take(lanes) - self._first_round.take(lanes) + 1) * (
            len(self._rounds.seats) * EFFORT_OF_A_SEAT
        )
        effort += runs.effort.take(lanes) + self._moves_effort.take(lanes)
        conditions = len(setting.rows) * setting.guises.most_conditions * EFFORT_OF_AN_EVENT
        if not some(is_long := effort > MAX_EFFORT // 2 - conditions):
            return lanes
        runs.give_up(lanes.compress(is_long), SlowPath("too-long"))
        return lanes.compress(~is_long)

    def _undecided(self, lanes: Ints) -> Ints:
        goes_on = self._runs.sides_standing.take(lanes) > 1
        if self._rounds.terms.rounds is not None:
            goes_on &= self._runs.in_rounds.take(lanes)
        return lanes if np.count_nonzero(goes_on) == len(lanes) else lanes.compress(goes_on)

    def _queue(self, lanes: Ints, queue: int) -> None:
        self._queues[lanes] = queue
        self._lengths[queue] += len(lanes)

    def _queue_turns(self, lanes: Ints) -> None:
        self._queues[lanes] = queues = self._queue_of.take(self._runs.current.take(lanes))
        self._lengths += np.bincount(queues, minlength=len(self._lengths))

    def _queue_begun(self, lanes: Ints) -> None:
        self._has_begun[lanes] = True
        self._queue_turns(lanes)

    def _go_round(self, lanes: Ints) -> None:
        standing, dying, passed = self._rounds.next_seat(lanes)
        self._queue_turns(standing)
        self._queue(dying, _DYING)
        self._queue(passed, _SEATS)

    def _save_against_death(self, lanes: Ints) -> None:
        self._rounds.start_dying_turn(lanes)
        fell = self._runs.fell.take(lanes)
        self._queue_begun(lanes.compress(~fell))
        self._end_turns(lanes.compress(fell), ())

    def _take_turns(self, style: Style, lanes: Ints) -> None:
        runs, rounds, new = self._runs, self._rounds, lanes
        if some(has_begun := self._has_begun.take(lanes)):
            self._has_begun[lanes], new = False, lanes.compress(~has_begun)
        if len(new):
            rounds.start_turn(*rounds.current(new, style.names))
        ending = list[Ints]()
        if some(fell := runs.fell.take(lanes)):
            ending, lanes = [lanes.compress(fell)], lanes.compress(~fell)
        if len(lanes := self._undecided(lanes)):
            ending += self._make_moves(style, lanes)
        self._end_turns(np.concatenate([NO_LANES, *ending]), style.names)

    def _make_moves(self, style: Style, lanes: Ints) -> list[Ints]:
        """Make every move of a turn, and return the lanes in which it is then to end.

        Earlier entries of a plan are made first, so that each later one gathers all its runs.
        """
        runs, prompts, waiting = self._runs, self._rounds.play.prompts, [list[Ints]() for _ in style.moves]
        ending = [self._after_idling(style.choose(lanes, waiting, has_acted=False))]
        for made in count(1):
            if (number := next((at for at, own in enumerate(waiting) if own), None)) is None:
                break
            lanes, waiting[number], before = np.concatenate(waiting[number]), [], runs.effort_so_far
            style.make(number, lanes)
            if prompts is not None:
                react_automatically(self._rounds.play, prompts, lanes)
            np.add.at(
                self._moves_effort, lanes, np.int32(max(_LEAST_EFFORT_OF_A_MOVE, runs.effort_so_far - before))
            )
            runs.moves += len(lanes)
            if some(fell := runs.fell.take(lanes)):
                lanes = np.concatenate((lanes.compress(~fell), self._pass_at_once(lanes.compress(fell))))
            if len(lanes := self._undecided(lanes if made < _MOVES_UNCHECKED else self._unless_long(lanes))):
                ending.append(style.choose(lanes, waiting, has_acted=True))
        return ending

    def _pass_at_once(self, lanes: Ints) -> Ints:
        """Pass the turn of those who fell in their own move. Returns where the next is theirs too."""
        runs, users = self._runs, self._runs.current.take(lanes)
        self._rounds.pass_turn(lanes)
        goes_on = runs.in_rounds.take(lanes)
        is_theirs = goes_on & (runs.current.take(lanes) == users)
        self._queue_begun(lanes.compress(goes_on & ~is_theirs))
        return lanes.compress(is_theirs)

    def _after_idling(self, lanes: Ints) -> Ints:
        """Count a turn without a move. Where nothing can change any more, the fight stops after it."""
        if not len(lanes) or self._has_timer:
            return lanes
        runs, setting, effort = self._runs, self._setting, self._moves_effort.take(lanes)
        guises = runs.guises_in(runs.cells(setting.fighters[:, None], lanes))
        has_timer = setting.answers(_has_timed_condition).truths.take(guises).any(axis=0)
        so_far = self._idle_turns.take(lanes) * (self._idle_since.take(lanes) == effort)
        self._idle_turns[lanes] = idle = (so_far + 1) * ~(has_timer | self._rounds.has_effects(lanes))
        self._idle_since[lanes] = effort
        if some(is_over := idle > len(self._rounds.seats)):
            self._rounds.pass_turn(lanes.compress(is_over))
        return lanes.compress(~is_over)

    def _end_turns(self, lanes: Ints, among: tuple[str, ...]) -> None:
        if len(lanes):
            self._rounds.end_turn(*self._rounds.current(lanes, among))
            self._queue(lanes, _SEATS)


def _has_timed_condition(table: Table, character: Character) -> bool:
    return has_timed_condition(character)
