"""Each roll with its terms."""

from collections.abc import Iterator, Sequence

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
    picks_target,
)
from ....scenes.rules import EXPOSED, FAILS, Critical, RuleSet
from ....text import Message
from ..abilities import titled, translated
from ..lines import Line, Span, detail, faint, figure, joined, line, name, remark, signed, strong
from ..remembering import remembered
from .challenges import difficulty, stakes
from .context import StepContext, method, names, outcome, say
from .dying import is_death_save
from .faces import cards, dice_and_faces, faces, not_kept
from .formulas import formula_of, limit_notice, spelled_out
from .turns import cost


def term_label(term: Term, rules: RuleSet) -> str:
    """A game's words for a term's source, such as a helper's gift, or else the term's name."""
    text = (
        translated(term.name, rules) if term.source in ("condition", "ability", FAILS, EXPOSED) else term.name
    )
    return str(rules.say(f"term.{term.source}", name=text) or text)


@remembered
def origin(roll: RollEvent | Rerolled) -> Line:
    return remark(say(f"origin.{roll.origin}"))


def is_under_a_level(roll: RollEvent, rules: RuleSet) -> bool:
    """True for a roll under a level. A hidden sheet's level is sealed, so then only the game can say."""
    sealed = roll.veiled_from_reader and rules.rolls_under and not isinstance(roll, Damaged)
    return roll.under is not None or sealed


def is_a_sum(roll: RollEvent, rules: RuleSet) -> bool:
    """True if a test's total can be shown as its dice plus its terms. A game's `total` may be anything."""
    if not isinstance(roll, Tested | Helped) or is_under_a_level(roll, rules):
        return True
    if is_a_pool(rules):
        return False
    if roll.total is None or roll.kept is None or roll.veiled_from_reader:
        return not rules.reason("total").words
    is_scaled = roll.critical is not None and rules.source is None  # The critical's words then say how.
    return is_scaled or roll.total == roll.kept + sum(term.amount for term in roll.terms)


def is_a_pool(rules: RuleSet) -> bool:
    """True for a game whose terms say which dice are rolled, and add nothing to them."""
    return rules.bonus_sets_dice and not rules.takes_adjusting


def numbers_of(roll: RollEvent) -> list[Term]:
    """A roll's terms, without those that only name a condition which decides something."""
    return [term for term in roll.terms if term.source not in (FAILS, EXPOSED)]


def decisive(roll: RollEvent, source: str) -> Term | None:
    """The term of a condition that `FAILS` a save, or to which a test's target is `EXPOSED`."""
    return next((term for term in roll.terms if term.source == source), None)


def _added(terms: Sequence[Term], rules: RuleSet) -> Line:
    spans: Line = []
    for term in terms:
        sign = "−" if term.amount < 0 else "+"
        spans += line(f" {sign} {abs(term.amount)} ", faint(term_label(term, rules)))
    return spans


def _bonus(roll: RollEvent, rules: RuleSet) -> Line:
    """A roll's terms by themselves, as in `2 Might + 1 fog`."""
    if roll.veiled_from_reader:
        return line(faint("…"))
    terms = numbers_of(roll)
    first = [line(figure(term.amount), " ", faint(term_label(term, rules))) for term in terms[:1]]
    return line(*first, _added(terms[1:], rules))


def _counted(roll: RollEvent) -> str:
    """What a pool came to, if terms are added to it and that is not the sum of its faces."""
    dropped = not_kept(roll)
    as_a_sum = sum(face for at, face in enumerate(roll.faces) if at not in dropped)
    differs = roll.terms and roll.under is None and roll.kept not in (None, as_a_sum)
    return f" → {figure(roll.kept)}" if differs else ""


def _total(roll: RollEvent) -> Line:
    return [] if roll.total is None else line(" = ", strong(figure(roll.total)))


def _formula(roll: Rolled | Damaged, rules: RuleSet) -> Line:
    """A free roll or damage. A game's own line may make anything of a critical's damage."""
    if roll.veiled_from_reader and not roll.faces:
        return line(strong(figure(roll.total)), critical(roll, rules))
    if roll.formula is None:
        return _sum(roll, rules)
    thrown = line(roll.formula, " ", faces(roll), critical(roll, rules))
    if (
        roll.critical
        and rules.source
        and roll.terms
        and roll.total != sum(term.amount for term in roll.terms)
    ):
        return say("for-a-total", roll=thrown, total=strong(figure(roll.total)))
    return line(thrown, _total(roll))


