"""The exact chances that a roll had, worked out after the fact by the rules that it was made under."""

import re
from collections import Counter
from fractions import Fraction
from functools import lru_cache

from msgspec.structs import replace

from ...events import Call, Played, RollEvent, Tested, is_save
from ...projections import State
from ..dice.arithmetic import Keep
from ..dice.sources import AllOnes
from ..odds import NoOdds, odds_of_formula
from ..odds.budget import EXACT, Budget
from ..odds.distributions import verdicts
from ..odds.file_rolls import is_failed_line
from ..odds.throws import added_up, dice_of_one_throw
from ..refusals import Refused
from ..rules.common.bonuses import FAILS
from ..rules.engine.rule_set import Table
from ..rules.guard import wrap_plugin_errors
from ..rules.installed import narration_rules, rules_of

_SET_BEFORE_ROLLING = (
    "attribute",
    "skill",
    "formula",
    "keep",
    "dice",
    "terms",
    "nd",
    "target",
    "attack",
    "lower",
)
"""The fields of a test that its chances follow from."""
_MOST_DICE, _MOST_SIDES = 20, 100
"""The limits past which `rarity` would take too long."""
_ROLLS_AGAIN = re.compile(r"d\d+[x!r]", re.IGNORECASE)
"""Matches dice that explode or are rerolled, which only an imported roll's formula shows."""


class RollChances:
    """The chances of one scene's tests. Rolls on the same terms are worked out once."""

    def __init__(self, state: State) -> None:
        self.rules = narration_rules(state.started)
        self._table = Table(state, self.rules, AllOnes()) if self.rules is rules_of(state.started) else None
        self._known: dict[RollEvent, dict[str, Fraction] | None] = {}

    def succeeded(self, outcome: str | None) -> bool:
        return self.rules.succeeds(outcome)

    def of_success(self, roll: Tested | Played) -> Fraction | None:
        if (chances := self._of_outcomes(roll)) is None:
            return None
        return sum((p for word, p in chances.items() if self.succeeded(word)), Fraction())

    def of_such_an_outcome(self, roll: Tested | Played) -> Fraction | None:
        """The chance of a success at least this good, or of a failure at least this bad."""
        if (chances := self._of_outcomes(roll)) is None:
            return None
        worth = self.rules.outcomes
        own = worth.get(roll.outcome or "", 0)
        return sum((p for word, p in chances.items() if worth.get(word, 0) * own >= own * own), Fraction())

    def _of_outcomes(self, roll: Tested | Played) -> dict[str, Fraction] | None:
        """Each outcome's chance. None if the roll is unjudged or partly secret, or its rules are missing."""
        if self._table is None or roll.outcome is None or roll.seals or not self._adds_up(roll):
            return None
        if isinstance(roll, Played):  # Cards are chosen from the hand, so nothing is left to chance.
            return {roll.outcome: Fraction(1)}
        if (planned := _as_planned(roll)) not in self._known:
            self._known[planned] = _outcomes(self._table, planned)
        return self._known[planned]

    def _adds_up(self, roll: RollEvent) -> bool:
        """True if the visible terms give the total. A held roll may have been adjusted in secret."""
        if roll.kept is None:
            return False
        try:
            with wrap_plugin_errors(self.rules):
                again = self.rules.totalled(roll)
        except Refused as refusal:
            if not is_failed_line(refusal):
                raise
            return False
        return (again.total, again.under) == (roll.total, roll.under)


def _as_planned(roll: Tested) -> Tested:
    """A test as it was before its dice, without what has no bearing on its chances."""
    planned = Tested(roll.who, "typed-in", **{name: getattr(roll, name) for name in _SET_BEFORE_ROLLING})
    if roll.formula is not None:
        planned = replace(planned, dice=dice_of_one_throw(roll))
    if roll.challenge is not None:  # In a challenge, no condition fails a save.
        planned = replace(planned, terms=tuple(term for term in roll.terms if term.source != FAILS))
    return replace(planned, call=Call("save")) if is_save(roll) else planned


def _outcomes(table: Table, planned: Tested) -> dict[str, Fraction] | None:
    ways = Counter[str]()
    try:
        with wrap_plugin_errors(table.rules):
            for count, judged in verdicts(table, planned, Budget(EXACT)):
                ways[judged.outcome or ""] += count
    except NoOdds:
        return None
    return {outcome: Fraction(count, ways.total()) for outcome, count in ways.items()}


def rarity(roll: RollEvent) -> tuple[Fraction, bool] | None:
    """The chance of faces at least this high or this low, and whether they were high. It needs no rules.

    None for dice that exploded, were rerolled or counted successes, or were kept in some unusual way.
    """
    dice, faces = roll.dice, roll.faces
    if roll.fates or _ROLLS_AGAIN.search(roll.formula or ""):
        return None
    if not 0 < len(faces) == len(dice) <= _MOST_DICE or max(dice) > _MOST_SIDES:
        return None
    kept = sorted(face for at, face in enumerate(faces) if at not in roll.dropped)
    if roll.keep is not None and not roll.dropped and roll.kept is not None:
        kept = [roll.kept]
    if roll.kept not in (None, sum(kept)):
        return None
    if roll.keep is not None and len(dice) > 2:
        return _tail(roll.formula or added_up(dice_of_one_throw(roll)), sum(kept), roll.keep)
    formula = added_up(sorted(dice))
    if len(kept) < len(faces):
        ends = {"kl": sorted(faces)[: len(kept)], "kh": sorted(faces)[-len(kept) :]}
        fitting = [end for end, its_faces in ends.items() if its_faces == kept]
        if len(fitting) == 2:  # All fell alike, so only the roll can say which it meant to keep.
            fitting = ["kl" if roll.keep == "lower" or "kl" in (roll.formula or "").lower() else "kh"]
        if "+" in formula or not fitting:
            return None
        formula += f"{fitting[0]}{len(kept)}"
    return _tail(formula, sum(kept))


@lru_cache(maxsize=4096)
def _tail(formula: str, total: int, keep: Keep = None) -> tuple[Fraction, bool] | None:
    """The `rarity` of a formula's total. With `keep`, it is the one of two throws that counts."""
    if total not in (totals := _totals(formula)):
        return None
    high = sum((p for other, p in totals.items() if other >= total), Fraction())
    low = 1 - high + totals[total]
    if keep == "higher":
        high, low = 1 - (1 - high) ** 2, low**2
    elif keep == "lower":
        high, low = high**2, 1 - (1 - low) ** 2
    return min(high, low), high < low


@lru_cache(maxsize=256)
def _totals(formula: str) -> dict[int, Fraction]:
    try:
        return dict(odds_of_formula(formula).totals or {})
    except Refused:
        return {}
