"""What a scene file can hand to a step, in place of what the keys and the campaign would give it."""

from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from ...events import Event
from ...text.messages import Catalogue
from ..dice.sources import DieLabel, ScriptedDice
from ..refusals import Refused, misspelt

words = Catalogue("cutting")


class Supplies(NamedTuple):
    rolled: Sequence[int] | None = None
    """The faces of the dice that the command does not type in, in the order in which they are rolled."""
    shuffled: Sequence[Sequence[str]] | None = None
    """The top cards after each shuffle."""
    carried: Sequence[Event] | None = None
    """The copy that a `carry` takes, or that a correction of one takes anew."""

    def dice(self) -> "SuppliedDice | None":
        """Fresh dice that show these faces and cards, or None if the step is left to chance."""
        return None if self.rolled is None and self.shuffled is None else SuppliedDice(self)


NO_SUPPLIES = Supplies()


class SuppliedDice(ScriptedDice):
    """Dice that leave nothing to chance. The cards below those that are named lie in a fixed order."""

    def __init__(self, supplies: Supplies) -> None:
        super().__init__(supplies.rolled or ())
        self._tops = iter(supplies.shuffled or ())

    def roll(self, dice: Sequence[int], label: DieLabel | None = None) -> tuple[int, ...]:
        if len(self._faces) < len(dice):
            raise Refused(words("too-few-rolled"))
        return super().roll(dice, label)

    def shuffle(self, cards: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
        order, salts = super().shuffle(cards)
        top, rest = next(self._tops, ()), dict.fromkeys(order)
        for card in top:
            if card not in rest:
                raise Refused(words("not-in-shuffle", **misspelt(card, rest)))
            del rest[card]
        return (*top, *rest), salts


def always(copy: Sequence[Event]) -> Callable[..., list[Event]]:
    """A source that gives this copy, whichever scene and characters a `carry` names."""
    return lambda *_: list(copy)


supplied: ContextVar[Supplies] = ContextVar("supplied", default=NO_SUPPLIES)


@contextmanager
def supplying(supplies: Supplies) -> Generator[None]:
    """Hand these supplies to the step that is taken inside the block."""
    token = supplied.set(supplies)
    try:
        yield
    finally:
        supplied.reset(token)
