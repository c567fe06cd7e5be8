"""What a question is answered with."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from math import sqrt
from statistics import NormalDist
from typing import Any, Generic, NamedTuple, TypeVar

from ..rules.finish import MAX_ROLLS
from .budget import CutOff, NoOdds

N = TypeVar("N", int, Fraction)


class Ending(NamedTuple):
    outcome: str
    winner: str | None = None
    stop: str | None = None
    """Why `finish` left the challenge open."""
    total: int | None = None
    """What a formula came to."""


AT_THE_LIMIT = Ending("open", stop="")


@dataclass(frozen=True, slots=True)
class Fate(Generic[N]):
    """What a step does to one character."""

    mean: float
    """The damage that they are dealt, on average."""
    healed: float
    """The health that they gain, on average."""
    down: N | None
    """The chance, or in an estimate the count, that they are down afterwards, if they have health."""


@dataclass(frozen=True, slots=True)
class Odds:
    """Exact chances. What cannot happen is left out."""

    outcomes: dict[str, Fraction]
    """The chance of each outcome, best first. `open` means that `finish` stops before the challenge ends.
    A step with consequences has the outcomes of its first test or save, after any reaction to it.
    Where there is no test, the outcomes are the `totals`, or else what is `healed`, as text."""
    winners: dict[str, Fraction]
    """Who wins, or goes first in an initiative."""
    rolls: float
    """How many rolls the step makes, on average."""
    stops: tuple[str, ...] = ()
    """A sentence for each reason why `finish` may stop."""
    totals: dict[int, Fraction] = field(default_factory=dict[int, Fraction])
    """What a formula comes to, lowest first. With a `target` it is the damage dealt, and a miss deals 0."""
    target: str | None = None
    down: Fraction | None = None
    """The chance that the target is down afterwards, if they have health."""
    cut_off: CutOff | None = None
    healed: dict[int, Fraction] = field(default_factory=dict[int, Fraction])
    """The health that the target gains, lowest first, if they can gain any."""
    fates: dict[str, Fate[Fraction]] = field(default_factory=dict[str, Fate[Fraction]])
    """What happens to each target, and to anyone else who may be hurt or healed."""
    cancelled: Fraction | None = None
    """The chance that the first roll is a hit which a reaction leaves without consequences."""
    assumed: tuple[str, ...] = ()
    """A sentence for each choice that was made in someone's place."""
    saver: str | None = None
    """Whose save the `outcomes` are of, if they are a save's."""
    within: dict[int, Fraction] = field(default_factory=dict[int, Fraction])
    """For a clock, the chance that so many rolls or fewer fill it, until that is 95% or more."""

    @property
    def mean(self) -> Fraction:
        """The mean of the `totals`."""
        return sum((total * chance for total, chance in self.totals.items()), Fraction())

    def data(self) -> dict[str, Any]:
        """The odds as JSON data, with each chance as the text of a fraction."""
        tables = {
            key: {str(one): str(chance) for one, chance in table.items()} for key, table in _tables(self)
        }
        more = {
            "mean": float(self.mean) if self.totals else None,
            "target": self.target,
            "down": None if self.down is None else str(self.down),
            "cut_off": self.cut_off and self.cut_off._asdict(),
            "within": {str(rolls): str(chance) for rolls, chance in self.within.items()} or None,
        }
        return tables | {"rolls": self.rolls} | _given(more) | _consequences(self, str)


@dataclass(frozen=True, slots=True)
class Estimate:
    """What came of taking a step many times. The fields are those of `Odds`, with counts for chances."""

    runs: int
    seed: str
    outcomes: dict[str, int]
    winners: dict[str, int]
    rolls: float
    stops: tuple[str, ...] = ()
    totals: dict[int, int] = field(default_factory=dict[int, int])
    target: str | None = None
    down: int | None = None
    healed: dict[int, int] = field(default_factory=dict[int, int])
    fates: dict[str, Fate[int]] = field(default_factory=dict[str, Fate[int]])
    cancelled: int | None = None
    assumed: tuple[str, ...] = ()
    saver: str | None = None

    @property
    def mean(self) -> float:
        return sum(total * count for total, count in self.totals.items()) / self.runs

    def data(self) -> dict[str, Any]:
        """The estimate as JSON data."""
        tables = dict(_tables(self))
        intervals: dict[str, object] = {
            key: {one: self.interval(count) for one, count in table.items()} for key, table in tables.items()
        }
        intervals |= {} if self.down is None else {"down": self.interval(self.down)}
        more = {"mean": self.mean if self.totals else None, "target": self.target, "down": self.down}
        return (
            tables
            | {"intervals": intervals, "rolls": self.rolls, "runs": self.runs, "seed": self.seed}
            | _given(more)
            | _consequences(self, int)
        )

    def interval(self, count: int, confidence: float = 0.95) -> tuple[float, float]:
        """The Wilson interval for the chance of something that happened `count` times."""
        return wilson(count, self.runs, confidence)


def _tables(answer: Odds | Estimate) -> list[tuple[str, dict[Any, Any]]]:
    dealt = {} if answer.target is None else answer.totals
    tables = (
        ("outcomes", answer.outcomes),
        ("winners", answer.winners),
        ("dealt", dealt),
        ("healed", answer.healed),
    )
    return [(key, table) for key, table in tables if table]


def _consequences(answer: Odds | Estimate, written: Callable[[Any], object]) -> dict[str, object]:
    fates = {
        who: _given(
            {"mean": one.mean, "healed": one.healed, "down": None if one.down is None else written(one.down)}
        )
        for who, one in answer.fates.items()
    }
    cancelled = answer.cancelled and written(answer.cancelled)
    assumed = list(answer.assumed) or None
    return _given({"saver": answer.saver, "fates": fates or None, "cancelled": cancelled, "assumed": assumed})


def _given(fields: Mapping[str, object]) -> dict[str, object]:
    return {key: value for key, value in fields.items() if value is not None}


def summed_up(
    endings: Mapping[Ending, N], ranked: Iterable[str], participants: Sequence[str]
) -> dict[str, Any]:
    """The fields that `Odds` and `Estimate` share, from the chance or the count of each ending."""
    outcomes: dict[str, N] = {}
    winners: dict[str, N] = {}
    totals: dict[int, N] = {}
    stops: set[str] = set()
    for (outcome, winner, stop, total), amount in endings.items():
        if amount:
            _add(outcomes, outcome, amount)
            if winner is not None:
                _add(winners, winner, amount)
            if total is not None:
                _add(totals, total, amount)
            if stop is not None:
                stops.add(stop or str(NoOdds.words("stop-limit", limit=MAX_ROLLS)))
    order = (*ranked, *map(str, sorted(totals)), *outcomes)
    return {
        "totals": dict(sorted(totals.items())),
        "outcomes": {outcome: outcomes[outcome] for outcome in order if outcome in outcomes},
        "winners": {who: winners[who] for who in participants if who in winners},
        "stops": tuple(sorted(stops)),
    }


def _add(sums: dict[Any, N], key: object, amount: N) -> None:
    sums[key] = sums[key] + amount if key in sums else amount


def wilson(count: int, runs: int, confidence: float = 0.95) -> tuple[float, float]:
    z = NormalDist().inv_cdf((1 + confidence) / 2)
    middle = (count + z * z / 2) / (runs + z * z)
    half = z * sqrt(count * (runs - count) / runs + z * z / 4) / (runs + z * z)
    return 0.0 if count == 0 else middle - half, 1.0 if count == runs else middle + half
