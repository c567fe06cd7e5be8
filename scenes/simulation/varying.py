"""A script with one value changed, by a path such as `cast.Ogre.defence` or `step.2.nd`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

from msgspec import json
from msgspec.structs import replace

from ...events import Joined, unwrapped
from ...projections import Character, State
from ...projections.report import ability_report
from ...text.names import name_key, spelling_of
from ..campaign import Campaign
from ..commands import Automate, Carry, Command, Declare, Define, Edit, Join, Leave, Sheet
from ..commands.characters import FROM
from ..commands.record import Setup
from ..fields.pairs import value_of
from ..fields.specs import Spec, specs_of
from ..fields.types import as_integer, field_name
from ..files.scene_file import SceneFile
from ..games import GameFields, setup_with_game, whole_game
from ..refusals import Malformed, Refused
from ..rules.common.cast import MAX_CAST
from ..rules.common.sheets import Fields, merged, written_sheet
from ..rules.engine.reading import read_command, stored_options
from ..rules.engine.translating import all_fields, step_in_english
from .declarations import DECLARED, Redeclaration, declaration, declared_in, under_game
from .going_on import checked, rehearsed
from .headcount import Recount, enrolled, first_free, numbered, stem_and_number, step_followed
from .paths import PathReader, Slot, leading_name
from .script import NoForecast, Script, of_file

_ROOTS = (*Setup.model_fields, "step")
_COUNT = specs_of(Sheet)["count"]


@dataclass(frozen=True, slots=True)
class Variation:
    """What a path leads to."""

    value: object
    """The present value, or None if the field is not given."""
    spec: Spec
    changed: Callable[[object], Script]
    is_count: bool = False

    def script(self, value: object) -> Script:
        """The script with another value. A list or a table may be text, as in a typed line."""
        shape = self.spec.shape
        if isinstance(value, str) and value.startswith(("[", "{")) and shape in ("list", "table", "group"):
            value = value_of(self.spec, value, ["-"])
        elif isinstance(value, int) and shape == "text":  # An expression, such as a plan's `when`.
            value = str(int(value))
        return self.changed(value)


class _Arrival(NamedTuple):
    """Someone who is in the scene at some point."""

    name: str
    place: int
    """The step that brings them, or 0 if they are there from the start."""
    entry: str | None = None
    """The name that their sheet is written under. It is None if they are stored, or carried."""


def variation_of(script: Script, path: str, after: Campaign | None) -> Variation:
    """Follow a path in a script. `after` is the campaign that a file carries from."""
    return _Varier(script, path, after).variation()


class _Varier:
    def __init__(self, script: Script, path: str, after: Campaign | None) -> None:
        self._script, self._path, self._after, self._rules = script, path, after, script.rules
        self._commands = {step.place: step.command for step in script.planned() if step.place}
        self._steps: list[Any] = [
            step.recorded() if isinstance(step, Command) else step_in_english(step, self._rules)
            for step in script.steps
        ]
        start = script.start
        self._stored = start if isinstance(start, State) else None
        self._setup = (
            {} if isinstance(start, State) else start.model_dump(exclude_unset=True, exclude_none=True)
        )
        self._arrivals = list(self._all_arrivals())
        self._reader = PathReader(path, self._rules, [one.name for one in self._arrivals])

    def _all_arrivals(self) -> Iterator[_Arrival]:
        def written(entry: str, sheet: Sheet, place: int) -> Iterator[_Arrival]:
            names = numbered(entry.strip(), sheet.count and min(sheet.count, MAX_CAST), sheet.numbered_from)
            return (_Arrival(name, place, entry) for name in names)

        if isinstance(start := self._script.start, State):
            yield from (_Arrival(name, 0) for name in start.characters)
        else:
            for entry, sheet in (start.cast or {}).items():
                yield from written(entry, sheet, 0)
        for place, command in self._commands.items():
            if isinstance(command, Join):
                yield from written(command.who, command, place)
            elif isinstance(command, Carry):
                copy = map(unwrapped, self._script.carried.get(command.model_dump_json(), ()))
                yield from (_Arrival(one.who, place) for one in copy if isinstance(one, Joined))

    def variation(self) -> Variation:
        parts = self._path.split(".")
        if not all(map(str.strip, parts)):
            raise NoForecast("bad-path", path=self._path)
        match self._english(parts[0], _ROOTS):
            case "step":
                return self._of_step(parts[1:])
            case "cast":
                return self._of_character(parts[1:])
            case "rules" if parts[1:]:
                return self._of_game(parts[1:])
            case "options":
                return self._of_option(parts[1:])
            case None:
                return self._of_character(parts, besides=_ROOTS)
            case table if table in DECLARED:
                return self._of_declaration(table, parts[1:])
            case _ if self._stored is None:
                slot = self._reader.slot(self._setup, specs_of(Setup), parts)
                return Variation(slot.value, slot.spec, lambda value: self._with(setup=slot.whole(value)))
            case _:
                raise NoForecast("path-in-stored-scene", path=self._path)

    def _english(self, written: str, fields: Sequence[str]) -> str | None:
        return self._rules.lexicon.english("field", written, fields)

    def _with(
        self,
        *,
        setup: Fields | None = None,
        state: State | None = None,
        steps: Sequence[Any] | None = None,
        added: Sequence[tuple[int, Command]] = (),
    ) -> Script:
        """The script with another setup, stored state or steps, and with more steps that have no place."""
        script, steps = self._script, self._script.steps if steps is None else steps
        if state is not None and script.past:  # Such a run folds the stored events anew.
            raise NoForecast("path-and-correction", path=self._path)
        if self._stored is None:
            table = setup_with_game(self._setup if setup is None else setup, None)[0]
            file = SceneFile(Setup.read(table, Malformed.words("a-scene-file")), list(steps))
            made = of_file(file, script.seed, script.tactics, self._after)
            script = script._replace(started=made.started, start=made.start, carried=made.carried)
        elif state is not None:
            script = script._replace(started=state.started, start=state)
        script = script._replace(steps=steps, added=(*script.added, *added))
        if added:
            rehearsed(script, max(place for place, _ in added))
        return script

    def _state_after(self, place: int) -> State:
        """The state after a step, which is taken whatever its `when`."""
        steps = list(self._steps)
        if place:
            steps[place - 1] = self._commands[place]
        return checked(self._script._replace(steps=steps), [place]).table.state

    # Steps

    def _of_step(self, parts: Sequence[str]) -> Variation:
        place = as_integer(parts[0]) if parts[1:] else None
        if place is None or not 1 <= place <= len(self._steps):
            raise NoForecast("no-such-place", path=self._path, last=len(self._steps))
        if isinstance(command := self._commands[place], Refused):
            raise NoForecast("bad-step", place=place, cause=command)
        is_of_sheet = self._english(parts[1], list(self._sheet_fields())) is not None
        if is_of_sheet and isinstance(command, Join):
            return self._of_sheets([one for one in self._arrivals if one.place == place], parts[1:])
        fields = {**all_fields(type(command), self._rules), "when": Spec("any")}
        table = self._steps[place - 1]
        if is_of_sheet and isinstance(command, Edit):
            state = self._state_after(place)
            sheet = _whole_sheet(state, state.cast[state.names[name_key(command.who)]])
            slot = self._reader.slot(sheet, fields, parts[1:])
            return Variation(
                slot.value,
                slot.spec,
                lambda value: self._with_step(place, merged(table, _patch(slot, value))),
            )
        slot = self._reader.slot(table, fields, parts[1:])
        return Variation(slot.value, slot.spec, lambda value: self._with_step(place, slot.whole(value)))

    def _with_step(self, place: int, step: Fields) -> Script:
        script = self._with(steps=[*self._steps[: place - 1], step, *self._steps[place:]])
        script.planned()
        return script

    # Sheets

    def _sheet_fields(self) -> Mapping[str, Spec]:
        return {name: spec for name, spec in all_fields(Sheet, self._rules).items() if name != FROM}

    def _of_character(self, parts: Sequence[str], besides: Sequence[str] = ()) -> Variation:
        """Follow a path from a name, which may be that of one character or of all the copies."""
        if not parts:
            raise NoForecast("bad-path", path=self._path)
        names = [
            name for one in self._arrivals for name in (one.entry or stem_and_number(one.name)[0], one.name)
        ]
        name, rest = leading_name(parts, names)
        if name is None:
            raise self._reader.slip(parts[0], dict.fromkeys((*names, *besides)))
        key = name_key(name)
        copies = [one for one in self._arrivals if name_key(one.entry or stem_and_number(one.name)[0]) == key]
        itself = [one for one in self._arrivals if name_key(one.name) == key]
        if not copies and self._is_count(rest):
            raise self._reader.slip(f"{name}.count", [f"{stem_and_number(name)[0]}.count"])
        if not copies:
            return self._of_sheets([one._replace(entry=None) for one in itself], rest)
        is_alone = itself and not itself[0].entry and not self._is_count(rest)
        return self._of_sheets(itself if is_alone else copies, rest)

    def _is_count(self, parts: Sequence[str]) -> bool:
        return len(parts) == 1 and self._english(parts[0], ["count"]) is not None

    def _of_sheets(self, arrivals: Sequence[_Arrival], parts: Sequence[str]) -> Variation:
        if self._is_count(parts):
            return self._of_count(arrivals)
        states = {place: self._state_after(place) for place in {one.place for one in arrivals}}
        characters = {
            one: states[one.place].cast[states[one.place].names[name_key(one.name)]] for one in arrivals
        }
        # More health would raise a copy that has fallen.
        characters = {one: who for one, who in characters.items() if not who.down} or characters
        slots = {
            one: self._reader.slot(_whole_sheet(states[one.place], who), self._sheet_fields(), parts)
            for one, who in characters.items()
        }

        def changed(value: object) -> Script:
            setup, steps, added = self._setup, list(self._steps), list[tuple[int, Command]]()
            for arrival, slot in slots.items():
                (_, place, entry), patch = arrival, _patch(slot, value)
                if entry is None:
                    added += ((place, one) for one in self._edits(characters[arrival], slot, patch))
                elif place:
                    steps[place - 1] = merged(steps[place - 1], patch)
                else:
                    setup = merged(setup, {"cast": {entry: patch}})
            return self._checked(self._with(setup=setup, steps=steps, added=added), list(slots))

        last = next(reversed(slots.values()))
        return Variation(last.value, last.spec, changed)

    def _edits(self, character: Character, slot: Slot, patch: Fields) -> Iterator[Command]:
        yield read_command(self._rules, {**patch, "do": Edit.do, "who": character.name})
        match slot.keys:
            case ("abilities", str(name), field, *_) if field != "auto" and name_key(name) in character.auto:
                chosen = character.auto[name_key(name)]  # The edit has undone what their player said.
                yield Automate.read({"who": character.name, "name": name, "auto": chosen.auto}, Automate.do)
            case _:
                pass

    def _checked(self, script: Script, arrivals: Sequence[_Arrival]) -> Script:
        if places := [one.place for one in arrivals if one.place]:
            checked(script, places)
        return script

    # Counts

    def _of_count(self, arrivals: Sequence[_Arrival]) -> Variation:
        written = [one for one in arrivals if one.entry is not None]
        places = sorted({one.place for one in written or arrivals})
        if written and places[0] and places[1:]:
            raise NoForecast("joins-twice", name=written[0].entry, first=places[0], second=places[1])
        copies = [one for one in written or arrivals if one.place == places[0]]
        recounted = self._with_written_count if written else self._with_copies

        def changed(value: object) -> Script:
            count = cast("int", Sheet.read({"count": value}, "count").count)
            if count > MAX_CAST:
                raise Refused("cast-full", limit=MAX_CAST)
            return self._checked(recounted(copies, count), copies)

        return Variation(len(copies), _COUNT, changed, is_count=True)

    def _with_written_count(self, copies: Sequence[_Arrival], count: int) -> Script:
        (name, place, entry), before = copies[0], [one.name for one in copies]
        stem = str(entry).strip()
        # Someone who had no number gets one that no earlier copy has.
        earlier = (one.name for one in self._arrivals if one.place < place)
        first = first_free(stem, earlier) if name == stem else stem_and_number(name)[1]
        recount = Recount(before, numbered(stem, count, first))
        steps = [step_followed(step, recount, self._rules) for step in self._steps]
        sheets = {
            who: recount.followed(sheet, self._sheet_fields())
            for who, sheet in cast("Fields", self._setup.get("cast", {})).items()
        }
        (steps[place - 1] if place else sheets[str(entry)]).update(count=count, numbered_from=first)
        return self._with(setup=self._setup | {"cast": sheets}, steps=steps)

    def _with_copies(self, copies: Sequence[_Arrival], count: int) -> Script:
        """Stored or carried copies. The last ones leave, or fresh ones join that are like the last."""
        place, before = copies[0].place, sorted((one.name for one in copies), key=stem_and_number)
        state, stem = self._state_after(place), stem_and_number(before[-1])[0]
        first = first_free(stem, state.cast)
        recount = Recount(before, [*before, *numbered(stem, max(0, count - len(before)), first)][:count])
        commands: list[Command] = [Leave(who=who) for who in recount.gone]
        if recount.new:
            model = state.cast[before[-1]].sheet
            fields = {"like": model.who, "player": model.player, "numbered_from": first}
            commands.append(Join.read({"who": stem, "count": len(recount.new), **fields}, Join.do))
        return self._with(
            state=self._stored and enrolled(self._stored, recount),
            steps=[step_followed(step, recount, self._rules) for step in self._steps],
            added=[(place, command) for command in commands],
        )

    # What is declared, and the game

    def _of_declaration(self, table: str, parts: Sequence[str]) -> Variation:
        places = [at for at, one in self._commands.items() if isinstance(one, Carry | Define | Declare)]
        declared = declared_in(rehearsed(self._script, max(places, default=0)).table.state)
        slot = self._reader.slot(declared, specs_of(Setup), [table, *parts])
        if len(slot.keys) < 3:
            raise NoForecast("bad-path", path=self._path)
        name = str(slot.keys[1])
        old = declaration(self._rules, table, name, declared[table][name])
        is_in_opening = spelling_of(name, [*getattr(self._rules, table), *self._setup.get(table, ())])

        def changed(value: object) -> Script:
            entry = slot.whole(value)[table][name]
            anew = Redeclaration(old, declaration(self._rules, table, name, entry), self._rules)
            script = self._with(
                setup=merged(self._setup, slot.patch(value)) if is_in_opening else None,
                state=self._stored and anew.in_state(self._stored),
                steps=[_redeclaring(step, table, name, slot.patch(value)) for step in self._steps],
            )
            carried = {key: list(map(anew.in_event, copy)) for key, copy in script.carried.items()}
            return script._replace(carried=carried)

        return Variation(slot.value, slot.spec, changed)

    def _of_game(self, parts: Sequence[str]) -> Variation:
        if (table := self._english(parts[0], DECLARED)) is not None:  # The scene has its own copy of these.
            return self._of_declaration(table, parts[1:])
        name, source = self._rules.name, self._rules.source
        game = json.decode(source) if source else whole_game({"name": name, "based_on": name}, None)
        slot = self._reader.slot(game := cast("Fields", game), specs_of(GameFields), parts)

        def changed(value: object) -> Script:
            if self._stored is None:
                return self._with(setup=self._setup | {"rules": slot.whole(value)})
            new = cast("Fields", whole_game(slot.whole(value), None))
            terms: Fields = new.get("initiative", {}) if slot.keys[0] == "initiative" else {}
            terms = {key: one for key, one in terms.items() if slot.keys[1:2] in ((), (key,))}
            return self._with(state=under_game(self._stored, new, terms))

        return Variation(slot.value, slot.spec, changed)

    def _of_option(self, parts: Sequence[str]) -> Variation:
        options = dict(self._script.started.options)
        slot = self._reader.slot(options, specs_of(self._rules.all_options), parts)

        def changed(value: object) -> Script:
            if (state := self._stored) is None:
                return self._with(setup=self._setup | {"options": slot.whole(value)})
            started = replace(state.started, options=stored_options(self._rules, slot.whole(value)))
            return self._with(state=replace(state, started=started))

        return Variation(slot.value, slot.spec, changed)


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


def _redeclaring(step: Any, table: str, name: str, patch: Fields) -> Any:
    """A written step, with a patch to the scene's declarations if it is the step that makes that one."""
    fields = (
        {field_name(key): one for key, one in cast("Fields", step).items()} if isinstance(step, dict) else {}
    )
    if fields.get("do") == Define.do and spelling_of(name, fields.get(table, ())):
        return merged(fields, patch)
    if fields.get("do") == Declare.do and table == "reactions" and spelling_of(name, [fields["name"]]):
        return merged(fields, patch[table][name])
    return cast("Any", step)
