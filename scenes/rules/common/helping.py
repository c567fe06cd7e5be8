"""Who may help, and for how long it counts (H1-H3). What help gives is each game's own."""

from ....events import Helped, Opened, Standing
from ....projections import Challenge
from ....projections.state.characters import NEXT_ATTACK
from ...commands import Help
from ...refusals import Refused
from ..engine.method import check_method_in_clear
from ..engine.rule_set import Table
from .abilities import abilities_on, words
from .bonuses import attribute_of, attribute_with, check_trained, modifier_terms, own_terms, skill_of
from .rolling import free_to_roll, with_dice


def helped_challenge(table: Table, command: Help) -> tuple[Challenge, str]:
    """The challenge and the participant, if this help is allowed."""
    who, helps = free_to_roll(table, command.who).name, table.character(command.helps).name
    challenge = (
        _next_attack(table, helps)
        if command.challenge is None
        else table.challenge_in_play(command.challenge)
    )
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
        raise Refused("enough-helpers", limit=limit, count=limit, challenge=challenge.id)
    check_method_in_clear(challenge.terms, helps)
    return challenge, helps


def _next_attack(table: Table, who: str) -> Challenge:
    """A character's next attack, as a challenge that waits for that one roll (P6)."""
    character = table.state.cast[who]
    armed = table.state.hides(character) or any(one.test for one in abilities_on(character.sheet))
    if not armed or "single" not in table.rules.kind_named:
        raise Refused(words("nothing-to-help", who=who))
    terms = Opened(NEXT_ATTACK, "single", (who,), Standing((who,)))
    return Challenge(terms, table.state.step, terms.standing, None, tries={who: character.helped})


def plan_help(
    table: Table, command: Help, challenge: Challenge, helps: str, attribute_name: str | None, nd: int | None
) -> Helped:
    """Help is a test of its own, with its own ND, so the challenge's raises do not bear on it."""
    helper = table.character(command.who)
    attribute, skill = (
        attribute_of(helper, attribute_with(table, attribute_name, command.skill)),
        skill_of(table, helper, command.skill, challenge),
    )
    if challenge.terms.technical:
        check_trained(helper, skill)
    terms = own_terms(table, helper, attribute, skill)
    roll = Helped(
        helper.name,
        "typed-in",
        challenge=challenge.id or None,
        helps=helps,
        attribute=attribute and attribute.name,
        skill=skill and skill.name,
        terms=(*terms, *modifier_terms(table, command.modifiers, None, beside=terms)),
        nd=nd,
        veiled=table.state.hides(helper),
    )
    return with_dice(table, roll, command)
