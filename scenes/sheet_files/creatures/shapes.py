"""The shapes of a creature's data. Keys that are not listed here are passed over."""

import re
from typing import Annotated, Any

from pydantic import AliasPath, BeforeValidator, ConfigDict, Field

from ...fields.types import Count, Many, Name, Number, Positive, Written

ATTRIBUTES = {
    "strength": "STR",
    "dexterity": "DEX",
    "constitution": "CON",
    "intelligence": "INT",
    "wisdom": "WIS",
    "charisma": "CHA",
}

_OPTIONS = AliasPath("from", "options")


def _name_of(reference: Any) -> Any:
    """A reference to another table of the database stands for its name."""
    match reference:
        case {"name": name} | {"index": name}:
            return name
        case _:
            return reference


Reference = Annotated[Name, BeforeValidator(_name_of)]
_Attribute = Annotated[
    str,
    Field(pattern=f"^({'|'.join(ATTRIBUTES.values())})$"),
    BeforeValidator(lambda reference: str(_name_of(reference))[:3].upper()),
]
_Dice = Annotated[
    str,
    Field(pattern=r"^([0-9]*d)?[0-9]+([-+]([0-9]*d)?[0-9]+)*$"),
    BeforeValidator(lambda dice: re.sub(r"\s", "", str(dice)).lower()),
]


class _Data(Written):
    model_config = ConfigDict(extra="ignore")


def _as_armour(listed: Any) -> Any:
    """The first armour class of a list. Older files give just the number."""
    match listed:
        case [first, *_]:
            return _as_armour(first)
        case {"value": number} | number:
            return number


class Core(_Data):
    """The numbers that a creature cannot do without."""

    armor_class: Annotated[Number, BeforeValidator(_as_armour)]
    hit_points: Positive
    strength: Count
    dexterity: Count
    constitution: Count
    intelligence: Count
    wisdom: Count
    charisma: Count


class Proficiency(_Data):
    value: Number
    proficiency: Reference


class Immunity(_Data):
    condition: Reference


class Save(_Data):
    dc_type: _Attribute
    dc_value: Number
    success_type: str = "none"

    @property
    def check(self) -> dict[str, Any]:
        return {"attribute": self.dc_type, "nd": self.dc_value}


class Damage(_Data):
    """Dice of one type, or else a choice among `options`."""

    damage_dice: _Dice | None = None
    damage_type: Reference | None = None
    dc: Save | None = None
    notes: Name | None = None
    choice: "Damage | None" = None
    options: "Many[Damage]" = Field(default=[], validation_alias=_OPTIONS)

    @property
    def choices(self) -> "list[Damage]":
        """The dice that may be picked, however deeply their choices are nested."""
        inner = [self.choice] if self.choice else self.options
        return [self] if self.damage_dice else [one for option in inner for one in option.choices]


class Part(_Data):
    """Some of a multiattack: one action made `count` times, several `items`, or a choice among `options`."""

    action_name: str | None = None
    count: Any = 1
    type: str | None = None
    items: "Many[Part]" = []
    choice: "Part | None" = None
    choose: Count = 1
    options: "Many[Part]" = Field(default=[], validation_alias=_OPTIONS)


class Usage(_Data):
    type: str
    times: Positive = 1
    dice: _Dice = "1d6"
    min_value: Positive | None = None
    rest_types: Many[str] = []


class Action(_Data):
    """An action, a reaction or a trait, or one of the `options` or `attacks` of an action."""

    name: str = ""
    desc: str = ""
    attack_bonus: Number | None = None
    dc: Save | None = None
    damage: Many[Damage] = []
    usage: Usage | None = None
    actions: Many[Part] = []
    action_options: Part | None = None
    attacks: "Many[Action]" = []
    choices: "Many[Action]" = Field(default=[], validation_alias=AliasPath("options", "from", "options"))
