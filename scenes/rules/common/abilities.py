"""Abilities as the rules read them: finding one, its parts, and which of its consequences are due."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from ....events import ALWAYS, Ability, Attack, Check, Consequence, Joined
from ....events.abilities import ROLLED
from ....events.agenda import Verdict
from ....text.messages import Catalogue
from ....text.names import find_named, name_key
from ...dice.amounts import names_in, with_value, with_values
from ...refusals import Refused, misspelt

words = Catalogue("abilities")


@lru_cache(maxsize=1024)
def as_ability(attack: Attack) -> Ability:
    """An entry of `attacks` is the short way to write a test and its damage (E1)."""
    damage = () if attack.damage is None else (Consequence(damage=attack.damage, type=attack.type),)
    return Ability(
        attack.name,
        attack.cost,
        test=Check(attack.attribute, attack.skill, ranged=attack.ranged),
        then=damage,
    )


def abilities_on(sheet: Joined) -> Iterator[Ability]:
    """Everything on a sheet that can be used, or made as a reaction."""
    yield from map(as_ability, sheet.attacks)
    yield from sheet.abilities


def parts_of(ability: Ability, sheet_or_scene: Sequence[Ability]) -> list[Ability]:
    """The abilities that using one comes to, in order: its parts and theirs, or else itself (E6)."""
    parts = filter(None, (find_named(name, sheet_or_scene) for name in ability.parts))
    return [one for part in parts for one in parts_of(part, sheet_or_scene)] if ability.parts else [ability]


def tests_a_defence(parts: Iterable[Ability]) -> bool:
    """True if one of an ability's parts is a test against its target, who then cannot be its user."""
    return any(part.test is not None and part.targets for part in parts)


def falls_on_target(ability: Ability) -> bool:
    """False if an ability makes no roll, has no parts, and all its consequences fall on its user."""
    return bool(
        ability.test or ability.save or ability.parts or any(one.to != "self" for one in ability.then)
    )


def is_met(consequence: Consequence, verdict: Verdict) -> bool:
    when = consequence.when
    return verdict.follows if when is None else ALWAYS in when or verdict.outcome in when


def due_among(consequences: Sequence[Consequence], verdict: Verdict) -> list[int]:
    """The places of the consequences that fall after a verdict, whole or by half (E4)."""
    return [at for at, one in enumerate(consequences) if one.half or is_met(one, verdict)]


def names_rolled(consequences: Sequence[Consequence]) -> bool:
    """True if one of the consequences of a roll goes by what its dice came to."""
    for one in consequences:
        amount = one.change or one.damage or one.heal or one.temporary
        if type(amount) is str and ROLLED in map(name_key, names_in(amount)):
            return True
    return False


def values_for(amount: int | str, sheet: Joined | None) -> dict[str, int]:
    """What each name in a formula stands for on a sheet: an attribute's value, or a skill's level (N5)."""
    values: dict[str, int] = {}
    for name in names_in(amount):
        if sheet is None:
            raise Refused(words("name-needs-sheet", name=name, formula=amount))
        if attribute := find_named(name, sheet.attributes):
            values[name] = attribute.value
        elif skill := find_named(name, sheet.skills):
            values[name] = skill.level
        else:
            names = (one.name for one in (*sheet.attributes, *sheet.skills))
            raise Refused(words("unknown-name", who=sheet.who, formula=amount, **misspelt(name, names)))
    return values


def bound(amount: int | str, sheet: Joined | None) -> str:
    """A formula with the numbers of a sheet in place of its names."""
    return with_values(amount, values_for(amount, sheet)) if names_in(amount) else str(amount)


def bound_but_rolled(amount: str, sheet: Joined | None) -> str | None:
    """A formula with a sheet's numbers, in which `rolled` still waits for its roll. None if it lacks that."""
    if (others := with_value(amount, ROLLED, 0)) == amount:
        return None
    for name, value in values_for(others, sheet).items():
        amount = with_value(amount, name_key(name), value)
    return amount
