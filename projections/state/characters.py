"""Characters, and the cards and decks that they play with."""

from msgspec import Struct

from ...events import AutoSet, ConditionStarted, Edited, Helped, Joined, Origin, Resource
from ...events.characters import LUCK
from ...text.names import find_named
from .rolls import Roll


class Card(Struct, frozen=True, array_like=True, gc=False):
    """A card, with the salt that proves its place in a shuffle. A card that is face down has no name."""

    name: str | None = None
    salt: str | None = None


FACE_DOWN = Card()

NEXT_ATTACK = ""
"""Stands for the challenge of help that is given to someone's next attack, which has none."""


class Deck(Struct):
    origin: Origin
    shuffled_at: int
    pile: tuple[Card, ...]
    """The cards left to draw, top card first."""
    discards: tuple[Card, ...] = ()


class Character(Struct):
    sheet: Joined | Edited
    luck: int
    resources: tuple[Resource, ...] = ()
    conditions: tuple[ConditionStarted, ...] = ()
    """The character's conditions, oldest first, each with the rounds that it has left."""
    down: bool = False
    hidden_at: int | None = None
    """The step that hid the sheet."""
    left: bool = False
    hand: tuple[Card, ...] = ()
    held: Roll | None = None
    """The character's roll that is held open."""
    undamaged: Roll | None = None
    """The character's latest counted test, until damage has followed it."""
    helping: dict[str, None] = {}
    """The challenges in which the character has a try at help that is not used yet. See `NEXT_ATTACK`."""
    helped: tuple[Helped, ...] = ()
    """The tries at help that wait for the character's next attack (P6)."""
    temporary: int = 0
    """Points that damage takes before health."""
    auto: dict[str, AutoSet] = {}
    """What the character's player has said about reacting without being asked, by `name_key`."""
    came_offstage: bool = False
    """True if the character joined wholly hidden. `State.is_offstage` says whether they still are."""

    @property
    def name(self) -> str:
        return self.sheet.who

    @property
    def withheld(self) -> bool:
        """True if the reader may not see the sheet, which then looks blank."""
        return bool(self.sheet.seals)

    @property
    def spendable(self) -> tuple[Resource, ...]:
        """The sheet's resources, followed by the character's luck points if there are any."""
        if not self.sheet.luck or find_named(LUCK, self.resources):
            return self.resources
        return (*self.resources, Resource(LUCK, self.sheet.luck, self.luck))

    @property
    def health(self) -> Resource | None:
        return self.resources[0] if self.resources else None


class Cover(Struct, frozen=True):
    """How a character went offstage (P11)."""

    alias: str
    """What their seals call them: the step, and the place of their arrival among its `Offstage` events."""
    step: int
    leaver: Character | None
    """Whoever had that name before, whom players still know as having left."""
