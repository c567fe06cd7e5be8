"""D3: a `series` of opposed exchanges, counted from the protagonist's side."""

from collections.abc import Mapping
from typing import ClassVar

from ....events import Standing
from ....projections import Challenge
from ..kind import REQUIRED, Kind, Progress, Rolls, heard_from, tallied
from ..table import Table, in_clear, known
from .opposed import leaders


class Series(Kind):
    name = "series"
    fewest = 2
    has_nd = False
    settings: ClassVar[Mapping[str, object]] = {"successes": REQUIRED, "tolerated": REQUIRED}

    def advance(
        self, table: Table, challenge: Challenge, standing: Standing, who: str, rolls: Rolls
    ) -> Progress:
        terms, protagonist = challenge.terms, challenge.terms.who[0]
        if who == protagonist and in_clear(rolls[who]).critical == "low":
            return Progress(tallied(standing, success=False), "failure")
        standing = heard_from(standing, who)
        if standing.waiting:
            return Progress(standing)
        successes, failures, ahead = standing.successes, standing.failures, leaders(terms.who, rolls)
        if ahead == [protagonist]:
            successes += 2 if rolls[protagonist].critical == "high" else 1
        elif protagonist not in ahead:
            failures += 1
        standing = Standing(terms.who, successes, failures)
        if successes >= known(terms.successes):
            return Progress(standing, "success")
        return Progress(standing, "failure" if failures > known(terms.tolerated) else None)
