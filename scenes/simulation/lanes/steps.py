"""A script's steps in lanes: one method for each command that lanes cover."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby
from typing import Any, cast

import numpy as np

from ....events import Ended, Progressed, RoundsEnded, RoundsStarted, Standing
from ....events.agenda import Aim, JobTask
from ....projections import Challenge, Character
from ....projections.fold import reapply
from ....text.names import name_key
from ... import commands
from ...commands import Command, Test
from ...fields.types import listed
from ...files.scene_file import FileStep
from ...refusals import Refused
from ...rules.common.dying import death_of
from ...rules.common.rolling import plan_test
from ...rules.consequences.by_hand import refilled_by_short_rest, resting
from ...rules.consequences.paying import needed_resource
from ...rules.consequences.using import ability_of
from ...rules.decide import check_is_taken, own_events
from ...rules.engine.method import method_of
from ...rules.engine.rule_set import MAX_EFFORT, Table
from ...rules.engine.stage import Events, known
from ...rules.fight import check_fighters, fighters_of, is_decided
from ...rules.finish import MAX_ROLLS, command_for, tactics_of
from ..facts import Fact, of_fight_at, of_last_fight
from ..run_dice import RunDice, address
from ..slow_path import SlowPath
from ..tally import RunBatch
from .columns import EVERYWHERE, Ints, groups, places, some
from .covering import IN_ROUNDS
from .fight import LaneFight
from .initiative import OrderRoll
from .plain import PlainFight
from .rounds import Rounds
from .runs import Runs
from .selection import Price
from .stages import Change, Stage
from .tables import Tables
from .world import LaneWorld, price_for

_EVENTS_OF_A_ROLL = 3
"""The most events that follow a roll in a challenge, but for its consequences."""


class LaneStep:
    """One step of a script, played in the lanes of some runs. Its facts go into the `batch`."""

    def __init__(self, tables: Tables, runs: Runs, batch: RunBatch, step: FileStep, place: int) -> None:
        self._place = place
        """The place by which the step's dice go, which no other step has."""
        self._tables, self._stages, self._runs, self._batch, self._step = (
            tables,
            tables.stages,
            runs,
            batch,
            step,
        )

    def play(self, lanes: Ints) -> None:
        runs, command = self._runs, self._step.command
        if isinstance(command, Refused):
            self._refuse(lanes, command.code)
            return
        runs.positions[lanes] = runs.keys.take(lanes) + np.uint64(address(self._place))
        runs.effort[lanes] = 0
        for number, at in groups(self._stages.stages.column(setting_of).take(runs.stage.take(lanes))):
            own, self._play = lanes.take(at), self._tables.play(runs, number)
            self._rounds = self._take_up_rounds(own) if self._play.setting.state.turns else None
            if self._rounds and not (isinstance(command, IN_ROUNDS) or self._rounds.is_joined_by(command)):
                self._give_up(own, "rounds-still-run")
                continue
            _METHODS.get(type(command), LaneStep._on_the_stage)(self, own, command)
            if not isinstance(command, commands.Fight):
                self._give_up(own.compress(2 * runs.effort.take(own) > MAX_EFFORT), "too-long")
            if self._rounds and len(
                ended := own.compress(~runs.in_rounds.take(own) & runs.is_in_play.take(own))
            ):
                self._move_on(
                    ended, RoundsEnded, lambda stage: self._stages.after(stage, RoundsEnded("called"))
                )

    def _take_up_rounds(self, lanes: Ints) -> Rounds:
        rounds = Rounds(self._play, self._place)
        rounds.take_up(lanes)
        rounds.go_to_turn(*rounds.current(lanes))
        return rounds

    def _give_up(self, lanes: Ints, code: str) -> None:
        self._runs.give_up(lanes, SlowPath(code, self._step.place, cast("Command", self._step.command).do))

    def _refuse(self, lanes: Ints, code: str) -> None:
        if code == "is-offstage":  # The rules would have brought them on, or acted on them unseen.
            self._give_up(lanes, "offstage")
        elif not self._step.place:  # A step that was added cannot be passed over.
            self._give_up(lanes, "refused")
        elif len(lanes):
            place = str(self._step.place)
            self._batch.of(Fact("skipped", place))[lanes] = self._batch.of(Fact("refusals", place, code))[
                lanes
            ] = 1

    def _by_stage(self, lanes: Ints, key: object, work_out: Callable[[int], int]) -> Ints:
        stages = self._runs.stage.take(lanes)
        return self._tables.lookups[self._place, key](lambda at: work_out(stages[at]), stages)

    def _move_on(self, lanes: Ints, key: object, after: Callable[[int], int]) -> None:
        self._runs.stage[lanes] = self._by_stage(lanes, key, after)

    def _changes(self, lanes: Ints, command: Command) -> Iterator[tuple[Change, Ints]]:
        """What a command does while everyone is rested, with the lanes in which it does that."""
        numbers = self._by_stage(lanes, Change, lambda stage: self._stages.change(stage, command))
        return ((self._stages.changes[number], lanes.take(at)) for number, at in groups(numbers))

    def _taken(self, lanes: Ints, command: Command) -> Iterator[tuple[Change, Ints]]:
        for change, own in self._changes(lanes, command):
            if change.refusal is None:
                yield change, own
            else:
                self._refuse(own, change.refusal)

    def _bring_about(self, lanes: Ints, agenda: int) -> None:
        """Do the tasks that a command has left, and pass the turn of someone whom they bring down."""
        runs, world, left = self._runs, LaneWorld(self._play, lanes), self._stages.agendas[agenda]
        for job in left.jobs:
            world.add(job)
        tasks = cast("list[JobTask]", left.tasks[::-1])
        for _, own in groupby(tasks, lambda task: task if isinstance(task, Aim) else task.aim):
            with runs.charging(lanes):
                world.work(*own)
        if self._rounds is not None:
            self._rounds.pass_turn(lanes.compress(runs.fell.take(lanes)))

    # Commands that go by no character's numbers or conditions.

    def _on_the_stage(self, lanes: Ints, command: Command) -> None:
        for change, own in self._taken(lanes, command):
            self._runs.stage[own] = change.stage
            self._bring_about(own, change.agenda)

    def _join(self, lanes: Ints, command: commands.Join) -> None:
        before = self._play.setting.state.characters
        for change, own in self._taken(lanes, command):
            self._runs.stage[own], setting = change.stage, self._stages.setting(change.stage)
            for who, character in setting.state.characters.items():
                if who not in before:
                    self._runs.put(setting, character, own)
                    self._runs.has_been_here[self._runs.cells(setting.rows[who], own)] = True

    def _leave(self, lanes: Ints, command: commands.Leave) -> None:
        for change, own in self._taken(lanes, command):
            LaneWorld(self._play, own).release(
                self._play.setting.table.character(command.who).name, EVERYWHERE
            )
            self._runs.stage[own] = change.stage

    def _rest(self, lanes: Ints, command: commands.Rest) -> None:
        table = self._play.setting.table
        for _, own in self._taken(lanes, command):
            world = LaneWorld(self._play, own)
            for character in resting(table, command):
                if not some(is_alive := ~world.holds(_is_dead, who := character.name)):
                    continue
                part = world.part(is_alive)
                for one in refilled_by_short_rest(table, character) if command.short else character.spendable:
                    self._runs.amounts[part.cells_of(who, one.name)] = one.maximum
                part.fall_or_rise(who, EVERYWHERE)

    def _end_rounds(self, lanes: Ints, command: commands.EndRounds) -> None:
        for _, own in self._taken(lanes, command):
            known(self._rounds).stop(own)

    # Commands that a character's conditions or resources may refuse.

    def _if_they_can(self, lanes: Ints, command: Command) -> Iterator[tuple[Change, Ints]]:
        """Refuse a command wherever it would be for someone whom it names. Yields what it does elsewhere."""
        for change, own in self._changes(lanes, command):
            if change.refusal not in (None, "unknown-condition"):
                if change.refusal in ("unknown-character", "is-offstage", "scene-closed"):
                    self._refuse(own, known(change.refusal))
                else:  # For some runs the rules would find another fault first.
                    self._give_up(own, "refused")
                continue
            for character in self._named(command):
                own = self._unless_refused(own, command, character)
            if len(own):
                yield change, own

    def _named(self, command: Command) -> list[Character]:
        return [self._play.setting.table.character(name) for name in listed(getattr(command, "who", None))]

    def _unless_refused(self, lanes: Ints, command: Command, character: Character) -> Ints:
        runs, stages, who = self._runs, self._stages, character.name
        world, alone = LaneWorld(self._play, lanes), _only_for(command, who)
        guises, own = world.guises(who), runs.stage.take(lanes)

        def changed(at: int) -> int:
            return stages.change(own[at], alone, stages.guises.character(guises[at]))

        is_taken = np.ones(len(lanes), bool)
        for number, at in groups(self._tables.lookups[self._place, who](changed, own, guises)):
            if (refusal := stages.changes[number].refusal) is not None:
                self._refuse(lanes.take(at), refusal)
                is_taken[at] = False
        can_pay = np.broadcast_to(world.can_pay(who, self._price(command, character), is_taken), len(lanes))
        self._refuse(lanes.compress(is_taken & ~can_pay), "too-little-left")
        return lanes.compress(can_pay)

    def _price(self, command: Command, character: Character) -> Price:
        table = self._play.setting.table
        if isinstance(command, commands.Use):
            return price_for(character, ability_of(table, character, command.name))
        if (
            isinstance(command, commands.Change)
            and isinstance(command.by, int)
            and table.rules.common_version > 1
        ):
            resource = needed_resource(character, command.resource)
            return () if resource == character.health else ((resource.name, -command.by),)
        return ()

    def _with_consequences(self, lanes: Ints, command: Command) -> None:
        for change, own in self._if_they_can(lanes, command):
            self._bring_about(own, change.agenda)

    def _use(self, lanes: Ints, command: commands.Use) -> None:
        for change, own in self._if_they_can(lanes, command):
            (job,) = self._stages.agendas[change.agenda].jobs
            for user in self._named(command):
                sustains = job.sustained or any(part.sustained for part in job.parts)
                LaneWorld(self._play, own).pay(
                    user.name, known(job.name), self._price(command, user), sustains=sustains
                )
            self._bring_about(own, change.agenda)

    def _clear(self, lanes: Ints, command: commands.Clear) -> None:
        if (self._rounds and self._rounds.has_effects(lanes).any()) or any(
            one.sustained and name_key(one.sustained) == name_key(command.name)
            for look in self._stages.guises.characters_by_look()
            for one in look.conditions
        ):
            self._give_up(lanes, "step")
            return
        for _, own in self._if_they_can(lanes, command):
            for character in self._named(command):
                LaneWorld(self._play, own).change(_cleared, character.name, command.name)

    # Rolls.

    def _test(self, lanes: Ints, command: Test) -> None:
        try:
            who = self._play.setting.table.character(command.who).name
        except Refused:
            self._on_the_stage(lanes, command)  # For the refusal that comes first.
            return
        if self._rounds is not None:
            self._join_the_order(lanes, command, who)
            return
        for code, refused in self._attempt(lanes, command, who):
            self._refuse(refused, code)

    def _join_the_order(self, lanes: Ints, command: Test, who: str) -> None:
        rounds = known(self._rounds)
        for change, own in self._taken(lanes, command):
            if who in rounds.seats or change.agenda:
                self._give_up(own, "step")
                continue
            table = self._stages.table(self._runs.stage[own[0]])
            OrderRoll(self._play, table.state, rounds.initiative, {who: command}).late(own, len(rounds.seats))
            self._runs.stage[own] = change.stage

    def _attempt(self, lanes: Ints, command: Test, who: str) -> list[tuple[str, Ints]]:
        """Make a test with its consequences. Returns the lanes in which it is refused instead, by the code."""
        (runs, setting, rolls, _), stages = self._play, self._stages
        cells = runs.cells(setting.rows[who], lanes)
        guises, before = runs.guises_in(cells), runs.stage.take(lanes)

        def planned(at: int) -> int:
            """The number of the roll's plan or, below 0, that of its refusal."""
            character = stages.guises.character(guises[at])
            table = stages.table(before[at], character)
            try:
                check_is_taken(table, command)
                next(own_events(table, command))
            except Refused as refusal:
                return ~stages.changes.number(Change(before[at], refusal=refusal.code))
            return rolls.plan(table, plan_test(table, command))

        key = self._place, who
        plans = self._tables.lookups[key, Test](planned, before, stages.guises.look_of.take(guises))
        refused = [
            (known(stages.changes[~plan].refusal), lanes.take(at))
            for plan, at in groups(np.minimum(plans, 0))
            if plan
        ]
        at = places(plans >= 0)
        lanes, cells, guises, before = (one.take(at) for one in (lanes, cells, guises, before))
        if not len(lanes):
            return refused
        positions = runs.positions.take(lanes)
        with runs.charging(lanes):
            runs.count_effort(_EVENTS_OF_A_ROLL)
            made = rolls.make(setting, runs, plans.take(at), lanes, cells)

        def counted(at: int) -> int:
            character = stages.guises.character(guises[at])
            return stages.change(before[at], command, character, dice=RunDice.at(int(positions[at])))

        changes = self._tables.lookups[key, Change](counted, before, made)
        runs.stage[lanes] = stages.changes.column(_stage_of).take(changes)
        for agenda, at in groups(stages.changes.column(_agenda_of).take(changes)):
            if agenda:
                self._bring_about(lanes.take(at), agenda)
        return refused

    def _finish(self, lanes: Ints, command: commands.Finish) -> None:
        found: dict[object, tuple[Challenge, dict[str, Test], list[Ints]]] = {}
        for stage, at in groups(self._runs.stage.take(lanes)):
            table = self._stages.table(stage)
            try:
                check_is_taken(table, command)
                challenge = table.challenge_in_play(command.challenge)
                tactics = tactics_of(table, challenge, command)
            except Refused as refusal:
                self._refuse(lanes.take(at), refusal.code)
                continue
            tests = {
                who: cast("Test", command_for(table, challenge, who, tactics.get(who)))
                for who in challenge.terms.who
            }
            if challenge.kind == "initiative":
                self._roll_order(lanes.take(at), stage, challenge, tests)
            else:
                found.setdefault((challenge.id, challenge.terms.who), (challenge, tests, []))[2].append(
                    lanes.take(at)
                )
        for challenge, tests, own in found.values():
            self._roll_on(np.sort(np.concatenate(own)), challenge.id, tests)

    def _roll_on(self, lanes: Ints, name: str, tests: dict[str, Test]) -> None:
        """Go round the participants until a challenge ends. A refusal after the first roll only stops that."""
        runs, rolls = self._runs, np.zeros(self._runs.size, np.int64)

        def waits_for(who: str, stage: int) -> bool:
            return who in self._stages.stages[stage].challenges[name].waiting

        while len(lanes):
            before = rolls.copy()
            for who, test in tests.items():
                if not len(
                    own := lanes.compress(self._by_stage(lanes, (name, who), partial(waits_for, who)) > 0)
                ):
                    continue
                for code, refused in self._attempt(own, test, who):
                    self._refuse(refused.compress(rolls.take(refused) == 0), code)
                    lanes = np.setdiff1d(lanes, refused, assume_unique=True)
                rolls[own] += 1
            is_long = (rolls.take(lanes) >= MAX_ROLLS) | (2 * runs.effort.take(lanes) > MAX_EFFORT)
            self._give_up(lanes.compress(is_long), "too-long")
            lanes = lanes.compress((rolls.take(lanes) > before.take(lanes)) & ~is_long)

    def _roll_order(self, lanes: Ints, stage: int, challenge: Challenge, tests: dict[str, Test]) -> None:
        runs, table, name = self._runs, self._stages.table(stage), challenge.id
        if challenge.stipulated and (challenge.stipulated.each or challenge.stipulated.then):
            self._give_up(lanes, "step")
            return
        tests = {
            who: tests[who] for who in table.kind(challenge).settings_of(challenge.terms).rollers(list(tests))
        }
        for who in tests.keys() & challenge.first.keys():  # A tie is rolled as the first roll was (K3).
            if tests[who].attribute or tests[who].skill:
                self._give_up(lanes, "step")
                return
            attribute, skill, _ = method_of(challenge.first[who])
            tests[who] = tests[who].model_copy(update={"attribute": attribute, "skill": skill})
        order = OrderRoll(self._play, table.state, challenge, tests)
        order.first(lanes, challenge)
        rolled = table.state.challenges[name]  # Lanes keep the totals, so only the methods count here.
        rolled.latest |= {who: order.planned(who) for who in tests}
        rolled.first = dict.fromkeys(challenge.terms.who, next(iter(rolled.latest.values()))) | rolled.latest
        for event in (
            Progressed(name, Standing()),
            Ended(name, "ordered"),
            RoundsStarted(name, challenge.terms.who),
        ):
            reapply(table.state, event)
        runs.stage[lanes] = after = self._stages.of(table.state)
        play = self._tables.play(runs, self._stages.stages[after].setting)
        rounds = Rounds(play, self._place)
        runs.begin_rounds(lanes, play.setting.fighters, notes_order=play.prompts is not None)
        rounds.take_up(lanes)
        rounds.begin_next_turn(lanes)
        ended = lanes.compress(~runs.in_rounds.take(lanes))
        self._move_on(ended, RoundsEnded, lambda stage: self._stages.after(stage, RoundsEnded("called")))

    def _fight(self, lanes: Ints, command: commands.Fight) -> None:
        runs, setting, rounds = self._runs, self._play.setting, self._rounds
        if rounds is None or setting.state.closed:
            self._on_the_stage(lanes, command)  # For the refusal.
            return
        first_round = runs.round.take(lanes)
        fighters = fighters_of(setting.table, command)
        if not is_decided(setting.table, fighters):
            check_fighters(setting.table, fighters)
            (PlainFight.of(rounds, fighters, lanes, self._tables.plain) or LaneFight(rounds, fighters)).play(
                lanes
            )
        is_won = runs.in_rounds.take(lanes) & (runs.sides_standing.take(lanes) == 1)
        rounds.stop(lanes.compress(is_won))
        wins = {
            side: is_won & (runs.standing.take(runs.cells(row, lanes)) > 0)
            for row, side in enumerate(setting.sides)
        }
        self._batch.forget(lanes, "sides")
        self._batch.note(lanes, of_last_fight(wins, ~is_won, runs.round.take(lanes) - first_round + 1))
        if self._tables.has_several_fights:
            self._batch.note(lanes, of_fight_at(self._step.place, wins))


_METHODS: dict[type[Command], Callable[[LaneStep, Ints, Any], None]] = {
    commands.Join: LaneStep._join,
    commands.Leave: LaneStep._leave,
    commands.Rest: LaneStep._rest,
    commands.EndRounds: LaneStep._end_rounds,
    commands.Change: LaneStep._with_consequences,
    commands.Condition: LaneStep._with_consequences,
    commands.Damage: LaneStep._with_consequences,
    commands.Use: LaneStep._use,
    commands.Clear: LaneStep._clear,
    commands.Test: LaneStep._test,
    commands.Finish: LaneStep._finish,
    commands.Fight: LaneStep._fight,
}


def _only_for(command: Command, who: str) -> Command:
    return command.model_copy(update={"who": who})


def setting_of(stage: Stage) -> int:
    return stage.setting


def _stage_of(change: Change) -> int:
    return change.stage


def _agenda_of(change: Change) -> int:
    return change.agenda


def _is_dead(table: Table, character: Character) -> bool:
    return death_of(table, character) is not None


def _cleared(table: Table, character: Character, name: str) -> Events:
    return own_events(table, commands.Clear.made(who=character.name, name=name))
