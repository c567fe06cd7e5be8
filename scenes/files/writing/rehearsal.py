"""Playing the steps of a file that is being written, in memory and with no log, which is much quicker."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from msgspec import json

from ....events import DiceAdded, Event, Rolled, SceneStarted, Shuffled, StepTaken
from ....events.rolls import KEYED
from ....projections.fold import begin, evolve, fold, rewind
from ....projections.revisions.step_index import command_of, restated_in
from ...commands import Command
from ...commands.record import Setup
from ...corrections.correcting import correct
from ...dice import algorithm
from ...dice.inline import inline_rolls
from ...dice.sources import AllOnes
from ...dice.typed import typed_throws
from ...refusals import Malformed
from ...rules import RuleSet, Table
from ...rules.common.appeals import is_correction
from ...rules.common.carrying import copy_in
from ...rules.common.defining import check_opening
from ...rules.decide import opening_commands, play
from ...rules.engine.reading import read_command, stored_options
from ...rules.guard import wrap_plugin_errors
from ...storage.supplies import SuppliedDice, Supplies, always
from .setups import Written

_NAMING_STEPS = ("void", "correct", "appeal", "dismiss")


class Move(NamedTuple):
    """A command with all that it needs to be played again."""

    command: Written
    supplies: Supplies | None = None
    """With None, any faces will do, as the move only sets the stage."""
    number: int = 0
    """The step that the move was in the log, if it was one."""
    events: Sequence[Event] = ()
    """What that step caused."""

    @classmethod
    def of(cls, events: Sequence[Event], command: Written | None = None) -> "Move":
        """The move that gives a step's events again, by its own command or by this one."""
        first, command = events[0], command or command_of(events)
        if command["do"] == "note" and _was_left_unrolled(command, events):
            command = command | {"verbatim": True}
        drawn = (one for one, field in typed_throws(command, events) if not field or one.origin in KEYED)
        rolled = [face for throw in drawn for face in throw.faces]
        added = (one for one in events if isinstance(one, DiceAdded) and not one.given)
        rolled += (face for one in added for face in one.faces)
        shuffled = [one.cards for one in events if isinstance(one, Shuffled) and one.marks]
        supplies = Supplies(rolled or None, shuffled or None, _copy_taken(command, events))
        return cls(command, supplies, first.step if isinstance(first, StepTaken) else 0, events)


def _was_left_unrolled(note: Written, events: Sequence[Event]) -> bool:
    """True for a note of an old scene that today's rules would roll."""
    return any(inline_rolls(note.get("text", ""))) and not any(isinstance(one, Rolled) for one in events)


def _copy_taken(command: Written, events: Sequence[Event]) -> list[Event] | None:
    if command["do"] == "correct":
        events = restated_in(events).get(command.get("step", 0), events)
        command = command_of(events)
    return copy_in(events) if command["do"] == "carry" else None


class Rehearsal:
    """A scene that has begun as a setup says, with these `supplies` for the cast's first hands."""

    def __init__(self, setup: Written, rules: RuleSet, supplies: Supplies | None) -> None:
        tops = supplies and supplies.shuffled
        opening = _opening(rules, json.encode(setup | {"rules": rules.name}), json.encode(tops))
        self.rules, self.state = rules, fold(opening)
        self.steps: list[Sequence[Event]] = [opening]
        """The events of each step, from step 0."""
        self._numbers: dict[int, int] = {}
        """The number that each step of the log has here."""

    def take(self, move: Move) -> Sequence[Event]:
        """Play a move and give its events. If it is refused, nothing has changed."""
        state, supplies, written = self.state, move.supplies, self._renumbered(move.command)
        command, taken = _read(self.rules, json.encode(written)), StepTaken(state.step + 1, 0, written)
        copy = always((supplies and supplies.carried) or ())
        table = Table(state, self.rules, AllOnes() if supplies is None else SuppliedDice(supplies), copy)
        with wrap_plugin_errors(self.rules):
            if is_correction(command, state):
                events = [taken, *correct(table, command, copy).events]
                for event in events:
                    evolve(state, event)
            else:
                events = [taken, *play(table, command, taken)]
        self.steps.append(events)
        self._numbers[move.number] = taken.step
        return events

    def take_back(self) -> None:
        rewind(self.state, self.state.step)
        self.steps.pop()

    def _renumbered(self, command: Written) -> Written:
        """A command that names steps of the log, with their numbers here. It is refused if one is missing."""
        if command["do"] not in _NAMING_STEPS:
            return command
        numbers: dict[str, Any] = {}
        if "step" in command:
            numbers["step"] = self._numbers.get(command["step"], 0)
        if "drop" in command:
            numbers["drop"] = [self._numbers.get(step, 0) for step in command["drop"]]
        return command | numbers


@lru_cache(maxsize=1024)
def _read(rules: RuleSet, written: bytes) -> Command:
    return read_command(rules, json.decode(written, type=dict[str, Any]))


@lru_cache(maxsize=8)
def _opening(rules: RuleSet, setup: bytes, shuffled: bytes) -> Sequence[Event]:
    """The events of step 0. Checking sheets is most of a trial's work, and many trials share a setup."""
    read = Setup.read(json.decode(setup), Malformed.words("a-scene"))
    started = SceneStarted(
        "",
        0,
        read.title,
        rules.name,
        rules.version,
        stored_options(rules, read.options or {}),
        algorithm.CURRENT,
        common_version=rules.common_version,
        game=rules.source,
    )
    table = Table(begin(started), rules, SuppliedDice(Supplies(shuffled=json.decode(shuffled))))
    with wrap_plugin_errors(rules):
        commands = (read_command(rules, one) for one in opening_commands(read, rules))
        facts = [event for command in commands for event in play(table, command)]
        check_opening(table.state, rules)
    return (started, *facts)
