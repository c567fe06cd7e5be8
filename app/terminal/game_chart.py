"""A game's chances over a range of bonuses and NDs, which is chosen to suit its dice."""

from collections.abc import Sequence
from fractions import Fraction
from time import thread_time
from typing import NamedTuple

from ...scenes import Refused
from ...scenes.odds import NoOdds, outcome_chances
from ...scenes.rules import RuleSet
from ..narration.game_chart import GameChart
from ..narration.games import words

MOST_SECONDS = 20
"""The processor time after which a chart begins no further test, as a game may come from a stranger."""

_BONUSES = (range(-1, 6), range(6, 19, 2), range(10, 91, 10))
"""Bonuses that are added to dice, and then levels to stay under with a d20 and with a d100."""
_POOLS = range(7)
_NDS = (range(5, 26, 5), range(2, 11, 2), range(5), range(1, 6), range(6, 15, 2), range(10, 91, 20))


def game_chart(
    rules: RuleSet, bonuses: Sequence[int] = (), nds: Sequence[int] = (), *, seconds: float | None = None
) -> GameChart:
    """The chances of a plain test. Where no bonuses or NDs are given, those that tell the most are taken."""
    tests = _Tests(rules, {}, thread_time() + (seconds or MOST_SECONDS))

    def chart(some: Sequence[int]) -> GameChart:
        against = (nds or tests.telling_nds(some[len(some) // 2])) if rules.takes_nd else [None]
        return {(bonus, nd): tests.chances(bonus, nd) for bonus in some for nd in against}

    if bonuses or rules.bonus_sets_dice:
        return chart(bonuses or _POOLS)
    likely = (one for one in map(chart, _BONUSES) if any(2 * tests.success(*test) >= 1 for test in one))
    return next(likely, None) or chart(_BONUSES[0])


class _Tests(NamedTuple):
    rules: RuleSet
    known: GameChart
    deadline: float

    def chances(self, bonus: int, nd: int | None) -> dict[str, Fraction] | Refused:
        """Each outcome's chance, or why it has none. A test that is too large is not tried with more dice."""
        if (bonus, nd) not in self.known:
            if thread_time() > self.deadline:
                return Refused(words("chart-too-slow", seconds=MOST_SECONDS))
            smaller = (
                one
                for (less, _), one in self.known.items()
                if less <= bonus or not self.rules.bonus_sets_dice
            )
            try:
                too_large = next((one for one in smaller if isinstance(one, NoOdds)), None)
                self.known[bonus, nd] = too_large or outcome_chances(self.rules, bonus, nd)
            except Refused as refusal:
                self.known[bonus, nd] = refusal
        return self.known[bonus, nd]

    def success(self, bonus: int, nd: int | None) -> Fraction:
        if isinstance(chances := self.chances(bonus, nd), Refused):
            return Fraction()
        return sum((chances[one] for one in chances if self.rules.is_success(one)), Fraction())

    def telling_nds(self, bonus: int) -> Sequence[int]:
        """The range of NDs that has the most different chances, and the farthest apart."""

        def spread(nds: Sequence[int]) -> Fraction:
            chances = {self.success(bonus, nd) for nd in nds}
            return len(chances) ** 2 * (max(chances) - min(chances))

        return max(_NDS, key=spread)
