"""The JSON routes behind the forms that build an ability, a condition or a price. None stores anything."""

import re
from collections.abc import Iterator

from msgspec import Struct

from ....projections import State
from ....scenes import Recording, Refused, Scene
from ....scenes.fields import Name
from ....scenes.moves import (
    AbilityDraft,
    Checked,
    ConditionDraft,
    Draft,
    Outline,
    PriceDraft,
    check_draft,
    outline_of,
    trial_table,
)
from ....scenes.odds import (
    AbilityOdds,
    Comparison,
    ConditionOdds,
    Odds,
    PriceOdds,
    odds_of_ability,
    odds_of_condition,
    odds_of_price,
    sandbox,
    success_of,
)
from ....scenes.rules import RuleSet, Table, narration_rules
from ....scenes.session import Viewer
from ....text import Message, capitalised, name_key
from ...narration import Line
from ...narration.abilities import describe, describe_consequences, resource_name
from ...narration.chances.bars import percent, shares
from ..limits import LOOK, WORK
from ..live.reader import RequestView
from ..rendering import words
from .endpoint import Endpoint

_OF_A_KEY = ("field", "what", "where")
"""The parameters of a refusal that hold a key, or the path to one."""
_RULE_NUMBERS = re.compile(r"\s\([A-Z]\d+(, [A-Z]\d+)*\)")


class Fault(Struct):
    code: str
    message: str
    path: str
    """Where the fault is in the draft, as in `then.2.save.nd`. It is empty for the draft as a whole."""


class Reading(Struct):
    sentence: Line = []
    fault: Fault | None = None


class DraftOnTrial(Draft):
    user: Name | None = None
    target: Name | None = None


class Figure(Struct):
    label: str
    figure: str
    before: str | None = None
    """What the figure is without the draft."""


class DraftOdds(Struct):
    figures: list[Figure] = []
    user: str | None = None
    target: str | None = None
    """Whom it was tried on: a target, a condition's bearer, or the attacker that a reaction answers."""
    remarks: list[str] = []


def outline(
    view: RequestView, viewer: Viewer, *, do: str, field: str | None = None, kind: str | None = None
) -> Outline:
    """The fields that a `nested` blank can hold, and the names that the scene has for them."""
    state = view.access.seen_by(viewer).state()
    return outline_of(state, narration_rules(state.started), do, field, kind)


def reading(view: RequestView, viewer: Viewer, draft: Draft) -> Reading:
    """A draft of an ability, a condition or a price as a sentence, or else what is wrong with it."""
    table = _table(view.access.seen_by(viewer).state())
    try:
        checked = check_draft(table, draft)
    except Refused as refusal:
        return Reading(fault=Fault(refusal.code, _in_page_words(refusal), _path_of(refusal)))
    return Reading(_sentence(checked, table))


def _table(state: State) -> Table:
    if (table := trial_table(state)) is None or any(one.withheld for one in state.cast.values()):
        raise Refused(words("notice.read-only"))
    return table


def _sentence(checked: Checked | None, table: Table) -> Line:
    declared = table.state.conditions
    match checked:
        case AbilityDraft(ability):
            return describe(ability, table.rules, declared)
        case ConditionDraft(given, is_definition):
            own = name_key(given.condition or "") if is_definition else None
            others = {key: one for key, one in declared.items() if key != own}
            return describe_consequences([given], table.rules, others)
        case PriceDraft(consequences):
            return describe_consequences(consequences, table.rules, declared)
        case None:
            return []


def _path_of(refusal: Refused) -> str:
    field = refusal.message.params.get("field")
    return (refusal.path or (field if isinstance(field, str) else "")).strip(".")


def _in_page_words(refusal: Refused) -> str:
    """A refusal with no path or rule's number, and with the label that a form gives each key."""
    message = refusal.message

    def label(path: object) -> object:
        keys = reversed(path.split(".")) if isinstance(path, str) else ()
        worded = (one for key in keys for one in (f"build.{key}", f"field.{key}") if one in words)
        return next(map(words, worded), path)

    params = {name: label(value) if name in _OF_A_KEY else value for name, value in message.params.items()}
    if (own := f"build.fault.{refusal.code}") in words:
        return str(words(own, **params))
    return _RULE_NUMBERS.sub("", Refused(Message(message.catalogue, message.key, params)).localised())


