"""What every model can do."""

from fractions import Fraction
from typing import NamedTuple, Protocol

from ..answers import Ending
from ..budget import Budget


class Solution(NamedTuple):
    chances: dict[Ending, Fraction]
    rolls: float


class Model(Protocol):
    def solve(self, budget: Budget) -> Solution: ...
