"""The ways of helping that a game file can choose with `help` (H4 and H5)."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from ....events import Gift, LuckSpent
from ...commands import Help
from ...fields.specs import Spec
from ...refusals import Refused
from ..common.bonuses import attribute_of
from ..common.helping import helped_challenge, plan_help
from ..common.rolling import attribute_named_by_helpers, judged, thrown, with_bonus_dice
from ..engine.kind import WORDS
from ..engine.method import Fixed
from ..engine.rule_set import Rule, Table
from ..engine.stage import Events, sheet_of

_BONUS_NDS = (10, 15)
_COOPERATION_ND = 10

Fields = Mapping[str, Spec]


def give_help(table: Table, command: Help) -> Events:
    """Each successful helper gives +1 (H4)."""
    if command.effects is not None:
        raise Refused("other-rule-set", rules=table.rules.name, what="effects")
    if (nd := _BONUS_NDS[0] if command.nd is None else command.nd) not in _BONUS_NDS:
        raise Refused(WORDS("help-nd", nd=nd))
    challenge, helps = helped_challenge(table, command)
    roll = plan_help(table, command, challenge, helps, command.attribute, nd)
    roll, bonuses = with_bonus_dice(table, thrown(table, roll, command.faces))
    roll = judged(table, roll)
    yield replace(roll, gifts=(Gift("bonus", 1),) if table.rules.is_success(roll.outcome) else ())
    yield from bonuses


def _fields_of_bonus(fields: Fields) -> Fields:
    nd = Spec("word", choices=tuple(map(str, _BONUS_NDS)), required=True)
    return {name: nd if name == "nd" else spec for name, spec in fields.items() if name != "effects"}


def cooperate(table: Table, command: Help) -> Events:
    """Help earns one effect, or two on a natural 20 (H5)."""
    if command.nd not in (None, _COOPERATION_ND):
        raise Refused("other-rule-set", rules=table.rules.name, what="nd")
    challenge, helps = helped_challenge(table, command)
    helper, effects, attribute = table.character(command.who), command.effects or [], command.attribute
    if not 1 <= len(set(effects)) == len(effects) <= 2:
        raise Refused(WORDS("effects-needed"))
    if "skill" in effects and command.skill is None:
        raise Refused(WORDS("effect-needs-skill"))
    if "luck" in effects and sheet_of(helper) and helper.luck < 1:
        raise Refused(WORDS("no-luck", who=helper.name))
    named = table.kind(challenge).named(challenge.terms, helps).attribute
    if (fixed := named or attribute_named_by_helpers(challenge, helps)) is not None:
        attribute = Fixed(fixed, "H5").applied("attribute", attribute)
    roll = plan_help(table, command, challenge, helps, attribute, _COOPERATION_ND)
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


def _fields_of_cooperation(fields: Fields) -> Fields:
    effects = Spec("list", inner=fields["effects"].inner, required=True)
    return {**fields, "nd": Spec("word", choices=(str(_COOPERATION_ND),)), "effects": effects}


class Helping(NamedTuple):
    rule: Rule
    fields: Callable[[Fields], Fields]
    """Narrows the fields of `help` to those that the rule takes."""
    number: str
    gifts: tuple[str, ...]

    @property
    def reasons(self) -> dict[str, str]:
        return dict.fromkeys(("help-nd", *(f"term.help-{gift}" for gift in self.gifts)), self.number)


HELPS = {
    "bonus": Helping(give_help, _fields_of_bonus, "H4", ("bonus",)),
    "cooperation": Helping(
        cooperate, _fields_of_cooperation, "H5", ("situation", "cancel-situation", "skill", "luck")
    ),
}
