"""The facts of a batch of runs, and the running totals that batches add up to."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from operator import add
from typing import Any, NamedTuple, Self, cast

import numpy as np

from .facts import Fact, Group
from .lanes.columns import Ints, greatest, least
from .slow_path import SlowPath

_SECONDS_AN_EVENT, _SECONDS_A_PLAY = 10e-6, 60e-6
_SECONDS_A_DRAW, _SECONDS_A_VALUE = 40e-9, 5e-9


_UNBOUNDED = ("dealt", "taken")


class RunBatch:
    """The value of each fact in each of `size` runs, from the run `first` on."""

    def __init__(self, first: int, size: int) -> None:
        self.first, self.size = first, size
        self.values: dict[Fact, Ints] = {}
        self.events = self.plays = 0
        self.draws = size
        self.slow: dict[SlowPath, Ints] = {}
        """The runs that the rules play, wholly or in part, by the reason."""

    @property
    def seconds(self) -> float:
        """The work done, estimated from counts so that the limit on work is the same on any machine."""
        in_arrays = self.draws * _SECONDS_A_DRAW + self.size * len(self.values) * _SECONDS_A_VALUE
        return self.seconds_by_the_rules + in_arrays

    @property
    def seconds_by_the_rules(self) -> float:
        return self.events * _SECONDS_AN_EVENT + self.plays * _SECONDS_A_PLAY

    def of(self, fact: Fact) -> Ints:
        if (values := self.values.get(fact)) is None:
            kind = np.int32 if fact.is_amount else np.int8
            values = self.values[fact] = cast("Ints", np.full(self.size, _absent_value(fact), kind))
        return values

    def note(self, runs: Ints, facts: Iterable[tuple[Fact, Any]]) -> None:
        """Note facts of some runs, which are in order. A value is one for them all, or a column."""
        where = (
            slice(runs[0], runs[0] + 1) if len(runs) == 1 else slice(None) if len(runs) == self.size else runs
        )
        for fact, value in facts:
            if fact.group in _UNBOUNDED and np.max(value) >= 2**31:
                self.values[fact] = self.of(fact).astype(np.int64)
            self.of(fact)[where] = value

    def forget(self, runs: Ints, group: Group | None = None) -> None:
        for fact, values in self.values.items():
            if group in (None, fact.group):
                values[runs] = _absent_value(fact)

    def part(self, first: int, size: int) -> "RunBatch":
        """Some of the runs, which share their values with the whole."""
        part, start = RunBatch(first, size), first - self.first
        part.values = {fact: values[start : start + size] for fact, values in self.values.items()}
        part.slow = {
            why: runs[(runs >= start) & (runs < start + size)] - start for why, runs in self.slow.items()
        }
        part.draws = self.draws * size // self.size
        return part


def _absent_value(fact: Fact) -> int:
    return -1 if fact.is_amount else 0


class PairedSums(NamedTuple):
    """Sums of how much a fact changes from one variant to the next, taken run by run."""

    runs: int = 0
    sum: int = 0
    squares: int = 0


@dataclass(slots=True)
class Tally:
    """The totals of one variant. A tally does not grow with the number of runs."""

    runs: int = 0
    counts: dict[Fact, Counter[int]] = field(default_factory=dict[Fact, Counter[int]])
    """In how many runs each fact had each value."""
    first: dict[Fact, int] = field(default_factory=dict[Fact, int])
    """The first run with each kind of refusal."""
    changes: dict[Fact, PairedSums] = field(default_factory=dict[Fact, PairedSums])
    """How each fact differs from the variant before."""
    slow: Counter[SlowPath] = field(default_factory=Counter[SlowPath])
    """How many runs the rules played, by the reason."""

    def add(self, later: Self) -> None:
        self.runs += later.runs
        self.first = later.first | self.first
        self.slow += later.slow
        for fact, counts in later.counts.items():
            self.counts.setdefault(fact, Counter()).update(counts)
        for fact, change in later.changes.items():
            self.changes[fact] = PairedSums(*map(add, self.changes.get(fact, PairedSums()), change))


def tallies_of(batches: Sequence[RunBatch]) -> list[Tally]:
    """A tally for each variant, given a batch of the same runs from each."""
    tallies = list(map(_tally, batches))
    for tally, (before, after) in zip(tallies[1:], pairwise(batches), strict=True):
        for fact in before.values | after.values:
            old, new = before.of(fact), after.of(fact).astype(np.int64)
            by = (new - old)[(old >= 0) & (new >= 0)] if fact.is_amount else new - old
            tally.changes[fact] = PairedSums(len(by), int(by.sum()), int(by @ by.astype(float)))
    return tallies


def _tally(batch: RunBatch) -> Tally:
    tally = Tally(batch.size, slow=+Counter({why: len(runs) for why, runs in batch.slow.items()}))
    for fact, values in batch.values.items():
        if not fact.is_amount:
            tally.counts[fact] = Counter({1: int(np.count_nonzero(values))})
        elif counts := _counted(values):
            tally.counts[fact] = counts
        if fact.group == "refusals" and values.any():
            tally.first[fact] = batch.first + int(values.argmax())
    return tally


def _counted(amounts: Ints) -> Counter[int]:
    """How many runs had each amount. A run that has none has -1."""
    amounts = amounts if least(amounts) >= 0 else amounts[amounts >= 0]
    if len(amounts) and greatest(amounts) < 4 * len(amounts):  # Counting is then quicker than sorting.
        distinct = (every := np.bincount(amounts)).nonzero()[0]
        counts = every.take(distinct)
    else:
        distinct, counts = np.unique(amounts, return_counts=True)
    return Counter(dict(zip(distinct.tolist(), counts.tolist(), strict=True)))
