"""The results of many runs of a scene."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import accumulate
from math import sqrt
from statistics import NormalDist
from typing import Any, NamedTuple, TypeVar

from ..odds.answers import wilson
from ..refusals import Refused
from .facts import ROUNDS, UNDECIDED, Fact, Group
from .slow_path import SlowPath

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Spread:
    """The distribution of an amount, over the runs that had it."""

    counts: dict[int, int]
    """The number of runs with each value, lowest value first."""

    @property
    def runs(self) -> int:
        return sum(self.counts.values())

    @property
    def mean(self) -> float:
        return sum(value * count for value, count in self.counts.items()) / self.runs

    def interval(self, confidence: float = 0.95) -> tuple[float, float]:
        """The confidence interval of the mean."""
        mean, runs = self.mean, self.runs
        variance = sum((value - mean) ** 2 * count for value, count in self.counts.items()) / max(1, runs - 1)
        half = NormalDist().inv_cdf((1 + confidence) / 2) * sqrt(variance / runs)
        return mean - half, mean + half

    def percentile(self, percent: float) -> int:
        """The least value that this many in a hundred runs do not pass."""
        running = list(accumulate(self.counts.values()))
        return list(self.counts)[bisect_left(running, self.runs * percent / 100)]

    def data(self) -> dict[str, Any]:
        counts = {str(value): count for value, count in self.counts.items()}
        return {"mean": self.mean, "interval": self.interval(), "runs": self.runs, "counts": counts}


class Member(NamedTuple):
    """A character as their sheet has them, which gives their figures a scale."""

    side: str
    player: str | None
    health: int | None
    """The most health that the character can have."""
    resources: dict[str, int]
    """The most that the character can have of each other resource."""
    abilities: tuple[str, ...]
    """The names of the character's attacks, abilities and reactions."""


@dataclass(frozen=True, slots=True)
class Forecast:
    """How often each thing happened. The tables count runs, and leave out what never happened."""

    runs: int
    seed: str
    counts: dict[Fact, int]
    """Everything that was counted, in the order of the scene."""
    spreads: dict[Fact, Spread]
    refusals: dict[Fact, Refused]
    """The first refusal with each code, at each step."""
    unused: dict[str, list[str]]
    """The abilities that a `fight` leaves out, of each character who has no plan (P12)."""
    never_used: dict[str, list[str]]
    """What each character who has a plan did not use in any run, by itself or as a part."""
    cast: dict[str, Member]
    """The characters who have figures here, in the order of the scene."""
    slow: dict[SlowPath, int] = field(default_factory=dict[SlowPath, int], compare=False)
    """How many runs were played one at a time, wholly or in part, by the reason."""

    @property
    def challenges(self) -> dict[str, dict[str, int]]:
        """The outcomes of each challenge. One that was left unfinished counts as `open`."""
        return _nested(self.counts, "challenges")

    @property
    def winners(self) -> dict[str, dict[str, int]]:
        return _nested(self.counts, "winners")

    @property
    def fights(self) -> dict[int, dict[str, int]]:
        """How often each side won each `fight`, by its place from 1. Empty unless there are several."""
        return {int(place): sides for place, sides in _nested(self.counts, "fights").items()}

    @property
    def sides(self) -> dict[str, int]:
        """How often each side won the last `fight`."""
        return _flat(self.counts, "sides")

    @property
    def undecided(self) -> int:
        """The runs whose last `fight` stopped with no winner."""
        return self.counts.get(UNDECIDED, 0)

    @property
    def down(self) -> dict[str, int]:
        """How often each character is down at the end."""
        return _flat(self.counts, "down")

    @property
    def dead(self) -> dict[str, int]:
        """How often each character who makes death saves is dead at the end."""
        return _flat(self.counts, "dead")

    @property
    def skipped(self) -> dict[int, int]:
        """The runs in which a step was refused and passed over, by its place from 1."""
        return {int(place): count for place, count in _flat(self.counts, "skipped").items()}

    @property
    def rounds(self) -> Spread | None:
        """The number of rounds that the last `fight` took."""
        return self.spreads.get(ROUNDS)

    @property
    def health(self) -> dict[str, Spread]:
        """The health that each character has left at the end."""
        return _flat(self.spreads, "health")

    @property
    def dealt(self) -> dict[str, Spread]:
        """The damage that each character dealt, with that of the conditions which they gave."""
        return _flat(self.spreads, "dealt")

    @property
    def taken(self) -> dict[str, Spread]:
        """The damage that each character took, whether or not they had that much health left."""
        return _flat(self.spreads, "taken")

    @property
    def used(self) -> dict[str, dict[str, Spread]]:
        """How many times each character used each of their attacks, abilities and reactions."""
        return _nested(self.spreads, "used")

    @property
    def left(self) -> dict[str, dict[str, Spread]]:
        """What each character has left at the end of each resource but health."""
        return _nested(self.spreads, "left")

    def interval(self, count: int, confidence: float = 0.95) -> tuple[float, float]:
        """The chance of what happened `count` times, as a Wilson interval."""
        return wilson(count, self.runs, confidence)

    def data(self) -> dict[str, Any]:
        intervals = {fact: self.interval(count) for fact, count in self.counts.items() if count}
        amounts = {fact: spread.data() for fact, spread in self.spreads.items()}
        refusals = [
            {"step": int(fact.name), "runs": self.counts[fact], **refusal.data()}
            for fact, refusal in self.refusals.items()
        ]
        return {
            "runs": self.runs,
            "seed": self.seed,
            **_tables(self.counts),
            "undecided": self.undecided,
            "rounds": amounts.get(ROUNDS),
            **{group: _flat(amounts, group) for group in ("health", "dealt", "taken")},
            **{group: _nested(amounts, group) for group in ("used", "left")},
            "refusals": refusals,
            "unused": self.unused,
            "slow_path": [why.data(runs) for why, runs in self.slow.items()],
            "never_used": self.never_used,
            "cast": {who: member._asdict() for who, member in self.cast.items()},
            "intervals": {**_tables(intervals), "undecided": self.interval(self.undecided)},
        }


def _tables(values: Mapping[Fact, object]) -> dict[str, object]:
    nested = {group: _nested(values, group) for group in ("challenges", "winners", "fights")}
    return {**nested, **{group: _flat(values, group) for group in ("sides", "down", "dead", "skipped")}}


def _flat(values: Mapping[Fact, T], group: Group) -> dict[str, T]:
    return {fact.name: value for fact, value in values.items() if fact.group == group and value}


def _nested(values: Mapping[Fact, T], group: Group) -> dict[str, dict[str, T]]:
    tables: dict[str, dict[str, T]] = {}
    for fact, value in values.items():
        if fact.group == group and value:
            tables.setdefault(fact.name, {})[fact.detail] = value
    return tables
