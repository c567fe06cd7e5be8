"""D4: a `timed` test, which asks how long the work takes."""

from collections.abc import Mapping
from typing import ClassVar

from ....events import Opened, Standing
from ....projections import Challenge
from ...refusals import Refused
from ..kind import REQUIRED, Kind, Progress, Rolls, succeeded
from ..table import Table, known


class Timed(Kind):
    name = "timed"
    most = 1
    settings: ClassVar[Mapping[str, object]] = {
        "successes": REQUIRED,
        "interval": REQUIRED,
        "deadline": None,
        "unit": None,
    }

    def start(self, table: Table, terms: Opened) -> Standing:
        if _out_of_time(terms, 0):
            raise Refused("interval-too-long", interval=terms.interval, deadline=terms.deadline)
        return Standing(terms.who, elapsed=0)

    def advance(
        self, table: Table, challenge: Challenge, standing: Standing, who: str, rolls: Rolls
    ) -> Progress:
        terms, success = challenge.terms, succeeded(rolls[who])
        gained = {"high": 2, "low": -1, None: int(success)}[rolls[who].critical]
        successes, elapsed = (
            max(0, standing.successes + gained),
            known(standing.elapsed) + known(terms.interval),
        )
        standing = Standing(terms.who, successes, standing.failures + (not success), elapsed=elapsed)
        if successes >= known(terms.successes):
            return Progress(standing, "success")
        return Progress(standing, "failure" if _out_of_time(terms, elapsed) else None)


def _out_of_time(terms: Opened, elapsed: int) -> bool:
    return terms.deadline is not None and elapsed + known(terms.interval) > terms.deadline
