"""Abilities, conditions and consequences as the log keeps them: the same keys that people write (E1-E7)."""

from collections.abc import Iterator, Sequence
from typing import Literal

from .base import Value

Amount = int | str
"""A number, or a formula. One that belongs to a character may name their attributes and skills (N5)."""

Moment = Literal["hit", "hurt"]
Auto = Literal["always", "to-miss", "never"]
RollKind = Literal["attack", "save", "test"]
Edge = Literal["advantage", "disadvantage"]
AimRule = Literal["weakest-foe", "strongest-foe", "random-foe", "weakest-ally", "self"]
Until = Literal["turn", "settled", "roll", "attacked", "hurt"]

ALWAYS = "always"
"""The word in a `when` that every outcome meets."""

ROLLED = "rolled"
"""The name, in an amount, of what the dice of the roll just above it came to."""

CONSEQUENCE_KINDS = (
    *("damage", "heal", "temporary", "change", "condition"),
    *("clear", "save", "say", "cancel", "release"),
)
"""The keys that say what a consequence does. Each consequence has exactly one."""


class Check(Value, frozen=True):
    """The terms of a test or a save."""

    attribute: str | None = None
    skill: str | None = None
    bonus: int = 0
    nd: Amount | None = None
    against: Literal["roll"] | None = None
    ranged: bool = False


class ConditionTerms(Value, frozen=True, kw_only=True):
    """What a condition does. A field that is None leaves the declared condition's value as it is."""

    modifier: Amount | None = None
    attribute: str | None = None
    rolls: tuple[RollKind, ...] | None = None
    advantage: bool | None = None
    disadvantage: bool | None = None
    attackers: Edge | None = None
    defence: int | None = None
    resists: tuple[str, ...] | None = None
    halves: bool | None = None
    helpless: bool | None = None
    actions: int | None = None
    each_turn: "tuple[Consequence, ...] | None" = None
    ends_on: Check | None = None
    rounds: int | None = None
    until: Until | None = None
    ranged_attackers: Edge | None = None
    critical_hits: bool | None = None
    fails_saves: tuple[str, ...] | None = None
    hinders_saves: tuple[str, ...] | None = None


class Consequence(ConditionTerms, frozen=True, kw_only=True):
    """One thing that follows from a roll, or from using an ability (E4)."""

    when: tuple[str, ...] | None = None
    to: Literal["target", "self"] | None = None
    damage: Amount | None = None
    type: str | None = None
    half: bool = False
    heal: Amount | None = None
    temporary: Amount | None = None
    change: Amount | None = None
    resource: str | None = None
    condition: str | None = None
    clear: str | None = None
    save: Check | None = None
    then: "tuple[Consequence, ...]" = ()
    say: str | None = None
    cancel: bool | None = None
    release: bool | None = None

    @property
    def kind(self) -> str:
        """Which of the `CONSEQUENCE_KINDS` this is."""
        for kind in CONSEQUENCE_KINDS:
            if getattr(self, kind) is not None:
                return kind
        raise LookupError("the consequence does nothing")


class Ability(Value, frozen=True):
    """Something that a character can do. With `on` or a `moment`, it is a reaction."""

    name: str
    cost: int = 1
    uses: dict[str, int] | None = None
    targets: int = 1
    test: Check | None = None
    save: Check | None = None
    then: tuple[Consequence, ...] = ()
    parts: tuple[str, ...] = ()
    sustained: bool = False
    on: tuple[str, ...] = ()
    targeted: bool = False
    moment: Moment | None = None
    auto: Auto | None = None
    known: bool = False
    """True on a sheet that has the ability through `knows`."""
    bonus_action: bool = False
    melee: bool = False
    """True for a reaction to a hit that cannot answer a `ranged` one."""

    @property
    def is_reaction(self) -> bool:
        return bool(self.on) or self.moment is not None


class PlanEntry(Value, frozen=True):
    """One line of a plan: what to use in a `fight`, on whom, and when (P13)."""

    use: str
    target: AimRule = "weakest-foe"
    when: str | None = None


def every_consequence(consequences: Sequence[Consequence]) -> Iterator[Consequence]:
    """The consequences of a list, each followed by those that are nested in it."""
    for one in consequences:
        yield one
        yield from every_consequence((*one.then, *(one.each_turn or ())))
