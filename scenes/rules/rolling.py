"""T1-T8: a test, in three stages that rerolls, help, cards and the odds all share.

`plan` makes every check and gives a roll with no faces, `scored` puts faces on it, and `judged` compares it
with its ND.
"""

from typing import TypeVar

from msgspec.structs import replace

from ...events import RollEvent, Term, Tested
from ...projections import Challenge
from ...projections.cast import Character
from ..commands import Help, Play, Test
from ..refusals import Refused
from .bonuses import attribute_of, check_trained, modifier_terms, sheet_terms, skill_of
from .kind import Method, bound
from .table import Events, Table, known

R = TypeVar("R", bound=RollEvent)


def test(table: Table, command: Test) -> Events:
    roll = thrown(table, plan_test(table, command), command.faces)
    yield from made(table, roll)


def plan_test(table: Table, command: Test) -> Tested:
    return with_dice(table, plan(table, command, Tested), command)


def free_to_roll(table: Table, name: str) -> Character:
    character = table.character(name)
    if character.held is not None:
        raise Refused("roll-held", who=character.name)
    return character


def plan(table: Table, command: Test | Play, event: type[R]) -> R:
    character = free_to_roll(table, command.who)
    who, method = character.name, Method(command.attribute, command.skill, command.approach)
    challenge = None if command.challenge is None else table.challenge(command.challenge)
    nd, hidden, technical = command.nd, command.hidden, command.technical
    if challenge is not None:
        kind = table.kind(challenge)
        kind.admit(table, challenge, who, hold=command.hold)
        asked = bound("attribute", attribute_named_by_helpers(challenge, who), method.attribute, "H5")
        method = kind.method(challenge, who, Method(asked, method.skill, method.approach))
        technical = challenge.terms.technical
        if kind.judges_each_roll(challenge.standing):
            nd, hidden = challenge.nd, table.state.is_hidden(challenge)
    attribute, skill = attribute_of(character, method.attribute), skill_of(character, method.skill, challenge)
    if technical:
        check_trained(character, skill)
    terms = sheet_terms(attribute, skill) + modifier_terms(table, command.modifiers, challenge)
    return event(
        who,
        "typed-in",
        challenge=challenge and challenge.id,
        secret=command.secret,
        hidden=hidden,
        held=command.hold,
        attribute=attribute and attribute.name,
        skill=skill and skill.name,
        approach=command.approach,
        stakes=command.stakes,
        terms=tuple(terms),
        nd=nd,
    )


def attribute_named_by_helpers(challenge: Challenge, helped: str) -> str | None:
    """H5."""
    tries = challenge.tries.get(helped, ())
    return next((attempt.attribute for attempt in tries if attempt.binds and attempt.attribute), None)


def with_dice(table: Table, roll: R, command: Test | Help) -> R:
    """T5: the dice to roll, with the situation and any help that waits for this roll."""
    character = table.state.cast[known(roll.who)]
    attribute = attribute_of(character, roll.attribute)
    sides, terms = table.rules.die(attribute), roll.terms
    if command.situation is not None:
        if not table.rules.takes_situation:
            raise Refused("other-rule-set", rules=table.rules.name, what="situation")
        terms += (Term("situation", "situation", command.situation),)
    if isinstance(command, Test) and roll.challenge is not None:
        terms += _help_terms(table.state.challenges[roll.challenge], character.name, command.situation or 0)
    if command.advantage == command.disadvantage:
        return replace(roll, dice=(sides,), terms=terms)
    return replace(roll, dice=(sides, sides), terms=terms, keep="higher" if command.advantage else "lower")


def _help_terms(challenge: Challenge, who: str, situation: int) -> tuple[Term, ...]:
    terms: list[Term] = []
    for attempt in challenge.tries.get(who, ()):
        for gift in attempt.gifts:
            amount = gift.amount
            if gift.effect == "cancel-situation":
                amount, situation = -situation, 0  # A second helper finds nothing left to cancel.
            terms.append(Term(f"help-{gift.effect}", known(attempt.who), amount))
    return tuple(terms)


def thrown(table: Table, roll: R, typed: list[int] | None) -> R:
    faces, origin = table.throw(roll.dice, typed)
    return scored(table, replace(roll, origin=origin), faces)


def scored(table: Table, roll: R, faces: tuple[int, ...]) -> R:
    kept = min(faces) if roll.keep == "lower" else max(faces)
    return totalled(
        table, replace(roll, faces=faces, kept=kept, critical=table.rules.critical(kept, roll.dice[0]))
    )


def totalled(table: Table, roll: R) -> R:
    unscaled = known(roll.kept) + sum(term.amount for term in roll.terms)
    return replace(roll, total=table.rules.scaled(unscaled, roll.critical))


def judged(table: Table, roll: R) -> R:
    """T4. A roll with no ND has no outcome and no margin."""
    if roll.nd is None:
        return roll
    outcome = "success" if table.rules.succeeds(table, roll, roll.nd) else "failure"
    return replace(roll, outcome=outcome, margin=known(roll.total) - roll.nd)


def made(table: Table, roll: RollEvent) -> Events:
    """A roll that has its total: held open, or judged and counted."""
    if roll.held:
        yield roll
    else:
        yield judged(table, roll)
        yield from counted(table, roll)


def counted(table: Table, roll: RollEvent) -> Events:
    if roll.challenge is not None:
        challenge = table.state.challenges[roll.challenge]
        yield from table.kind(challenge).count(table, challenge, known(roll.who))
