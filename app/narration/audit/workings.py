"""A roll as a sum, term by term, with the rule behind each. For damage it goes on to the health lost."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from ....events import (
    Buffered,
    Changed,
    ConditionStarted,
    Damaged,
    Harmed,
    Helped,
    Played,
    Rejudged,
    Rolled,
    RollEvent,
    SceneStarted,
    Term,
    Tested,
)
from ....scenes.rules import EXPOSED, FAILS, Reason, RuleSet
from ....text import Catalogue, page_labels
from ..abilities import resource_name, translated
from ..lines import Line, as_line, faint, figure, line, name, plain, signed, strong
from ..remembering import remembered
from ..story.context import StepContext, damage_type, outcome
from ..story.dying import is_death_save
from ..story.faces import card, dice_and_faces, faces
from ..story.formulas import formula_of, groups_of, plain_groups_of, spelled_out
from ..story.formulas import words as dice_words
from ..story.rolls import (
    critical_name,
    decisive,
    is_a_pool,
    is_a_sum,
    is_to_sustain,
    is_under_a_level,
    numbers_of,
    term_label,
)

words = Catalogue("explanations")

_WIDEST_LABEL = 40


class _Row(NamedTuple):
    amount: str
    label: Line
    rule: str = ""
    why: object = ""


class _Setting(NamedTuple):
    """All that a roll's rows need to know of the scene."""

    rules: RuleSet
    started: SceneStarted
    guarded: bool
    """True if a condition changes the defence of the roll's target."""

    @classmethod
    def of(cls, roll: RollEvent | None, context: StepContext) -> "_Setting":
        target = context.state.cast.get(roll.target) if roll is not None and roll.target else None
        guarded = target is not None and any(one.defence for one in target.conditions)
        return cls(context.rules, context.state.started, guarded)


def _shared(amount: str, key: str, rule: str = "", **params: object) -> _Row:
    """A row of the rules that all games share."""
    why = f"{key}.why"
    return _Row(amount, as_line(words(key, **params)), rule, words(why, **params) if why in words else "")


def workings(
    roll: RollEvent | None, harms: Sequence[Harmed], context: StepContext, bonuses: Sequence[Rolled] = ()
) -> list[Line]:
    """The rows of a roll, with the dice that conditions gave it, and of all the harm that it did."""
    return [*_workings(roll, tuple(harms), tuple(bonuses), _Setting.of(roll, context))]


@remembered
def _workings(
    roll: RollEvent | None, harms: tuple[Harmed, ...], bonuses: tuple[Rolled, ...], setting: _Setting
) -> list[Line]:
    rows = [] if roll is None else [*_sum(roll, bonuses, setting), *_verdict(roll, setting)]
    for harm in harms:
        total = harm.total if roll is None else roll.total if len(harms) > 1 else None
        if total is not None:
            rows.append(
                _shared(figure(total), "incoming", "E4" if roll is None else "E5", who=name(harm.who))
            )
        rows += _harm(roll, harm, setting.rules)
    is_a_test = roll is not None and roll.kept is not None
    return [*_columns(rows), *(spelled_out(formula_of(roll)) if roll and is_a_test else ())]


def second_judgement(
    event: Rejudged, hit: RollEvent | None, guards: Iterable[ConditionStarted], context: StepContext
) -> list[Line]:
    """The rows of a hit that is judged again, after a reaction that gave its target some `guards`."""
    rows = [_shared(figure(hit and hit.total), "same-total", "E9")]
    if event.nd is not None:
        rows += (
            _shared(f"({signed(one.defence)})", "guard", "E7", name=translated(one.name, context.rules))
            for one in guards
        )
        rows.append(_shared(figure(event.nd), "defence-now", "E9"))
    elif event.hidden:
        rows.append(_shared("?", "hidden-nd", "P11"))
    if hit is not None:
        judged = replace(hit, nd=event.nd, outcome=event.outcome, margin=event.margin)
        rows += _outcome(judged, _Setting.of(judged, context))
    return _columns(rows)


def gain(event: Changed | Buffered) -> list[Line]:
    """The rows of a change to a resource or to temporary points, from its amount to what there is now."""
    who = name(event.who)
    if isinstance(event, Buffered):
        offered = _shared(figure(event.points), "offered", "E4")
        return _columns([offered, _shared(f"→ {event.current}", "temporary", "E4", who=who)])
    now = _shared(
        f"→ {event.current}", "resource", "P2", who=who, resource=resource_name(event.resource or "")
    )
    return _columns([_shared(signed(event.by or 0), "change", "E4"), now])


def fate_of_the_dying(told: Line, key: str, rules: RuleSet) -> list[Line]:
    """What became of someone who is dying, over the line of the game's `dying` at `key`, which decided it."""
    rule, why = rules.reason(f"dying.{key}")
    return [told, line(faint(f"{rule} {_for_reader(rule, why)}" if why else f"G12 {words('one-mark-each')}"))]


