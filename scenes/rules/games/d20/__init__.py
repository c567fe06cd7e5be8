"""`d20`: a twenty-sided die plus bonuses, where a natural 20 or 1 decides by itself."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from .....events import Gift, LuckSpent, RollEvent
from ....commands import Help
from ... import (
    COMMON_KINDS,
    Catalogue,
    Critical,
    Events,
    Fixed,
    ForgetfulSeries,
    Refused,
    RuleSet,
    Series,
    SoleCriticalWins,
    Spec,
    Table,
    Timed,
    Written,
    attribute_named_by_helpers,
    attribute_of,
    helped_challenge,
    judged,
    plan_help,
    sheet_of,
    thrown,
    with_bonus_dice,
)

HELP_ND = 10

words = Catalogue.beside(__file__)


def cooperate(table: Table, command: Help) -> Events:
    """Help earns one effect, or two on a natural 20 (H5)."""
    if command.nd not in (None, HELP_ND):
        raise Refused("other-rule-set", rules=table.rules.name, what="nd")
    challenge, helps = helped_challenge(table, command)
    helper, effects, attribute = table.character(command.who), command.effects or [], command.attribute
    if not 1 <= len(set(effects)) == len(effects) <= 2:
        raise Refused(words("effects-needed"))
    if "skill" in effects and command.skill is None:
        raise Refused(words("effect-needs-skill"))
    if "luck" in effects and sheet_of(helper) and helper.luck < 1:
        raise Refused(words("no-luck", who=helper.name))
    named = table.kind(challenge).named(challenge.terms, helps).attribute
    if (fixed := named or attribute_named_by_helpers(challenge, helps)) is not None:
        attribute = Fixed(fixed, "H5").applied("attribute", attribute)
    roll = plan_help(table, command, challenge, helps, attribute, HELP_ND)
    if fixed is None:  # Binding an attribute that they lack would leave them no roll to make.
        attribute_of(table.state.cast[helps], roll.attribute)
    roll, bonuses = with_bonus_dice(table, thrown(table, roll, command.faces))
    roll = judged(table, roll)
    given = effects[: 2 if roll.critical == "high" else 1] if table.rules.is_success(roll.outcome) else []
    # What `cancel-situation` is worth is known only when the helped roll states its situation.
    worth = {"cancel-situation": 0, "situation": 2, "skill": roll.amount("skill"), "luck": 5}
    yield replace(roll, gifts=tuple(Gift(effect, worth[effect]) for effect in given), binds=True)
    yield from bonuses
    if "luck" in given:
        yield LuckSpent(helper.name)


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

    def __init__(self, version: int | None = None) -> None:
        super().__init__(version)
        if self.version == 1:
            self.kind_named["series"] = ForgetfulSeries().in_game(self.is_success)

    def critical(self, faces: Sequence[int], dice: Sequence[int]) -> Critical | None:
        return "high" if faces[0] == 20 else "low" if faces[0] == 1 else None

    def outcome(self, roll: RollEvent, options: Any) -> str:
        """A natural 20 succeeds and a natural 1 fails, whatever the total (D1)."""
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
