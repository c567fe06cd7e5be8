"""A `timed` test, which asks how long the work takes (D4)."""

from collections.abc import Iterator

from ....events import Opened, Standing
from ...fields.types import Name, Positive, Written
from ...refusals import Refused
from ..engine.kind import WORDS, Clock, Contribution, Kind, Progress, Shape, Track
from ..engine.stage import Stage, known


class Timing(Written):
    successes: Positive
    interval: Positive
    deadline: Positive | None = None
    unit: Name | None = None

    def leaves_no_time(self, elapsed: int) -> bool:
        return self.deadline is not None and elapsed + self.interval > self.deadline


class Timed(Kind[Timing, Standing]):
    name = "timed"
    rule = "D4"
    most = 1

    def check(self, stage: Stage, terms: Opened, settings: Timing) -> Timing:
        if settings.leaves_no_time(0):
            raise Refused(WORDS("interval-too-long", interval=settings.interval, deadline=settings.deadline))
        return settings

    def start(self, terms: Opened, settings: Timing) -> Standing:
        return Standing(terms.who, elapsed=0)

    def advance(self, standing: Standing, made: Contribution[Timing]) -> Progress[Standing]:
        settings, success = made.settings, made.succeeded
        gained = {"high": 2, "low": -1, None: int(success)}[made.roll.critical]
        successes, elapsed = max(0, standing.successes + gained), known(standing.elapsed) + settings.interval
        standing = Standing(standing.waiting, successes, standing.failures + (not success), elapsed=elapsed)
        if successes >= settings.successes:
            return Progress(standing, "success")
        return Progress(standing, "failure" if settings.leaves_no_time(elapsed) else None)

    def describe(self, settings: Timing) -> tuple[()]:
        return ()

    def show(self, standing: Standing, settings: Timing) -> Iterator[Shape]:
        yield Track("successes", standing.successes, settings.successes)
        yield Clock(standing.elapsed or 0, settings.interval, settings.deadline, settings.unit)
