"""The value that brings a chance or a mean nearest to a goal, and how sure that is."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Literal, NamedTuple

from .facts import Fact
from .forecast import Forecast

Verdict = Literal["met", "between", "out-of-reach", "no-difference", "unfinished"]


class Goal(NamedTuple):
    fact: Fact
    value: float
    """A chance from 0 to 1, or the mean of an amount."""


@dataclass(frozen=True, slots=True)
class Trial:
    """One value that was played. A value that is plainly far from the goal gets fewer runs."""

    value: Any
    forecast: Forecast
    goal: Goal

    @property
    def estimate(self) -> float:
        """The chance or the mean. An amount that no run had counts as 0."""
        fact, forecast = self.goal.fact, self.forecast
        if not fact.is_amount:
            return forecast.counts.get(fact, 0) / forecast.runs
        return forecast.spreads[fact].mean if fact in forecast.spreads else 0.0

    def interval(self, confidence: float = 0.95) -> tuple[float, float]:
        fact, forecast = self.goal.fact, self.forecast
        if not fact.is_amount:
            return forecast.interval(forecast.counts.get(fact, 0), confidence)
        return forecast.spreads[fact].interval(confidence) if fact in forecast.spreads else (0.0, 0.0)

    @property
    def miss(self) -> float:
        """How far the estimate is from the goal."""
        return abs(self.estimate - self.goal.value)

    @property
    def is_over(self) -> bool:
        """True on the upper side of the goal. Nothing is under 0, so there the goal is on the lower side."""
        return self.estimate >= self.goal.value and self.estimate > 0

    def least_miss(self, confidence: float = 0.95) -> float:
        """How near to the goal the true figure may be."""
        low, high = self.interval(confidence)
        return max(0.0, min(low, self.estimate) - self.goal.value, self.goal.value - max(high, self.estimate))

    def may_be_as_near(self, other: "Trial") -> bool:
        return self.least_miss() <= max(abs(end - self.goal.value) for end in other.interval())

    def is_above(self, other: "Trial") -> bool:
        """True if the figure is higher than another's by more than chance."""
        return self.interval()[0] > other.interval()[1]

    def data(self) -> dict[str, Any]:
        runs = self.forecast.runs
        return {"value": self.value, "estimate": self.estimate, "interval": self.interval(), "runs": runs}


def all_alike(trials: Sequence[Trial]) -> bool:
    return max(one.interval()[0] for one in trials) <= min(one.interval()[1] for one in trials)


@dataclass(frozen=True, slots=True)
class Solution:
    path: str
    goal: Goal
    trials: list[Trial]
    """Every value that was played: whole numbers from the lowest, or a list's values in its order."""
    nearest: Trial
    is_list: bool
    is_finished: bool = True

    @property
    def verdict(self) -> Verdict:
        """`met` if the nearest value's interval holds the goal, and `between` if values lie on both sides."""
        trials, is_met = self.trials, self.nearest.least_miss() == 0
        if not self.is_finished:
            return "unfinished"
        if trials[1:] and (len({one.estimate for one in trials}) == 1 or (all_alike(trials) and not is_met)):
            return "no-difference"
        return "met" if is_met else "between" if len({one.is_over for one in trials}) > 1 else "out-of-reach"

    @property
    def value(self) -> Any:
        """The value whose figure is nearest to the goal, or None if the value makes no difference."""
        return None if self.verdict == "no-difference" else self.nearest.value

    @property
    def alike(self) -> list[Any]:
        """The values that may be as near to the goal as the nearest, for all that these runs can tell."""
        return [one.value for one in self.trials if one.may_be_as_near(self.nearest)]

    @property
    def is_one_way(self) -> bool:
        """False if the figure both rises and falls as the number grows, so that another may do as well."""
        pairs = [] if self.is_list else list(combinations(self.trials, 2))
        return not (any(a.is_above(b) for a, b in pairs) and any(b.is_above(a) for a, b in pairs))

    def data(self) -> dict[str, Any]:
        return {
            "path": self.path,
            "for": self.goal.fact.path,
            "goal": self.goal.value,
            "verdict": self.verdict,
            **self.nearest.data(),
            "value": self.value,
            "seed": self.nearest.forecast.seed,
            "alike": self.alike,
            "one_way": self.is_one_way,
            "trials": [one.data() for one in self.trials],
            "forecast": self.nearest.forecast.data(),
        }
