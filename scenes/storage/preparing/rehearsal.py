"""Playing a prepared scene's steps again in memory, each with the key that it had, and so the same dice."""

import secrets
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from ....events import Event, Joined, KeyUsed, SceneStarted, Shuffled, StepTaken, unwrapped
from ....projections import State
from ....projections.fold import begin
from ....projections.revisions.step_index import command_of
from ...commands import Command
from ...dice.algorithm import ALGORITHMS, Draws
from ...dice.sources import KeyedDice
from ...refusals import Refused
from ...rules.decide import play, recorded_opening
from ...rules.engine.reading import read_command
from ...rules.engine.rule_set import RuleSet, Table
from ...rules.engine.stage import known
from ...rules.guard import wrap_plugin_errors
from ...rules.installed import require_rules
from ..carry_sources import CarrySources


class DraftStep(NamedTuple):
    """A step to take. Only the opening has more commands than one, or none."""

    commands: Sequence[Command]
    step: int
    """The step of the draft that it comes from."""
    key: bytes | None = None
    nonce: str | None = None
    carried: Sequence[Joined] = ()
    """The sheets that a `carry` brought when the draft was made."""


def standing_steps(draft: State) -> Iterator[DraftStep]:
    """The opening, each reveal, and each step that stands with its command as last corrected."""
    index, rules = draft.undo.index.indexed(), require_rules(draft.started)
    opening = index.events[: index.start_of(1) if index.last else None]
    yield _planned(list(recorded_opening(opening)), 0, opening)
    for step in range(1, index.last + 1):
        if not index.stands(step) and command_of(index.stored(step))["do"] != "reveal":
            continue
        command = read_command(rules, command_of(index.latest(step)))
        sheets = [
            one
            for one in map(unwrapped, index.latest(step))
            if isinstance(one, Joined) and command.do == "carry"
        ]
        yield _planned([command], step, index.stored(step))._replace(carried=sheets)


def _planned(commands: Sequence[Command], step: int, stored: Sequence[Event]) -> DraftStep:
    if stored and isinstance(used := stored[-1], KeyUsed):
        return DraftStep(commands, step, bytes.fromhex(known(used.key)), used.nonce)
    return DraftStep(commands, step)


class Rehearsal:
    def __init__(self, scene: str, started: SceneStarted, rules: RuleSet, sources: CarrySources) -> None:
        self._scene, self.rules, self._sources = scene, rules, sources
        self.state = begin(started)
        self.taken: list[DraftStep] = []
        """Each has a key if it drew from one."""

    @contextmanager
    def blamed_on(self, planned: DraftStep) -> Generator[None]:
        """A refusal inside the block becomes the cause of one that names the draft's step."""
        try:
            with wrap_plugin_errors(self.rules):
                yield
        except Refused as refusal:
            raise Refused("cannot-go-live", scene=self._scene, step=planned.step, cause=refusal) from refusal

    def take(self, planned: DraftStep) -> list[Event]:
        """The facts of a step. One that the rules refuse leaves the state as it was."""
        state, started, facts = self.state, self.state.started, list[Event]()
        key = planned.key or secrets.token_bytes(32)  # The step that shuffled may have been taken back.

        def draws() -> Draws:
            return ALGORITHMS[known(started.algorithm)](key, started.uid, planned.nonce or "")

        dice = KeyedDice(draws, "committed")
        table = Table(state, self.rules, dice, partial(self._sources.copy, into=started))
        for command in planned.commands:
            opener = StepTaken(state.step + 1, 0, command.recorded()) if self.taken else None
            facts += play(table, read_command(self.rules, command), opener)
        if dice.used and planned.key is None and not any(isinstance(event, Shuffled) for event in facts):
            raise Refused("dice-unknown")
        self.taken.append(planned._replace(key=key if dice.used else None))
        return facts
