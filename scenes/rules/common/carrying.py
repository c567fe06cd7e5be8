"""Bringing characters in from an earlier scene (P10)."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from msgspec.structs import asdict, replace

from ....events import Carried, ConditionStarted, Event, Joined, ReactionDeclared, SceneStarted
from ....projections import Character, State
from ....projections.report import sheet_report
from ....text.names import name_key, spelling_of
from ...commands import Carry
from ...refusals import Refused, misspelt
from ...steps import Receipt
from ..engine.rule_set import Table
from ..engine.stage import Events, Withheld, distinct
from .cast import admitted
from .sheets import build_sheet, keeps_most_luck
from .turns import fall_or_rise


def copy_of(state: State, receipt: Receipt, command: Carry, into: SceneStarted) -> list[Event]:
    """What a `carry` takes `into` a scene from another, which has this state at this receipt."""
    scene = receipt.scene
    distinct(command.who or ())
    party = [one for one in state.present if one.sheet.player is not None]
    if command.who is not None:
        party = [_named(state, scene, name) for name in command.who]
    if not party:
        raise Refused("nobody-to-carry", scene=scene)
    for name in command.hide or ():
        if spelling_of(name, names := [one.name for one in party]) is None:
            raise Refused("hide-not-carried", **misspelt(name, names))
    copies = (event for one in party for event in _copied(state, scene, one, command, into))
    game = state.rules if state.rules != into.rules and into.common_version > 1 else None
    carried = Carried(scene, state.started.uid, str(receipt), command.rest, game)
    return [carried, *state.reactions.values(), *copies]


def _named(state: State, scene: str, name: str) -> Character:
    if (spelling := state.spellings.get(name_key(name))) is None:
        raise Refused("not-in-that-scene", scene=scene, **misspelt(name, state.cast))
    return state.cast[spelling]


def _copied(
    state: State, scene: str, character: Character, command: Carry, into: SceneStarted
) -> Iterator[Event]:
    if character.withheld:
        raise Refused("carry-withheld", who=character.name, scene=scene)
    rest = command.rest
    resources = tuple(replace(one, current=one.maximum) if rest else one for one in character.resources)
    most_luck = character.sheet.luck if keeps_most_luck(into) else character.luck
    fields: dict[str, Any] = asdict(character.sheet) | {
        "luck": most_luck,
        "luck_spent": 0 if rest else most_luck - character.luck,
        "resources": resources,
        "hidden": state.hides(character) or spelling_of(character.name, command.hide or ()) is not None,
    }
    yield Joined(**{name: fields[name] for name in Joined.__struct_fields__})
    yield from (condition for condition in character.conditions if condition.rounds is None)


def copy_in(events: Iterable[Event]) -> list[Event]:
    """The copy that a recorded step holds."""
    return [one for one in events if isinstance(one, Carried | ReactionDeclared | Joined | ConditionStarted)]


def is_copy(recorded: Sequence[Event], source: Sequence[Event]) -> bool:
    """True if the copy that a step holds is the one that its source gives."""
    held, expected = (list(map(_comparable, events)) for events in (recorded, source))
    # A reaction that the scene had declared for itself was not brought in.
    return held == [event for event in expected if event in held or not isinstance(event, ReactionDeclared)]


def _comparable(event: Event) -> Event:
    if isinstance(event, Carried):
        return replace(event, corrected=None)
    return replace(event, who=name_key(event.who)) if isinstance(event, Joined | ConditionStarted) else event


def carry(table: Table, command: Carry) -> Events:
    copy = table.past(command)
    if any(event.seals for event in copy):
        raise Withheld
    sheets = [event for event in copy if isinstance(event, Joined)]
    for sheet in sheets:  # The other scene may have been played under other rules.
        build_sheet(table.rules, sheet.who, sheet_report(sheet))
    joining = {name_key(sheet.who): sheet for sheet in admitted(table, sheets)}
    for event in copy:
        if isinstance(event, Joined):
            yield (sheet := joining[name_key(event.who)])
            yield from table.rules.on_sheet(table, table.state.cast[sheet.who])
            yield from fall_or_rise(table, table.state.cast[sheet.who])
        elif isinstance(event, ConditionStarted):
            yield replace(event, who=joining[name_key(event.who)].who)
        elif not isinstance(event, ReactionDeclared) or name_key(event.name) not in table.state.reactions:
            yield event
