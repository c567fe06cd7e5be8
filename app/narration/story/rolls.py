"""Each roll with its terms."""

from collections.abc import Iterator

from ....events import (
    Adjusted,
    Damaged,
    Helped,
    Played,
    Rejudged,
    Rerolled,
    Rolled,
    RollEvent,
    Settled,
    Term,
    Tested,
    is_bonus,
)
from ....scenes.rules import RuleSet
from ..lines import Line, Span, detail, faint, figure, joined, line, name, remark, signed, strong
from .challenges import difficulty, stakes
from .context import StepContext, method, names, outcome, say
from .faces import cards, dice_and_faces, faces, not_kept
from .formulas import formula_of, limit_notice, spelled_out
from .turns import cost


def term_label(term: Term, rules: RuleSet) -> str:
    """A game's words for a term's source, such as a helper's gift, or else the term's name."""
    return str(rules.say(f"term.{term.source}", name=term.name) or term.name)


def origin(roll: RollEvent | Rerolled) -> Line:
    return remark(say(f"origin.{roll.origin}"))


def is_under_a_level(roll: RollEvent, rules: RuleSet) -> bool:
    """True for a roll under a level. A hidden sheet's level is sealed, so then only the game can say."""
    sealed = roll.veiled_from_reader and rules.rolls_under and not isinstance(roll, Damaged)
    return roll.under is not None or sealed


def _added(roll: RollEvent, rules: RuleSet, first: int = 0) -> Line:
    if roll.veiled_from_reader:
        return line(" ", faint("+ …"))
    spans: Line = []
    for term in roll.terms[first:]:
        sign = "−" if term.amount < 0 else "+"
        spans += line(f" {sign} {abs(term.amount)} ", faint(term_label(term, rules)))
    return spans


def _counted(roll: RollEvent) -> str:
    """What a pool came to, if terms are added to it and that is not the sum of its faces."""
    dropped = not_kept(roll)
    as_a_sum = sum(face for at, face in enumerate(roll.faces) if at not in dropped)
    differs = roll.terms and roll.under is None and roll.kept not in (None, as_a_sum)
    return f" → {figure(roll.kept)}" if differs else ""


def _sum(roll: RollEvent, rules: RuleSet) -> Line:
    if roll.veiled_from_reader and isinstance(roll, Damaged | Rolled) and not roll.faces:
        return line(strong(figure(roll.total)), critical(roll, rules))
    total = line(critical(roll, rules), "" if roll.total is None else line(" = ", strong(figure(roll.total))))
    if roll.formula is not None:
        return line(roll.formula, " ", faces(roll), total)
    if isinstance(roll, Played):
        start = say("cards-worth" if roll.cards else "no-card", cards=cards(roll.cards), worth=roll.kept)
    else:
        start = line(dice_and_faces(roll), _counted(roll))
    if not is_under_a_level(roll, rules):
        return line(start, _added(roll, rules), total)
    first = [line(figure(term.amount), " ", faint(term_label(term, rules))) for term in roll.terms[:1]]
    level = line(*first, _added(roll, rules, 1))
    start = line(start, total if roll.critical or len(roll.faces) > 1 else "")
    if roll.veiled_from_reader:
        level = line(faint("…"))
    elif len(roll.terms) != 1:
        level = line(level, " = " if level else "", strong(figure(roll.under)))
    return say("roll-under", roll=start, level=level)


def critical(roll: RollEvent | Rerolled, rules: RuleSet) -> Line:
    if roll.critical is None:
        return []
    tone = "good" if roll.critical == "high" else "bad"
    return line(", ", Span(str(rules.called("critical", roll.critical, dice=roll.kept)), tone))


def _verdict(subject: Line, result: str | None, margin: int | None, rules: RuleSet) -> Line:
    if result is None:
        return subject
    belied = margin and (margin > 0) != (rules.outcomes.get(result, 0) > 0)  # A natural can go against it.
    if margin is None or belied or rules.rolls_under:
        return say("verdict", roll=subject, outcome=outcome(result, rules))
    key = "verdict-by" if margin else "verdict-just"
    return say(key, roll=subject, outcome=outcome(result, rules), margin=abs(margin))


