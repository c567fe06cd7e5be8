"""From a command to its events: `decide` finds the rule, and `play` is the one loop that applies them."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from ...events import Event, Joined, ReactionDeclared, StepTaken
from ...projections import State
from ...projections.fold import evolve
from ...projections.report import sheet_report
from .. import commands
from ..commands import Command
from ..commands.record import Setup
from ..refusals import Refused
from . import fight
from .common import actions, appeals, carrying, cast, challenges, finish, held, record, rolling, turns
from .consequences import conditions, damage, health
from .engine.reading import check_fields
from .engine.rule_set import Rule, Table
from .engine.stage import Events, Withheld

Apply = Callable[[State, Event], object]

_SHARED: dict[type[Command], Rule] = {
    commands.Open: challenges.open_challenge,
    commands.Abstain: challenges.abstain,
    commands.Raise: challenges.raise_nd,
    commands.Abandon: challenges.abandon,
    commands.Ruling: challenges.ruling,
    commands.Finish: finish.finish,
    commands.Test: rolling.test,
    commands.Adjust: held.adjust,
    commands.Reroll: held.reroll,
    commands.Settle: held.settle,
    commands.Attack: damage.attack,
    commands.Damage: damage.damage,
    commands.Change: health.change,
    commands.Rest: health.rest,
    commands.Condition: conditions.condition,
    commands.Clear: conditions.clear,
    commands.Act: actions.act,
    commands.Continue: actions.continue_action,
    commands.React: actions.react,
    commands.Trigger: actions.trigger,
    commands.Declare: actions.declare,
    commands.Effect: turns.effect,
    commands.EndTurn: turns.end_turn,
    commands.Delay: turns.delay,
    commands.Reorder: turns.reorder,
    commands.Fight: fight.fight,
    commands.EndRounds: turns.end_rounds,
    commands.Join: cast.join,
    commands.Edit: cast.edit,
    commands.Carry: carrying.carry,
    commands.Leave: cast.leave,
    commands.Roll: record.roll,
    commands.Note: record.note,
    commands.Void: record.void,
    commands.Correct: record.refuse_correction,
    commands.Appeal: appeals.appeal,
    commands.Dismiss: appeals.dismiss,
    commands.Reveal: record.reveal,
    commands.Rekey: record.rekey,
    commands.Close: record.close,
    commands.Reopen: record.reopen,
}


def check_not_closed(table: Table, command: Command) -> None:
    if table.state.closed and not isinstance(command, commands.Reveal | commands.Reopen):
        raise Refused("scene-closed")


def decide(table: Table, command: Command) -> Events:
    """The events that a command causes. The caller applies each to the state before asking for the next."""
    check_not_closed(table, command)
    rules, kind = table.rules, type(command)
    if not rules.takes(kind):
        raise Refused("other-rule-set", rules=rules.name, what=command.do)
    check_fields(rules, command)
    return (rules.commands.get(kind) or _SHARED[kind])(table, command)


def play(
    table: Table, command: Command, opener: StepTaken | None = None, apply: Apply = evolve
) -> list[Event]:
    """Decide a command, and `apply` each of its events to the table's state as it comes. Returns them.

    The `opener` is applied once the rule has made its checks, so a refusal leaves the state untouched.
    """
    state, facts = table.state, decide(table, command)
    applied: list[Event] = []
    first = next(facts, None)
    if opener is not None:
        apply(state, opener)
    for event in facts if first is None else chain((first,), facts):
        apply(state, event)
        applied.append(event)
    return applied


def opening_commands(setup: Setup) -> list[Command]:
    """What step 0 does after the scene's first event."""
    reactions, sheets = (setup.reactions or {}).items(), (setup.cast or {}).items()
    opening: list[Command] = [commands.Declare(name=name, **one.model_dump()) for name, one in reactions]
    return opening + [commands.Join.model_validate(sheet.given() | {"who": name}) for name, sheet in sheets]


def recorded_opening(events: Iterable[Event]) -> Iterator[Command]:
    """Step 0 records no command, but its sheets and reactions say what was asked for."""
    for event in events:
        if isinstance(event, ReactionDeclared):
            fields = {"name": event.name, "on": event.on, "targeted": event.targeted, "cost": event.cost}
            yield commands.parse_command({"do": "declare", **fields})
        elif isinstance(event, Joined):
            if event.seals:
                raise Withheld
            yield commands.parse_command(
                {"do": "join", "who": event.who, "hidden": event.hidden, **sheet_report(event)}
            )
