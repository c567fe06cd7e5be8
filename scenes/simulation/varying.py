"""A script with one value changed, by a path such as `cast.Ogre.defence` or `step.2.nd`."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any, cast

from ...projections import State
from ...projections.report import sheet_report
from ...text.names import name_key
from ..commands import Command, Edit, Weapon
from ..commands.consequences import AbilitySave, Consequence
from ..commands.record import Setup
from ..fields.types import as_integer, field_name
from ..files.scene_file import SceneFile
from ..games import setup_with_game, whole_game
from ..refusals import Malformed, Refused, misspelt
from ..rules.engine.reading import read_command
from ..rules.engine.rule_set import RuleSet
from ..rules.engine.translating import any_field
from .script import NoForecast, Script

_NAME_TABLES = (
    "cast",
    "reactions",
    "attributes",
    "skills",
    "resources",
    "attacks",
    "abilities",
    "conditions",
)
"""Tables in which a slip would add an entry that nothing uses, and every variant would come out the same."""


def varied_file(file: SceneFile, rules: RuleSet, path: str, value: object) -> SceneFile:
    document = file.setup.model_dump(exclude_unset=True, exclude_none=True) | {"step": _tables(file.steps)}
    first, dot, _ = path.partition(".")
    if dot and _field(first, rules) == "rules" and isinstance(name := document.get("rules"), str):
        document["rules"] = whole_game(
            {"name": name, "based_on": name}, None
        )  # So that it has lines to vary.
    _put(document, rules, path, value)
    steps = document.pop("step")
    setup = Setup.read(setup_with_game(document, None)[0], Malformed.words("a-scene-file"))
    return SceneFile(setup, steps)


def varied_scene(script: Script, path: str, value: object) -> Script:
    """Vary a stored scene. Its past is fixed, so a sheet is changed by an `edit` before the first step."""
    present = cast("State", script.start).present
    sheets = {one.name: {} if one.withheld else sheet_report(one.sheet) for one in present}
    document: dict[str, Any] = {"cast": sheets, "step": _tables(script.steps)}
    first, *keys = _put(document, script.rules, path, value)
    if first == "step":
        return script._replace(steps=document["step"])
    if first != "cast" or len(keys) < 2:
        raise NoForecast("path-in-stored-scene", path=path)
    table = sheets[keys[0]]
    for depth, key in enumerate(keys[1:], 2):
        if isinstance(table := table[key], list):  # An edit replaces a list whole.
            keys, value = keys[:depth], cast("object", table)
            break
    for key in reversed(keys[1:]):
        value = {key: value}
    edit = read_command(script.rules, {**cast("dict[str, object]", value), "do": Edit.do, "who": keys[0]})
    return script._replace(prelude=(*script.prelude, edit))


def _tables(steps: Any) -> list[Any]:
    tables = (step.recorded() if isinstance(step, Command) else step for step in steps)
    return [step if isinstance(step, Refused) else deepcopy(step) for step in tables]


def _put(document: dict[str, Any], rules: RuleSet, path: str, value: object) -> list[str]:
    """Set the value at a path, and return its keys as the document spells them. A name may hold dots."""
    table, parts, keys = document, path.split("."), list[str]()
    if not all(map(str.strip, parts)):
        raise NoForecast("bad-path", path=path)
    if _field(parts[0], rules) == "step":
        steps, place = document["step"], as_integer(parts[1]) if len(parts) > 2 else None
        if place is None or not 1 <= place <= len(steps):
            raise NoForecast("no-such-place", path=path, last=len(steps))
        table, parts, keys = steps[place - 1], parts[2:], ["step", str(place)]
    borrowed = False
    while True:
        if isinstance(table, list) and len(parts) > 1:
            entries, place = cast("list[Any]", table), as_integer(parts[0])
            if place is None or not 1 <= place <= len(entries):
                raise NoForecast("no-such-entry", path=path, name=keys[-1], last=len(entries))
            table, parts, keys = entries[place - 1], parts[1:], [*keys, str(place)]
        if not isinstance(table, dict):
            raise NoForecast("bad-path", path=path)
        table = cast("dict[str, Any]", table)
        key, parts = _next_key(table, parts, rules)
        if key not in table and keys and field_name(keys[-1]) in _NAME_TABLES and not borrowed:
            raise NoForecast("not-on-path", path=path, **misspelt(key, table))
        keys.append(key)
        if not parts:
            table[key] = value
            return keys
        borrowed = borrowed or "like" in table or table.get("do") == Edit.do
        table = table.setdefault(key, {})


def _next_key(table: Mapping[str, object], parts: list[str], rules: RuleSet) -> tuple[str, list[str]]:
    for spelling in (name_key, field_name):
        known = {spelling(key): key for key in table}
        for taken in range(min(len(parts), 8), 0, -1):
            if (key := known.get(spelling(".".join(parts[:taken])))) is not None:
                return key, parts[taken:]
    return _field(parts[0], rules), parts[1:]


def _field(written: str, rules: RuleSet) -> str:
    """The English name of a field that is written in any language."""
    known = {"step", *Setup.model_fields, *Weapon.model_fields, *rules.all_options.model_fields}
    known.update(any_field(rules), Consequence.model_fields, AbilitySave.model_fields)
    return rules.lexicon.english("field", written, known) or written.strip()
