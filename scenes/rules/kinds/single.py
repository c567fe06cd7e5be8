"""`single`: one character, one roll."""

from ....events import Standing
from ..engine.kind import Contribution, Kind, NoFields, Progress, tallied


class Single(Kind[NoFields, Standing]):
    name = "single"
    most = 1

    def advance(self, standing: Standing, made: Contribution[NoFields]) -> Progress[Standing]:
        return Progress(tallied(standing, success=made.succeeded), "success" if made.succeeded else "failure")
