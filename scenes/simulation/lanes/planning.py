"""Following a plan in lanes, or the simple tactics, which are a plan of one attack (P12, P13)."""

from collections.abc import Callable, Sequence

import numpy as np

from ....events.agenda import Aim
from ...commands import Use
from ...commands.plans import OF_A_TARGET
from ...rules.common.abilities import as_ability
from ...rules.consequences.aiming import AT_FOES
from ...rules.consequences.calling import manner_of
from ...rules.engine.stage import known
from ...rules.fight import Fighter, is_helpless
from ...rules.plans import Move
from .aiming import Candidates
from .columns import EVERYWHERE, NO_LANES, NOWHERE, Bools, Ints, Where, both, least, some
from .dice import added
from .expressions import holds
from .guises import Among
from .selection import Play, Selection, price_for
from .world import LaneWorld


class Style:
    """How some characters fight, who differ only in their names."""

    def __init__(self, play: Play, names: Sequence[str], fighter: Fighter) -> None:
        self._play, self._runs, self._setting, self.names = play, play.runs, play.setting, tuple(names)
        character, rows = play.setting.state.cast[names[0]], play.setting.rows
        self._side, self._is_planned = int(play.setting.side_of[rows[names[0]]]), bool(fighter.plan)
        self._first_target = None if fighter.first_target is None else rows[fighter.first_target]
        self._manner = manner_of(Use.made(name=character.name, **fighter.attack_fields))
        self.moves = fighter.plan
        if fighter.attack is not None:
            ability = as_ability(fighter.attack)
            self.moves = (Move(ability, "weakest-foe", None, (ability,), not ability.cost),)
        self._prices = [price_for(character, move.ability) for move in self.moves]
        self._taken_in: dict[str, Ints] = {}
        """For each ability that is free, the turn in which it was last taken."""

    def _user(self, lanes: Selection) -> str:
        if len(self.names) == 1:
            return self.names[0]
        return lanes.role(self._runs.current.take(lanes.lanes).astype(np.int64), self.names)

    def choose(self, lanes: Ints, waiting: Sequence[list[Ints]], *, has_acted: bool) -> Ints:
        """Add each lane to those `waiting` for its first move that can be made. Returns those with none."""
        selection = Selection(self._play, lanes)
        user, time = self._user(selection), dict[int, Where]()
        is_open, taken = ~selection.holds(is_helpless, user), NOWHERE
        for move, price, own in zip(self.moves, self._prices, waiting, strict=True):
            if not some(
                can := both(is_open, self._has_time(move, selection, user, time, has_acted=has_acted))
            ):
                continue
            if not some(can := selection.can_pay(user, price, can)):
                continue
            if move.when is not None or move.aim == "weakest-ally":
                part = selection.part(can)
                if not some(can := part.mask_in(selection, self._fits(move, part, user))):
                    continue
            own.append(selection.part(can).lanes)
            if not some(is_open := both(is_open, ~can)):
                break
            taken = taken | can
        else:
            return selection.part(~taken).lanes
        return selection.part(left).lanes if some(left := ~(taken | can)) else NO_LANES

    def _has_time(
        self, move: Move, lanes: Selection, user: str, known_by_cost: dict[int, Where], *, has_acted: bool
    ) -> Where:
        """Where the user has the action that a move takes."""
        runs, ability = self._runs, move.ability
        if move.is_free and not self._is_planned:
            return np.bool(not has_acted)
        if move.is_free:
            last = self._taken_in.get(ability.name)
            return EVERYWHERE if last is None else last.take(lanes.lanes) != self._turn(lanes.lanes)
        if (cost := -1 if ability.bonus_action else ability.cost) not in known_by_cost:
            if ability.bonus_action:
                allowed = known(self._setting.state.turns).allowances.get("bonus_actions", 0)
                has_it = runs.spent["bonus_actions"].take(lanes.cells(user)) < allowed
            else:
                has_it = runs.actions.take(lanes.cells(user)) >= cost
            known_by_cost[cost] = EVERYWHERE if np.count_nonzero(has_it) == len(has_it) else has_it
        return known_by_cost[cost]

    def _turn(self, lanes: Ints) -> Ints:
        return self._runs.round.take(lanes) * self._runs.rows + self._runs.current.take(lanes)

    def _fits(self, move: Move, lanes: Selection, user: str) -> Where:
        """Where a move has someone to aim at, and its `when` holds. A fight that goes on always has foes."""
        if move.aim == "self" or (move.aim in AT_FOES and not move.reads(*OF_A_TARGET)):
            return self._holds(move, lanes, user, lambda: lanes.rows(user))
        candidates = self._candidates(move, lanes, user)
        if move.aim == "random-foe":
            return self._fitting(move, lanes, user, candidates).any(axis=0)
        if self._first_target is not None and move.aim in AT_FOES:
            candidates.prefer(candidates.rows[:, None] == self._first_target)
        first = candidates.first()
        is_there = first >= 0
        return (
            is_there
            if move.when is None
            else is_there & self._holds(move, lanes, user, lambda: first * is_there)
        )

    def _candidates(self, move: Move, lanes: Selection, user: str) -> Candidates:
        return Candidates(move, self._side, lanes, user)

    def _fitting(self, move: Move, lanes: Selection, user: str, candidates: Candidates) -> Bools:
        """For each candidate, where they are one for whom a `when` holds."""
        return self._holds(move, lanes, user, lambda: candidates.rows[:, None]) & candidates.are_in

    def _holds(self, move: Move, lanes: Selection, user: str, targets: Callable[[], Ints]) -> Where:
        runs, most, when = self._runs, self._setting.store(None).most, known(move.when)

        def standing(side: int) -> Ints:
            return runs.of_row(runs.standing, side).take(lanes.lanes)

        columns: dict[str, Callable[[], Ints]] = {
            "health": lambda: runs.amounts.take(lanes.cells(user)),
            "most": lambda: most.take(lanes.rows(user)),
            "target_health": lambda: runs.amounts.take(runs.cells(targets(), lanes.lanes)),
            "target_most": lambda: most.take(targets()),
            "round": lambda: runs.round.take(lanes.lanes),
            "allies": lambda: standing(self._side),
            "foes": lambda: added(
                [standing(one) for one in range(len(self._setting.sides)) if one != self._side]
            ),
        }
        values = {name: runs.amounts.take(lanes.cells_of(user, own)) for name, own in move.resources.items()}
        values |= {name: columns[name]() for name in when.reads if name not in values}
        return holds(when.tree, {name: column.astype(np.int64) for name, column in values.items()})

    def _preferred(self, move: Move, lanes: Selection, user: str, candidates: Candidates) -> Bools | None:
        """For each candidate, where they are to be taken first."""
        named = None
        if self._first_target is not None and move.aim in AT_FOES:
            named = np.broadcast_to(candidates.rows[:, None] == self._first_target, candidates.shape)
        if move.aim != "random-foe" or not move.reads(*OF_A_TARGET):
            return named
        fitting = self._fitting(move, lanes, user, candidates)
        return fitting if named is None else np.where((named & fitting).any(axis=0), named, fitting)

    def make(self, number: int, lanes: Ints) -> None:
        """Make one of the moves, in lanes that have chosen it."""
        runs, move, world = self._runs, self.moves[number], LaneWorld(self._play, lanes)
        ability, user, preferred = move.ability, self._user(world), None
        if move.aim == "self":
            targets, among = [world.rows(user)], None
        else:
            candidates = self._candidates(move, world, user)
            if (preferred := self._preferred(move, world, user, candidates)) is not None:
                candidates.prefer(preferred)
            targets, among = candidates.take(1 if ability.parts else ability.targets), candidates.names
        if ability.bonus_action:
            runs.spent["bonus_actions"][world.cells(user)] += 1
        elif ability.cost:
            runs.actions[world.cells(user)] -= ability.cost
        if move.is_free and self._is_planned:
            self._taken_in.setdefault(ability.name, np.zeros(runs.size, np.int64))[lanes] = self._turn(lanes)
        if self._play.prompts is not None:
            is_aimed = any(part.targets for part in move.parts)
            self._play.prompts.acted(runs, lanes, world.rows(user), ability.name, targets if is_aimed else ())
        job = world.start(
            user, ability, move.parts, self._prices[number], self._manner if move.has_test else None
        )
        for at, part in enumerate(move.parts):
            if move.aim == "self" or not part.targets:
                world.work(Aim(job, at, user))
            elif targets:
                _aim_at_each(world, job, at, targets, among)
                targets = []
            elif some(standing := world.standing(user, EVERYWHERE)):
                runs.count_effort(1)
                candidates = self._candidates(move, able := world.part(standing), user)
                if preferred is not None:
                    candidates.prefer(preferred if able is world else preferred.take(able.at, axis=1))
                _aim_at_each(able, job, at, candidates.take(1), among)


def _aim_at_each(world: LaneWorld, job: int, part: int, targets: Sequence[Ints], among: Among) -> None:
    """Make a part at each target in turn. A target's row is -1 where there is none."""
    for rows in targets:
        if least(rows) >= 0:
            world.work(Aim(job, part, world.role(rows, among)))
        elif some(is_there := rows >= 0):
            own = world.part(is_there)
            own.work(Aim(job, part, own.role(rows.take(own.at), among)))
