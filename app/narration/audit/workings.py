"""A roll as a sum, term by term, with the rule behind each. For damage it goes on to the health lost."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ....events import Damaged, Harmed, Helped, Played, RollEvent, Term
from ....scenes.rules import RuleSet
from ....text import Catalogue
from ..lines import Line, Span, as_line, faint, figure, line, name, plain, signed, strong
from ..story.context import StepContext, damage_type, outcome
from ..story.faces import card, dice_and_faces, faces
from ..story.formulas import groups_of, plain_groups_of
from ..story.formulas import words as dice_words
from ..story.rolls import is_under_a_level, term_label

words = Catalogue("explanations")

_WIDEST_LABEL = 40


class _Row(NamedTuple):
    amount: str
    label: Line
    rule: str = ""
    why: object = ""


def _shared(amount: str, key: str, rule: str = "", **params: object) -> _Row:
    """A row of the rules that all games share."""
    why = f"{key}.why"
    return _Row(amount, as_line(words(key, **params)), rule, words(why, **params) if why in words else "")


def workings(roll: RollEvent | None, harms: Iterable[Harmed], context: StepContext) -> list[Line]:
    """The rows of a roll and of all the harm that it did. Flat harm has no roll."""
    rows = [] if roll is None else [*_sum(roll, context), *_verdict(roll, context)]
    rows += (row for harm in harms for row in _harm(roll, harm))
    width = min(_WIDEST_LABEL, max(len(plain(row.label)) for row in rows))
    lines: list[Line] = []
    for amount, label, rule, why in rows:
        gap, reason = " " * (width - len(plain(label))), faint(f"  {rule:<3} {why}") if why else ""
        lines.append(line(f"{amount:>6}  ", label, gap, reason))
    return lines


def _sum(roll: RollEvent, context: StepContext) -> Iterator[_Row]:
    terms = [_shared("?", "veiled", "P11")] if roll.veiled_from_reader else list(_terms(roll, context.rules))
    if under := is_under_a_level(roll, context.rules):
        yield from terms
        yield _shared(f"= {figure(roll.under)}", "level")
    yield from _chance(roll, context)
    if not under:
        yield from terms
    yield from _critical(roll, context.rules)
    if isinstance(roll, Damaged):
        yield _shared(f"= {figure(roll.total)}", "damage", "A3")
    elif not under or roll.total != roll.kept:
        yield _shared(f"= {figure(roll.total)}", "total")


def _chance(roll: RollEvent, context: StepContext) -> Iterator[_Row]:
    rules = context.rules
    if isinstance(roll, Played):
        options = rules.options_of(context.state) if rules.name else None
        values = [rules.card_value(code, options) for code in roll.cards]
        for code, value in zip(roll.cards, values, strict=True):
            yield _Row(figure(value), line(card(code)), *rules.reason("card"))
        if len(values) != 1:
            how = "none" if not values else "sum" if sum(filter(None, values)) == roll.kept else "best"
            yield _Row(f"→ {roll.kept}", as_line(words("cards")), *rules.reason(f"cards.{how}"))
    elif roll.keep is not None:
        yield _Row(figure(roll.kept), dice_and_faces(roll), "T5", words(f"keep.{roll.keep}"))
    elif roll.kept is not None:
        yield _Row(figure(roll.kept), dice_and_faces(roll), *rules.reason("die"))
    elif roll.veiled_from_reader and roll.faces:
        yield _Row("", dice_and_faces(roll), *rules.reason("term.dice"))
    for group, places, worth in groups_of(roll):
        why = dice_words("worth.counted" if group.success else "worth.added")
        yield _Row(f"({figure(worth)})", line(f"{group} ", faces(roll, places)), "N2", why)


def _terms(roll: RollEvent, rules: RuleSet) -> Iterator[_Row]:
    """A row for each term. In a plain formula each group is a term, and its faces go beside it."""
    groups = iter(plain_groups_of(roll))
    for term in roll.terms:
        row, places = _term(term, rules), next(groups, None) if term.source == "dice" else None
        yield row if places is None else row._replace(label=line(row.label, " ", faces(roll, places)))


def _term(term: Term, rules: RuleSet) -> _Row:
    if term.source == "dice" and {"*", "/"} & set(term.name):
        why = dice_words("worth.divided" if "/" in term.name else "worth.multiplied")
        return _Row(signed(term.amount), line(term.name), "N1", why)
    return _Row(signed(term.amount), line(term_label(term, rules)), *rules.reason(f"term.{term.source}"))


def _critical(roll: RollEvent, rules: RuleSet) -> Iterator[_Row]:
    if roll.critical is not None:
        text = str(rules.say(f"why.label.{roll.critical}") or rules.called("critical", roll.critical))
        label = Span(text, "good" if roll.critical == "high" else "bad")
        subject = f"{'damage' if isinstance(roll, Damaged) else 'critical'}.{roll.critical}"
        yield _Row(str(rules.say(f"why.factor.{roll.critical}") or ""), line(label), *rules.reason(subject))


def _verdict(roll: RollEvent, context: StepContext) -> Iterator[_Row]:
    rules = context.rules
    if isinstance(roll, Helped) and roll.nd is not None:
        yield _Row(figure(roll.nd), as_line(words("nd")), *rules.reason("help-nd"))
    elif roll.nd is not None and roll.target:
        yield _shared(figure(roll.nd), "defence", "P3", who=roll.target)
    elif roll.nd is not None:
        yield _shared(figure(roll.nd), "nd", "T3")
    elif roll.hidden and roll.target:
        yield _shared("?", "hidden-defence", "P11", who=roll.target)
    elif roll.hidden:
        yield _shared("?", "hidden-nd", "K9")
    if roll.held:
        yield _shared("", "held", "T7")
    elif roll.outcome is not None:
        result = outcome(roll.outcome, rules)
        subject = rules.name and rules.subject_of(roll, rules.options_of(context.state))
        reason = rules.reason(subject) if rules.name else ("", "")
        if roll.margin is None:
            yield _Row("", line(result), *reason)
        else:
            yield _Row(signed(roll.margin), as_line(words("margin", outcome=result)), *reason)


def _harm(roll: RollEvent | None, harm: Harmed) -> Iterator[_Row]:
    who = name(harm.who)
    if harm.dealt is None:
        yield _shared("?", "dealt-unseen", "P11", who=who)
        return
    if harm.response is not None:
        factor = {"immune": "× 0", "vulnerable": "× 2", "resists": "÷ 2", "both": "× 1"}[harm.response]
        yield _shared(factor, harm.response, "P4", who=who, type=damage_type(roll))
    if harm.reduction:
        yield _shared(signed(-harm.reduction), "reduction", "P4", who=who)
    yield _shared(f"= {harm.dealt}", "dealt", who=strong(harm.who))
    if harm.current is not None:
        key, rule = ("health", "P4") if harm.current else ("no-health", "P5")
        yield _shared(f"→ {harm.current}", key, rule, who=who)
