"""A `clock`, whose segments anyone's rolls fill, and which the game master can move by hand (G7)."""

from collections.abc import Iterator

from msgspec.structs import replace

from ....events import Standing
from ...fields.types import Positive, Written
from ...refusals import Refused
from ..engine.kind import WORDS, Contribution, Kind, Progress, Track
from ..engine.stage import known


class Segments(Written):
    segments: Positive


class SegmentClock(Kind[Segments, Standing]):
    """The standing's `successes` are the segments that are filled."""

    name = "clock"
    rule = "G7"
    subject = "kind.segment-clock"
    fewest = 0
    takes_ticks = True
    open_to_all = True

    def advance(self, standing: Standing, made: Contribution[Segments]) -> Progress[Standing]:
        worth = made.outcomes[known(made.roll.outcome)]
        return _filled(standing, made.settings, max(0, worth))

    def ticked(self, standing: Standing, settings: Segments, by: int) -> Progress[Standing]:
        if standing.successes + by < 0:
            raise Refused(WORDS("too-few-segments", count=standing.successes))
        return _filled(standing, settings, by)

    def describe(self, settings: Segments) -> tuple[()]:
        return ()

    def show(self, standing: Standing, settings: Segments) -> Iterator[Track]:
        yield Track("segments", standing.successes, settings.segments)


def _filled(standing: Standing, settings: Segments, by: int) -> Progress[Standing]:
    filled = min(settings.segments, standing.successes + by)
    return Progress(replace(standing, successes=filled), "success" if filled == settings.segments else None)
