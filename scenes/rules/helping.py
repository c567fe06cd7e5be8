"""H1-H3: who may help, and for how long it counts. What help gives is each rule set's own."""

from ...events import Helped, HelpLapsed
from ...projections import Challenge
from ..commands import Help
from ..refusals import Refused
from .bonuses import attribute_of, check_trained, modifier_terms, sheet_terms, skill_of
from .rolling import free_to_roll, with_dice
from .table import Events, Table


def helped_challenge(table: Table, command: Help) -> tuple[Challenge, str]:
    """The challenge and the participant, if this help is allowed."""
    who, helps = free_to_roll(table, command.who).name, table.character(command.helps).name
    challenge = table.challenge_in_play(command.challenge)
    kind, limit = table.kind(challenge), challenge.terms.helpers
    if who == helps:
        raise Refused("helping-self", who=who)
    if not kind.takes_help or limit == 0:
        raise Refused("no-help", challenge=challenge.id)
    kind.admit(table, challenge, helps)
    tries = challenge.tries.get(helps, ())
    if any(attempt.who == who for attempt in tries):
        raise Refused("already-helped", who=who, helps=helps)
    if limit is not None and len(tries) >= limit:
        raise Refused("enough-helpers", limit=limit, challenge=challenge.id)
    return challenge, helps


def plan_help(
    table: Table, command: Help, challenge: Challenge, helps: str, attribute_name: str | None, nd: int
) -> Helped:
    """Help is a test of its own, with its own ND, so the challenge's raises do not bear on it."""
    helper = table.character(command.who)
    attribute, skill = attribute_of(helper, attribute_name), skill_of(helper, command.skill, challenge)
    if challenge.terms.technical:
        check_trained(helper, skill)
    roll = Helped(
        helper.name,
        "typed-in",
        challenge=challenge.id,
        helps=helps,
        attribute=attribute and attribute.name,
        skill=skill and skill.name,
        terms=tuple(sheet_terms(attribute, skill) + modifier_terms(table, command.modifiers, None)),
        nd=nd,
    )
    return with_dice(table, roll, command)


def lapse(table: Table, helper: str) -> Events:
    """H3. Sorted, because a void can change the order in which the state lists them."""
    for challenge in sorted(table.state.cast[helper].helping):
        yield HelpLapsed(challenge, helper)
