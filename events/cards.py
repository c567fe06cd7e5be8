"""Events that move cards. `deck` is the owner's name, or empty for the shared deck."""

from typing import Literal

from .base import Event
from .rolls import Origin


class Shuffled(Event, frozen=True):
    """A pile was shuffled, from a `new` deck, the `discards` or the old `pile`. Its top card is first.

    `marks` commits to each place, and the salts open them. A physical deck has neither, and no known order.
    """

    source: Literal["new", "discards", "pile"]
    count: int
    origin: Origin
    deck: str = ""
    marks: tuple[str, ...] = ()
    cards: tuple[str, ...] = ()
    salts: tuple[str, ...] = ()


class CardsMoved(Event, frozen=True):
    """The fields shared by draws and discards. `count` is always public."""

    who: str
    count: int
    deck: str = ""
    secret: bool = False
    cards: tuple[str, ...] = ()
    salts: tuple[str, ...] = ()


class Drew(CardsMoved, frozen=True):
    """Cards went from the top of the pile into a hand."""


class Discarded(CardsMoved, frozen=True):
    """Cards went from a hand to the discards."""
