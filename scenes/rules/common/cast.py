"""Joining the scene, changing a sheet, and leaving (P8, P9 and R9)."""

from collections.abc import Mapping, Sequence

from msgspec.structs import asdict, replace

from ....events import Ability, Edited, Joined, Left, Resource
from ....events.characters import LUCK
from ....projections import Character, ability_report
from ....text.names import name_key
from ...commands import Edit, Join, Leave
from ...fields.types import MAX_NAME
from ...refusals import Malformed, Refused
from ..engine.rule_set import Table
from ..engine.stage import Events
from .foreseeing import check_can_bear
from .sheets import (
    build_sheet,
    follow_renaming,
    keeps_most_luck,
    library_for,
    merged,
    paths_in,
    remove,
    rename,
    written_sheet,
)
from .turns import break_pending, end_sustained, fall_or_rise, next_turn
from .writing import check_resources_exist, consequences_of, stored_ability

MAX_CAST = 500
_NOT_OF_A_SHEET = ("who", "like", "count", "numbered_from", "rename", "remove", "reason")


def _changes(command: Join | Edit) -> dict[str, object]:
    return {name: value for name, value in command.given().items() if name not in _NOT_OF_A_SHEET}


def join(table: Table, command: Join) -> Events:
    model = None if command.like is None else table.character(command.like)
    base = (
        table.rules.sheet_defaults if model is None else written_sheet(table.state, model) | {"player": None}
    )
    fields, names, first = merged(base, _changes(command)), [command.who], command.numbered_from
    if command.count is not None:
        names = [
            f"{command.who} {number}" for number in range(first, first + min(command.count, MAX_CAST + 1))
        ]
    elif first != 1:
        raise Malformed("missing-key", where="numbered_from", field="count")
    if len(names[-1]) > MAX_NAME:
        raise Malformed("too-long", field="who", limit=MAX_NAME)
    if command.count is not None:
        _check_numbers_free(table, command.who, names)
    sheet = build_sheet(table.rules, command.who, fields, library_for(table.state, model and model.sheet))
    for one in admitted(table, [replace(sheet, who=name) for name in names]):
        yield one
        yield from equip(table, table.state.cast[one.who])
    if table.state.step and (command.abilities or command.knows):  # Step 0 is checked once all have joined.
        check_resources_exist(table.state, consequences_of(sheet.abilities))


def equip(table: Table, character: Character) -> Events:
    """What the game gives a new or changed sheet, such as cards. Offstage, that waits for their entrance."""
    if not table.state.backstage:
        yield from table.rules.on_sheet(table, character)


def _check_numbers_free(table: Table, stem: str, names: Sequence[str]) -> None:
    """The refusal offers the first number past all the copies that the scene has had."""
    if taken := next((name for name in names if name_key(name) in table.state.names), None):
        parts = (name.rpartition(" ") for name in table.state.cast)
        used = (int(last) for rest, _, last in parts if last.isdecimal() and name_key(rest) == name_key(stem))
        raise Refused("number-taken", who=taken, free=max(used, default=0) + 1)


def admitted(table: Table, sheets: Sequence[Joined]) -> list[Joined]:
    """Check that all of these sheets can join, and return them. Someone who returns keeps their spelling."""
    state = table.state
    for sheet in sheets:
        if (present := state.names.get(name_key(sheet.who))) is not None:
            raise Refused("already-joined", who=present)
    if len(state.names) + len(sheets) > MAX_CAST:
        raise Refused("cast-full", limit=MAX_CAST)
    table.rules.check_sheets(table, sheets)
    return [replace(sheet, who=state.spellings.get(name_key(sheet.who), sheet.who)) for sheet in sheets]


def edit(table: Table, command: Edit) -> Events:
    character, changes = table.character(command.who), _changes(command)
    renamings = command.rename.model_dump(exclude_none=True) if command.rename else {}
    if not (changes or command.remove or any(renamings.values())):
        raise Malformed("nothing-to-edit")
    fields = written_sheet(table.state, character)
    names = {name: rename(fields, name, some) for name, some in renamings.items()}
    removed = [remove(fields, path) for path in command.remove or ()]
    fields = merged(fields, changes)
    library = (_following(one, names) for one in library_for(table.state, character.sheet))
    sheet = build_sheet(table.rules, character.name, fields, library)
    rewritten = [one for one in sheet.abilities if one not in character.sheet.abilities]
    before = {
        name_key(names.get("resources", {}).get(one.name, one.name)): one for one in character.resources
    }
    table.rules.check_sheets(table, [sheet])
    resources = tuple(_kept(one, before.get(name_key(one.name), one)) for one in sheet.resources)
    changed = tuple(dict.fromkeys([*removed, *paths_in(changes, fields)]))
    renamed = tuple((name, old, new) for name, some in names.items() for old, new in some.items())
    luck = _kept(Resource(LUCK, sheet.luck, 0), Resource(LUCK, character.sheet.luck, character.luck))
    spent = sheet.luck - luck.current if keeps_most_luck(table.state.started) else 0
    sheet = replace(sheet, resources=resources, luck_spent=spent)
    yield Edited(**asdict(sheet), changed=changed, reason=command.reason, renamed=renamed)
    if command.remove:
        check_can_bear(table.state, character)
    yield from equip(table, character)
    yield from fall_or_rise(table, character)
    if command.abilities or command.knows:
        check_resources_exist(table.state, consequences_of(rewritten))


def _following(ability: Ability, renamed: Mapping[str, Mapping[str, str]]) -> Ability:
    """An ability that a sheet knows, as it reads once the sheet's entries are renamed."""
    written = ability_report(ability)
    for table, names in renamed.items() if ability.known else ():
        follow_renaming(written, table, names)
    return stored_ability(ability.name, written)


def _kept(new: Resource, old: Resource) -> Resource:
    return replace(new, current=min(new.maximum, old.current + max(0, new.maximum - old.maximum)))


def leave(table: Table, command: Leave) -> Events:
    character, state = table.character(command.who), table.state
    who = character.name
    for challenge in state.open_challenges:
        if who in challenge.terms.who and not table.kind(challenge).open_to_all:
            raise Refused("engaged", who=who, challenge=challenge.id)
    if character.held is not None:
        raise Refused("roll-held", who=who)
    if state.turns is not None:
        yield from break_pending(table, who)
    yield Left(who)
    yield from end_sustained(table, who)
    if not state.backstage:
        yield from table.rules.on_leaving(table, character)
    if state.turns is not None and state.turns.current == who:
        yield from next_turn(table)
