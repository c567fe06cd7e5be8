"""Events for abilities: declaring them, using them, and waiting for an answer halfway through one."""

from typing import Any, Literal

from .abilities import Ability, Auto, ConditionTerms, Consequence
from .agenda import Agenda
from .base import Event, Value


class AbilitiesDefined(Event, frozen=True):
    """Abilities that sheets can list under `knows`. Players see only the copies on open sheets."""

    abilities: tuple[Ability, ...] = ()


class ConditionDefined(Event, frozen=True):
    name: str
    terms: ConditionTerms


class Spent(Value, frozen=True, array_like=True):
    resource: str
    amount: int
    current: int


class Used(Event, frozen=True):
    """An ability was used, and its `uses` were paid. A trap has no user."""

    who: str | None
    name: str
    targets: tuple[str, ...] = ()
    hidden: bool = False
    spent: tuple[Spent, ...] = ()


class Begun(Event, frozen=True):
    """The pending action is this `attack` or `use`, which happens when `continue` pays the rest (P6)."""

    who: str
    secret: bool = False
    command: dict[str, Any] | None = None


class AutoSet(Event, frozen=True):
    """A character's reaction is from now on made without asking, or `never` so (P14)."""

    who: str
    hidden: bool = False
    name: str | None = None
    auto: Auto | None = None


class Waiting(Event, frozen=True):
    """The step stopped until `who` answers with a reaction or a roll. `name` is what they answer."""

    who: str
    awaits: Literal["reaction", "save", "test"]
    name: str | None = None
    source: str | None = None
    choices: tuple[str, ...] | None = None
    """The reactions that they could make."""
    attribute: str | None = None
    skill: str | None = None
    target: str | None = None
    hidden: bool = False
    nd: int | None = None
    agenda: Agenda | None = None


class Resumed(Event, frozen=True):
    """The character who was waited for has answered, or has `passed` up their reaction."""

    who: str
    passed: bool = False


class Cancelled(Event, frozen=True):
    """The hit that `who` has just scored has no consequences, because of a reaction to it."""

    who: str


class HitSpent(Event, frozen=True):
    """The damage of the hit that `who` has scored needed no roll, and no more may follow that hit (A3)."""

    who: str


class Buffered(Event, frozen=True):
    """A character was offered temporary points, and now has `current` of them."""

    who: str
    hidden: bool = False
    points: int | None = None
    current: int | None = None


class Retained(Event, frozen=True):
    """What a character who has just come in still has from before: temporary points, and `auto` settings.

    Every hidden sheet that is brought in has this event, so that players cannot tell whether it has any.
    """

    who: str
    hidden: bool = False
    temporary: int = 0
    auto: tuple[tuple[str, Auto], ...] = ()


class Said(Event, frozen=True):
    """A `say` consequence fell on `who`."""

    who: str
    text: str


class Stipulated(Event, frozen=True):
    """The rest of a challenge's terms: its consequences, its cost, and an ND for each success (E12, K4).

    Every hidden challenge has this event, so that players cannot tell whether it has consequences.
    """

    challenge: str
    hidden: bool = False
    cost: int | None = None
    each: tuple[Consequence, ...] = ()
    then: tuple[Consequence, ...] = ()
    nds: tuple[int, ...] = ()

    def nd_after(self, successes: int) -> int:
        """The ND, before any raise, once there have been so many successes. The last one repeats."""
        return self.nds[min(successes, len(self.nds) - 1)]


class Staked(Event, frozen=True):
    """The consequences that wait for a held test to be settled."""

    who: str
    hidden: bool = False
    then: tuple[Consequence, ...] = ()
