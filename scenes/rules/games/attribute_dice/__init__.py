"""`attribute-dice`: each attribute has its own die, and a critical doubles or halves the total."""

from collections.abc import Mapping, Sequence
from typing import Literal

from .....events import Attribute
from ....commands import Help
from ... import COMMON_KINDS, Refused, RuleSet, Spec, Written, die_and_value, known
from ...kinds.contests import Competitive, Duel
from ...kinds.extended import Extended
from ...kinds.one_round import Collective
from .help import HELP_NDS, give_help
from .words import words

Critical = Literal["high", "low"]


class AttributeDice(RuleSet):
    name = "attribute-dice"
    versions = (1, 2)
    lends_skills_since = 2
    needs_attribute = True
    criticals_scale_damage = True
    sample_rating = "d8+3"
    kinds = (*COMMON_KINDS, Collective(), Duel(), Competitive(), Extended())
    commands = {Help: give_help}
    words = words
    reasons = {
        "die": "A1",
        **dict.fromkeys(("critical.high", "critical.low"), "A2"),
        **dict.fromkeys(("damage.high", "damage.low"), "A3"),
        **dict.fromkeys(("term.help-bonus", "help-nd"), "H4"),
    }
    fast_odds = {
        "test": "scenelog.scenes.odds.models:rising",
        "single": "scenelog.scenes.odds.models:race",
        "initiative": "scenelog.scenes.odds.models:initiative",
        "opposed": "scenelog.scenes.odds.kinds.contest:contest",
        "competitive": "scenelog.scenes.odds.kinds.contest:contest",
        "extended": "scenelog.scenes.odds.kinds.races:extended",
        "collective": "scenelog.scenes.odds.kinds.collective:collective",
    }

    def attribute(self, who: str, name: str, written: int | str) -> Attribute:
        """A1."""
        sides, value = die_and_value(str(written)) or (0, 0)
        if sides < 2:
            raise Refused(words("attribute-needs-die", who=who, name=name, value=written))
        return Attribute(name, value, sides)

    def dice(self, attribute: Attribute | None) -> tuple[int, ...]:
        return (known(known(attribute).sides),)

    def critical(self, faces: Sequence[int], dice: Sequence[int]) -> Critical | None:
        """A2."""
        return "high" if faces[0] == dice[0] else "low" if faces[0] == 1 else None

    def scaled(self, total: int, critical: Critical | None) -> int:
        """A2."""
        return total * 2 if critical == "high" else total // 2 if critical == "low" else total

    def fields_of(self, model: type[Written]) -> Mapping[str, Spec]:
        fields = dict(super().fields_of(model))
        if model is Help:
            fields["nd"] = Spec("word", choices=tuple(map(str, HELP_NDS)), required=True)
            del fields["effects"]
        return fields
