"""A question: a step that has not been taken, at a table where nothing that is done is kept."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from functools import partial
from typing import Any, NamedTuple

from msgspec.structs import replace

from ...events import Drew, Event, KeyUsed
from ...projections import Challenge, State
from ...projections.fold import PERMANENT, evolve
from ...projections.state import without_history
from ...text.names import name_key
from ..commands import (
    COMMANDS,
    Attack,
    Command,
    Continue,
    Damage,
    DeathSave,
    Finish,
    Help,
    Open,
    Pass,
    Play,
    React,
    Roll,
    Test,
    Use,
    parse_command,
)
from ..dice.sources import NoDice
from ..refusals import whose_view
from ..rules.consequences.reacting import check_is_answer
from ..rules.decide import check_not_closed, play
from ..rules.engine.kind import Outcomes
from ..rules.engine.reading import read_command
from ..rules.engine.rule_set import Table
from ..rules.engine.stage import Withheld
from ..rules.guard import wrap_plugin_errors
from ..rules.installed import require_rules
from ..scene import Recording, Scene
from ..steps import Step
from .budget import NoOdds

Asked = Command | Mapping[str, Any]
OneRoll = Test | Play | Help | DeathSave
"""The commands whose chances are those of their roll."""
Chancy = Finish | OneRoll | Attack | Damage | Roll | Use | React | Pass | Continue
"""The commands that have chances."""


class Question(NamedTuple):
    table: Table
    """The table's state may be the live one. Read it, and change only a `draft` of it."""
    command: Chancy
    viewer: str | None
    general: bool = False
    """True to take no shortcut, and walk the rules over every face."""

    @property
    def challenge(self) -> Challenge | None:
        name: str | None = getattr(self.command, "challenge", None)
        return None if name is None else self.table.challenge(name)

    @property
    def outcomes(self) -> Outcomes:
        challenge = self.challenge if isinstance(self.command, Finish) else None
        return self.table.rules.outcomes if challenge is None else self.table.kind(challenge).outcomes

    @property
    def participants(self) -> tuple[str, ...]:
        return () if (challenge := self.challenge) is None else challenge.terms.who


def _no_dice(command: Command) -> NoDice:
    return NoDice(partial(NoOdds, "not-supposable", do=command.do))


@contextmanager
def asking(scene: Recording, commands: Sequence[Asked]) -> Generator[Question]:
    """The last command as a question, after the others. In the block, needing a secret is a refusal."""
    if not commands:
        raise NoOdds("no-question")
    known = COMMANDS if all(isinstance(one, Command) for one in commands) else scene.rule_set.vocabulary
    *supposed, last = (one if isinstance(one, Command) else parse_command(one, known) for one in commands)
    if not isinstance(last, Chancy):
        raise NoOdds("no-odds", do=last.do)
    state = _state_for(scene, [*supposed, last])
    rules = require_rules(state.started)
    try:
        if supposed:
            state = draft(state, _challenges_named([*supposed, last]))
        for command in supposed:
            _suppose(Table(state, rules, _no_dice(command)), read_command(rules, command))
        table = Table(state, rules, _no_dice(last))
        check_not_closed(table, last)
        if state.waiting is not None and not isinstance(last, Roll):
            check_is_answer(table, state.waiting, last)
        if scene.viewer is not None:
            _check_not_secret(table, last, scene.viewer)
        with wrap_plugin_errors(rules, Withheld):
            yield Question(table, last, scene.viewer)
    except Withheld:
        raise NoOdds("sealed", viewer=whose_view(scene.viewer)) from None


def draft(state: State, named: set[str]) -> State:
    """A copy to change freely. Of the past, it has only the challenges that are in play or `named`."""
    frozen = (
        state.started,
        state.abilities,
        *state.conditions.values(),
        *(one.sheet for one in state.cast.values()),
    )
    shared = {id(one): one for one in frozen}
    return deepcopy(without_history(state, (state.ids[key] for key in named if key in state.ids)), shared)


def with_challenge(table: Table, challenge: Challenge) -> Table:
    """A copy of a table, with one challenge as it might be."""
    return Table(replace(table.state, challenges={challenge.id: challenge}), table.rules, table.dice)


def _challenges_named(commands: Sequence[Command]) -> set[str]:
    names = (vars(one).get(field) for one in commands for field in ("challenge", "retry_of", "id"))
    return {name_key(name) for name in names if name is not None}


def _state_for(scene: Recording, commands: Sequence[Command]) -> State:
    """The current state, or the whole one if a command names an ended challenge that a snapshot omits."""
    if not isinstance(scene, Scene):
        return scene.state
    state = scene.current
    opened = {name_key(one.id) for one in commands if type(one) is Open}
    return state if all(key in state.ids for key in _challenges_named(commands) - opened) else scene.state


def _suppose(table: Table, command: Command) -> None:
    if command.do in PERMANENT:
        raise NoOdds("not-supposable", do=command.do)

    def apply(state: State, event: Event) -> None:
        # A draw needs no dice, but the odds would then give away the order of the pile.
        if isinstance(event, Drew) and not table.rules.cards_are_typed_in(table.options):
            raise NoOdds("not-supposable", do=command.do)
        evolve(state, event)

    table.state.step += 1
    play(table, command, apply=apply)


def _check_not_secret(table: Table, command: Chancy, viewer: str) -> None:
    """Stop at someone else's secret roll, whose odds would give away its modifiers."""
    if isinstance(command, Finish):
        secret = [who for who, tactic in (command.tests or {}).items() if tactic.secret]
    else:
        secret = [command.who] if isinstance(command, Test | Play | Attack) and command.secret else []
    if any(name_key(table.character(who).sheet.player or "") != name_key(viewer) for who in secret):
        raise Withheld


def drawn_steps(scene: Recording) -> Iterator[tuple[Step, State]]:
    """Each step that drew dice or cards, with the state that it left. Step 0 draws when it deals."""
    drew = (one for one in scene.timeline(shared=True) if isinstance(one[0].events[-1], KeyUsed))
    return ((step, state) for step, state in drew if step.command["do"] not in ("correct", "void"))
