"""`attribute-dice`: each attribute has its own die, and a critical doubles or halves the total."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from .....events import Attribute, Gift
from ....commands import Help
from ... import (
    COMMON_KINDS,
    Catalogue,
    Collective,
    Competitive,
    Critical,
    Duel,
    Events,
    Extended,
    Refused,
    RuleSet,
    Spec,
    Table,
    Written,
    die_and_value,
    helped_challenge,
    judged,
    known,
    modelled,
    plan_help,
    thrown,
    with_bonus_dice,
)

HELP_NDS = (10, 15)

words = Catalogue.beside(__file__)


def give_help(table: Table, command: Help) -> Events:
    """Each successful helper gives +1 (H4)."""
    if command.effects is not None:
        raise Refused("other-rule-set", rules=table.rules.name, what="effects")
    if (nd := HELP_NDS[0] if command.nd is None else command.nd) not in HELP_NDS:
        raise Refused(words("help-nd", nd=nd))
    challenge, helps = helped_challenge(table, command)
    roll = plan_help(table, command, challenge, helps, command.attribute, nd)
    roll, bonuses = with_bonus_dice(table, thrown(table, roll, command.faces))
    roll = judged(table, roll)
    yield replace(roll, gifts=(Gift("bonus", 1),) if table.rules.is_success(roll.outcome) else ())
    yield from bonuses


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

    def attribute(self, who: str, name: str, written: int | str) -> Attribute:
        """Read a die and a value, such as `d8+3` (A1)."""
        sides, value = die_and_value(str(written)) or (0, 0)
        if sides < 2:
            raise Refused(words("attribute-needs-die", who=who, name=name, value=written))
        return Attribute(name, value, sides)

    def dice(self, attribute: Attribute | None) -> tuple[int, ...]:
        return (known(known(attribute).sides),)

    @modelled
    def critical(self, faces: Sequence[int], dice: Sequence[int]) -> Critical | None:
        """The top face is a high critical, and a 1 is a low one (A2)."""
        return "high" if faces[0] == dice[0] else "low" if faces[0] == 1 else None

    @modelled
    def scaled(self, total: int, critical: Critical | None) -> int:
        return total * 2 if critical == "high" else total // 2 if critical == "low" else total

    def fields_of(self, model: type[Written]) -> Mapping[str, Spec]:
        fields = dict(super().fields_of(model))
        if model is Help:
            fields["nd"] = Spec("word", choices=tuple(map(str, HELP_NDS)), required=True)
            del fields["effects"]
        return fields
