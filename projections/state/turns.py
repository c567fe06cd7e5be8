"""The turn order, the actions left, and what can be reacted to."""

from typing import Literal

from msgspec import Struct

from ...events import EffectStarted


class Act(Struct, gc=False):
    """An action or a reaction."""

    who: str
    name: str
    status: Literal["done", "pending", "broken"]
    target: str | None = None
    owed: int = 0


class Prompt(Struct, gc=False):
    """A finished action, a reaction or a trigger, while it can still be answered."""

    name: str
    who: str | None
    target: str | None
    answered_by: tuple[str, ...] = ()


class Turns(Struct):
    challenge: str
    seats: tuple[str, ...]
    """The order, with the places that leavers had."""
    actions: dict[str, int]
    due: tuple[str, ...] = ()
    """The places that have had no turn this round, in order."""
    round: int = 1
    current: str = ""
    effects: tuple[EffectStarted, ...] = ()
    """The running effects, each with the rounds that it has left."""
    have_begun: dict[str, None] = {}
    acted: bool = False
    """True if the current character has spent anything on an action this turn."""
    delayed: dict[str, None] = {}
    pending: dict[str, Act] = {}
    prompts: list[Prompt] = []

    @property
    def order(self) -> list[str]:
        return [who for who in self.seats if who in self.actions]
