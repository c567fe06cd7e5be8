"""Refusing a question, and the limit on work that refuses a large one alike on every machine."""

from fractions import Fraction
from typing import NoReturn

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

SAMPLED = 10_000_000
"""The budget for building the model that a simulation draws from. The runs themselves are not counted."""

_MOST_BITS = 14_000
"""Python prints no integer of more than 4,300 digits."""


class Budget:
    def __init__(self, units: int, refusal: str = "too-large") -> None:
        self._left, self._refusal = units, refusal

    def spend(self, units: int) -> None:
        self._left -= units
        if self._left < 0:
            self.give_up()

    def give_up(self) -> NoReturn:
        raise NoOdds(self._refusal)

    def spend_on(self, fraction: Fraction, times: int = 1) -> Fraction:
        """Pay for one sum or product. Reducing a fraction takes time by the square of its length."""
        bits = fraction.denominator.bit_length()
        if bits > _MOST_BITS:
            self.give_up()
        self.spend(times * (4 + (bits // 600) ** 2))
        return fraction
