"""Playing one step of a script in lanes, by the function for its command."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ... import commands
from ...commands import Command
from ...files.scene_file import FileStep
from ...refusals import Refused
from ...rules.engine.rule_set import MAX_EFFORT
from ...rules.engine.stage import known
from ...rules.fight import check_fighters, fighters_of, is_decided
from ..facts import of_fight_at, of_last_fight
from ..run_dice import address
from ..tally import RunBatch
from . import character_steps, rolling_steps
from .columns import Ints
from .covering import IN_ROUNDS
from .fight import LaneFight
from .plain import PlainFight
from .runs import Runs
from .step import LaneStep
from .tables import Tables


def play_step(
    tables: Tables, runs: Runs, batch: RunBatch, written: FileStep, place: int, lanes: Ints
) -> None:
    """Play a step in the lanes where it is due. Its dice go by the `place`."""
    runs.positions[lanes], runs.effort[lanes] = runs.keys.take(lanes) + np.uint64(address(place)), 0
    for setting, own in tables.by_setting(runs, lanes):
        step = LaneStep(tables, tables.play(runs, setting), batch, written, place)
        if isinstance(command := written.command, Refused):
            step.refuse(own, command.code)
        elif step.rounds is None:
            _play(step, own, command)
        elif isinstance(command, IN_ROUNDS) or step.rounds.is_joined_by(command):
            step.rounds.take_up(own)
            step.rounds.go_to_turn(*step.rounds.current(own))
            _play(step, own, command)
            step.end_stopped_rounds(own)
        else:
            step.give_up(own, "rounds-still-run")


def _play(step: LaneStep, lanes: Ints, command: Command) -> None:
    _FUNCTIONS.get(type(command), LaneStep.on_the_stage)(step, lanes, command)
    step.give_up(lanes.compress(2 * step.runs.effort.take(lanes) > MAX_EFFORT), "too-long")


def _end_rounds(step: LaneStep, lanes: Ints, command: commands.EndRounds) -> None:
    for _, own in step.taken(lanes, command):
        known(step.rounds).stop(own)


def _fight(step: LaneStep, lanes: Ints, command: commands.Fight) -> None:
    runs, setting, rounds = step.runs, step.play.setting, step.rounds
    if rounds is None or setting.state.closed:
        step.on_the_stage(lanes, command)  # For the refusal.
        return
    first_round = runs.round.take(lanes)
    fighters = fighters_of(setting.table, command)
    if not is_decided(setting.table, fighters):
        check_fighters(setting.table, fighters)
        plain = PlainFight.of(rounds, fighters, lanes, step.tables.plain)
        (plain or LaneFight(rounds, fighters)).play(lanes)
    is_won = runs.in_rounds.take(lanes) & (runs.sides_standing.take(lanes) == 1)
    rounds.stop(lanes.compress(is_won))
    wins = {
        side: is_won & (runs.standing.take(runs.cells(row, lanes)) > 0)
        for row, side in enumerate(setting.sides)
    }
    step.batch.forget(lanes, "sides")
    step.batch.note(lanes, of_last_fight(wins, ~is_won, runs.round.take(lanes) - first_round + 1))
    if step.tables.has_several_fights:
        step.batch.note(lanes, of_fight_at(step.written.place, wins))


_FUNCTIONS: dict[type[Command], Callable[[LaneStep, Ints, Any], None]] = {
    commands.Join: character_steps.join,
    commands.Leave: character_steps.leave,
    commands.Rest: character_steps.rest,
    commands.Change: character_steps.with_consequences,
    commands.Condition: character_steps.with_consequences,
    commands.Damage: character_steps.with_consequences,
    commands.Use: character_steps.use,
    commands.Clear: character_steps.clear,
    commands.Test: rolling_steps.test,
    commands.Finish: rolling_steps.finish,
    commands.EndRounds: _end_rounds,
    commands.Fight: _fight,
}
