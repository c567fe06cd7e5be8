"""Which runs the fast path takes: those that reach a script's last `fight` in a state that it covers."""

from collections.abc import Iterator
from typing import NamedTuple, Self, cast

import numpy as np
from msgspec import json
from msgspec.structs import replace

from ....text.names import name_key
from ...commands import Attack, Close, Command, Damage, EndTurn, Fight, Finish, Note, Open, Test
from ...moves.objections import why_refused
from ...refusals import Refused
from ...rules.guard import wrap_plugin_errors
from ..facts import ROUNDS, UNDECIDED, Fact
from ..playing import RunSimulator
from ..run_dice import address
from ..tally import Batch
from .fight_tables import DEATHLESS, FightTables
from .order import Order
from .trees import Ints, Keys, NotCovered
from .vector_fight import VectorFight

_TABULATED = {Fight, Finish, Attack, Test, Damage, EndTurn, Note, Close}
"""A rule set that decides one of these for itself may look at anything, so no table can stand for it."""
_MOST_KEPT = 128
_FEWEST_RUNS = 24
"""For fewer, the rules are quicker than tables that are not kept."""


class _Start(NamedTuple):
    order: Order | None
    arena: FightTables


class FastPath:
    """It `begins` at the fight, or at the `finish` of an initiative just before it."""

    def __init__(self, player: RunSimulator, begins: int, fight: int) -> None:
        self._player, self.begins, self._fight = player, begins, fight
        self._starts: dict[bytes, _Start | None] = {}

    @classmethod
    def of(cls, player: RunSimulator) -> Self | None:
        rules, commands = player.table.rules, [step.command for step in player.steps]
        fight = len(commands) - 1 - (bool(commands) and type(commands[-1]) is Close)
        while fight > 0 and type(commands[fight]) is Note:
            fight -= 1
        if fight < 0 or type(commands[fight]) is not Fight or player.script.tactics is not None:
            return None
        if rules.attempt is not Test or _TABULATED & rules.commands.keys():
            return None
        opened = [(one.id, one.kind) for one in commands if isinstance(one, Open)]
        opened += [(one.id, one.kind) for one in player.table.state.open_challenges]
        initiatives = {name_key(name) for name, kind in opened if name_key(kind) == "initiative"}
        before = commands[fight - 1] if fight else None
        return cls(
            player, fight - (type(before) is Finish and name_key(before.challenge) in initiatives), fight
        )

    def situation(self) -> bytes:
        """All that the rest of the run depends on, once the player has come to where it begins."""
        state, steps = self._player.table.state, self._player.steps
        characters = [replace(one, undamaged=None) for one in state.cast.values()]
        terms = state.turns and state.challenges[state.turns.challenge].terms
        due = [step.is_due(state) for step in steps[self.begins : self._fight + 1]]
        return json.encode((characters, state.turns, terms, state.open_challenges, state.closed, due))

    def play(self, batch: Batch, situation: bytes, runs: Ints, keys: Keys) -> Ints:
        """Note how these runs end, but for those that it gives back."""
        if situation in self._starts:
            start = self._starts[situation]
        elif len(self._starts) < _MOST_KEPT:
            start = self._starts[situation] = self._start(batch.first + int(runs[0]))
        else:
            start = self._start(batch.first + int(runs[0])) if len(runs) >= _FEWEST_RUNS else None
        if start is None:
            return runs
        (order, arena), steps = start, self._player.steps
        if order is None:
            seats, tied = np.arange(arena.size)[:, None].repeat(len(runs), axis=1), runs[:0]
        else:
            seats, tied = order.seats(arena.names, keys + np.uint64(address(steps[self.begins].place)))
            batch.of(Fact("challenges", order.challenge, "open"))[runs] = 0
            batch.of(Fact("challenges", order.challenge, "ordered"))[runs] = 1
        melee = VectorFight(
            arena, steps[self._fight].place, keys, seats, None if order else arena.swings_left
        )
        melee.lost[tied] = True
        melee.play()
        for fact, values in _results(arena, melee):
            batch.of(fact)[runs] = values
        batch.draws += melee.draws
        return runs[melee.lost]

    def _start(self, run: int) -> _Start | None:
        player, table = self._player, self._player.table
        player.play(run, self.begins)
        if not all(step.is_due(table.state) for step in player.steps[self.begins : self._fight + 1]):
            return None
        finish, fight, *after = (
            cast("Command", step.command)
            for step in (player.steps[self.begins], *player.steps[self._fight :])
        )
        try:
            with wrap_plugin_errors(table.rules):
                order = Order(table, finish) if isinstance(finish, Finish) else None
                player.go_on(self._fight)
                if table.state.closed or any(why_refused(table, command) for command in after):
                    return None
                return _Start(order, FightTables(table, cast("Fight", fight)))
        except (NotCovered, Refused):
            return None


def _results(arena: FightTables, melee: VectorFight) -> Iterator[tuple[Fact, Ints]]:
    for number, side in enumerate(arena.sides):
        yield Fact("sides", side), (melee.winner == number).astype(np.int64)
    yield UNDECIDED, (melee.winner < 0).astype(np.int64)
    yield ROUNDS, melee.rounds
    for who, at_first, health in zip(arena.names, arena.health, melee.health, strict=True):
        if at_first != DEATHLESS:
            yield Fact("down", who), (health == 0).astype(np.int64)
            yield Fact("health", who), health
