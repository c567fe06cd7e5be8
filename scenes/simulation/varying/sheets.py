"""Paths into a character's sheet, and into a step, which may write one."""

from collections.abc import Iterator, Sequence

from ....projections import Character, State
from ....projections.report import ability_report
from ....text.names import name_key
from ...commands import Automate, Command, Edit, Join
from ...fields.specs import Spec
from ...fields.types import as_integer
from ...refusals import Refused
from ...rules.common.sheets import Fields, merged, written_sheet
from ...rules.engine.reading import read_command
from ...rules.engine.translating import all_fields
from ..headcount import stem_and_number
from ..paths import Slot, leading_name
from ..script import NoForecast, Script
from .counts import of_count
from .original import Arrival, Original, Variation


def of_step(original: Original, parts: Sequence[str]) -> Variation:
    place = as_integer(parts[0]) if parts[1:] else None
    if place is None or not 1 <= place <= len(original.steps):
        raise NoForecast("no-such-place", path=original.path, last=len(original.steps))
    if isinstance(command := original.commands[place], Refused):
        raise NoForecast("bad-step", place=place, cause=command)
    is_of_sheet = original.english(parts[1], list(original.sheet_fields())) is not None
    if is_of_sheet and isinstance(command, Join):
        return _of_sheets(original, [one for one in original.arrivals if one.place == place], parts[1:])
    fields = {**all_fields(type(command), original.rules), "when": Spec("any")}
    table = original.steps[place - 1]
    if is_of_sheet and isinstance(command, Edit):
        state = original.state_after(place)
        sheet = _whole_sheet(state, state.cast[state.names[name_key(command.who)]])
        slot = original.reader.slot(sheet, fields, parts[1:])
        return Variation(
            slot.value,
            slot.spec,
            lambda value: _with_step(original, place, merged(table, _patch(slot, value))),
        )
    slot = original.reader.slot(table, fields, parts[1:])
    return Variation(slot.value, slot.spec, lambda value: _with_step(original, place, slot.whole(value)))


def _with_step(original: Original, place: int, step: Fields) -> Script:
    script = original.changed(steps=[*original.steps[: place - 1], step, *original.steps[place:]])
    script.planned()
    return script


def of_character(original: Original, parts: Sequence[str], besides: Sequence[str] = ()) -> Variation:
    """Follow a path from a name, which may be that of one character or of all the copies."""
    if not parts:
        raise NoForecast("bad-path", path=original.path)
    names = [
        name for one in original.arrivals for name in (one.entry or stem_and_number(one.name)[0], one.name)
    ]
    name, rest = leading_name(parts, names)
    if name is None:
        raise original.reader.slip(parts[0], dict.fromkeys((*names, *besides)))
    key = name_key(name)
    copies = [one for one in original.arrivals if name_key(one.entry or stem_and_number(one.name)[0]) == key]
    itself = [one for one in original.arrivals if name_key(one.name) == key]
    if not copies and _is_count(original, rest):
        raise original.reader.slip(f"{name}.count", [f"{stem_and_number(name)[0]}.count"])
    if not copies:
        return _of_sheets(original, [one._replace(entry=None) for one in itself], rest)
    is_alone = itself and not itself[0].entry and not _is_count(original, rest)
    return _of_sheets(original, itself if is_alone else copies, rest)


def _is_count(original: Original, parts: Sequence[str]) -> bool:
    return len(parts) == 1 and original.english(parts[0], ["count"]) is not None


def _of_sheets(original: Original, arrivals: Sequence[Arrival], parts: Sequence[str]) -> Variation:
    if _is_count(original, parts):
        return of_count(original, arrivals)
    states = {place: original.state_after(place) for place in {one.place for one in arrivals}}
    characters = {
        one: states[one.place].cast[states[one.place].names[name_key(one.name)]] for one in arrivals
    }
    # More health would raise a copy that has fallen.
    characters = {one: who for one, who in characters.items() if not who.down} or characters
    slots = {
        one: original.reader.slot(_whole_sheet(states[one.place], who), original.sheet_fields(), parts)
        for one, who in characters.items()
    }

    def changed(value: object) -> Script:
        setup, steps, added = original.setup, list(original.steps), list[tuple[int, Command]]()
        for arrival, slot in slots.items():
            (_, place, entry), patch = arrival, _patch(slot, value)
            if entry is None:
                added += ((place, one) for one in _edits(original, characters[arrival], slot, patch))
            elif place:
                steps[place - 1] = merged(steps[place - 1], patch)
            else:
                setup = merged(setup, {"cast": {entry: patch}})
        return original.checked_for(original.changed(setup=setup, steps=steps, added=added), list(slots))

    last = next(reversed(slots.values()))
    return Variation(last.value, last.spec, changed)


def _edits(original: Original, character: Character, slot: Slot, patch: Fields) -> Iterator[Command]:
    yield read_command(original.rules, {**patch, "do": Edit.do, "who": character.name})
    match slot.keys:
        case ("abilities", str(name), field, *_) if field != "auto" and name_key(name) in character.auto:
            chosen = character.auto[name_key(name)]  # The edit has undone what their player said.
            yield Automate.read({"who": character.name, "name": name, "auto": chosen.auto}, Automate.do)
        case _:
            pass


def _whole_sheet(state: State, character: Character) -> Fields:
    """A sheet as it is written, with the abilities that it `knows` written out beside its own."""
    abilities = {one.name: ability_report(one) for one in character.sheet.abilities}
    return written_sheet(state, character) | {"abilities": abilities}


def _patch(slot: Slot, value: object) -> Fields:
    """The fields that put a value in a whole sheet. An ability that it only knows becomes its own."""
    match slot.keys:
        case ("abilities", str(name), *_) if name in (known := slot.table["knows"]):
            own = {name: slot.whole(value)["abilities"][name]}
            return {"abilities": own, "knows": [one for one in known if one != name]}
        case _:
            return slot.patch(value)
