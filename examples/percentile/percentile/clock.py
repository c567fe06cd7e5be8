"""A `clock`, whose segments fill faster with better rolls (U2)."""

from collections.abc import Iterator

from scenelog.events import Standing
from scenelog.scenes.rules import Contribution, Kind, Positive, Progress, Shape, Track, Written

_FILLS = {"success": 1, "hard": 2, "extreme": 3}


class Dial(Written):
    segments: Positive


class Filled(Standing, frozen=True):
    filled: int = 0


class ProgressClock(Kind[Dial, Filled]):
    name = "clock"
    rule = "U2"
    most = 1

    def advance(self, standing: Filled, made: Contribution[Dial]) -> Progress[Filled]:
        outcome, segments = made.roll.outcome or "", made.settings.segments
        if outcome == "fumble":
            return Progress(standing, "failure")
        filled = min(segments, standing.filled + _FILLS.get(outcome, 0))
        return Progress(Filled(standing.waiting, filled=filled), "success" if filled == segments else None)

    def show(self, standing: Filled, settings: Dial) -> Iterator[Shape]:
        yield Track("segments", standing.filled, settings.segments)
