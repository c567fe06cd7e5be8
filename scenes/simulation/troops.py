"""The troops of a scene's fight, and the numbers and plans of theirs that can be tuned."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from ...events import Ability, Joined
from ...projections import Character, State
from ...projections.report import sheet_report
from ...text.names import find_named, name_key, spelling_of
from ..rules.common.abilities import abilities_on
from ..rules.consequences.aiming import side_of
from ..rules.engine.rule_set import RuleSet
from .headcount import stem_and_number


class Dial(NamedTuple):
    """One thing to tune. A `bonus` is all that a sheet adds to the test of one `ability`."""

    kind: Literal["count", "health", "defence", "bonus", "damage", "plan"]
    value: Any
    ability: Ability | None = None

    @property
    def name(self) -> str:
        return self.kind if self.ability is None else f"{self.kind}.{self.ability.name}"


class Troop(NamedTuple):
    """A character, or creatures whose sheets differ only in the number after their name."""

    name: str
    members: list[Character]
    dials: dict[str, Dial]

    @property
    def sheet(self) -> Joined:
        return self.members[0].sheet

    @property
    def side(self) -> str:
        return side_of(self.members[0])

    @property
    def deeds(self) -> list[Ability]:
        """The attacks and abilities that a plan can use."""
        return _deeds(self.sheet)


def troops_in(state: State, rules: RuleSet) -> list[Troop]:
    """Everyone who has health, but for creatures that have fallen. The players' side comes first."""
    groups: dict[str, list[Character]] = {}
    fighters = [one for one in state.characters.values() if one.health and (one.sheet.player or not one.down)]
    for one in fighters:
        alike = next((group for group in groups.values() if _are_copies(state, group[0], one)), None)
        if alike is not None:
            alike.append(one)
        else:
            stem = one.name if one.sheet.player else stem_and_number(one.name)[0]
            groups[one.name if stem in groups or stem in state.characters else stem] = [one]
    troops = [
        Troop(name, members, {dial.name: dial for dial in _dials(members, rules)})
        for name, members in groups.items()
    ]
    sides = ["players", *(name_key(troop.side) for troop in troops)]
    return sorted(troops, key=lambda troop: sides.index(name_key(troop.side)))


def _are_copies(state: State, one: Character, other: Character) -> bool:
    return (
        one.sheet.player is None
        and stem_and_number(one.name)[0] == stem_and_number(other.name)[0]
        and state.hiding_of(one) == state.hiding_of(other)
        and sheet_report(one.sheet) == sheet_report(other.sheet)
    )


def _deeds(sheet: Joined) -> list[Ability]:
    return [one for one in abilities_on(sheet) if not one.is_reaction]


def _dials(members: list[Character], rules: RuleSet) -> Iterator[Dial]:
    sheet = members[0].sheet
    if sheet.player is None:
        yield Dial("count", len(members))
    yield Dial("health", sheet.resources[0].maximum)
    if sheet.defence is not None:
        yield Dial("defence", sheet.defence)
    for ability in _deeds(sheet):
        if ability.test is not None and ability.targets:
            yield Dial("bonus", _bonus_of(ability, sheet, rules), ability)
        if (place := place_of_damage(ability)) is not None:
            yield Dial("damage", str(ability.then[place].damage), ability)
    if _deeds(sheet):
        yield Dial("plan", [{"use": one.use, "target": one.target, "when": one.when} for one in sheet.plan])


def place_of_damage(ability: Ability) -> int | None:
    """The place, among an ability's consequences, of the first damage to its target."""
    return next(
        (at for at, one in enumerate(ability.then) if one.damage is not None and one.to != "self"), None
    )


def attribute_used(ability: Ability, rules: RuleSet) -> str | None:
    """The attribute that an ability's test names, or else the one that the game gives its skill."""
    if (test := ability.test) is None:
        return None
    return test.attribute or rules.skills.get(spelling_of(test.skill or "", rules.skills) or "")


def skill_level(ability: Ability, sheet: Joined) -> int:
    skill = find_named((ability.test and ability.test.skill) or "", sheet.skills)
    return skill.level if skill else 0


def _bonus_of(ability: Ability, sheet: Joined, rules: RuleSet) -> int:
    attribute = find_named(attribute_used(ability, rules) or "", sheet.attributes)
    own = ability.test.bonus if ability.test else 0
    return own + skill_level(ability, sheet) + (attribute.value if attribute and rules.adds_attribute else 0)
