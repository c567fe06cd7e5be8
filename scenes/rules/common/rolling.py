"""A test, in three stages that rerolls, help, cards and the odds all share (T1-T8 and P3).

`plan` makes every check and gives a roll with no faces, `scored` puts faces on it, and `judged` gives it its
outcome.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import TypeVar

from msgspec.structs import astuple, replace

from ....events import Attribute, Call, Cleared, Event, Helped, Played, Rolled, RollEvent, Term, Tested
from ....projections import Challenge, Character
from ....projections.challenges import takes_help
from ....text.names import find_named
from ...commands import Help, Play, Test
from ...dice.amounts import parse_amount
from ...dice.arithmetic import RolledFormula, as_one_throw, better_of
from ...dice.formula import parse_formula, typed_rolls
from ...dice.sources import DieLabel
from ...dice.typed import TypedFaces
from ...fields.types import keyword
from ...refusals import Malformed, Refused, misspelt
from ..engine.method import Fixed, Method, check_method_in_clear
from ..engine.rule_set import Calling, RuleSet, Table
from ..engine.stage import Events, conditions_of, distinct, known, sheet_of
from .bonuses import (
    FAILS,
    UNROLLED,
    attribute_of,
    attribute_with,
    check_trained,
    conditions_on,
    edges_of,
    exposure_of,
    kind_of_roll,
    modifier_terms,
    own_terms,
    skill_of,
)
from .prices import queue_price


def stakes_of(
    written: str | Mapping[str, str] | None, outcomes: Iterable[str]
) -> tuple[str | None, tuple[tuple[str, str], ...]]:
    if written is None or isinstance(written, str):
        return written, ()
    distinct(map(keyword, written))
    for outcome in written:
        if keyword(outcome) not in outcomes:
            raise Refused("unknown-stakes", **misspelt(outcome, outcomes))
    return None, tuple((keyword(outcome), text) for outcome, text in written.items())


R = TypeVar("R", bound=RollEvent)

_UNCALLED, _A_SAVE = Calling(), Calling(call=Call("save"))
_OTHER_WAY = {"higher": "lower", "lower": "higher"}


def test(table: Table, command: Test) -> Events:
    yield from made(table, thrown(table, plan_test(table, command), command.faces))


def attempt(table: Table, command: Test | Play) -> Events:
    """A test or a play, as the game decides it. Its first event is the roll."""
    return table.rules.commands.get(type(command), test)(table, command)


def plan_test(table: Table, command: Test) -> Tested:
    return with_dice(table, plan(table, command, Tested), command)


def free_to_roll(table: Table, name: str) -> Character:
    character = table.character(name)
    if character.held is not None:
        raise Refused("roll-held", who=character.name)
    return character


def plan(table: Table, command: Test | Play, event: type[R]) -> R:
    if table.rules.takes_nd and command.challenge is command.nd is command.target is None:
        raise Malformed("challenge-or-nd", do=command.do)
    calling = table.calling or (_A_SAVE if command.save else _UNCALLED)
    saves = calling.call is not None and calling.call.kind == "save"
    character = table.character(command.who) if saves else free_to_roll(table, command.who)
    who, attribute_name, skill_name = character.name, command.attribute, command.skill
    challenge = None if command.challenge is None else table.challenge(command.challenge)
    nd, hidden, technical = command.nd, command.hidden or calling.hidden, command.technical
    target = None if command.target is None else _target(table, who, command.target)
    if challenge is not None:
        kind = table.kind(challenge)
        kind.admit(table, challenge, who, hold=command.hold)
        check_method_in_clear(challenge.terms, who)
        attribute_name, skill_name, _ = kind.method(
            challenge, who, Method(attribute_name, skill_name, command.approach)
        )
        technical = challenge.terms.technical
        if (helped_with := attribute_named_by_helpers(challenge, who)) is not None:
            attribute_name = Fixed(helped_with, "H5").applied("attribute", command.attribute)
        if kind.judges_each_roll(challenge.standing):
            nd, hidden = challenge.nd, table.state.is_hidden(challenge)
    attribute = attribute_of(character, attribute_with(table, attribute_name, skill_name))
    skill = skill_of(table, character, skill_name, challenge)
    if technical:
        check_trained(character, skill)
    terms = own_terms(table, character, attribute, skill, "save" if saves else "attack" if target else "test")
    if calling.bonus is not None:
        terms.append(calling.bonus)
    if target is not None and target.conditions:
        terms += exposure_of(table, target, ranged=calling.ranged)
    if command.modifiers:
        terms += modifier_terms(table, command.modifiers, challenge, beside=terms)
    stakes, stakes_by = stakes_of(command.stakes, table.rules.outcomes)
    if target is not None and table.rules.takes_nd:
        nd, hidden = defence_of(table, target), hidden or table.state.hides(target)
    roll = event(
        who,
        "typed-in",
        challenge=challenge and challenge.id,
        secret=command.secret,
        hidden=hidden,
        held=command.hold,
        attribute=attribute and attribute.name,
        skill=skill and skill.name,
        approach=command.approach,
        stakes=stakes,
        terms=tuple(terms),
        nd=nd,
        target=target and target.name,
        caption=command.label,
        stakes_by=stakes_by,
        veiled=table.state.hides(character),
        attack=calling.attack,
        site=calling.site,
    )
    if calling.call is not None and isinstance(roll, Tested | Played):
        roll = replace(roll, call=calling.call)
    if table.rules.lower_total_wins and isinstance(roll, Tested):
        roll = replace(roll, lower=True)
    if character.helped and takes_help(character, roll):
        roll = replace(
            roll, terms=roll.terms + _help_terms(character.helped, getattr(command, "situation", 0) or 0)
        )
    return roll


def _target(table: Table, who: str, name: str) -> Character:
    if (target := table.character(name)).name == who:
        raise Refused("own-target", who=who)
    return target


def defence_of(table: Table, target: Character) -> int:
    """The ND of a test against a character: their sheet's defence, and what their conditions add (P3, E7)."""
    if (defence := sheet_of(target).defence) is None:
        raise Refused("no-defence", who=target.name)
    for condition in target.conditions and conditions_of(table.state, target):
        defence += condition.defence
    return defence