def _for_reader(rule: str, why: object) -> object:
    """A reason as it is, unless it quotes a game's file to someone who is in a page."""
    if page_labels() is None or not (rule.startswith("G") and isinstance(why, str) and " = " in why):
        return why
    from ..house_rules import quote_in_words  # The terminal does not pay for it.

    return quote_in_words(why)


def _columns(rows: Sequence[_Row]) -> list[Line]:
    width = min(_WIDEST_LABEL, max(len(plain(row.label)) for row in rows))
    lines: list[Line] = []
    for amount, label, rule, why in rows:
        gap = " " * (width - len(plain(label)))
        reason = faint(f"  {rule:<3} {_for_reader(rule, why)}") if why else ""
        lines.append(line(f"{amount:>6}  ", label, gap, reason))
    return lines


def _sum(roll: RollEvent, bonuses: Sequence[Rolled], setting: _Setting) -> Iterator[_Row]:
    veiled = roll.veiled_from_reader
    terms = [_shared("?", "veiled", "P11")] if veiled else list(_terms(roll, bonuses, setting.rules))
    if not is_a_sum(roll, setting.rules):
        yield from _worked_out(roll, terms, setting)
        return
    if under := is_under_a_level(roll, setting.rules):
        yield from terms
        yield _shared(f"= {figure(roll.under)}", "level")
    yield from _chance(roll, setting)
    if not under:
        yield from terms
    yield from _critical(roll, setting.rules)
    if isinstance(roll, Damaged):
        yield _shared(f"= {figure(roll.total)}", "damage", "A3")
    elif not under or roll.total != roll.kept:
        yield _total("=", roll, setting.rules)


def _worked_out(roll: RollEvent, terms: Sequence[_Row], setting: _Setting) -> Iterator[_Row]:
    """The rows of a test whose total is not its dice plus its terms. Those come to a bonus of their own."""
    if terms:
        bonus = None if roll.veiled_from_reader else sum(term.amount for term in roll.terms)
        yield from terms
        yield _shared(f"= {figure(bonus)}", "pool" if is_a_pool(setting.rules) else "bonus", "G6")
    yield from _chance(roll, setting)
    yield from _critical(roll, setting.rules)
    yield _total("→", roll, setting.rules)


def _total(sign: str, roll: RollEvent, rules: RuleSet) -> _Row:
    reason = rules.reason("total") if roll.kept is not None else ("", "")
    return _Row(f"{sign} {figure(roll.total)}", as_line(words("total")), *reason)


def _chance(roll: RollEvent, setting: _Setting) -> Iterator[_Row]:
    rules = setting.rules
    if isinstance(roll, Played):
        options = rules.options_at(setting.started) if rules.name else None
        values = [rules.card_value(code, options) for code in roll.cards]
        for code, value in zip(roll.cards, values, strict=True):
            yield _Row(figure(value), line(card(code)), *rules.reason("card"))
        if len(values) != 1:
            how = "none" if not values else "sum" if sum(filter(None, values)) == roll.kept else "best"
            yield _Row(f"→ {roll.kept}", as_line(words("cards")), *rules.reason(f"cards.{how}"))
    elif roll.keep is not None:
        yield _Row(figure(roll.kept), dice_and_faces(roll), "T5", words(f"keep.{roll.keep}"))
        if rules.source and (reason := rules.reason("die", roll=roll)).rule:
            yield _Row("", [], *reason)
    elif roll.kept is not None:
        yield _Row(figure(roll.kept), dice_and_faces(roll), *rules.reason("die", roll=roll))
    elif roll.veiled_from_reader and roll.faces:
        yield _Row("", dice_and_faces(roll), *rules.reason("term.dice"))
    for group, places, worth in groups_of(roll):
        why = dice_words("worth.counted" if group.success else "worth.added")
        yield _Row(f"({figure(worth)})", line(f"{group} ", faces(roll, places)), "N2", why)


def _terms(roll: RollEvent, bonuses: Sequence[Rolled], rules: RuleSet) -> Iterator[_Row]:
    """A row for each term. The faces go beside a condition's dice, and each group of a plain formula."""
    groups, dice_of = iter(plain_groups_of(roll)), {one.caption: one for one in bonuses if one.faces}
    for term in numbers_of(roll):
        row, places = _term(term, rules), next(groups, None) if term.source == "dice" else None
        if places is not None:
            row = row._replace(label=line(row.label, " ", faces(roll, places)))
        elif term.source == "condition" and (bonus := dice_of.get(term.name)) is not None:
            row = row._replace(label=line(row.label, f" {bonus.formula} ", faces(bonus)), rule="E7")
        yield row


@remembered
def _term(term: Term, rules: RuleSet) -> _Row:
    if term.source == "dice" and {"*", "/"} & set(term.name):
        why = dice_words("worth.divided" if "/" in term.name else "worth.multiplied")
        return _Row(signed(term.amount), line(term.name), "N1", why)
    return _Row(signed(term.amount), line(term_label(term, rules)), *rules.reason(f"term.{term.source}"))


