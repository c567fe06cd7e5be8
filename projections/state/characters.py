"""A character, and what they have in play."""

from msgspec import Struct

from ...events import ConditionStarted, Edited, Joined, Origin, Resource
from ...events.characters import LUCK
from ...text.names import called
from .rolls import Roll


class Card(Struct, frozen=True, array_like=True, gc=False):
    """A card, with the salt that proves its place in a shuffle. No name: the reader may not see it."""

    name: str | None = None
    salt: str | None = None


FACE_DOWN = Card()


class Deck(Struct):
    origin: Origin
    shuffled_at: int
    pile: tuple[Card, ...]
    """Top card first."""
    discards: tuple[Card, ...] = ()


class Character(Struct):
    sheet: Joined | Edited
    luck: int
    resources: tuple[Resource, ...] = ()
    conditions: tuple[ConditionStarted, ...] = ()
    """Oldest first, each with the rounds that it has left."""
    down: bool = False
    hidden_at: int | None = None
    """The step that hid their sheet."""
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

    @property
    def withheld(self) -> bool:
        """Whether the reader may not see their sheet, which then looks blank."""
        return bool(self.sheet.seals)

    @property
    def spendable(self) -> tuple[Resource, ...]:
        """The resources of their sheet, and then their luck points if they have any."""
        if not self.sheet.luck or called(LUCK, self.resources):
            return self.resources
        return (*self.resources, Resource(LUCK, self.sheet.luck, self.luck))

    @property
    def health(self) -> Resource | None:
        return self.resources[0] if self.resources else None
