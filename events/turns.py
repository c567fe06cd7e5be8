"""Events for rounds, turns, actions and reactions."""

from typing import Literal

from .abilities import Ability, Moment
from .base import Event

Allowance = Literal["bonus_actions", "reactions"]
"""What rounds may give each character beside their actions. It comes back as their turn starts (G9)."""

ALLOWANCES: tuple[Allowance, ...] = ("bonus_actions", "reactions")


class ReactionDeclared(Event, frozen=True):
    name: str
    on: tuple[str, ...]
    targeted: bool = False
    cost: int = 1
    ability: Ability | None = None
    """The whole reaction, if there is more to it than the fields above."""

    @property
    def whole(self) -> Ability:
        return self.ability or Ability(self.name, self.cost, on=self.on, targeted=self.targeted)


class RoundsStarted(Event, frozen=True):
    challenge: str
    order: tuple[str, ...]
    follows: tuple[tuple[str, str], ...] = ()
    """Each member of a group who did not roll, with the one who did."""


class OrderReopened(Event, frozen=True):
    """A round is over, and those who are `waiting` roll initiative anew (R1)."""

    waiting: tuple[str, ...]


class Reseated(Event, frozen=True):
    """The next round begins, in a new order. `follows` is as in `RoundsStarted`."""

    order: tuple[str, ...]
    follows: tuple[tuple[str, str], ...] = ()


class Seated(Event, frozen=True):
    """A late arrival took a place in the order, counted from 0 with leavers' places included."""

    who: str
    place: int


class Reordered(Event, frozen=True):
    """A character moved to another place, counted as in `Seated`. If they `delay`, their turn waits there."""

    who: str
    place: int
    delay: bool = False


class TurnStarted(Event, frozen=True):
    """A turn began. Unless the character was `chosen`, every earlier place has had its turn this round."""

    who: str
    round: int
    actions: int
    chosen: bool = False
    resumed: bool = False


class ActionsRecounted(Event, frozen=True):
    """What fell on a character as their turn started has left them another number of actions."""

    who: str
    actions: int


class ActionSpent(Event, frozen=True):
    """`paid` actions went into an action. It is done once nothing is `owed`."""

    who: str
    name: str
    paid: int
    owed: int = 0
    target: str | None = None
    continued: bool = False
    allowance: Allowance | None = None
    """What it took one of, in place of actions."""


class ActionBroken(Event, frozen=True):
    who: str
    name: str


class Triggered(Event, frozen=True):
    """Something happened that characters may react to."""

    name: str
    target: str | None = None


class Reacted(Event, frozen=True):
    """A reaction to `answers`, which is either number `prompt`, from 0, of those open, or a `moment`."""

    who: str
    name: str
    paid: int
    answers: str
    prompt: int | None = None
    target: str | None = None
    moment: Moment | None = None
    allowance: Allowance | None = None
    """What it took one of, in place of actions."""


class EffectStarted(Event, frozen=True):
    who: str
    name: str
    target: str
    rounds: int
    actions: int = 0


class TurnPassed(Event, frozen=True):
    """A correction left `who` standing for a turn that they never took. The events that end it follow.

    With no `who`, it is the rounds that end here, as they did at the table.
    """

    who: str | None = None


class EffectsAged(Event, frozen=True):
    """The effects that `who` caused have one round less. `ended` pairs each spent one with its target."""

    who: str
    ended: tuple[tuple[str, str], ...] = ()


class Won(Event, frozen=True):
    """A fight left one side standing. If all of `who` have hidden sheets, the side is `hidden` too."""

    who: tuple[str, ...]
    round: int
    hidden: bool = False
    side: str | None = None


class RoundsEnded(Event, frozen=True):
    cause: Literal["called", "last-round", "nobody-left", "nobody-standing", "won"]
