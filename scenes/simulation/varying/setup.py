"""Paths into what a scene declares, into its game and into its options."""

from collections.abc import Sequence
from typing import Any, cast

from msgspec import json
from msgspec.structs import replace

from ....text.names import spelling_of
from ...commands import Carry, Declare, Define
from ...commands.record import Setup
from ...fields.specs import specs_of
from ...fields.types import field_name
from ...games import GameFields, whole_game
from ...rules.common.sheets import Fields, merged
from ...rules.engine.reading import stored_options
from ..declarations import DECLARED, Redeclaration, declaration, declared_in, under_game
from ..going_on import rehearsed
from ..script import NoForecast, Script
from .original import Original, Variation


def of_declaration(original: Original, table: str, parts: Sequence[str]) -> Variation:
    places = [at for at, one in original.commands.items() if isinstance(one, Carry | Define | Declare)]
    declared = declared_in(rehearsed(original.script, max(places, default=0)).table.state)
    slot = original.reader.slot(declared, specs_of(Setup), [table, *parts])
    if len(slot.keys) < 3:
        raise NoForecast("bad-path", path=original.path)
    name = str(slot.keys[1])
    old = declaration(original.rules, table, name, declared[table][name])
    is_in_opening = spelling_of(name, [*getattr(original.rules, table), *original.setup.get(table, ())])

    def changed(value: object) -> Script:
        entry = slot.whole(value)[table][name]
        anew = Redeclaration(old, declaration(original.rules, table, name, entry), original.rules)
        script = original.changed(
            setup=merged(original.setup, slot.patch(value)) if is_in_opening else None,
            state=original.stored and anew.in_state(original.stored),
            steps=[_redeclaring(step, table, name, slot.patch(value)) for step in original.steps],
        )
        carried = {key: list(map(anew.in_event, copy)) for key, copy in script.carried.items()}
        return script._replace(carried=carried)

    return Variation(slot.value, slot.spec, changed)


def of_game(original: Original, parts: Sequence[str]) -> Variation:
    if (table := original.english(parts[0], DECLARED)) is not None:  # The scene has its own copy of these.
        return of_declaration(original, table, parts[1:])
    name, source = original.rules.name, original.rules.source
    game = json.decode(source) if source else whole_game({"name": name, "based_on": name}, None)
    slot = original.reader.slot(game := cast("Fields", game), specs_of(GameFields), parts)

    def changed(value: object) -> Script:
        if original.stored is None:
            return original.changed(setup=original.setup | {"rules": slot.whole(value)})
        new = cast("Fields", whole_game(slot.whole(value), None))
        terms: Fields = new.get("initiative", {}) if slot.keys[0] == "initiative" else {}
        terms = {key: one for key, one in terms.items() if slot.keys[1:2] in ((), (key,))}
        return original.changed(state=under_game(original.stored, new, terms))

    return Variation(slot.value, slot.spec, changed)


def of_option(original: Original, parts: Sequence[str]) -> Variation:
    options = dict(original.script.started.options)
    slot = original.reader.slot(options, specs_of(original.rules.all_options), parts)

    def changed(value: object) -> Script:
        if (state := original.stored) is None:
            return original.changed(setup=original.setup | {"options": slot.whole(value)})
        started = replace(state.started, options=stored_options(original.rules, slot.whole(value)))
        return original.changed(state=replace(state, started=started))

    return Variation(slot.value, slot.spec, changed)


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
