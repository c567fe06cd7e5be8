"""Refusing, before any die is drawn, what some consequences would be refused for halfway (T8)."""

from collections.abc import Collection, Iterator, Sequence

from ....events import Check, ConditionTerms, Consequence
from ....projections import Character, State
from ....text.names import name_key
from ..engine.rule_set import Table
from .bonuses import attribute_of
from .writing import Checker, at_path, check_resources_exist

_MOST_FOLLOWED = 50
"""Past so many conditions that lead to one another, a missing attribute is met only when it is needed."""


def check_price(
    table: Table, then: Sequence[Consequence], field: str, outcomes: Collection[str], who: Sequence[str]
) -> None:
    """Check the consequences that a challenge or a test may have for some characters (E12)."""
    Checker(table.rules, has_owner=False).consequences(then, field, outcomes, needs_when=True)
    check_resources_exist(table.state, [(field, then)])
    for name in who if then else ():
        check_can_save(table.state, then, table.state.cast[name])


def check_can_save(
    state: State, then: Sequence[Consequence], target: Character, user: Character | None = None
) -> None:
    """Refuse consequences with a save that names an attribute which its maker lacks (T2)."""
    for maker, save in _saves(state, then, target, user, set()):
        attribute_of(maker, save.attribute)


def check_can_bear(state: State, character: Character) -> None:
    """Refuse a sheet that lacks an attribute which one of its character's conditions makes them save with."""
    for one in character.conditions:
        with at_path(f"conditions.{one.name}"):
            attribute_of(character, one.ends_on and one.ends_on.attribute)
            check_can_save(state, one.each_turn, character)


def _saves(
    state: State,
    then: Sequence[Consequence],
    target: Character,
    user: Character | None,
    seen: set[tuple[str, str]],
) -> Iterator[tuple[Character, Check]]:
    for one in then:
        who = user if user is not None and one.to == "self" else target
        if one.save is not None:
            yield who, one.save
            yield from _saves(state, one.then, who, user, seen)
        elif one.condition is not None:
            terms: list[ConditionTerms] = [one]
            if (key := name_key(one.condition)) in state.conditions and (key, who.name) not in seen:
                seen.add((key, who.name))  # A declared condition may give itself anew each turn.
                terms.append(state.conditions[key].terms)
            if ends_on := next(filter(None, (each.ends_on for each in terms)), None):
                yield who, ends_on
            ticks = next((each.each_turn for each in terms if each.each_turn is not None), ())
            if len(seen) < _MOST_FOLLOWED:
                yield from _saves(state, ticks, who, None, seen)
