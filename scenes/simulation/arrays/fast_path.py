"""Which runs the fast path takes: those that reach a script's last `fight` in a state that it covers."""

from collections.abc import Iterator
from typing import NamedTuple, Self, cast

import numpy as np
from msgspec import json
from msgspec.structs import replace

from ....text.names import name_key
from ...commands import Attack, Close, Command, Damage, EndTurn, Fight, Finish, Note, Open, Test
from ...moves.trials import why_refused
from ...refusals import Refused
from ...rules.guard import wrap_plugin_errors
from ..facts import ROUNDS, UNDECIDED, Fact
from ..playing import RunSimulator
from ..run_dice import address
from ..tally import RunBatch
from .fight_tables import NO_HEALTH, FightTables
from .order import VectorInitiative
from .trees import Ints, Keys, NotCovered
from .vector_fight import VectorFight

_TABULATED = {Fight, Finish, Attack, Test, Damage, EndTurn, Note, Close}
"""A rule set that decides one of these for itself may look at anything, so no table can stand for it."""
_MOST_KEPT = 128
_FEWEST_RUNS = 24
"""For fewer runs than this, the rules are quicker than building tables that are not kept."""


class _Start(NamedTuple):
    order: VectorInitiative | None
    tables: FightTables


class FastPath:
    """Plays the end of a script in NumPy. `begins` is its fight, or an initiative's `finish` just before."""

    def __init__(self, simulator: RunSimulator, begins: int, fight: int) -> None:
        self._simulator, self.begins, self._fight = simulator, begins, fight
        self._starts: dict[bytes, _Start | None] = {}

    @classmethod
    def of(cls, simulator: RunSimulator) -> Self | None:
        rules, commands = simulator.table.rules, [step.command for step in simulator.steps]
        fight = len(commands) - 1 - (bool(commands) and type(commands[-1]) is Close)
        while fight > 0 and type(commands[fight]) is Note:
            fight -= 1
        if fight < 0 or type(commands[fight]) is not Fight or simulator.script.tactics is not None:
            return None
        if rules.attempt is not Test or _TABULATED & rules.commands.keys():
            return None
        opened = [(one.id, one.kind) for one in commands if isinstance(one, Open)]
        opened += [(one.id, one.kind) for one in simulator.table.state.open_challenges]
        initiatives = {name_key(name) for name, kind in opened if name_key(kind) == "initiative"}
        before = commands[fight - 1] if fight else None
        rolls_order = type(before) is Finish and name_key(before.challenge) in initiatives
        return cls(simulator, fight - rolls_order, fight)

    def situation(self) -> bytes:
        """All that the rest of the run depends on, once the simulator has come to `begins`."""
        state, steps = self._simulator.table.state, self._simulator.steps
        characters = [replace(one, undamaged=None) for one in state.cast.values()]
        terms = state.turns and state.challenges[state.turns.challenge].terms
        due = [step.is_due(state) for step in steps[self.begins : self._fight + 1]]
        scene = state.open_challenges, state.closed, state.reactions, state.waiting
        return json.encode((characters, state.turns, terms, scene, due))

    def play(self, batch: RunBatch, situation: bytes, runs: Ints, keys: Keys) -> Ints:
        """Note in the batch how these runs end, and return those that the rules must play instead."""
        if situation in self._starts:
            start = self._starts[situation]
        elif len(self._starts) < _MOST_KEPT:
            start = self._starts[situation] = self._start(batch.first + int(runs[0]))
        else:
            start = self._start(batch.first + int(runs[0])) if len(runs) >= _FEWEST_RUNS else None
        if start is None:
            return runs
        (order, tables), steps = start, self._simulator.steps
        if order is None:
            seats, tied = np.arange(tables.size)[:, None].repeat(len(runs), axis=1), runs[:0]
        else:
            seats, tied = order.seats(tables.names, keys + np.uint64(address(steps[self.begins].place)))
            batch.of(Fact("challenges", order.challenge, "open"))[runs] = 0
            batch.of(Fact("challenges", order.challenge, "ordered"))[runs] = 1
        attacks_left = None if order else tables.attacks_left
        vector = VectorFight(tables, steps[self._fight].place, keys, seats, attacks_left)
        vector.left_to_rules[tied] = True
        vector.play()
        for fact, values in _results(tables, vector):
            batch.of(fact)[runs] = values
        batch.draws += vector.draws
        return runs[vector.left_to_rules]

    def _start(self, run: int) -> _Start | None:
        simulator, table = self._simulator, self._simulator.table
        simulator.play(run, self.begins)
        ahead = simulator.steps[self.begins : self._fight + 1]
        if table.state.waiting is not None or not all(step.is_due(table.state) for step in ahead):
            return None
        commands = [cast("Command", step.command) for step in simulator.steps]
        finish, (fight, *after) = commands[self.begins], commands[self._fight :]
        try:
            with wrap_plugin_errors(table.rules):
                order = VectorInitiative(table, finish) if isinstance(finish, Finish) else None
                simulator.resume(self._fight)
                if table.state.closed or any(why_refused(table, command) for command in after):
                    return None
                return _Start(order, FightTables(table, cast("Fight", fight)))
        except (NotCovered, Refused):
            return None


def _results(tables: FightTables, vector: VectorFight) -> Iterator[tuple[Fact, Ints]]:
    for number, side in enumerate(tables.sides):
        yield Fact("sides", side), (vector.winner == number).astype(np.int64)
    yield UNDECIDED, (vector.winner < 0).astype(np.int64)
    yield ROUNDS, vector.rounds
    for who, at_first, health in zip(tables.names, tables.health, vector.health, strict=True):
        if at_first != NO_HEALTH:
            yield Fact("down", who), (health == 0).astype(np.int64)
            yield Fact("health", who), health
