"""Events for characters: their sheets, their resources and their conditions."""

from typing import Any, Literal

from .abilities import Ability, Check, Consequence, Edge, PlanEntry, RollKind, Until
from .base import Event, Value

LUCK = "luck"
"""The resource that stands for a character's luck points, unless their sheet has one of that name."""


class Attribute(Value, frozen=True, array_like=True):
    name: str
    value: int
    sides: int | None = None


class Skill(Value, frozen=True, array_like=True):
    name: str
    level: int


class Resource(Value, frozen=True, array_like=True):
    name: str
    maximum: int
    current: int


class Attack(Value, frozen=True):
    name: str
    attribute: str | None = None
    skill: str | None = None
    damage: str | None = None
    type: str | None = None
    cost: int = 1
    ranged: bool = False


class Joined(Event, frozen=True):
    """A character entered the scene, with this sheet."""

    who: str
    player: str | None = None
    attributes: tuple[Attribute, ...] = ()
    skills: tuple[Skill, ...] = ()
    luck: int = 0
    hand_size: int = 4
    extra_actions: int = 0
    resources: tuple[Resource, ...] = ()
    """The first resource is the character's health."""
    defence: int | None = None
    reduction: int = 0
    resists: tuple[str, ...] = ()
    vulnerable: tuple[str, ...] = ()
    immune: tuple[str, ...] = ()
    attacks: tuple[Attack, ...] = ()
    side: str | None = None
    hidden: bool = False
    extra: dict[str, Any] | None = None
    """The fields that the rule set adds to a sheet."""
    luck_spent: int = 0
    """How many of the sheet's `luck` points are gone."""
    abilities: tuple[Ability, ...] = ()
    plan: tuple[PlanEntry, ...] = ()

    def label(self) -> str | None:
        return None if self.player is None else "player"


class Edited(Joined, frozen=True):
    """A sheet was edited, and this is all of it from now on. `changed` has paths such as `skills.Lore`."""

    changed: tuple[str, ...] = ()
    reason: str | None = None
    renamed: tuple[tuple[str, str, str], ...] = ()
    """The table, old name and new name of each entry that was renamed."""


class Carried(Event, frozen=True):
    """The rest of the step copies characters from another scene, as they stood at its `receipt`."""

    scene: str
    uid: str
    receipt: str
    rest: bool = False
    rules: str | None = None
    """The other scene's game, if that is not this one's."""
    corrected: str | None = None
    """A later receipt of the other scene. The copy takes in the corrections that were made up to it."""


class Rested(Event, frozen=True):
    """A character's resources and luck points are full again. A `short` rest refills only some."""

    who: str
    short: bool = False
    refilled: tuple[Resource, ...] = ()
    """What a short rest gave back to a hidden sheet. An open one has a `Changed` for each resource."""


class Left(Event, frozen=True):
    """A character left the scene. The effects on them end."""

    who: str


class LuckSpent(Event, frozen=True):
    who: str


class Changed(Event, frozen=True):
    """`by` was added to a resource, which brought it to `current`. A sheet that lacks it has no `current`."""

    who: str
    hidden: bool = False
    resource: str | None = None
    by: int | None = None
    current: int | None = None
    reason: str | None = None
    name: str | None = None
    """The ability, condition or challenge that made the change."""


class Harmed(Event, frozen=True):
    """Damage reached a character. `current` is their health afterwards, if they have any."""

    who: str
    hidden: bool = False
    response: Literal["immune", "vulnerable", "resists", "both"] | None = None
    """What the character's sheet says of this type of damage."""
    reduction: int = 0
    dealt: int | None = None
    current: int | None = None
    cause: int | None = None
    """The position, from 0, of the roll that caused the harm among its step's rolls. Flat harm has none."""
    total: int | None = None
    """The damage that came in, if no roll of this step says so. Its type is then given too."""
    damage_type: str | None = None
    half: bool = False
    """True if the damage was halved first, as after a successful save (E4)."""
    halved_by: str | None = None
    """The condition that halved the damage just before `reduction` (E7)."""
    absorbed: int = 0
    """How much of what was `dealt` came off temporary points."""
    by: str | None = None
    """The attacker, if the character may answer this damage with a reaction (E11)."""
    name: str | None = None
    """The ability, condition or challenge behind a `total`."""
    source: str | None = None
    """The character behind a `total`."""


class WentDown(Event, frozen=True):
    who: str


class GotUp(Event, frozen=True):
    who: str


class ConditionStarted(Event, frozen=True):
    """A character got a condition, with all its terms. It replaces any of the same name."""

    who: str
    name: str
    modifier: int | str = 0
    attribute: str | None = None
    actions: int = 0
    rounds: int | None = None
    until: Until | None = None
    rolls: tuple[RollKind, ...] = ()
    advantage: bool = False
    disadvantage: bool = False
    attackers: Edge | None = None
    defence: int = 0
    resists: tuple[str, ...] = ()
    halves: bool = False
    helpless: bool = False
    each_turn: tuple[Consequence, ...] = ()
    ends_on: Check | None = None
    source: str | None = None
    """The character whose ability gave the condition."""
    sustained: str | None = None
    """The source's ability, if the condition lasts only while they sustain that (E8)."""
    hidden: bool = False
    """True if the source's sheet was hidden."""
    ranged_attackers: Edge | None = None
    critical_hits: bool = False
    fails_saves: tuple[str, ...] = ()
    hinders_saves: tuple[str, ...] = ()
    successes: int = 0
    failures: int = 0
    """How the death saves of someone who is dying have gone so far (G12)."""

    @property
    def is_timed(self) -> bool:
        return self.rounds is not None or self.until is not None


class Unaffected(Event, frozen=True):
    """A character cannot have the condition of this `name`, or cannot be healed `because` they have it."""

    who: str
    name: str
    because: bool = False


class ConditionsAged(Event, frozen=True):
    """Each of a character's timed conditions has one round less."""

    who: str


class Cleared(Event, frozen=True):
    """A condition ended. If it had not `expired`, the character's effects of that name ended too."""

    who: str
    name: str
    expired: bool = False
