"""A sheet as people write it, changes to one, and the event that holds it (P1 and P8)."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from typing import Any, cast

from msgspec.structs import replace

from ....events import Ability, Attack, Joined, Resource, SceneStarted, Skill
from ....projections import Character, State
from ....projections.report import sheet_report
from ....text.names import name_key, spelling_of
from ...commands import SheetFields, Weapon
from ...commands.plans import with_resources_renamed
from ...dice.amounts import with_names
from ...fields.types import field_name
from ...refusals import Refused, misspelt
from ..engine.kind import as_stored
from ..engine.rule_set import RuleSet
from ..engine.stage import Withheld, distinct, sheet_of
from .abilities import abilities_on, words
from .writing import Checker, at_path, check_parts, stored_ability, stored_plan

Fields = dict[str, Any]

_OF_FORMULAS = ("attributes", "skills")
"""The tables whose entries a formula can name."""


def written_sheet(state: State, character: Character) -> Fields:
    """A character's sheet as it now is, in the fields that `join` takes."""
    luck = character.sheet.luck if keeps_most_luck(state.started) else character.luck
    return deepcopy(sheet_report(sheet_of(character))) | {"luck": luck, "hidden": state.hides(character)}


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
    for written in (*sheet["attacks"].values(), *sheet["abilities"].values()):
        follow_renaming(written, table, spelt)
    for entry in sheet["plan"] if table == "resources" else ():
        entry |= {"when": with_resources_renamed(entry["when"], spelt)} if entry.get("when") else {}
    for entry in sheet["plan"] if table in ("attacks", "abilities") else ():
        entry["use"] = spelt.get(entry["use"], entry["use"])
    _follow_in_further_fields(sheet, table, spelt)
    return spelt


def _follow_in_further_fields(sheet: Fields, table: str, names: Mapping[str, str]) -> None:
    def new(name: str) -> str | None:
        return None if (old := spelling_of(name, names)) is None else names[old]

    for field, keys in (("saves", "attributes"), ("recharge", "resources")):
        if isinstance(entries := sheet.get(field), dict):
            sheet[field] = {
                (keys == table and new(name)) or name: (
                    with_names(amount, new) if isinstance(amount, str) and table in _OF_FORMULAS else amount
                )
                for name, amount in cast("Fields", entries).items()
            }
    if table == "resources" and isinstance(listed := sheet.get("short_rest"), list):
        sheet["short_rest"] = [new(name) or name for name in cast("list[str]", listed)]


def follow_renaming(written: Fields, table: str, names: Mapping[str, str]) -> None:
    """Change an attack or an ability, in place, so that it names its owner's renamed entries."""

    def new(name: str) -> str | None:
        return None if (old := spelling_of(name, names)) is None else names[old]

    def follow(holder: Fields, *fields: str) -> None:
        for field in filter(holder.__contains__, fields):
            holder[field] = new(holder[field]) or holder[field]

    if table in ("attacks", "abilities") and "parts" in written:
        written["parts"] = [new(name) or name for name in written["parts"]]
    elif table == "resources" and "uses" in written:
        written["uses"] = {new(name) or name: amount for name, amount in written["uses"].items()}
    elif table in _OF_FORMULAS and "condition" not in written:
        follow(written.get("test", written), table.removesuffix("s"))
    if written.get("to") == "self":
        follow(written, *{"resources": ["resource"], "attributes": ["attribute"]}.get(table, ()))
    for holder in (written, written.get("save", {}), written.get("ends_on", {})):
        for field in ("damage", "heal", "temporary", "change", "modifier", "nd"):
            if table in _OF_FORMULAS and isinstance(holder.get(field), str):
                holder[field] = with_names(holder[field], new)
    for inner in (*written.get("then", ()), *written.get("each_turn", ())):
        follow_renaming(inner, table, names)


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
        items = enumerate(cast("list[Any]", value))  # A consequence has no name, so it goes by its place.
        yield from (
            (f"{prefix}{item if isinstance(item, str) else at + 1}", (value, at)) for at, item in items
        )
    elif isinstance(value, dict):
        for key, inner in cast("Fields", value).items():
            if inner is not None:
                yield f"{prefix}{key}", (value, key)
                yield from _paths(inner, f"{prefix}{key}.")


