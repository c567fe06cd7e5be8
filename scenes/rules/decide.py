"""From a command to its events: `decide` finds the rule, and `play` is the one loop that applies them."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from ...events import AbilitiesDefined, ConditionDefined, Event, Joined, Offstage, ReactionDeclared, StepTaken
from ...events.agenda import Agenda
from ...projections import State
from ...projections.fold import evolve, rewind
from ...projections.report import ability_report, plain, sheet_report
from ...text.names import name_key, spelling_of
from .. import commands
from ..commands import Command
from ..commands.record import Setup
from ..fields.types import WHOLLY
from ..refusals import Refused
from . import fight, finish
from .common import actions, appeals, carrying, cast, challenges, defining, held, record, turns
from .common.sheets import merged
from .consequences import aftermath, attempting, boosting, by_hand, reacting, using
from .consequences.following import follow_through
from .consequences.giving import given_by
from .engine.reading import check_fields
from .engine.rule_set import EFFORT_OF_AN_EVENT, MAX_EFFORT, Rule, RuleSet, Table
from .engine.stage import Events, Withheld
from .engine.supervising import supervisor
from .offstage import may_concern_offstage, with_offstage

Apply = Callable[[State, Event], object]

_SHARED: dict[type[Command], Rule] = {
    commands.Open: challenges.open_challenge,
    commands.Abstain: challenges.abstain,
    commands.Raise: challenges.raise_nd,
    commands.Tick: challenges.tick,
    commands.Abandon: challenges.abandon,
    commands.Ruling: challenges.ruling,
    commands.Finish: finish.finish,
    commands.Adjust: held.adjust,
    commands.Reroll: held.reroll,
    commands.Boost: boosting.boost,
    commands.Settle: attempting.settle,
    commands.Attack: using.attack,
    commands.Use: using.use,
    commands.Damage: by_hand.damage,
    commands.Change: by_hand.change,
    commands.Rest: by_hand.rest,
    commands.DeathSave: aftermath.ask_for_death_save,
    commands.Condition: by_hand.condition,
    commands.Clear: by_hand.clear,
    commands.Act: actions.act,
    commands.Continue: using.continue_action,
    commands.React: reacting.react,
    commands.Pass: reacting.pass_up,
    commands.Automate: reacting.automate,
    commands.Trigger: actions.trigger,
    commands.Declare: defining.declare,
    commands.Define: defining.define,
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


_RECORD_KEEPING = frozenset((*reacting.BESIDE_PLAY, commands.Rekey, commands.Close, commands.Reopen))
"""The commands that set nothing off."""


def check_not_closed(table: Table, command: Command) -> None:
    if table.state.closed and not isinstance(command, commands.Reveal | commands.Reopen):
        raise Refused("scene-closed")


def check_is_taken(table: Table, command: Command) -> None:
    """Refuse a command that the scene does not take just now, whatever the command's own rule would say."""
    check_not_closed(table, command)
    if not table.rules.takes(type(command)):
        raise Refused("other-rule-set", rules=table.rules.name, what=command.do)
    check_fields(table.rules, command)
    if (waiting := table.state.waiting) is not None and type(command) not in reacting.BESIDE_PLAY:
        reacting.check_is_answer(table, waiting, command)


def decide(table: Table, command: Command) -> Events:
    """The events that a command causes. The caller applies each to the state before asking for the next."""
    check_is_taken(table, command)
    rule = own_events if type(command) in _RECORD_KEEPING else _set_off
    if may_concern_offstage(table.state, command) and (rule is _set_off or type(command) is commands.Roll):
        return with_offstage(table, command, rule)
    return rule(table, command)


def own_events(table: Table, command: Command) -> Events:
    """The events of a command's own rule. What that puts on the agenda stays there."""
    if type(command) is commands.Test or type(command) is commands.Play:
        return attempting.test_or_play(table, command)
    return (table.rules.commands.get(type(command)) or _SHARED[type(command)])(table, command)


