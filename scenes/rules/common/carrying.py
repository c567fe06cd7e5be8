"""Bringing characters in from an earlier scene (P10)."""

from collections.abc import Container, Iterable, Iterator, Sequence
from typing import Any

from msgspec.structs import asdict, replace

from ....events import (
    Ability,
    Carried,
    ConditionDefined,
    ConditionStarted,
    Event,
    Joined,
    Offstage,
    ReactionDeclared,
    Retained,
    SceneStarted,
    WentDown,
    unwrapped,
)
from ....events.abilities import Auto
from ....projections import Character, State
from ....projections.report import sheet_report
from ....text.names import find_named, name_key, spelling_of
from ...commands import Carry
from ...refusals import Refused, misspelt
from ...steps import Receipt
from ..engine.optional_rules import Dying
from ..engine.rule_set import RuleSet, Table
from ..engine.stage import Events, Withheld, distinct, known
from .cast import admitted
from .sheets import build_sheet, keeps_most_luck
from .turns import fall_or_rise
from .writing import stored_ability

_Declared = ReactionDeclared | ConditionDefined
_OfACharacter = ConditionStarted | Retained | WentDown


def copy_of(
    state: State, receipt: Receipt, command: Carry, into: SceneStarted, games: tuple[RuleSet, RuleSet]
) -> list[Event]:
    """What a `carry` takes `into` a scene from another, which has this state at this receipt.

    The `games` are that of the other scene, and that of this one.
    """
    scene, (left, entered) = receipt.scene, games
    distinct(command.who or ())
    party = [one for one in state.present if one.sheet.player is not None]
    if command.who is not None:
        party = [_named(state, scene, name) for name in command.who]
    if not party:
        raise Refused("nobody-to-carry", scene=scene)
    for name in (*(command.hide or ()), *(command.offstage or ())):
        if spelling_of(name, names := [one.name for one in party]) is None:
            raise Refused("hide-not-carried", **misspelt(name, names))
    if withheld := next((one for one in party if one.withheld), None):
        raise Refused("carry-withheld", who=withheld.name, scene=scene)
    party = [_between_scenes(one, left.dying, entered.dying, rest=command.rest) for one in party]
    if is_other_game := (state.rules, state.started.game) != (into.rules, into.game):
        party = [_knowing_anew(one, left, entered) for one in party]
    resting = {one.name for one in party if command.rest and not _is_dead(one, entered.dying or left.dying)}
    unseen = [one for one in party if state.is_offstage(one) or spelling_of(one.name, command.offstage or ())]
    seen = [one for one in party if one not in unseen]
    coming, copies = {one.name for one in seen}, list[Event]()
    for one in seen:
        hidden = state.hides(one) or spelling_of(one.name, command.hide or ()) is not None
        copies += arrival_of(one, into, _lasting(state, one, coming), hidden=hidden, rest=one.name in resting)
    if any(isinstance(one, ConditionStarted) and one.source for one in copies):  # Its source must come first.
        copies.sort(key=lambda event: not isinstance(event, Joined))
    for one in unseen:
        copies += offstage_arrival_of(state, one, into, rest=one.name in resting)
    game = state.rules if is_other_game and into.common_version > 1 else None
    # The other game's conditions come along, since the party's abilities may give them. Its reactions do not.
    left_behind = left.reactions if is_other_game and left.source else ()
    reactions = (one for one in state.reactions.values() if one.name not in left_behind)
    carried = Carried(scene, state.started.uid, str(receipt), command.rest, game)
    return [carried, *reactions, *state.conditions.values(), *copies]


def _knowing_anew(character: Character, left: RuleSet, entered: RuleSet) -> Character:
    """Someone who knows a stored game's abilities, with those that the next game shares as it has them."""
    if left.source is None or entered.source is None:
        return character
    anew = {
        name_key(name): (stored_ability(name, written), stored_ability(name, entered.abilities[same]))
        for name, written in left.abilities.items()
        if (same := spelling_of(name, entered.abilities))
    }

    def known_as(ability: Ability) -> Ability:
        was, now = anew.get(name_key(ability.name), (None, ability))
        return replace(now, known=True) if was and ability == replace(was, known=True) else ability

    sheet = character.sheet
    return replace(character, sheet=replace(sheet, abilities=tuple(map(known_as, sheet.abilities))))


def _is_dead(character: Character, dying: Dying | None) -> bool:
    return dying is not None and find_named(dying.dead, character.conditions) is not None


