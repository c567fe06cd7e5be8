"""`d20`: a twenty-sided die plus bonuses, where a natural 20 or 1 decides by itself."""

from collections.abc import Mapping
from typing import ClassVar

from ....events import RollEvent
from ....events.rolls import Critical
from ...commands import Command, Help, Test
from ..initiative import Initiative
from ..kind import Kind
from ..rolling import test
from ..rule_set import Rule, RuleSet
from ..single import Single
from ..table import Table
from .cooperation import cooperate
from .opposed import Opposed
from .series import Series
from .timed import Timed


class D20(RuleSet):
    name = "d20"
    sides = 20
    takes_situation = True
    kinds: ClassVar[Mapping[str, Kind]] = {
        kind.name: kind for kind in (Single(), Opposed(), Series(), Timed(), Initiative())
    }
    commands: ClassVar[Mapping[type[Command], Rule]] = {Test: test, Help: cooperate}

    def critical(self, face: int, sides: int) -> Critical | None:
        """D1."""
        return "high" if face == 20 else "low" if face == 1 else None

    def succeeds(self, table: Table, roll: RollEvent, nd: int) -> bool:
        """D1."""
        return super().succeeds(table, roll, nd) if roll.critical is None else roll.critical == "high"