def attribute_named_by_helpers(challenge: Challenge, helped: str) -> str | None:
    """The attribute that earlier help has bound a character's next roll to, if any (H5)."""
    tries = challenge.tries.get(helped, ())
    return next((attempt.attribute for attempt in tries if attempt.binds and attempt.attribute), None)


def with_dice(table: Table, roll: R, command: Test | Help) -> R:
    """Give a planned roll its dice, its situation and any help that waits for it (T5)."""
    rules, character = table.rules, table.state.cast[known(roll.who)]
    if (attribute := attribute_of(character, roll.attribute)) is None and rules.needs_attribute:
        raise Refused("attribute-needed")
    terms = roll.terms
    if command.situation is not None:
        terms += (Term("situation", "situation", command.situation),)
    if roll.challenge is not None and isinstance(command, Test):
        tries = table.state.challenges[roll.challenge].tries.get(character.name, ())
        terms += _help_terms(tries, command.situation or 0)
    roll = with_one_throw(rules, roll if terms is roll.terms else replace(roll, terms=terms), attribute)
    advantage, disadvantage = command.advantage, command.disadvantage
    if character.conditions or (roll.target is not None and table.state.cast[roll.target].conditions):
        edges = edges_of(table, roll)
        advantage, disadvantage = advantage or "advantage" in edges, disadvantage or "disadvantage" in edges
    if advantage == disadvantage:
        return roll
    keep = rules.advantage_keeps if advantage else _OTHER_WAY[rules.advantage_keeps]
    return replace(roll, dice=roll.dice * 2, keep=keep)


def with_one_throw(rules: RuleSet, roll: R, attribute: Attribute | None) -> R:
    """Give a roll that has its terms the dice of one throw, and their formula unless they only add up."""
    if (formula := rules.formula(roll, attribute)) is None:
        return replace(roll, dice=rules.dice(attribute))
    is_a_sum = formula.only_adds and not formula.sum.constant
    return replace(roll, dice=formula.dice, formula=None if is_a_sum else str(formula))


