"""`single`: one character, one roll, against an ND."""

from ...events import Standing
from ...projections import Challenge
from .kind import Kind, Progress, Rolls, succeeded, tallied
from .table import Table


class Single(Kind):
    name = "single"
    most = 1

    def advance(
        self, table: Table, challenge: Challenge, standing: Standing, who: str, rolls: Rolls
    ) -> Progress:
        success = succeeded(rolls[who])
        return Progress(tallied(standing, success=success), "success" if success else "failure")
