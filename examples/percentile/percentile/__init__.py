"""`percentile`: roll a d100 under a skill. The further under, the better."""

from scenelog.events import RollEvent
from scenelog.scenes.rules import COMMON_KINDS, Catalogue, NoFields, RuleSet, known

from .clock import ProgressClock


class Percentile(RuleSet):
    name = "percentile"
    sides = 100
    takes_nd = False
    rolls_under = True
    advantage_keeps = "lower"
    outcomes = {"extreme": 3, "hard": 2, "success": 1, "failure": -1, "fumble": -2}
    kinds = (*COMMON_KINDS, ProgressClock())
    words = Catalogue.beside(__file__)
    reasons = {f"outcome.{outcome}": "U1" for outcome in outcomes}

    def outcome(self, roll: RollEvent, options: NoFields) -> str:
        """A 100 fumbles, and any other face has the best outcome that it is low enough for (U1)."""
        face, level = known(roll.total), known(roll.under)
        if face == 100:
            return "fumble"
        if face * 5 <= level:
            return "extreme"
        if face * 2 <= level:
            return "hard"
        return "success" if face <= level else "failure"
