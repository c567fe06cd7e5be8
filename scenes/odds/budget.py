"""Refusing a question, and the limit on work that refuses a large one alike on every machine."""

from fractions import Fraction
from typing import NamedTuple, NoReturn

from ...text.messages import Catalogue
from ..refusals import Malformed


class NoOdds(Malformed):
    """The question cannot be answered as it was put, though the rules would take its steps."""

    words = Catalogue("odds")

    @property
    def can_be_simulated(self) -> bool:
        return self.code in ("too-large", "card-ties", "rolls-change")


EXACT = 1_500_000
"""The budget of exact odds. A unit is about one step of a loop, or a microsecond."""

OF_CONSEQUENCES = 3 * EXACT
"""The budget of an ability's exact odds. Seven attacks at someone whom they may put down need most of it."""

SAMPLED = 10_000_000
"""The budget for building the model that a simulation draws from. The runs themselves are not counted."""

_MOST_BITS = 14_000
"""Python prints no integer of more than 4,300 digits."""


class CutOff(NamedTuple):
    """Exploding dice have no last total, so each die is followed for only `depth` added dice."""

    depth: int
    chance: float
    """The chance that some die would have gone on. No other chance is off by more than this."""


class Budget:
    def __init__(self, units: int, refusal: str = "too-large") -> None:
        self.left, self._refusal = units, refusal
        self._cut_offs: set[CutOff] = set()

    def spend(self, units: int) -> None:
        self.left -= units
        if self.left < 0:
            self.give_up()

    def give_up(self) -> NoReturn:
        raise NoOdds(self._refusal)

    def note(self, cut_off: CutOff | None) -> None:
        """Remember how far the exploding dice of one throw of a test were followed, if it has any."""
        if cut_off is not None:
            self._cut_offs.add(cut_off)

    def cut_off(self, rolls: float) -> CutOff | None:
        """The cut-off over so many tests. It allows for two throws in each, as advantage makes."""
        if not self._cut_offs:
            return None
        depths, chances = zip(*self._cut_offs, strict=True)
        return CutOff(min(depths), max(chances) * 2 * max(1, rolls))

    def spend_on(self, fraction: Fraction, times: int = 1) -> Fraction:
        """Pay for one sum or product. Reducing a fraction takes time by the square of its length."""
        bits = fraction.denominator.bit_length()
        if bits > _MOST_BITS:
            self.give_up()
        self.spend(times * (4 + (bits // 600) ** 2))
        return fraction
