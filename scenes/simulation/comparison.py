"""Variants of a scene on the same dice, and which of their differences are more than chance."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist
from typing import TYPE_CHECKING, Any, NamedTuple

from .facts import GROUPS, Fact, Group
from .forecast import Forecast

if TYPE_CHECKING:
    from .tally import Tally

_FALSE_ALARMS = 0.05
"""The highest chance that a comparison of equal variants calls any difference real."""
_OF_WHO_WINS: tuple[Group, ...] = ("challenges", "winners", "fights", "sides", "undecided")


class Difference(NamedTuple):
    """How much a chance or a mean is above that of the variant before."""

    by: float
    low: float
    high: float

    @property
    def real(self) -> bool:
        return not self.low <= 0 <= self.high


class Variant(NamedTuple):
    value: object
    forecast: Forecast
    differences: dict[Fact, Difference]
    """How each fact differs from the variant before. Empty for the first variant."""

    def data(self) -> dict[str, Any]:
        differences = {
            fact.path: {"by": one.by, "interval": (one.low, one.high), "real": one.real}
            for fact, one in self.differences.items()
        }
        return {"value": self.value, **self.forecast.data(), "differences": differences}


@dataclass(frozen=True, slots=True)
class Comparison:
    path: str
    variants: list[Variant]

    @property
    def facts(self) -> list[Fact]:
        """Every fact that any variant counted or measured, with related facts together."""
        return _facts_in([variant.forecast for variant in self.variants])

    def data(self) -> dict[str, Any]:
        first = self.variants[0].forecast
        variants = [variant.data() for variant in self.variants]
        return {"path": self.path, "runs": first.runs, "seed": first.seed, "variants": variants}


def compared(
    path: str, values: Sequence[object], forecasts: Sequence[Forecast], tallies: Sequence["Tally"]
) -> Comparison:
    """Compare the runs in pairs, as in McNemar's test, with Bonferroni's allowance for many tests."""
    facts = _facts_in(forecasts)
    z = _thresholds(facts, max(1, len(values) - 1))

    def differences(tally: "Tally") -> dict[Fact, Difference]:
        found: dict[Fact, Difference] = {}
        for fact in facts:
            pairs, total, squares = tally.changes.get(fact, (0, 0, 0))
            if runs := pairs if fact.is_amount else tally.runs:
                half = z[fact] * sqrt(max(1, squares))
                found[fact] = Difference(total / runs, (total - half) / runs, (total + half) / runs)
        return found

    return Comparison(path, list(map(Variant, values, forecasts, [{}, *map(differences, tallies[1:])])))


def _thresholds(facts: Sequence[Fact], pairs: int) -> dict[Fact, float]:
    """How many standard errors make each fact's difference real, among so many pairs of variants.

    The few facts about who wins share half of the false alarms, so that a large cast cannot hide them.
    """
    of_who_wins = [fact for fact in facts if fact.group in _OF_WHO_WINS]
    families = list(filter(None, (of_who_wins, [fact for fact in facts if fact.group not in _OF_WHO_WINS])))
    found: dict[Fact, float] = {}
    for family in families:
        share = _FALSE_ALARMS / len(families) / len(family) / pairs
        found |= dict.fromkeys(family, NormalDist().inv_cdf(1 - share / 2))
    return found


def _facts_in(forecasts: Sequence[Forecast]) -> list[Fact]:
    facts = {
        fact: None for one in forecasts for fact in (*one.counts, *one.spreads) if fact.group != "refusals"
    }
    names = {name: place for place, name in enumerate(dict.fromkeys(fact[:2] for fact in facts))}
    return sorted(facts, key=lambda fact: (GROUPS.index(fact.group), names[fact[:2]]))