def _sum(roll: RollEvent, rules: RuleSet) -> Line:
    total = line(critical(roll, rules), _total(roll))
    if isinstance(roll, Played):
        start = say("cards-worth" if roll.cards else "no-card", cards=cards(roll.cards), worth=roll.kept)
    else:
        start = line(dice_and_faces(roll), _counted(roll))
    if not is_under_a_level(roll, rules):
        return line(
            start,
            line(" ", faint("+ …")) if roll.veiled_from_reader else _added(numbers_of(roll), rules),
            total,
        )
    level = _bonus(roll, rules)
    start = line(start, total if roll.critical or len(roll.faces) > 1 else "")
    if not roll.veiled_from_reader and len(numbers_of(roll)) != 1:
        level = line(level, " = " if level else "", strong(figure(roll.under)))
    return say("roll-under", roll=start, level=level)


def _worked_out(roll: RollEvent, rules: RuleSet) -> Line:
    """A test whose total is not its dice plus its terms, told so that no sign claims that it is."""
    bonus, is_the_total = _bonus(roll, rules), roll.kept in (None, roll.total)
    told = line(dice_and_faces(roll), _total(roll) if is_the_total else "")
    if not is_the_total and (roll.formula or len(roll.faces) - len(not_kept(roll)) > 1):
        told = line(told, f" → {figure(roll.kept)}")
    if bonus:
        told = line(bonus, " → ", told) if is_a_pool(rules) else say("with-terms", roll=told, terms=bonus)
    told = line(told, critical(roll, rules))
    return (
        told
        if is_the_total or roll.total is None
        else say("for-a-total", roll=told, total=strong(figure(roll.total)))
    )


def critical_name(critical: Critical, dice: int | None, rules: RuleSet) -> Span:
    """A game's words for a critical, or the usual ones if they would name `dice` that are unknown."""
    words = rules.called("critical", critical, dice=figure(dice))
    if dice is None and isinstance(words, Message) and any(piece.field for piece in words.pieces()):
        words = RuleSet.words(f"critical.{critical}")
    return Span(str(words), "good" if critical == "high" else "bad")


def critical(roll: RollEvent | Rerolled, rules: RuleSet) -> Line:
    return [] if roll.critical is None else line(", ", critical_name(roll.critical, roll.kept, rules))


def _verdict(subject: Line, result: str | None, margin: int | None, rules: RuleSet) -> Line:
    if result is None:
        return subject
    worth, word = rules.outcomes.get(result, 0), rules.say("margin")
    belied = margin and (margin > 0) != (worth > 0)  # A natural can go against it.
    if margin is None or belied or rules.rolls_under or (not worth and result in rules.outcomes):
        key = "verdict"
    else:
        key = "verdict-counted" if word else "verdict-by" if margin else "verdict-just"
    shown = figure(margin) if word else abs(margin or 0)
    return say(key, roll=subject, outcome=outcome(result, rules), margin=shown, word=word)


def _judged(subject: Line, roll: RollEvent, verdict: RollEvent | Settled, rules: RuleSet) -> Line:
    """A verdict on a roll, with the condition that fails it or that makes its hit a critical (G10)."""
    if verdict.outcome is not None and (term := decisive(roll, FAILS)) is not None:
        told = _verdict(subject, verdict.outcome, None, rules)
        return say("fails-for", verdict=told, name=titled(term.name, rules))
    told = _verdict(subject, verdict.outcome, verdict.margin, rules)
    if rules.succeeds(verdict.outcome) and (term := decisive(roll, EXPOSED)) is not None:
        return say("critical-for", verdict=told, name=titled(term.name, rules))
    return told


@remembered
def _result(roll: RollEvent, rules: RuleSet) -> Line:
    result = _sum(roll, rules) if is_a_sum(roll, rules) else _worked_out(roll, rules)
    if roll.target is not None and roll.nd is not None:
        result = say("against-defence", roll=result, nd=figure(roll.nd))
    elif roll.hidden and roll.nd is None:
        result = say("against-unseen-defence" if roll.target else "against-unseen", roll=result)
    elif roll.nd is not None:
        result = say("against", roll=result, nd=difficulty(roll.nd, hidden=roll.hidden))
    said = say("held-open", roll=result) if roll.held else _judged(result, roll, roll, rules)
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
    """The stakes that a result brings about. One with none of its own has a plain success's or failure's.

    A result that is worth 0, such as a tie, is neither.
    """
    by_outcome, worth = dict(roll.stakes_by), rules.outcomes.get(result, -1)
    return by_outcome.get(result) or (
        by_outcome.get("success" if worth > 0 else "failure") if worth else None
    )


def _came_about(roll: RollEvent, result: str | None, rules: RuleSet) -> Iterator[Line]:
    if result is not None and roll.stakes_by and (text := consequence(roll, result, rules)):
        yield detail(say("came-about", stakes=text))


def is_to_sustain(roll: RollEvent, rules: RuleSet) -> bool:
    """True for the save that damage calls for from someone who sustains an ability (G11)."""
    call = roll.call if isinstance(roll, Tested | Played) else None
    return bool(rules.sustaining and call and (call.name, call.source) == (rules.sustaining.name, roll.who))


