"""The way into lanes and out again: from states at a table, through a script's steps, to facts."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, cast

import numpy as np
from msgspec.structs import replace

from ....projections import Character, Turns
from ....text.names import name_key
from ...commands import Command, Join
from ...files.scene_file import FileStep
from ...refusals import Refused
from ...rules.common.cast import MAX_CAST
from ...rules.engine.stage import Withheld
from ...rules.guard import wrap_plugin_errors
from ..facts import (
    Deeds,
    Fact,
    has_deeds,
    has_several_fights,
    of_challenge,
    of_characters,
    of_deaths,
    of_deeds,
)
from ..playing import RunSimulator
from ..slow_path import NotCovered, SlowPath
from ..tally import RunBatch
from .aiming import is_dead
from .columns import Ints, Keys, Numbered, groups
from .covering import why_not_the_state
from .hands import Layout
from .runs import MOST_ROWS, Runs
from .setting import Setting, slots_of
from .steps import play_step
from .tables import Tables

_MOST_LANES, _FEWEST_LANES, _MOST_CELLS = 2**17, 2**10, 2**20
_NAMES_A_CHALLENGE = ("id", "challenge", "retry_of")


class Arrival(NamedTuple):
    """Some runs, and how they stand when they come to the first step that lanes cover."""

    lanes: Ints
    stage: int
    cast: list[Character]
    turns: Turns | None
    deeds: Deeds
    order_rolls: dict[str, int]
    layout: Layout


class LanePath:
    """Plays the steps of a script from the index `begins` on."""

    def __init__(self, simulator: RunSimulator, begins: int) -> None:
        self._simulator, self.begins, self._steps = simulator, begins, simulator.steps[begins:]
        self.tables = Tables(simulator.table.rules, has_several_fights=has_several_fights(simulator.steps))
        self.deals_the_opening = simulator.opening_draws and not begins
        """True if the runs differ only in a file's opening deal, so that one arrival can stand for all."""
        joins = (step.command for step in simulator.steps if isinstance(step.command, Join))
        self._may_join = sum(min(command.count or 1, MAX_CAST) for command in joins)
        self._last_named = {
            name_key(name): at
            for at, step in enumerate(self._steps)
            for name in map(vars(step.command).get, _NAMES_A_CHALLENGE)
            if isinstance(name, str)
        }
        """The index of the last step that names each challenge."""
        self._endings = Numbered[tuple[str, str | None, str | None]]()
        """A challenge's name, its outcome and its winner. The first stands for one that was never opened."""
        self._endings.number(("", None, None))

    @property
    def width(self) -> int:
        """How many runs are best played together. The columns of a large cast take more room."""
        rows = len(self._simulator.table.state.cast) + self._may_join
        return max(_FEWEST_LANES, min(_MOST_LANES, _MOST_CELLS // max(1, rows)))

    def arrival(self, lanes: Ints) -> Arrival | SlowPath:
        """Note how the simulator stands at `begins`, or say why lanes cannot go on from there."""
        state = self._simulator.table.state
        if (why := why_not_the_state(state)) is not None:
            return why
        turns = state.turns and replace(
            state.turns,
            **{name: {**getattr(state.turns, name)} for name in ("actions", "have_begun", "spent")},
        )
        cast = [replace(character) for character in state.cast.values()]
        first = state.challenges[turns.challenge].first if turns else {}
        rolls = {who: self.tables.rolls.number_of_rank(roll) for who, roll in first.items()}
        layout = Layout.of(state, self._simulator.dice.shuffles)
        return Arrival(
            lanes, self.tables.stages.of(state), cast, turns, self._simulator.deeds(), rolls, layout
        )

    def play(self, batch: RunBatch, keys: Keys, arrivals: Iterable[Arrival]) -> Runs:
        """Note in the batch how the runs end. Those that the rules must play are `given_up`."""
        if (rows := len(self.tables.stages.names) + self._may_join) >= MOST_ROWS:
            raise NotCovered("too-varied")
        runs, endings = Runs(keys, rows), dict[str, Ints]()
        for arrival in arrivals:
            self._load(runs, arrival)
        step = self._steps[0]
        try:
            with wrap_plugin_errors(self._simulator.table.rules, Withheld, NotCovered):
                for at, step in enumerate(self._steps):
                    self._note_challenges(runs, endings, at)
                    if len(lanes := self._due(runs, endings, step)):
                        place = self._simulator.dice_places[self.begins + at]
                        play_step(self.tables, runs, batch, step, place, lanes)
                self._note_challenges(runs, endings, len(self._steps))
        except (Refused, Withheld) as error:
            code = "refused" if isinstance(error, Refused) else "hidden"
            raise NotCovered(code, step.place, cast("Command", step.command).do) from error
        self._note_facts(batch, runs, endings)
        return runs

    def _load(self, runs: Runs, arrival: Arrival) -> None:
        lanes, stage, characters, turns, (dealt, taken, used), order_rolls, layout = arrival
        setting = self.tables.stages.setting(stage)
        runs.stage[lanes], runs.is_in_play[lanes] = stage, True
        for character in characters:
            runs.put(setting, character, lanes)
        for who, amount in dealt.items():
            if who not in setting.rows:  # Their `join` has been voided.
                continue
            cells = runs.span(setting.rows[who], lanes)
            runs.has_been_here[cells] = True
            if amount or taken[who]:
                runs.widen_damage()
                runs.dealt[cells], runs.taken[cells] = amount, taken[who]
        for (who, name), count in used.items():
            runs.used[name][runs.cells(setting.rows[who], lanes)] = count
        for who, roll in order_rolls.items():
            runs.order_roll[runs.span(setting.rows[who], lanes)] = roll
        if turns is not None:
            runs.put_turns(setting, turns, lanes)
        if layout.decks and self.deals_the_opening:
            runs.hands_in(setting).deal(setting, layout.hands, lanes)
        elif layout.decks:
            runs.hands_in(setting).lay_out(setting, layout, lanes)

    def _due(self, runs: Runs, endings: dict[str, Ints], step: FileStep) -> Ints:
        is_due = runs.is_in_play
        for key, outcomes in step.when.items():
            fits = np.array([outcome in outcomes for _, outcome, _ in self._endings.items])
            is_due = is_due & (fits.take(endings[key]) if key in endings else False)
        return is_due.nonzero()[0]

    def _note_challenges(self, runs: Runs, endings: dict[str, Ints], at: int) -> None:
        """Move each challenge's outcome into a column, before the step `at`, so that runs share stages."""
        stages, lanes = self.tables.stages, runs.is_in_play.nonzero()[0]
        named_later = {key for key, last in self._last_named.items() if last >= at}
        for stage, places in groups(runs.stage.take(lanes)):
            own = lanes.take(places)
            for name, challenge in stages.stages[stage].challenges.items():
                if (key := name_key(name)) not in endings:
                    endings[key] = np.zeros(runs.size, np.int64)
                endings[key][own] = self._endings.number((name, challenge.outcome, challenge.winner))
            if (tidied := stages.tidied(stage, named_later)) != stage:
                runs.stage[own] = tidied

    def _note_facts(self, batch: RunBatch, runs: Runs, endings: dict[str, Ints]) -> None:
        stages, lanes = self.tables.stages, runs.is_in_play.nonzero()[0]
        for key in filter(endings.__contains__, self._simulator.watched):
            for number, at in groups(endings[key]):
                name, outcome, winner = self._endings[number]
                batch.note(at, of_challenge(name, outcome, winner) if name else ())
        for number, own in self.tables.by_setting(runs, lanes):
            batch.note(own, self._of_the_cast(runs, stages.settings[number], own))

    def _of_the_cast(self, runs: Runs, setting: Setting, lanes: Ints) -> Iterator[tuple[Fact, Any]]:
        def own(column: Any, who: str, slot: int = 0) -> Any:
            first = (slot * runs.rows + setting.rows[who]) * runs.size
            whole = column[first : first + runs.size]
            return whole if len(lanes) == runs.size else whole.take(lanes)

        def has_died(character: Character) -> Any:
            guises: Ints = own(runs.guise, character.name)
            return setting.answers(is_dead).truths.take(guises)

        state = replace(
            setting.state, cast={who: _in_columns(one, runs, own) for who, one in setting.state.cast.items()}
        )
        yield from of_characters(state)
        yield from of_deaths(setting.table, has_died)
        if not has_deeds(self._simulator.steps):
            return
        dealt, taken = ({who: own(column, who) for who in state.cast} for column in (runs.dealt, runs.taken))
        used = {(who, name): own(column, who) for name, column in runs.used.items() for who in state.cast}
        for fact, values in of_deeds(state, dealt, taken, used):
            has_left = state.cast[fact.name].left  # They may have left before the run, and not come back.
            yield fact, np.where(own(runs.has_been_here, fact.name), values, -1) if has_left else values


def _in_columns(character: Character, runs: Runs, own: Callable[..., Any]) -> Character:
    """A character whose resources are columns."""
    who = character.name
    left = {name: own(runs.amounts, who, slot) for name, slot in slots_of(character).items()}
    resources = tuple(replace(one, current=left.pop(one.name)) for one in character.resources)
    down = own(runs.down, who) if resources else False
    return replace(character, resources=resources, luck=next(iter(left.values()), 0), down=down)
