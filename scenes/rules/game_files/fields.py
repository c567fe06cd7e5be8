"""The keys of a game file, each checked by itself. `game.py` checks the whole."""

from collections.abc import Mapping
from typing import Annotated, Any, cast

from pydantic import AfterValidator, BeforeValidator, Field

from ....text.messages import LANGUAGES
from ...commands import SheetFields
from ...commands.consequences import Abilities, Conditions, SaveTerms
from ...fields.types import (
    MAX_ENTRIES,
    AttributeName,
    Count,
    Flag,
    Many,
    Name,
    Named,
    Number,
    Positive,
    SkillName,
    Text,
    Written,
    as_text,
    keyword,
    one_of,
    problem,
    wrong_type,
)
from ..kinds.initiative import Rounds
from .helps import HELPS

MAX_CHOICES = 20
"""The most outcomes in a game, and the most entries in its `dice`."""

Table = dict[str, Any]


def _as_expression(value: object) -> object:
    """TOML's own numbers and truths need no quotes, so `high = false` takes a critical away."""
    return str(int(value)) if isinstance(value, int) and abs(value) < 10**18 else value


def _few(entries: list[Any]) -> list[Any]:
    if len(entries) > MAX_CHOICES:
        raise problem("too-many", limit=MAX_CHOICES)
    if not entries:
        raise problem("blank")
    return entries


def _flattened(table: object) -> dict[str, str]:
    """A language's words by their dotted keys, however TOML nested those."""
    if not isinstance(table, Mapping):
        raise wrong_type("needs-table", table)
    flat: dict[str, str] = {}
    for key, value in cast("Mapping[object, object]", table).items():
        inner = cast("Mapping[object, object]", value) if isinstance(value, Mapping) else {None: value}
        for name, text in inner.items():
            flat[as_text(key) if name is None else f"{as_text(key)}.{as_text(name)}"] = as_text(text)
    if len(flat) > MAX_ENTRIES:
        raise problem("too-many", limit=MAX_ENTRIES)
    return flat


Expression = Annotated[Text, BeforeValidator(_as_expression)]
Keyword = Annotated[Name, AfterValidator(keyword)]


class DiceChoice(Written):
    when: Expression | None = None
    roll: Text


class Outcome(Written):
    name: Keyword
    worth: Number
    when: Expression | None = None


class Criticals(Written):
    high: Expression | None = None
    low: Expression | None = None
    damage: Expression | None = None
    damage_dice: Annotated[Number, Field(ge=1, le=10)] | None = None


class InitiativeDefaults(Rounds):
    attribute: AttributeName | None = None
    skill: SkillName | None = None


class SustainingSave(Written):
    attribute: AttributeName | None = None
    skill: SkillName | None = None
    nd: Expression | None = None


class SustainingFields(Written):
    name: Name | None = None
    save: SustainingSave | None = None
    ends_if_helpless: Flag | None = None


class DyingFields(Written):
    save: SaveTerms | None = None
    successes: Positive = 3
    failures: Positive = 3
    marks: Expression | None = None
    revives: Expression | None = None
    harm: Expression | None = None
    condition: Name = "Dying"
    dead: Name = "Dead"
    down: Name | None = None


class BoostFields(Written):
    uses: Named[Count] | None = None
    amount: Number | None = None
    reroll: Flag | None = None


class GameFields(Written):
    """What one file says. With `based_on` it may say little, so every key is optional here."""

    name: Keyword | None = None
    based_on: Text | None = None
    cards: Keyword | None = None
    dice: (
        Annotated[
            Many[DiceChoice],
            BeforeValidator(
                lambda value: {"roll": _as_expression(value)} if isinstance(value, str | int) else value
            ),
            AfterValidator(_few),
        ]
        | None
    ) = None
    better: Annotated[str, one_of("higher", "lower")] | None = None
    total: Expression | None = None
    nd: Flag | None = None
    criticals: Criticals | None = None
    outcomes: Annotated[Many[Outcome], AfterValidator(_few)] | None = None
    attribute_dice: Flag | None = None
    situation: Flag | None = None
    help: Annotated[str, one_of(*HELPS)] | None = None
    kinds: Many[Keyword] | None = None
    opposed: Annotated[str, one_of("highest", "sole-critical", "duel")] | None = None
    skills: Named[AttributeName] | None = None
    health: Name | None = None
    sheet: SheetFields | None = None
    initiative: InitiativeDefaults | None = None
    sustaining: SustainingFields | None = None
    dying: DyingFields | None = None
    boosts: Named[BoostFields] | None = None
    conditions: Conditions | None = None
    abilities: Abilities | None = None
    reactions: Abilities | None = None
    words: (
        dict[Annotated[str, one_of(*LANGUAGES)], Annotated[dict[str, str], BeforeValidator(_flattened)]]
        | None
    ) = None

    def given(self) -> Table:
        return self.model_dump(exclude_unset=True, exclude_none=True)
