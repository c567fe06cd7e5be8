"""`d20`: a twenty-sided die plus bonuses, where a natural 20 or 1 decides by itself."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from .....events import RollEvent
from ....commands import Help
from ... import COMMON_KINDS, RuleSet, Spec, Written
from ...kinds.contests import SoleCriticalWins
from ...kinds.series import ForgetfulSeries, Series
from ...kinds.timed import Timed
from .cooperation import HELP_ND, cooperate
from .words import words


class D20(RuleSet):
    name = "d20"
    versions = (1, 2)
    lends_skills_since = 2
    sides = 20
    takes_situation = True
    kinds = (*COMMON_KINDS, SoleCriticalWins(), Series(), Timed())
    commands = {Help: cooperate}
    words = words
    reasons = {
        **dict.fromkeys(("term.situation", "critical.high", "critical.low", "natural"), "D1"),
        **dict.fromkeys(("term.help-situation", "term.help-cancel-situation", "term.help-skill"), "H5"),
        **dict.fromkeys(("term.help-luck", "help-nd"), "H5"),
    }
    fast_odds = {
        "test": "scenelog.scenes.odds.models:rising",
        "initiative": "scenelog.scenes.odds.models:initiative",
        "opposed": "scenelog.scenes.odds.models:one_each",
        "series": "scenelog.scenes.odds.kinds.series:series",
        "timed": "scenelog.scenes.odds.kinds.races:timed",
    }

    def __init__(self, version: int | None = None) -> None:
        super().__init__(version)
        if self.version == 1:
            self.kind_named["series"] = ForgetfulSeries()

    def critical(self, faces: Sequence[int], dice: Sequence[int]) -> Literal["high", "low"] | None:
        """D1."""
        return "high" if faces[0] == 20 else "low" if faces[0] == 1 else None

    def outcome(self, roll: RollEvent, options: Any) -> str:
        """D1."""
        if roll.critical is None:
            return super().outcome(roll, options)
        return "success" if roll.critical == "high" else "failure"

    def subject_of(self, roll: RollEvent, options: Any) -> str:
        return super().subject_of(roll, options) if roll.critical is None else "natural"

    def fields_of(self, model: type[Written]) -> Mapping[str, Spec]:
        fields = super().fields_of(model)
        if model is not Help:
            return fields
        effects = Spec("list", inner=fields["effects"].inner, required=True)
        return {**fields, "nd": Spec("word", choices=(str(HELP_ND),)), "effects": effects}
