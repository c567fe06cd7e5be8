"""Searching for the value that meets a goal, with as few variants and runs as will do."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from itertools import pairwise
from math import ceil, isfinite, log
from typing import Any, NamedTuple

from ...text.names import name_key
from ..commands import Open
from ..fields.types import MAX_NUMBER, keyword
from ..refusals import Refused, misspelt
from .facts import UNDECIDED, Fact
from .forecast import Forecast
from .playing import RunSimulator
from .script import NoForecast, Script
from .solution import Goal, Solution, Trial, all_alike

MAX_TRIALS = 60
_FEWEST_RUNS = 200
_PLAINLY = 0.9999
"""The confidence with which a value must miss the goal for its runs to stop early."""
_STRIDES_TO_TELL_APART = (1, 2, 4, 8)
_FLAT_COUNT, _FLAT_DISTANCE = 40, 100
"""How far a search with no range goes while the figure does not move. A large cast is slow to play."""

Player = Callable[[], Generator[Forecast]]
"""Plays all the runs of one variant from the first, and yields the forecast so far from time to time."""


def goal_in(script: Script, forecast: Forecast, path: str, value: float) -> Goal:
    """The goal at a path of the JSON. The first forecast shows what there is to count."""
    facts = [*forecast.counts, *forecast.spreads, *_possible(script, forecast)]
    known = {fact.path: fact for fact in facts if fact.group != "refusals"}
    fact = next((fact for one, fact in known.items() if name_key(one) == name_key(path)), None)
    if fact is None:
        for refused, cause in forecast.refusals.items():
            if cause.code == "nothing-to-carry-from":
                raise NoForecast("goal-needs-campaign", name=path[:200])
            if forecast.counts[refused] == forecast.runs:
                raise NoForecast("goal-after-refusal", name=path[:200], place=refused.name, cause=cause)
        if name_key(path).startswith("sides.") and not forecast.rounds:
            raise NoForecast("goal-needs-fight", name=path[:200])
        raise NoForecast("no-such-goal", **misspelt(path, known))
    if not (isfinite(value) and 0 <= value <= (MAX_NUMBER if fact.is_amount else 1)):
        raise NoForecast("bad-mean" if fact.is_amount else "bad-chance", name=fact.path, value=f"{value:g}")
    return Goal(fact, value)


def _possible(script: Script, forecast: Forecast) -> Iterator[Fact]:
    """What a forecast lists only if it happened, and another value may bring about."""
    state, steps = RunSimulator(script).table.state, script.planned()
    opened = [step.command for step in steps if isinstance(step.command, Open)]
    for challenge in (*state.open_challenges, *opened):
        if (kind := script.rules.kind_named.get(keyword(challenge.kind))) is not None:
            yield from (Fact("challenges", challenge.id, one) for one in (*kind.outcomes, "open"))
            yield from (Fact("winners", challenge.id, who) for who in state.cast)
    yield from (Fact("skipped", str(step.place)) for step in steps if step.place)
    yield from [UNDECIDED] if forecast.rounds else ()


class Numbers(NamedTuple):
    """The whole numbers to search among."""

    start: int
    within: range | None
    is_count: bool


class Solver:
    def __init__(
        self,
        path: str,
        script_of: Callable[[Any], Script],
        player_of: Callable[[Script], Player],
        read_goal: Callable[[Script, Forecast], Goal],
        runs: int,
        progress: Callable[[Solution, Trial], object] | None,
    ) -> None:
        self._path, self._script_of, self._player_of = path, script_of, player_of
        self._read_goal, self._runs, self._progress = read_goal, runs, progress
        self._goal: Goal | None = None
        self._values: Sequence[Any] | None = None
        self._start = 0
        # Each of these goes by the number, or by a value's index in its list.
        self._scripts: dict[int, Script] = {}
        self._trials: dict[int, Trial] = {}
        self._cut_short: dict[int, Player] = {}

    def among(self, values: Sequence[Any]) -> Solution:
        """Play each of some values, which need be in no order."""
        self._values, self._scripts = values, dict(enumerate(map(self._script_of, values)))
        for index in self._scripts:
            self._play(index)
        self._settle()
        return self._solution()

    def search(self, numbers: Numbers) -> Solution:
        """Widen from the start until the goal lies between two numbers, and then close in on it."""
        self._numbers, self._start, within = numbers, numbers.start, numbers.within
        self._limits = [-MAX_NUMBER, MAX_NUMBER] if within is None else [within[0], within[-1]]
        for number in {numbers.start, *(self._limits if within else ())}:
            self._scripts[number] = self._script_of(number)
        self._play(numbers.start)
        while len(self._trials) < MAX_TRIALS:
            if (number := self._next_number()) is None:
                if not self._settle():
                    break
            else:
                self._play(number)
        self._settle()
        return self._solution()

    # Playing

    def _play(self, key: int, *, in_full: bool = False) -> None:
        script = self._scripts[key]
        player = self._cut_short.pop(key, None) or self._player_of(script)
        value, known = key if self._values is None else self._values[key], self._trials.get(key)
        with closing(player()) as forecasts:
            for forecast in forecasts:
                try:
                    self._goal = self._goal or self._read_goal(script, forecast)
                except NoForecast:
                    if forecast.runs >= min(_FEWEST_RUNS, self._runs):
                        raise
                    continue  # The first few runs may all have passed over what is counted.
                trial = Trial(value, forecast, self._goal)
                if known is None or forecast.runs > known.forecast.runs:
                    self._trials[key] = trial
                if self._progress is not None:
                    self._progress(self._solution(is_finished=False), trial)
                # Later than this, playing it again as a neighbour would cost more than stopping saves.
                is_early = _FEWEST_RUNS <= forecast.runs <= self._runs // 3
                if is_early and not in_full and trial.least_miss(_PLAINLY) > 0:
                    self._cut_short[key] = player
                    return

    def _settle(self) -> bool:
        """Give all their runs to the values that the answer rests on. True if any of them lacked some."""
        was_short = False
        while short := [key for key in self._decisive() if key in self._cut_short]:
            self._play(short[0], in_full=True)
            was_short = True
        return was_short

    def _decisive(self) -> list[int]:
        """The nearest value and its rivals. Its other neighbours are known well enough to be no better."""
        nearest = self._trials[key := self._nearest()]
        if self._values is None and not self._crossings() and nearest.least_miss() > 0:
            return [key]
        return [key, *(other for other, trial in self._trials.items() if trial.may_be_as_near(nearest))]

    def _solution(self, *, is_finished: bool = True) -> Solution:
        trials = [self._trials[key] for key in sorted(self._trials)]
        nearest = self._trials[self._nearest()]
        return Solution(self._path, nearest.goal, trials, nearest, self._values is not None, is_finished)

    def _nearest(self) -> int:
        """Of values that are equally near, one at which the figure crosses the goal comes first."""
        edges = {key for pair in self._crossings() for key in pair}
        return min(
            self._trials, key=lambda key: (self._trials[key].miss, key not in edges, abs(key - self._start))
        )

    def _crossings(self) -> list[tuple[int, int]]:
        trials = self._trials
        return [(a, b) for a, b in pairwise(sorted(trials)) if trials[a].is_over != trials[b].is_over]

    # Choosing the next number

    def _next_number(self) -> int | None:
        if not (crossings := self._crossings()):
            choices = self._wider(), self._around_peak()
        else:
            choices = self._closer(*min(crossings, key=lambda pair: pair[1] - pair[0])), self._neighbours()
        for numbers in choices:
            for number in numbers:
                if (legal := self._legal(number)) not in self._trials:
                    return legal
        return None

    def _legal(self, number: int) -> int:
        """A number, or else the last on the way there that the rules allow, which becomes a limit."""
        number = min(max(number, self._limits[0]), self._limits[1])
        if self._is_allowed(number):
            return number
        good, bad = min(self._trials, key=lambda key: abs(key - number)), number
        while abs(bad - good) > 1:
            middle = (good + bad) // 2
            good, bad = (middle, bad) if self._is_allowed(middle) else (good, middle)
        self._limits[bad > good] = good
        return good

    def _is_allowed(self, number: int) -> bool:
        try:
            self._scripts[number] = self._scripts.get(number) or self._script_of(number)
        except Refused:
            return False
        return True

    def _wider(self) -> Iterator[int]:
        """A number past each end that is not plainly the wrong way, the likelier end first."""
        keys, nearest = sorted(self._trials), self._trials[self._nearest()]
        ends = [(keys[0], keys[:2][-1], -1), (keys[-1], keys[-2:][0], 1)]
        for end, inner, sign in sorted(ends, key=lambda one: abs(one[0] - self._start)):
            trial, before = self._trials[end], self._trials[inner]
            if trial.may_be_as_near(nearest) and not (all_alike([trial, before]) and self._is_far(end)):
                yield end + sign * self._stride(end, inner, keys[-1] - keys[0])

    def _is_far(self, number: int) -> bool:
        if self._numbers.within is not None:
            return False
        if self._numbers.is_count:
            return number >= max(_FLAT_COUNT, 2 * self._start)
        return abs(number - self._start) >= max(_FLAT_DISTANCE, 4 * abs(self._start))

    def _stride(self, end: int, inner: int, span: int) -> int:
        """How far to go past an end: to where its slope leads, but never much further than so far."""
        if not span:
            return max(1, abs(end) // 4)
        longest = max(1, min(end, 2 * span)) if self._numbers.is_count else 3 * span
        if all_alike([self._trials[end], self._trials[inner]]):
            return longest
        return min(longest, max(ceil(abs(self._crossing(inner, end) - end)), span // 3, 1))

    def _crossing(self, a: int, b: int) -> float:
        """Where the line through two trials meets the goal. Chances go as log odds, which bend less."""
        goal = self._trials[a].goal

        def height(figure: float) -> float:
            return figure if goal.fact.is_amount else log((figure + 0.002) / (1.002 - figure))

        at_a, at_b = height(self._trials[a].estimate), height(self._trials[b].estimate)
        return a + (b - a) * (height(goal.value) - at_a) / (at_b - at_a)

    def _closer(self, low: int, high: int) -> Iterator[int]:
        """A number between two. Staying off the ends makes the gap shrink even if the guess is poor."""
        if high - low > 1:
            margin = max(1, (high - low) // 8)
            yield min(max(round(self._crossing(low, high)), low + margin), high - margin)

    def _neighbours(self) -> Iterator[int]:
        """The numbers on each side of the nearest, up to one that the runs can tell from it."""
        nearest = self._trials[key := self._nearest()]
        for sign in (-1, 1):
            for stride in _STRIDES_TO_TELL_APART:
                beyond = [other for other in self._trials if 0 < (other - key) * sign <= stride]
                if not all(self._trials[other].may_be_as_near(nearest) for other in beyond):
                    break
                yield key + sign * stride

    def _around_peak(self) -> Iterator[int]:
        """Where the figure turns back short of the goal, the numbers halfway to the trials on each side."""
        keys, key = sorted(self._trials), self._nearest()
        if not any(self._trials[end].may_be_as_near(self._trials[key]) for end in (keys[0], keys[-1])):
            at = keys.index(key)
            yield from ((key + other) // 2 for other in (keys[at - 1], keys[at + 1]))
