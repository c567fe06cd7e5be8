"""The characters, and what each has in play."""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec import Struct

from ..events import Joined, Left, LuckSpent
from ..events.names import name_key
from .cards import Card
from .rolls import Roll
from .turns import unseat

if TYPE_CHECKING:
    from .state import State


class Character(Struct):
    sheet: Joined
    luck: int
    left: bool = False
    hand: tuple[Card, ...] = ()
    held: Roll | None = None
    """Their roll that is still open."""
    undamaged: Roll | None = None
    """Their latest counted test, until damage has followed it."""
    helping: dict[str, None] = {}
    """The challenges in which they have a try at help that is not used yet."""

    @property
    def name(self) -> str:
        return self.sheet.who


def joined(state: State, event: Joined) -> None:
    before = state.cast.get(event.who)
    helping = {} if before is None else before.helping  # Help outlasts its helper's absence.
    state.journal.put(state.cast, event.who, Character(event, event.luck, helping=helping))
    state.journal.put(state.names, name_key(event.who), event.who)
    state.journal.put(state.spellings, name_key(event.who), event.who)


def left(state: State, event: Left) -> None:
    state.journal.set(state.cast[event.who], "left", True)
    state.journal.drop(state.names, name_key(event.who))
    unseat(state, event.who)


def luck_spent(state: State, event: LuckSpent) -> None:
    character = state.cast[event.who]
    state.journal.set(character, "luck", character.luck - 1)


FOLDS = {Joined: joined, Left: left, LuckSpent: luck_spent}
