"""H5: help that earns one effect, or two on a natural 20."""

from msgspec.structs import replace

from .....events import Gift, LuckSpent
from ....commands import Help
from ... import (
    Events,
    Fixed,
    Refused,
    Table,
    attribute_named_by_helpers,
    attribute_of,
    helped_challenge,
    judged,
    plan_help,
    sheet_of,
    thrown,
)
from .words import words

HELP_ND = 10


def cooperate(table: Table, command: Help) -> Events:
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
    roll = judged(table, thrown(table, roll, command.faces))
    given = effects[: 2 if roll.critical == "high" else 1] if roll.outcome == "success" else []
    # What `cancel-situation` is worth is known only when the helped roll states its situation.
    worth = {"cancel-situation": 0, "situation": 2, "skill": roll.amount("skill"), "luck": 5}
    yield replace(roll, gifts=tuple(Gift(effect, worth[effect]) for effect in given), binds=True)
    if "luck" in given:
        yield LuckSpent(helper.name)
