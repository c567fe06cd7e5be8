"""Events for what was said and rolled in another program."""

from typing import Annotated

from msgspec import Meta, field

from .base import Event, Value
from .rolls import Origin, RollEvent

_Decimal = Annotated[str, Meta(pattern=r"^-?[0-9]{1,17}(\.[0-9]+)?(e-[0-9]+|e\+[0-9]{2})?\Z")]


def message_label(message: str) -> str:
    return f"message:{message}"


class Posted(Event, frozen=True):
    """The text of an imported message."""

    message: str
    """The source and its id for the message, such as `foundry:9dKq2…`. It never depends on a secret."""
    who: str | None = None
    player: str | None = None
    secret: bool = False
    text: str | None = None
    full_text: str | None = None
    """The text with the parts that only the game master is shown, if it has any. It is always sealed."""

    def label(self) -> str | None:
        return message_label(self.message)


class Uncounted(Value, frozen=True, array_like=True):
    """A result that is no face of a numbered die: a Fate die's, a coin's or a table's."""

    die: str
    shows: str
    kept: bool


class RolledElsewhere(RollEvent, frozen=True):
    """A roll of an imported message. No rule gave its total, so it has no terms."""

    who: str | None = None
    """The character who rolled. The field has a default because it can be sealed."""
    origin: Origin = field(default_factory=lambda: "imported")  # A plain default would not be stored.
    message: str = ""
    player: str | None = None
    uncounted: tuple[Uncounted, ...] = ()
    decimal: _Decimal | None = None
    """A total that `total` cannot hold, such as `21.14`. It is text, so that it has one spelling."""
    veiled: bool = False
    """True if the formula and faces are sealed for the game master, though the total is not."""

    def label(self) -> str | None:
        return message_label(self.message)