def _set_off(table: Table, command: Command) -> Events:
    """The events of a command's own rule, and of all that follows from them."""
    table.agenda, table.given, table.unattended = Agenda(), given_by(table, command), False
    if type(command) is commands.Help and table.given.faces is not command.faces:
        command = command.model_copy(update={"faces": table.given.faces})
    return chain(own_events(table, command), follow_through(table))


def play(
    table: Table, command: Command, opener: StepTaken | None = None, apply: Apply = evolve
) -> list[Event]:
    """Decide a command, and `apply` each of its events to the table's state as it comes. Returns them.

    The `opener` is applied once the rule has made its first checks. A step that is refused after that is
    taken back, so a refusal leaves the state untouched.
    """
    if (check := supervisor.get()) is not None:
        check()
    state, facts = table.state, decide(table, command)
    applied: list[Event] = []
    table.effort = 0
    first = next(facts, None)
    if opener is not None:
        apply(state, opener)
    try:
        for event in facts if first is None else chain((first,), facts):
            apply(state, event)
            applied.append(event)
            if check is not None:
                check()
            table.effort += EFFORT_OF_AN_EVENT + len(getattr(event, "faces", ()))
            if table.effort > MAX_EFFORT and table.rules.common_version > 2:
                raise Refused("step-too-long")
    except Refused:
        if opener is not None:
            rewind(state, opener.step)
        raise
    return applied


def play_on(table: Table, apply: Apply = evolve) -> None:
    """Do what is on the table's agenda and all that follows, and `apply` each event as it comes."""
    for event in follow_through(table):
        apply(table.state, event)


def opening_commands(setup: Setup, rules: RuleSet) -> list[Command]:
    """What step 0 does after the scene's first event."""
    opening: list[Command] = []
    abilities = merged(rules.abilities, setup.abilities or {})
    stored = rules.abilities if rules.source else ()  # Anyone can read these, so they are defined apart.
    public = {name: abilities.pop(name) for name in stored if not spelling_of(name, setup.abilities or ())}
    conditions = merged(rules.conditions, setup.conditions or {})
    for field, defined in (("conditions", conditions), ("abilities", public), ("abilities", abilities)):
        if defined:
            opening.append(commands.Define.read({field: defined}, rules.name))
    own = {name: one.model_dump(exclude_none=True) for name, one in (setup.reactions or {}).items()}
    reactions, sheets = merged(rules.reactions, own).items(), (setup.cast or {}).items()
    spelt: dict[str, str] = {}
    for name, _ in sheets:  # Two headers of a file that differ only in case or accents are two tables.
        if spelt.setdefault(name_key(name), name) != name:
            raise Refused("already-joined", who=name.strip())
    opening += [commands.Declare(name=name, **one) for name, one in reactions]
    return opening + [commands.Join.model_validate(sheet.given() | {"who": name}) for name, sheet in sheets]


def recorded_opening(events: Iterable[Event]) -> Iterator[Command]:
    """Step 0 records no command, but its sheets and declarations say what was asked for."""
    for event in events:
        if isinstance(event, Joined | AbilitiesDefined) and event.seals:
            raise Withheld
        match event:
            case ConditionDefined():
                yield commands.parse_command({"do": "define", "conditions": {event.name: plain(event.terms)}})
            case AbilitiesDefined():
                written = {one.name: ability_report(one) for one in event.abilities}
                yield commands.parse_command({"do": "define", "abilities": written})
            case ReactionDeclared():
                yield commands.parse_command(
                    {"do": "declare", "name": event.name, **ability_report(event.whole)}
                )
            case Joined():
                sheet = {"who": event.who, "hidden": event.hidden, **sheet_report(event)}
                yield commands.parse_command({"do": "join", **sheet})
            case Offstage(fact=Joined() as fact):
                yield commands.parse_command(
                    {"do": "join", "who": fact.who, "hidden": WHOLLY, **sheet_report(fact)}
                )
            case _:
                pass
