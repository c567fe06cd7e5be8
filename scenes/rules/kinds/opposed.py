"""D2: an `opposed` test between two or more."""

from collections.abc import Mapping

from ....events import RollEvent
from .. import HighestWins


class Opposed(HighestWins):
    name = "opposed"
    rule = "D2"

    @staticmethod
    def leaders(rolls: Mapping[str, RollEvent]) -> list[str]:
        """Whoever has the only natural 20, or else all who have the highest total."""
        highest = HighestWins.leaders(rolls)
        naturals = [who for who, roll in rolls.items() if roll.critical == "high"]
        return naturals if len(naturals) == 1 else highest