def _critical(roll: RollEvent, rules: RuleSet) -> Iterator[_Row]:
    if roll.critical is not None:
        label = critical_name(roll.critical, roll.kept, rules)
        if own := rules.say(f"why.label.{roll.critical}"):
            label = label._replace(text=str(own))
        subject = f"{'damage' if isinstance(roll, Damaged) else 'critical'}.{roll.critical}"
        yield _Row(str(rules.say(f"why.factor.{roll.critical}") or ""), line(label), *rules.reason(subject))


def _verdict(roll: RollEvent, setting: _Setting) -> Iterator[_Row]:
    call = roll.call if isinstance(roll, Tested | Played) else None
    if isinstance(roll, Helped) and roll.nd is not None:
        yield _Row(figure(roll.nd), as_line(words("nd")), *setting.rules.reason("help-nd"))
    elif roll.nd is not None and (rule := _rule_of_save(roll, setting.rules)).words:
        yield _Row(figure(roll.nd), as_line(words("nd")), *rule)
    elif roll.nd is not None and call is not None and (call.name or call.source or call.kind != "save"):
        yield _shared(
            figure(roll.nd), f"nd-of-{call.kind}", "E3" if call.kind == "save" else "E10", who=call.source
        )
    elif roll.nd is not None and roll.target:
        yield _shared(
            figure(roll.nd), "defence-guarded" if setting.guarded else "defence", "P3", who=roll.target
        )
    elif roll.nd is not None:
        yield _shared(figure(roll.nd), "nd-to-stay-under" if setting.rules.lower_total_wins else "nd", "T3")
    elif roll.hidden and roll.target:
        yield _shared("?", "hidden-defence", "P11", who=roll.target)
    elif roll.hidden:
        yield _shared("?", "hidden-nd", "K9" if call is None else "P11")
    yield from _outcome(roll, setting)


def _outcome(roll: RollEvent, setting: _Setting) -> Iterator[_Row]:
    rules = setting.rules
    if roll.held:
        yield _shared("", "held", "T7")
    elif roll.outcome is not None and (term := decisive(roll, FAILS)) is not None:
        yield _decided_by(term, roll, rules)
        yield _Row("", line(outcome(roll.outcome, rules)), *rules.reason("term.fails"))
    elif roll.outcome is not None:
        yield from _missed(roll.outcome, rules)
        result = line(outcome(roll.outcome, rules))
        subject = rules.name and rules.subject_of(roll, rules.options_at(setting.started))
        reason = rules.reason(subject) if rules.name else ("", "")
        if roll.margin is not None:
            word = rules.say("margin")
            result = as_line(words("margin-named" if word else "margin", outcome=result, word=word))
        yield _Row("" if roll.margin is None else signed(roll.margin), result, *reason)
        if rules.succeeds(roll.outcome) and (term := decisive(roll, EXPOSED)) is not None:
            yield _decided_by(term, roll, rules)


def _missed(result: str, rules: RuleSet) -> Iterator[_Row]:
    """The last outcome of a game's file has no `when` to quote, so the one before it says why it came."""
    if result == [*rules.outcomes][-1] and rules.source:
        for better in [*rules.outcomes][-2:-1]:
            if (reason := rules.reason(f"outcome.{better}")).rule == "G5":
                yield _Row(
                    "", as_line(words("not-reached", outcome=rules.called("outcome", better))), *reason
                )


def _decided_by(term: Term, roll: RollEvent, rules: RuleSet) -> _Row:
    return _Row(
        "", line(term_label(term, rules)), *rules.reason(f"term.{term.source}", name=term.name, roll=roll)
    )


def _rule_of_save(roll: RollEvent, rules: RuleSet) -> Reason:
    """The line of a game's file that sets a death save, or a save to keep sustaining."""
    if is_death_save(roll, rules):
        return rules.reason("dying.save")
    return rules.reason("sustaining.save") if is_to_sustain(roll, rules) else Reason("", "")


def _harm(roll: RollEvent | None, harm: Harmed, rules: RuleSet) -> Iterator[_Row]:
    who = name(harm.who)
    if harm.dealt is None:
        yield _shared("?", "dealt-unseen", "P11", who=who)
        return
    if harm.half:
        yield _shared("÷ 2", "half", "E4")
    if harm.response is not None:
        factor = {"immune": "× 0", "vulnerable": "× 2", "resists": "÷ 2", "both": "× 1"}[harm.response]
        yield _shared(factor, harm.response, "P4", who=who, type=damage_type(harm, roll))
    if harm.halved_by is not None:
        yield _shared("÷ 2", "halved-by", "E7", name=translated(harm.halved_by, rules))
    if harm.reduction:
        yield _shared(signed(-harm.reduction), "reduction", "P4", who=who)
    yield _shared(f"= {harm.dealt}", "dealt", who=strong(harm.who))
    if harm.absorbed:
        yield _shared(signed(-harm.absorbed), "absorbed", "E4", who=who)
        yield _shared(f"= {harm.dealt - harm.absorbed}", "lost")
    if harm.current is not None:
        key, rule = (
            ("health-after-temporary" if harm.absorbed else "health", "P4")
            if harm.current
            else ("no-health", "P5")
        )
        yield _shared(f"→ {harm.current}", key, rule, who=who)