def _between_scenes(
    character: Character, left: Dying | None, entered: Dying | None, *, rest: bool
) -> Character:
    """Someone who is down, with the conditions for that as the game that they enter names them (G12).

    A rest ends those conditions, unless they are dead.
    """
    if not character.down or (old := left or entered) is None:
        return character
    new, recovers = entered or old, rest and not _is_dead(character, old)
    pairs = (old.down, new.down), (old.condition, new.condition), (old.dead, new.dead)
    names = {name_key(was): None if recovers else now for was, now in pairs if was}
    renamed = ((one, names.get(name_key(one.name), one.name)) for one in character.conditions)
    return replace(character, conditions=tuple(replace(one, name=name) for one, name in renamed if name))


def _lasting(state: State, character: Character, coming: Container[str]) -> Iterator[ConditionStarted]:
    """The conditions that a character takes along.

    One whose source stays behind has none any more, and ends if they sustained it (E8).
    """
    for one in (one for one in character.conditions if not one.is_timed):
        if one.source is None or one.seals:  # The rule will find that it is withheld.
            yield one
        elif one.source in coming or not one.sustained:
            hidden = one.hidden and state.hides(state.cast[one.source])
            yield replace(one, source=one.source if one.source in coming else None, hidden=hidden)


def _named(state: State, scene: str, name: str) -> Character:
    if (spelling := state.spellings.get(name_key(name))) is None:
        raise Refused("not-in-that-scene", scene=scene, **misspelt(name, state.cast))
    return state.cast[spelling]


def arrival_of(
    character: Character,
    into: SceneStarted,
    conditions: Iterable[ConditionStarted],
    *,
    hidden: bool,
    rest: bool = False,
) -> Iterator[Joined | ConditionStarted | Retained]:
    """The events that bring a character `into` a scene as they now are, with these conditions."""
    resources = tuple(replace(one, current=one.maximum) if rest else one for one in character.resources)
    most_luck = character.sheet.luck if keeps_most_luck(into) else character.luck
    fields: dict[str, Any] = asdict(character.sheet) | {
        "luck": most_luck,
        "luck_spent": 0 if rest else most_luck - character.luck,
        "resources": resources,
        "hidden": hidden,
    }
    yield Joined(**{name: fields[name] for name in Joined.__struct_fields__})
    yield from conditions
    auto = tuple[tuple[str, Auto], ...](
        (one.name, one.auto) for one in character.auto.values() if one.name and one.auto
    )
    if character.temporary or auto or (hidden and into.common_version > 2):
        yield Retained(character.name, hidden, character.temporary, auto)


def offstage_arrival_of(
    state: State, character: Character, into: SceneStarted, *, rest: bool = False
) -> list[Offstage]:
    """The events that put a character offstage as they now are. Nobody's ability reaches them there."""
    check_can_be_offstage(character.sheet)
    facts = arrival_of(character, into, _lasting(state, character, ()), hidden=True, rest=rest)
    return [*map(Offstage, facts), *[Offstage(WentDown(character.name))] * (character.down and not rest)]


def check_can_be_offstage(sheet: Joined) -> None:
    if sheet.player is not None:
        raise Refused("offstage-player", who=sheet.who)


def copy_in(events: Iterable[Event]) -> list[Event]:
    """The copy that a recorded step holds."""
    kept = Carried | _Declared | Joined | ConditionStarted | Retained | Offstage
    return [one for one in events if isinstance(one, kept)]


def is_copy(recorded: Sequence[Event], source: Sequence[Event]) -> bool:
    """True if the copy that a step holds is the one that its source gives."""
    held, expected = (list(map(_comparable, events)) for events in (recorded, source))
    # What the scene had declared for itself was not brought in.
    return held == [event for event in expected if event in held or not isinstance(event, _Declared)]


def _comparable(event: Event) -> Event:
    if isinstance(event, Offstage) and event.fact is not None:
        return replace(event, fact=_comparable(event.fact))
    if isinstance(event, Carried):
        return replace(event, corrected=None)
    if isinstance(event, ConditionStarted) and event.source is not None:
        event = replace(event, source=name_key(event.source))
    return replace(event, who=name_key(event.who)) if isinstance(event, Joined | _OfACharacter) else event


def carry(table: Table, command: Carry) -> Events:
    copy = table.past(command)
    if any(event.seals for event in copy):
        raise Withheld
    sheets = [event for event in map(unwrapped, copy) if isinstance(event, Joined)]
    for sheet in sheets:  # The other scene may have been played under other rules.
        build_sheet(table.rules, sheet.who, sheet_report(sheet), sheet.abilities)
    joining = {name_key(sheet.who): sheet for sheet in admitted(table, sheets)}
    for event in copy:
        if isinstance(event, Offstage):
            fact = known(event.fact)
            yield Offstage(replace(fact, who=joining[name_key(fact.who)].who))
        elif isinstance(event, Joined):
            yield (sheet := joining[name_key(event.who)])
            yield from table.rules.on_sheet(table, table.state.cast[sheet.who])
            yield from fall_or_rise(table, table.state.cast[sheet.who], arrives=True)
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
