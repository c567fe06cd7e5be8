"""A sheet as people write it, changes to one, and the event that holds it (P1 and P8)."""

from collections.abc import Iterator, Mapping
from typing import Any, cast

from ....events import Attack, Joined, Resource, SceneStarted, Skill
from ....projections import Character, State
from ....projections.report import sheet_report
from ....text.names import spelling_of
from ...commands import SheetFields, Weapon
from ...fields.types import field_name
from ...refusals import Refused, misspelt
from ..engine.kind import as_stored
from ..engine.rule_set import RuleSet
from ..engine.stage import distinct, sheet_of

Fields = dict[str, Any]


def written_sheet(state: State, character: Character) -> Fields:
    """A character's sheet as it now is, in the fields that `join` takes."""
    luck = character.sheet.luck if keeps_most_luck(state.started) else character.luck
    return sheet_report(sheet_of(character)) | {"luck": luck, "hidden": state.hides(character)}


def keeps_most_luck(started: SceneStarted) -> bool:
    """True if a copied or edited sheet keeps its maximum of luck, and false if it gets what is left."""
    return started.common_version > 1


def rename(sheet: Fields, table: str, names: Mapping[str, str]) -> dict[str, str]:
    """Give entries of a sheet new names, in their old places. Returns old → new, as the sheet spelt them."""
    distinct(names)
    spelt: dict[str, str] = {}
    for old, new in names.items():
        if (spelling := spelling_of(old, sheet[table])) is None:
            raise Refused("nothing-to-rename", **misspelt(old, sheet[table]))
        spelt[spelling] = new
    entries: Fields = sheet[table]
    distinct(spelt.get(name, name) for name in entries)
    sheet[table] = {spelt.get(name, name): value for name, value in entries.items()}
    if field := {"attributes": "attribute", "skills": "skill"}.get(table):
        for attack in sheet["attacks"].values():
            if used := spelling_of(attack.get(field, ""), spelt):
                attack[field] = spelt[used]
    return spelt


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> Fields:
    """Tables merge by key, keeping the spelling that they had. Anything else is replaced."""
    distinct(changes)
    result = dict(base)
    for name, value in changes.items():
        key = spelling_of(name, base) or name.strip()
        old = cast("Fields", base[key]) if isinstance(base.get(key), dict) else {}
        result[key] = merged(old, cast("Fields", value)) if isinstance(value, dict) else value
    return result


def paths_in(changes: Mapping[str, Any], sheet: Mapping[str, Any]) -> Iterator[str]:
    """What an edit touches, spelt as on the sheet."""
    for field, value in changes.items():
        if isinstance(value, dict):
            yield from (f"{field}.{spelling_of(name, sheet[field])}" for name in cast("Fields", value))
        else:
            yield field


def remove(sheet: Fields, path: str) -> str:
    """Take a field, an entry, or a field of an attack out of a sheet. It gives the path as spelt there."""
    field, _, rest = path.partition(".")
    field, paths = field_name(field), dict(_paths(sheet))
    if (spelling := spelling_of(f"{field}.{rest}" if rest else field, paths)) is None:
        # A whole table is never offered for one entry of it, as that would remove them all.
        alike = (one for one in paths if "." in one or not rest)
        raise Refused("unknown-path", **misspelt(path, alike))
    holder, key = paths[spelling]
    del holder[key]
    return spelling


def _paths(value: Any, prefix: str = "") -> Iterator[tuple[str, tuple[Any, Any]]]:
    if isinstance(value, list):
        yield from ((f"{prefix}{item}", (value, at)) for at, item in enumerate(cast("list[Any]", value)))
    elif isinstance(value, dict):
        for key, inner in cast("Fields", value).items():
            if inner is not None:
                yield f"{prefix}{key}", (value, key)
                yield from _paths(inner, f"{prefix}{key}.")


def build_sheet(rules: RuleSet, who: str, fields: Mapping[str, Any]) -> Joined:
    """Check a written sheet, and make its event, with every resource full."""
    sheet = SheetFields.read(fields, who)
    attributes = tuple(rules.attribute(who, name, one) for name, one in (sheet.attributes or {}).items())
    for types in (sheet.resists, sheet.vulnerable, sheet.immune):
        distinct(types or ())
    return Joined(
        who,
        sheet.player,
        attributes,
        tuple(Skill(name, level) for name, level in (sheet.skills or {}).items()),
        sheet.luck,
        sheet.hand_size,
        sheet.extra_actions,
        tuple(Resource(name, maximum, maximum) for name, maximum in (sheet.resources or {}).items()),
        sheet.defence,
        sheet.reduction,
        tuple(sheet.resists or ()),
        tuple(sheet.vulnerable or ()),
        tuple(sheet.immune or ()),
        tuple(_attack(who, name, one, sheet) for name, one in (sheet.attacks or {}).items()),
        sheet.side,
        sheet.hidden,
        as_stored(rules.sheet.read(sheet.model_extra, who).model_dump(mode="json", exclude_none=True)),
    )


def _attack(who: str, name: str, weapon: Weapon, sheet: SheetFields) -> Attack:
    attribute = weapon.attribute and spelling_of(weapon.attribute, sheet.attributes or ())
    if weapon.attribute and attribute is None:
        raise Refused("unknown-attribute", who=who, **misspelt(weapon.attribute, sheet.attributes or ()))
    return Attack(
        name, attribute, weapon.skill, weapon.damage, weapon.type, 1 if weapon.cost is None else weapon.cost
    )
