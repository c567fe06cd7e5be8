"""All that lanes have learnt from the rules. It serves every batch of one script."""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from ...rules.engine.rule_set import RuleSet
from .columns import Ints, Lookup, groups
from .plain_tables import PlainTables
from .prompts import Prompts
from .rolls import Rolls
from .runs import Runs
from .selection import Play
from .stages import Stage, Stages


class Tables:
    def __init__(self, rules: RuleSet, *, has_several_fights: bool) -> None:
        self.has_several_fights = has_several_fights
        self.stages, self.rolls = Stages(rules), Rolls(rules)
        self.lookups: defaultdict[Hashable, Lookup] = defaultdict(Lookup)
        self.plain: dict[Hashable, PlainTables | None] = {}
        self._prompts: dict[int, Prompts | None] = {}

    def play(self, runs: Runs, setting: int) -> Play:
        if setting not in self._prompts:
            self._prompts[setting] = Prompts.of(self.stages.settings[setting])
        return Play(runs, self.stages.settings[setting], self.rolls, self._prompts[setting])

    def by_setting(self, runs: Runs, lanes: Ints) -> Iterator[tuple[int, Ints]]:
        """Some lanes, grouped by the number of their setting."""
        settings = self.stages.stages.column(_setting_of).take(runs.stage.take(lanes))
        return ((setting, lanes.take(at)) for setting, at in groups(settings))


def _setting_of(stage: Stage) -> int:
    return stage.setting