def _result(roll: RollEvent, rules: RuleSet) -> Line:
    result = _sum(roll, rules)
    if roll.target is not None and roll.nd is not None:
        result = say("against-defence", roll=result, nd=figure(roll.nd))
    elif roll.hidden and roll.nd is None:
        result = say("against-unseen-defence" if roll.target else "against-unseen", roll=result)
    elif roll.nd is not None:
        result = say("against", roll=result, nd=difficulty(roll.nd, hidden=roll.hidden))
    said = say("held-open", roll=result) if roll.held else _verdict(result, roll.outcome, roll.margin, rules)
    return detail(line(said, origin(roll)))


def _manner(roll: RollEvent, rules: RuleSet) -> Line:
    """Notes on how a roll was made, in brackets so that the sentence before stays whole in any language."""
    notes = [line(roll.caption or "")]
    if isinstance(roll, Damaged):
        notes.append(line(roll.damage_type or ""))
    if roll.keep is not None:
        notes.append(say("advantage" if roll.keep == rules.advantage_keeps else "disadvantage"))
    if roll.secret:
        notes.append(say("shared-with", who=names(roll.to)) if roll.to else say("in-secret"))
    return line(" (", listed, ")") if (listed := joined(notes)) else []


def _withheld(roll: RollEvent) -> Line:
    key = f"{'plays' if isinstance(roll, Played) else 'rolls'}-in-secret{'-for' if roll.challenge else ''}"
    if isinstance(roll, Damaged):
        key = "rolls-damage-in-secret"
    return line(say(key, who=name(roll.who), challenge=strong(roll.challenge)), origin(roll))


def consequence(roll: RollEvent, result: str, rules: RuleSet) -> str | None:
    """The stakes that a result brings about. One with none of its own has a plain success's or failure's."""
    by_outcome, plainly = dict(roll.stakes_by), "success" if rules.outcomes.get(result, 0) > 0 else "failure"
    return by_outcome.get(result) or by_outcome.get(plainly)


def _came_about(roll: RollEvent, result: str | None, rules: RuleSet) -> Iterator[Line]:
    if result is not None and roll.stakes_by and (text := consequence(roll, result, rules)):
        yield detail(say("came-about", stakes=text))


def _attempt(roll: Tested | Played, context: StepContext) -> Line:
    """Who makes a test, with what and at what. An ability that was just used is not named again."""
    using, call = method(roll), roll.call
    verb = "plays" if isinstance(roll, Played) else "rolls"
    if call is not None and call.kind == "save":
        save = say("a-save-using" if using else "a-save", using=using)
        key = f"{verb}-save{'-against' * bool(call.name)}"
        return say(key, who=name(roll.who), save=save, name=strong(call.name))
    target = line(name(roll.target)) if call is None else say("roll-of", who=name(call.source))
    aim = "-for" if roll.challenge else "-at" if roll.target or call else ""
    is_named = roll.attack and (roll.who, roll.attack) not in context.links.used
    key = "attacks" if is_named else f"{verb}{'-using' * bool(using)}{aim}"
    attack, challenge = strong(roll.attack), strong(roll.challenge)
    return say(key, who=name(roll.who), using=using, attack=attack, challenge=challenge, target=target)


def _tested(roll: Tested | Played, context: StepContext) -> Iterator[Line]:
    rules = context.rules
    if roll.withheld:
        yield _withheld(roll)
        return
    deed = line(_attempt(roll, context), _manner(roll, rules))
    said = line(deed, ".") if roll.approach is None else say("saying", deed=deed, text=roll.approach)
    yield line(said, remark(cost(context)))
    yield from stakes(roll.stakes, roll.stakes_by, rules)
    yield _result(roll, rules)
    yield from _came_about(roll, roll.outcome, rules)


def _helped(roll: Helped, context: StepContext) -> Iterator[Line]:
    key = "helps" if roll.challenge else "helps-to-attack"
    deed = say(key, who=name(roll.who), helps=name(roll.helps), challenge=strong(roll.challenge))
    yield line(deed, _manner(roll, context.rules), ".")
    yield _result(roll, context.rules)
    if effects := {gift.effect for gift in roll.gifts}:
        cancels, adds = "cancel-situation" in effects, bool(effects - {"cancel-situation"})
        key = "gift-adds" if not cancels else "gift-cancels-adds" if adds else "gift-cancels"
        key = key if roll.challenge else f"{key}-to-attack"
        yield detail(say(key, who=name(roll.helps), amount=signed(sum(gift.amount for gift in roll.gifts))))