def _help_terms(tries: Iterable[Helped], situation: int) -> tuple[Term, ...]:
    terms: list[Term] = []
    for attempt in tries:
        for gift in attempt.gifts:
            amount = gift.amount
            if gift.effect == "cancel-situation":
                amount, situation = -situation, 0  # A second helper finds nothing left to cancel.
            terms.append(Term(f"help-{gift.effect}", known(attempt.who), amount))
    return tuple(terms)


def thrown(table: Table, roll: R, typed: list[int] | None) -> R:
    if roll.formula is not None:
        throws = _throws(table, roll.formula, [DieLabel.of(roll)] * (2 if roll.keep else 1), typed)
        origin = table.dice.origin if typed is None else "typed-in"
        return _scored_by_formula(table, replace(roll, origin=origin), throws)
    faces, origin = table.throw(roll.dice, typed, DieLabel.of(roll))
    return scored(table, roll if origin == roll.origin else replace(roll, origin=origin), faces)


def _scored_by_formula(table: Table, roll: R, throws: Sequence[RolledFormula]) -> R:
    both = as_one_throw(throws, roll.keep)
    return totalled(
        table,
        replace(
            roll, kept=both.total, dice=both.dice, faces=both.faces, dropped=both.dropped, fates=both.fates
        ),
    )


def scored(table: Table, roll: R, faces: tuple[int, ...]) -> R:
    if roll.formula is not None:
        throws = typed_rolls(parse_formula(roll.formula), faces, 2 if roll.keep else 1)
        return _scored_by_formula(table, roll, throws)
    rules, kept, dropped = table.rules, faces, range(0)
    if roll.keep is not None:
        size = len(faces) // 2
        kept = (min if roll.keep == "lower" else max)(faces[:size], faces[size:], key=rules.worth)
        if size != 1 or rules.worth(kept) != kept[0]:  # Otherwise `kept` says which of the two.
            dropped = range(size, 2 * size) if kept == faces[:size] else range(size)
    critical = rules.critical(kept, roll.dice[: len(kept)])
    return totalled(
        table, replace(roll, faces=faces, dropped=tuple(dropped), kept=rules.worth(kept), critical=critical)
    )


def kept_throw(roll: RollEvent) -> tuple[Sequence[int], Sequence[int]]:
    """The sides and the faces of the dice of the throw that counts, with those that it dropped (T5)."""
    if roll.keep is None:
        return roll.dice, roll.faces
    if roll.formula is not None:
        kept = better_of(typed_rolls(parse_formula(roll.formula), roll.faces, 2), roll.keep)
        return kept.dice, kept.faces
    size = len(roll.faces) // 2
    is_second = 0 in roll.dropped if roll.dropped else roll.faces[0] != roll.kept
    return roll.dice[:size], roll.faces[size:] if is_second else roll.faces[:size]


def totalled(table: Table, roll: R) -> R:
    return table.rules.totalled(roll)


def has_outcome(table: Table, roll: RollEvent) -> bool:
    """True if a roll has an ND. In a game with no NDs, its kind of challenge says (T4)."""
    if table.rules.takes_nd:
        return roll.nd is not None
    if roll.challenge is None or isinstance(roll, Helped):
        return True
    challenge = table.state.challenges[roll.challenge]
    return table.kind(challenge).judges_each_roll(challenge.standing)


def must_fail(roll: RollEvent) -> bool:
    """True for a save that one of its maker's conditions fails, whatever the dice show (G10)."""
    return roll.target is None and roll.challenge is None and FAILS in [term.source for term in roll.terms]


def judged(table: Table, roll: R) -> R:
    if roll.nd is None and not has_outcome(table, roll):
        return roll
    if (roll.nd is not None and table.rules.has_margin) or roll.under is not None:
        nd = roll.nd or 0
        margin = nd - known(roll.total) if table.rules.lower_total_wins else known(roll.rank) - nd
        roll = replace(roll, margin=margin)
    if must_fail(roll):
        outcomes = table.rules.outcomes
        return replace(roll, outcome=next((name for name in outcomes if outcomes[name] < 0), [*outcomes][-1]))
    if (outcome := table.rules.outcome(roll, table.options)) not in table.rules.outcomes:
        raise ValueError(f"{outcome!r} is not among its outcomes")
    return replace(roll, outcome=outcome)