def odds(seen: Recording, draft: DraftOnTrial) -> DraftOdds:
    """The odds of a draft, in words. Its `user` and its `target` are chosen if they are left out."""
    table = sandbox(_table(seen.current if isinstance(seen, Scene) else seen.state))
    rules = table.rules
    try:
        match checked := check_draft(table, draft):
            case AbilityDraft():
                found = odds_of_ability(table, checked, draft.user, draft.target)
                return (
                    _of_ability(found, rules)
                    if isinstance(found, AbilityOdds)
                    else _of_reaction(found, rules)
                )
            case ConditionDraft():
                return _of_condition(odds_of_condition(table, checked, draft.target), rules)
            case PriceDraft():
                return _of_price(odds_of_price(table, checked), rules)
            case None:
                return DraftOdds()
    except Refused as refusal:
        remark = str(words("no-odds", cause=capitalised(_in_page_words(refusal))))
        return DraftOdds(user=draft.user, target=draft.target, remarks=[remark])


def _figure(key: str, figure: str, before: str | None = None, **params: object) -> Figure:
    return Figure(str(words(f"build.odds.{key}", **params)), figure, before)


def _mean(number: float) -> str:
    return str(words("build.odds.mean", mean=round(number, 1)))


def _outcomes(odds: Odds, rules: RuleSet) -> Iterator[Figure]:
    for word, share in zip(odds.outcomes, shares(list(odds.outcomes.values())), strict=True):
        yield Figure(str(rules.called("outcome", word)), share)


def _fates(odds: Odds) -> Iterator[Figure]:
    for who, fate in odds.fates.items():
        if fate.mean:
            yield _figure("damage", _mean(fate.mean), who=who)
        if fate.healed:
            yield _figure("healing", _mean(fate.healed), who=who)
        if fate.mean and fate.down is not None:
            yield _figure("down", percent(fate.down), who=who)


def _of_ability(found: AbilityOdds, rules: RuleSet) -> DraftOdds:
    odds, figures = found.odds, list[Figure]()
    if not rules.outcomes.keys().isdisjoint(odds.outcomes):
        succeeds = percent(success_of(odds, rules))
        if odds.saver is not None:
            figures.append(_figure("saves", succeeds, who=odds.saver))
        elif found.user == found.target or not rules.takes_nd:
            figures += _outcomes(odds, rules)
        else:
            figures.append(_figure("hits", succeeds))
    figures += _fates(odds)
    for name, chance in found.conditions.items():
        figures.append(_figure("condition", percent(chance), who=found.target, name=rules.translated(name)))
    remarks = list(odds.assumed) if figures else [str(words("build.odds.certain"))]
    return DraftOdds(figures, found.user, found.target, remarks)


def _compared(found: Comparison, rules: RuleSet) -> Iterator[Figure]:
    before, after = found.before, found.after
    key = f"{found.roll}-nd" if found.nd is not None else found.roll
    using = f" ({found.attribute})" if found.attribute else ""
    chances = percent(success_of(after, rules)), percent(success_of(before, rules))
    yield _figure(
        key, *chances, using=using, nd=found.nd, who=found.foe, name=rules.translated(found.attack or "")
    )
    if before.mean != after.mean:
        yield _figure("damage", _mean(float(after.mean)), _mean(float(before.mean)), who=after.target)


def _of_reaction(found: Comparison, rules: RuleSet) -> DraftOdds:
    figures, fates = list(_compared(found, rules)), found.after.fates
    if found.foe in fates and fates[found.foe].mean:
        figures.append(_figure("damage", _mean(fates[found.foe].mean), who=found.foe))
    return DraftOdds(figures, found.after.target, found.foe)


def _of_condition(found: ConditionOdds, rules: RuleSet) -> DraftOdds:
    figures = [figure for roll in found.rolls for figure in _compared(roll, rules)]
    if found.each_turn is not None and (fate := found.each_turn.fates.get(found.bearer)):
        means = {"damage-each-turn": fate.mean, "healing-each-turn": fate.healed}
        figures += (_figure(key, _mean(mean)) for key, mean in means.items() if mean)
    return DraftOdds(figures, target=found.bearer)


def _of_price(found: PriceOdds, rules: RuleSet) -> DraftOdds:
    figures = [
        *(_outcomes(found.odds, rules) if not found.odds.winners else ()),
        *(Figure(str(words("wins", who=who)), percent(one)) for who, one in found.odds.winners.items()),
    ]
    for (who, resource), change in found.changes.items():
        key = "loses" if change < 0 else "gains"
        figures.append(_figure(key, _mean(abs(change)), who=who, resource=resource_name(resource)))
    figures += (_figure("down", percent(share), who=who) for who, share in found.down.items())
    remark = words("build.odds.estimate", runs=found.runs) if found.runs else words("build.odds.no-estimate")
    return DraftOdds(figures, remarks=[str(remark)])


ENDPOINTS = (
    Endpoint("GET", "api/outline", LOOK, outline),
    Endpoint("POST", "api/draft", LOOK, reading, game_master_only=True),
    Endpoint("POST", "api/draft/odds", WORK, odds, game_master_only=True),
)
