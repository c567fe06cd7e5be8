"""H5: help that earns one effect, or two on a natural 20."""

from msgspec.structs import replace

from ....events import Gift, LuckSpent
from ...commands import Help
from ...refusals import Refused
from ..bonuses import attribute_of
from ..helping import helped_challenge, plan_help
from ..kind import bound
from ..rolling import attribute_named_by_helpers, judged, thrown
from ..table import Events, Table

HELP_ND = 10


def cooperate(table: Table, command: Help) -> Events:
    if command.nd not in (None, HELP_ND):
        raise Refused("other-rule-set", rules=table.rules.name, what="nd for help")
    challenge, helps = helped_challenge(table, command)
    helper, effects = table.character(command.who), command.effects or []
    if not 1 <= len(set(effects)) == len(effects) <= 2:
        raise Refused("effects-needed")
    if "skill" in effects and command.skill is None:
        raise Refused("effect-needs-skill")
    if "luck" in effects and helper.luck < 1:
        raise Refused("no-luck", who=helper.name)
    fixed = challenge.terms.attribute or attribute_named_by_helpers(challenge, helps)
    roll = plan_help(
        table, command, challenge, helps, bound("attribute", fixed, command.attribute, "H5"), HELP_ND
    )
    if fixed is None:  # Binding an attribute that they lack would leave them no roll to make.
        attribute_of(table.state.cast[helps], roll.attribute)
    roll = judged(table, thrown(table, roll, command.faces))
    given = effects[: 2 if roll.critical == "high" else 1] if roll.outcome == "success" else []
    # What `cancel-situation` is worth is known only when the helped roll states its situation.
    worth = {"cancel-situation": 0, "situation": 2, "skill": roll.amount("skill"), "luck": 5}
    yield replace(roll, gifts=tuple(Gift(effect, worth[effect]) for effect in given), binds=True)
    if "luck" in given:
        yield LuckSpent(helper.name)
