"""What the lanes of every command need: asking the stage, refusing, and doing the tasks that are left."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import cast

from ....events import RoundsEnded
from ....events.agenda import Aim, JobTask
from ...commands import Command
from ...files.scene_file import FileStep
from ..facts import Fact
from ..slow_path import SlowPath
from ..tally import RunBatch
from .columns import Ints, groups
from .rounds import Rounds
from .selection import Play
from .stages import Change
from .tables import Tables
from .world import LaneWorld


class LaneStep:
    """One step of a script, in runs that share a setting. Its facts go into the `batch`."""

    def __init__(self, tables: Tables, play: Play, batch: RunBatch, written: FileStep, place: int) -> None:
        self.tables, self.stages, self.play, self.runs = tables, tables.stages, play, play.runs
        self.batch, self.written, self.place = batch, written, place
        """The `place` is that by which the step's dice go, which no other step has."""
        self.rounds = Rounds(play, place) if play.setting.state.turns else None

    def give_up(self, lanes: Ints, code: str) -> None:
        self.runs.give_up(lanes, SlowPath(code, self.written.place, cast("Command", self.written.command).do))

    def refuse(self, lanes: Ints, code: str) -> None:
        if code == "is-offstage":  # The rules would have brought them on, or acted on them unseen.
            self.give_up(lanes, "offstage")
        elif not self.written.place:  # A step that was added cannot be passed over.
            self.give_up(lanes, "refused")
        elif len(lanes):
            place = str(self.written.place)
            self.batch.of(Fact("skipped", place))[lanes] = 1
            self.batch.of(Fact("refusals", place, code))[lanes] = 1

    def by_stage(self, lanes: Ints, key: object, work_out: Callable[[int], int]) -> Ints:
        stages = self.runs.stage.take(lanes)
        return self.tables.lookups[self.place, key](lambda at: work_out(stages[at]), stages)

    def changes(self, lanes: Ints, command: Command) -> Iterator[tuple[Change, Ints]]:
        """What a command does while everyone is rested, with the lanes in which it does that."""
        numbers = self.by_stage(lanes, Change, lambda stage: self.stages.change(stage, command))
        return ((self.stages.changes[number], lanes.take(at)) for number, at in groups(numbers))

    def taken(self, lanes: Ints, command: Command) -> Iterator[tuple[Change, Ints]]:
        for change, own in self.changes(lanes, command):
            if change.refusal is None:
                yield change, own
            else:
                self.refuse(own, change.refusal)

    def bring_about(self, lanes: Ints, agenda: int) -> None:
        """Do the tasks that a command has left, and pass the turn of someone whom they bring down."""
        runs, world, left = self.runs, LaneWorld(self.play, lanes), self.stages.agendas[agenda]
        for job in left.jobs:
            world.add(job)
        tasks = cast("list[JobTask]", left.tasks[::-1])
        for _, own in groupby(tasks, lambda task: task if isinstance(task, Aim) else task.aim):
            with runs.charging(lanes):
                world.work(*own)
        if self.rounds is not None:
            self.rounds.pass_turn(lanes.compress(runs.fell.take(lanes)))

    def end_stopped_rounds(self, lanes: Ints) -> None:
        """Move on the stage of the lanes whose rounds have stopped."""
        stopped = lanes.compress(~self.runs.in_rounds.take(lanes) & self.runs.is_in_play.take(lanes))
        ended = self.by_stage(
            stopped, RoundsEnded, lambda stage: self.stages.after(stage, RoundsEnded("called"))
        )
        self.runs.stage[stopped] = ended

    def on_the_stage(self, lanes: Ints, command: Command) -> None:
        """Take a command that goes by no character's numbers or conditions."""
        for change, own in self.taken(lanes, command):
            self.runs.stage[own] = change.stage
            self.bring_about(own, change.agenda)
