"""`d10`: a ten-sided die plus bonuses, with no criticals."""

from collections.abc import Mapping
from typing import ClassVar

from ...commands import Command, Test
from ..initiative import Initiative
from ..kind import Kind
from ..rolling import test
from ..rule_set import Rule, RuleSet
from ..single import Single


class D10(RuleSet):
    name = "d10"
    sides = 10
    kinds: ClassVar[Mapping[str, Kind]] = {kind.name: kind for kind in (Single(), Initiative())}
    commands: ClassVar[Mapping[type[Command], Rule]] = {Test: test}
