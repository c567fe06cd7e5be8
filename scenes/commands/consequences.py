"""Abilities, conditions and consequences as people write them (E1, E4 and E7).

These models check only each field by itself, as an `edit` may give a few. `rules/common/abilities.py` checks
the whole.
"""

from collections.abc import Mapping
from typing import Annotated, Any, cast

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from ...events import ALWAYS
from ..fields.specs import Spec
from ..fields.types import (
    LISTS_OF_CONSEQUENCES,
    AttributeName,
    Count,
    Flag,
    Many,
    Name,
    Named,
    Nested,
    Number,
    Positive,
    SkillName,
    Text,
    Written,
    as_difficulty,
    as_integer,
    field_name,
    is_rung,
    keyword,
    one_of,
    problem,
)
from .base import Amount

MAX_NESTING = 6
"""The most lists of consequences that may lie one inside another."""
MAX_CONSEQUENCES = 100
"""The most consequences in one list, with all that are nested in it."""


def _within_limits(written: object) -> object:
    """Refuse a tree that is too deep or too large, before any of it is read."""
    level, count = [written], 0
    for _ in range(MAX_NESTING):
        tables = [
            cast("Mapping[object, object]", one)
            for some in level
            for one in (cast("list[object]", some) if isinstance(some, list | tuple) else [some])
            if isinstance(one, Mapping)
        ]
        if (count := count + len(tables)) > MAX_CONSEQUENCES:
            raise problem("too-many", limit=MAX_CONSEQUENCES)
        level = [
            inner for one in tables for key, inner in one.items() if field_name(key) in LISTS_OF_CONSEQUENCES
        ]
    if level:
        raise problem("nested-too-deep", limit=MAX_NESTING)
    return written


def _rung_as_number(value: object) -> object:
    return (
        as_difficulty(value)
        if isinstance(value, str) and as_integer(value) is None and is_rung(value)
        else value
    )


Table = dict[str, Any]
Consequences = Annotated[Many[Annotated[Table, Nested(lambda: Consequence)]], BeforeValidator(_within_limits)]
SaveTerms = Annotated[Table, Nested(lambda: AbilitySave)]
Abilities = Named[Annotated[Table, Nested(lambda: Ability)]]
Conditions = Named[Annotated[Table, Nested(lambda: ConditionFields)]]
Auto = Annotated[str, one_of("always", "to-miss", "never")]
_Nd = Annotated[Amount, BeforeValidator(_rung_as_number)]
_Edge = Annotated[str, one_of("advantage", "disadvantage")]
_Outcome = Annotated[Name, AfterValidator(keyword), Spec("name", "outcome", choices=(ALWAYS,))]


class _Check(Written):
    attribute: AttributeName | None = None
    skill: SkillName | None = None
    bonus: Number | None = None


class AbilityTest(_Check):
    """The user's test, against the target's defence or, in a reaction, `against` the roll that it answers."""

    against: Annotated[str, one_of("roll")] | None = None
    ranged: Flag | None = None
    nd: _Nd | None = None


class AbilitySave(_Check):
    """The target's own test against an ND."""

    nd: _Nd | None = None


class ConditionFields(Written):
    """What a condition does while it lasts, and when it ends."""

    modifier: Amount | None = None
    attribute: AttributeName | None = None
    actions: Number | None = None
    rounds: Positive | None = None
    advantage: Flag | None = None
    disadvantage: Flag | None = None
    rolls: Annotated[Many[Annotated[str, one_of("attack", "save", "test")]], Field(min_length=1)] | None = (
        None
    )
    attackers: _Edge | None = None
    defence: Number | None = None
    resists: Many[Name] | None = None
    halves: Flag | None = None
    helpless: Flag | None = None
    each_turn: Consequences | None = None
    ends_on: SaveTerms | None = None
    until: Annotated[str, one_of("turn", "settled", "roll", "attacked", "hurt")] | None = None
    ranged_attackers: _Edge | None = None
    critical_hits: Flag | None = None
    fails_saves: Many[AttributeName] | None = None
    hinders_saves: Many[AttributeName] | None = None


class Consequence(ConditionFields):
    """One thing that follows from a roll. It has one key that says what it does, with that key's fields."""

    when: Annotated[Many[_Outcome], Field(min_length=1)] | None = None
    to: Annotated[str, one_of("target", "self")] | None = None
    damage: Amount | None = None
    type: Name | None = None
    half: Flag | None = None
    heal: Amount | None = None
    temporary: Amount | None = None
    change: Amount | None = None
    resource: Annotated[Name, Spec("name", "resource")] | None = None
    condition: Name | None = None
    clear: Name | None = None
    save: SaveTerms | None = None
    then: Consequences | None = None
    say: Text | None = None
    cancel: Flag | None = None
    release: Flag | None = None


class Ability(Written):
    """Something that a character can do. With `on` or a `moment`, it is a reaction."""

    on: Annotated[Many[Name], Field(min_length=1)] | None = None
    targeted: Flag | None = None
    moment: Annotated[str, one_of("hit", "hurt")] | None = None
    auto: Auto | None = None
    cost: Count | None = None
    uses: Named[Count] | None = None
    targets: Count | None = None
    test: Annotated[Table, Nested(lambda: AbilityTest)] | None = None
    save: SaveTerms | None = None
    then: Consequences | None = None
    parts: Annotated[Many[Name], Field(min_length=1)] | None = None
    sustained: Flag | None = None
    bonus_action: Flag | None = None
    melee: Flag | None = None

    @model_validator(mode="before")
    @classmethod
    def _nothing_misplaced(cls, value: object) -> object:
        """Say where a key belongs, for the two that people most often put in the wrong place."""
        written = cast("Mapping[object, object]", value if isinstance(value, Mapping) else {})
        for key, given in written.items():
            if (field := field_name(key)) == "cost" and isinstance(given, Mapping):
                raise problem("cost-is-actions")
            if field in Consequence.model_fields and field not in cls.model_fields:
                raise problem("belongs-in-then", what=field)
        return cast("object", value)