def build_sheet(
    rules: RuleSet, who: str, fields: Mapping[str, Any], library: Iterable[Ability] = ()
) -> Joined:
    """Check a written sheet, and make its event, with every resource full. `knows` picks from `library`."""
    sheet = SheetFields.read(fields, who)
    attributes = tuple(rules.attribute(who, name, one) for name, one in (sheet.attributes or {}).items())
    for types in (sheet.resists, sheet.vulnerable, sheet.immune):
        distinct(types or ())
    resources = (sheet.resources or {}).items()
    if (health := rules.health) is not None:
        resources = sorted(resources, key=lambda resource: name_key(resource[0]) != name_key(health))
    joined = Joined(
        who,
        sheet.player,
        attributes,
        tuple(Skill(name, level) for name, level in (sheet.skills or {}).items()),
        sheet.luck,
        sheet.hand_size,
        sheet.extra_actions,
        tuple(Resource(name, maximum, maximum) for name, maximum in resources),
        sheet.defence,
        sheet.reduction,
        tuple(sheet.resists or ()),
        tuple(sheet.vulnerable or ()),
        tuple(sheet.immune or ()),
        tuple(_attack(who, name, one, sheet) for name, one in (sheet.attacks or {}).items()),
        sheet.side,
        bool(sheet.hidden),
        as_stored(rules.sheet.read(sheet.model_extra, who).model_dump(mode="json", exclude_none=True)),
        abilities=(
            *(stored_ability(name, one) for name, one in (sheet.abilities or {}).items()),
            *_known_abilities(sheet.knows or (), library),
        ),
    )
    _check_abilities(rules, joined)
    if joined.extra:
        _check_further_fields(rules, joined)
    return replace(joined, plan=stored_plan(joined, sheet.plan, "plan")) if sheet.plan else joined


def _known_abilities(names: Sequence[str], library: Iterable[Ability]) -> Iterator[Ability]:
    """A sheet holds its own copy of each ability that it knows, so it is whole in any scene."""
    listed, found = iter(library), dict[str, Ability]()
    for name in names:
        while name_key(name) not in found:  # The rest of the library may be sealed from the reader.
            if (ability := next(listed, None)) is None:
                with at_path("knows"):
                    raise Refused(
                        words("undefined-ability", **misspelt(name, (one.name for one in found.values())))
                    )
            found.setdefault(name_key(ability.name), ability)
        yield replace(found[name_key(name)], known=True)


def library_for(state: State, sheet: Joined | None = None) -> Iterator[Ability]:
    """The abilities that `knows` can name: those that a sheet already knows, and then the scene's."""
    yield from (one for one in (sheet.abilities if sheet else ()) if one.known)
    for defined in state.abilities:
        if defined.seals:
            raise Withheld
        yield from defined.abilities


def _check_abilities(rules: RuleSet, sheet: Joined) -> None:
    checker = Checker(rules, sheet)
    for attack in sheet.attacks:
        if attack.damage is not None:
            with at_path(f"attacks.{attack.name}.damage"):
                checker.amount(attack.damage)
    if sheet.abilities:
        distinct(one.name for one in (*sheet.attacks, *sheet.abilities))
        for ability in sheet.abilities:
            checker.ability(ability, f"abilities.{ability.name}")
        check_parts(list(abilities_on(sheet)))


def _check_further_fields(rules: RuleSet, sheet: Joined) -> None:
    checker, attributes = Checker(rules, sheet), [one.name for one in sheet.attributes]
    saves: Fields = rules.further(sheet, "saves") or {}
    recharge: Fields = rules.further(sheet, "recharge") or {}
    for name, amount in saves.items():
        with at_path(f"saves.{name}"):
            if spelling_of(name, attributes) is None:
                raise Refused("unknown-attribute", who=sheet.who, **misspelt(name, attributes))
            if checker.amount(amount):
                raise Refused(words("save-has-dice"))
    for name, amount in recharge.items():
        with at_path(f"recharge.{name}"):
            checker.own_resource(name)
            checker.amount(amount)
    for name in rules.further(sheet, "short_rest") or ():
        with at_path("short_rest"):
            checker.own_resource(name)


def _attack(who: str, name: str, weapon: Weapon, sheet: SheetFields) -> Attack:
    attribute = weapon.attribute and spelling_of(weapon.attribute, sheet.attributes or ())
    if weapon.attribute and attribute is None:
        raise Refused("unknown-attribute", who=who, **misspelt(weapon.attribute, sheet.attributes or ()))
    cost = 1 if weapon.cost is None else weapon.cost
    return Attack(name, attribute, weapon.skill, weapon.damage, weapon.type, cost, bool(weapon.ranged))
