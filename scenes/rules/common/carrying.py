"""Bringing characters in from an earlier scene (P10)."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from msgspec.structs import asdict, replace

from ....events import (
    AutoSet,
    Buffered,
    Carried,
    ConditionDefined,
    ConditionStarted,
    Event,
    Joined,
    ReactionDeclared,
    SceneStarted,
)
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

_Declared = ReactionDeclared | ConditionDefined
_OfACharacter = ConditionStarted | AutoSet | Buffered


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
    copies = [event for one in party for event in _copied(state, scene, one, command, into)]
    sheets = [event for event in copies if isinstance(event, Joined)]
    coming = {sheet.who for sheet in sheets}
    copies = [event for one in copies for event in _without_those_left_behind(state, one, coming)]
    if any(isinstance(one, ConditionStarted) and one.source for one in copies):  # Its source must come first.
        copies = [*sheets, *(event for event in copies if not isinstance(event, Joined))]
    game = state.rules if state.rules != into.rules and into.common_version > 1 else None
    carried = Carried(scene, state.started.uid, str(receipt), command.rest, game)
    return [carried, *state.reactions.values(), *state.conditions.values(), *copies]


def _without_those_left_behind(state: State, event: Event, coming: set[str]) -> Iterator[Event]:
    """A condition whose source stays behind has none any more, and ends if they sustained it (E8)."""
    if not isinstance(event, ConditionStarted) or event.source is None:
        yield event
    elif event.source in coming or not (event.sustained or event.seals):
        source = event.source if event.source in coming else None
        yield replace(event, source=source, hidden=state.hides(state.cast[event.source]))
    elif event.seals:
        yield event  # The rule will find that it is withheld.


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
    yield from (condition for condition in character.conditions if not condition.is_timed)
    yield from (replace(chosen, hidden=fields["hidden"]) for chosen in character.auto.values())
    if character.temporary and not rest:
        yield Buffered(character.name, fields["hidden"], character.temporary, character.temporary)


def copy_in(events: Iterable[Event]) -> list[Event]:
    """The copy that a recorded step holds."""
    return [one for one in events if isinstance(one, Carried | _Declared | Joined | _OfACharacter)]


def is_copy(recorded: Sequence[Event], source: Sequence[Event]) -> bool:
    """True if the copy that a step holds is the one that its source gives."""
    held, expected = (list(map(_comparable, events)) for events in (recorded, source))
    # What the scene had declared for itself was not brought in.
    return held == [event for event in expected if event in held or not isinstance(event, _Declared)]


def _comparable(event: Event) -> Event:
    if isinstance(event, Carried):
        return replace(event, corrected=None)
    if isinstance(event, ConditionStarted) and event.source is not None:
        event = replace(event, source=name_key(event.source))
    return replace(event, who=name_key(event.who)) if isinstance(event, Joined | _OfACharacter) else event


def carry(table: Table, command: Carry) -> Events:
    copy = table.past(command)
    if any(event.seals for event in copy):
        raise Withheld
    sheets = [event for event in copy if isinstance(event, Joined)]
    for sheet in sheets:  # The other scene may have been played under other rules.
        build_sheet(table.rules, sheet.who, sheet_report(sheet), sheet.abilities)
    joining = {name_key(sheet.who): sheet for sheet in admitted(table, sheets)}
    for event in copy:
        if isinstance(event, Joined):
            yield (sheet := joining[name_key(event.who)])
            yield from table.rules.on_sheet(table, table.state.cast[sheet.who])
            yield from fall_or_rise(table, table.state.cast[sheet.who])
        elif isinstance(event, ConditionStarted) and event.source is not None:
            yield replace(
                event, who=joining[name_key(event.who)].who, source=joining[name_key(event.source)].who
            )
        elif isinstance(event, _OfACharacter):
            yield replace(event, who=joining[name_key(event.who)].who)
        elif isinstance(event, _Declared):
            declared = (
                table.state.reactions if isinstance(event, ReactionDeclared) else table.state.conditions
            )
            if name_key(event.name) not in declared:
                yield event
        else:
            yield event