def rolled_for(roll: Rolled | Damaged, context: StepContext) -> Line:
    """What a formula is rolled for. There is nothing to say of a free roll, or an attacker's own damage."""
    purpose = "damage" if isinstance(roll, Damaged) else roll.purpose
    is_own = (roll.who, roll.attack) in context.links.attacks or context.step.command["do"] == "damage"
    if roll.attack and purpose and not (is_own and purpose == "damage"):
        return say(f"roll-for.{purpose}", name=strong(roll.attack))
    return say("damage-by-nobody") if purpose == "damage" and roll.who is None else []


def _rolled(roll: Rolled | Damaged, context: StepContext) -> Iterator[Line]:
    if is_bonus(roll):
        if roll.faces:  # What it came to is among its test's terms.
            yield detail(say("saying", deed=roll.caption, text=_sum(roll, context.rules)))
        return
    if roll.withheld:
        yield _withheld(roll)
        return
    by_whom = say("rolls-damage" if isinstance(roll, Damaged) else "rolls", who=name(roll.who))
    deed = line(rolled_for(roll, context) or by_whom, _manner(roll, context.rules))
    yield line(say("saying", deed=deed, text=_sum(roll, context.rules)), origin(roll))
    yield from map(detail, limit_notice(roll))
    alike = (one for one in reversed(context.step.events) if isinstance(one, Rolled | Damaged))
    if roll is next(one for one in alike if one.formula == roll.formula):  # Once is enough for a formula.
        yield from map(detail, spelled_out(formula_of(roll)))


def _adjusted(event: Adjusted, _: StepContext) -> Iterator[Line]:
    if event.term is None:
        yield say("adjusted-unseen", who=name(event.who))
    else:
        total = strong(figure(event.total if event.under is None else event.under))
        by, reason = signed(event.term.amount), event.term.name
        yield say("adjusted", who=name(event.who), by=by, total=total, reason=reason)


def _rerolled(event: Rerolled, context: StepContext) -> Iterator[Line]:
    if event.reason is None:
        yield line(say("rerolls-in-secret", who=name(event.who)), origin(event))
        return
    yield say("rerolls", who=name(event.who), reason=event.reason)
    # Only the held roll knows whether two dice are a pool, or the two throws of an advantage.
    held = (character := context.state.cast.get(event.who)) and character.held
    roll = line(dice_and_faces(held.event if held else event), critical(event, context.rules))
    if event.total is not None:
        roll = say("for-a-total", roll=roll, total=strong(figure(event.total)))
    yield detail(line(roll, origin(event)))


def _settled(event: Settled, context: StepContext) -> Iterator[Line]:
    roll = context.state.cast[event.who].undamaged
    total = None if roll is None else roll.total
    key = "settles" if total is not None else "settles-unseen" if event.secret else "settles-veiled"
    deed = say(key, who=name(event.who), total=strong(figure(total)))
    yield line(_verdict(deed, event.outcome, event.margin, context.rules), ".")
    if roll is not None:
        yield from _came_about(roll.event, event.outcome, context.rules)


def _rejudged(event: Rejudged, context: StepContext) -> Iterator[Line]:
    if event.outcome is None:
        yield say("rejudged-in-secret", who=name(event.who))
        return
    hits = context.rules.outcomes.get(event.outcome, 0) > 0
    deed = say("still-hits" if hits else "now-misses", who=name(event.who))
    if event.nd is not None:
        deed = say("against-defence", roll=deed, nd=figure(event.nd))
    yield line(_verdict(deed, event.outcome, event.margin, context.rules), ".")


TELLERS = {
    Tested: _tested,
    Played: _tested,
    Helped: _helped,
    Damaged: _rolled,
    Rolled: _rolled,
    Adjusted: _adjusted,
    Rerolled: _rerolled,
    Settled: _settled,
    Rejudged: _rejudged,
}