def judged_again(table: Table, hit: RollEvent, target: Character, more_defence: int = 0) -> RollEvent:
    """A hit, against its target's defence as that now is (E9)."""
    if not table.rules.takes_nd:
        return hit
    hit = replace(hit, nd=defence_of(table, target) + more_defence)
    return judged(table, totalled(table, hit) if hit.dice else hit)


def with_bonus_dice(table: Table, roll: R) -> tuple[R, list[Event]]:
    """Roll what conditions add to a roll. Returns it with its total, and the events to follow it (E7).

    Those are the conditions' dice, and the end of each condition that lasted until this roll.
    """
    if not (character := table.state.cast[known(roll.who)]).conditions:
        return roll, []
    terms, bonuses = list(roll.terms), list[Rolled]()
    for at, (source, name, _) in enumerate(map(astuple, roll.terms)):
        if source == UNROLLED:
            planned = Rolled(
                roll.who,
                "typed-in",
                challenge=roll.challenge,
                secret=roll.secret or roll.veiled,  # Its total is one of the terms.
                caption=name,
                veiled=roll.veiled,
                site=f"{roll.site or ''}+{name}",
                purpose="bonus",
            )
            formula = str(known(find_named(name, character.conditions)).modifier)
            bonuses += thrown_formula(table, planned, formula, table.given.faces)
            terms[at] = Term("condition", name, known(bonuses[-1].total))
    roll = totalled(table, replace(roll, terms=tuple(terms))) if bonuses else roll
    return roll, [*bonuses, *used_up_by(table, roll)]


def used_up_by(table: Table, roll: RollEvent) -> list[Cleared]:
    """The end of the roller's conditions that last only until a roll on which they bear (E7)."""
    character = table.state.cast[known(roll.who)]
    bearing = conditions_on(table, character, roll.attribute, kind_of_roll(roll))
    return [Cleared(character.name, one.name, expired=True) for one in bearing if one.until == "roll"]


def made(table: Table, roll: RollEvent) -> Events:
    """A roll that has its total: held open, or judged and counted."""
    roll, bonuses = with_bonus_dice(table, roll)
    yield roll if roll.held else judged(table, roll)
    yield from bonuses
    if not roll.held and roll.challenge is not None:
        yield from counted(table, roll)


def counted(table: Table, roll: RollEvent) -> Events:
    if roll.challenge is not None:
        challenge, who = table.state.challenges[roll.challenge], known(roll.who)
        was_open = challenge.outcome is None
        yield from table.count(challenge, who)
        if challenge.stipulated is not None:
            queue_price(table, challenge, roller=who, ends=was_open)


def thrown_formula(table: Table, roll: R, dice: str, typed: Sequence[int] | None, times: int = 1) -> list[R]:
    """A planned roll with the faces that were typed in, or else fresh ones, once for each of `times`."""
    throws = _throws(table, dice, [DieLabel.of(roll, nth) for nth in range(times)], typed)
    origin = table.dice.origin if typed is None else "typed-in"
    return [
        replace(
            roll,
            origin=origin,
            formula=str(parse_amount(dice)),
            dice=one.dice,
            faces=one.faces,
            dropped=one.dropped,
            fates=one.fates,
            terms=one.terms,
            total=one.total,
        )
        for one in throws
    ]


def _throws(
    table: Table, dice: str, labels: Sequence[DieLabel], typed: Sequence[int] | None
) -> list[RolledFormula]:
    """One throw of a formula for each label."""
    formula = parse_amount(dice)
    if typed is None or isinstance(typed, TypedFaces):
        draw = table.dice.roll if typed is None else typed.take
        return [formula.roll(partial(draw, label=label)) for label in labels]
    return typed_rolls(formula, typed, len(labels))