def _attempt(roll: Tested | Played, context: StepContext) -> Line:
    """Who makes a test, with what and at what. An ability that was just used is not named again."""
    using, call, rules = method(roll), roll.call, context.rules
    verb = "plays" if isinstance(roll, Played) else "rolls"
    if call is not None and call.kind == "save":
        save = say("a-save-using" if using else "a-save", using=using)
        if is_death_save(roll, rules):
            return say(f"{verb}-save", who=name(roll.who), save=say("a-death-save"))
        why = "-to-sustain" if is_to_sustain(roll, rules) else "-against" if call.name else ""
        return say(f"{verb}-save{why}", who=name(roll.who), save=save, name=titled(call.name, rules))
    target = line(name(roll.target)) if call is None else say("roll-of", who=name(call.source))
    aim = "-for" if roll.challenge else "-at" if roll.target or call else ""
    is_named = roll.attack and (roll.who, roll.attack) not in context.links.used
    key = "attacks" if is_named else f"{verb}{'-using' * bool(using)}{aim}"
    attack, challenge = titled(roll.attack, rules), strong(roll.challenge)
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
    yield from map(detail, limit_notice(roll))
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
    if any(roll is context.step.events[place] for place in context.links.recharges):
        return say("roll-for.recharge", who=name(roll.who), name=strong(roll.attack))
    purpose = "damage" if isinstance(roll, Damaged) else roll.purpose
    is_own = (roll.who, roll.attack) in context.links.attacks or context.step.command["do"] == "damage"
    if roll.attack and purpose and not (is_own and purpose == "damage"):
        return say(f"roll-for.{purpose}", name=titled(roll.attack, context.rules))
    return say("damage-by-nobody") if purpose == "damage" and roll.who is None else []


def _rolled(roll: Rolled | Damaged, context: StepContext) -> Iterator[Line]:
    if is_bonus(roll):
        if roll.faces:  # What it came to is among its test's terms.
            yield detail(
                say(
                    "saying", deed=translated(roll.caption, context.rules), text=_formula(roll, context.rules)
                )
            )
        return
    if context.step.command["do"] == "note":
        if not roll.withheld:  # Typed text can ape a total, but not this line under it.
            yield detail(line(_formula(roll, context.rules), origin(roll)))
            yield from map(detail, limit_notice(roll))
        return
    if roll.withheld:
        yield _withheld(roll)
        return
    if picks_target(roll):
        deed = line(rolled_for(roll, context), _manner(roll, context.rules))
        picked = line(_formula(roll, context.rules), " → ", name(roll.target))
        yield line(say("saying", deed=deed, text=picked), origin(roll))
        return
    by_whom = say("rolls-damage" if isinstance(roll, Damaged) else "rolls", who=context.roller(roll))
    deed = line(rolled_for(roll, context) or by_whom, _manner(roll, context.rules))
    yield line(say("saying", deed=deed, text=_formula(roll, context.rules)), origin(roll))
    yield from map(detail, limit_notice(roll))
    alike = (one for one in reversed(context.step.events) if isinstance(one, Rolled | Damaged))
    is_last = roll is next(
        one for one in alike if one.formula == roll.formula
    )  # Once is enough for a formula.
    if is_last and context.place not in context.links.recharges:
        yield from map(detail, spelled_out(formula_of(roll)))


def _adjusted(event: Adjusted, context: StepContext) -> Iterator[Line]:
    if event.term is None:
        yield say("adjusted-unseen", who=name(event.who))
    else:
        total = strong(figure(event.total if event.under is None else event.under))
        by, reason = signed(event.term.amount), event.term.name
        yield say("adjusted", who=name(event.who), by=by, total=total, reason=reason)
    if event.critical == "none":
        yield detail(say("critical-no-more"))
    elif event.critical is not None:
        yield detail(say("critical-now", critical=critical_name(event.critical, None, context.rules)))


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
    roll = character.undamaged if (character := context.state.cast.get(event.who)) else None
    total = None if roll is None else roll.total
    key = "settles" if total is not None else "settles-unseen" if event.secret else "settles-veiled"
    deed = say(key, who=name(event.who), total=strong(figure(total)))
    if roll is None:
        yield line(_verdict(deed, event.outcome, event.margin, context.rules), ".")
    else:
        yield line(_judged(deed, roll.event, event, context.rules), ".")
        yield from _came_about(roll.event, event.outcome, context.rules)


def _rejudged(event: Rejudged, context: StepContext) -> Iterator[Line]:
    if event.outcome is None:
        yield say("rejudged-in-secret", who=name(event.who))
        return
    hits = context.rules.succeeds(event.outcome)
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
