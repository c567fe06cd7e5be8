"""Whom a correction favoured, from what the steps that it changed gave each character before and after."""

from collections.abc import Iterable, Iterator

from ...events import (
    Adjusted,
    Changed,
    ConditionStarted,
    Ended,
    Event,
    Harmed,
    Rerolled,
    RollEvent,
    Ruled,
    Settled,
    WentDown,
)
from ...projections import State
from ...projections.revisions.step_index import Revision
from ..rules.engine.rule_set import RuleSet

_OUTCOMES, _FIGURES = range(2)
"""A turned outcome or a fall counts for more than any number."""


def favoured(revisions: Iterable[Revision], state: State, rules: RuleSet) -> tuple[tuple[str, ...], int]:
    """The first character whom it left better or worse off, with those who fared alike, and 1 or -1."""
    scores: dict[str, list[int]] = {}
    for _, before, after in revisions:
        for sign, version in ((1, after), (-1, before)):
            for who, tier, amount in (one for event in version for one in _worth(event, state, rules)):
                scores.setdefault(who, [0, 0])[tier] += sign * amount
    signs = {who: (score > [0, 0]) - (score < [0, 0]) for who, score in scores.items()}
    if not (sign := next(filter(None, signs.values()), 0)):
        return tuple(signs)[:1], 0
    return tuple(who for who in signs if signs[who] == sign), sign


def _worth(event: Event, state: State, rules: RuleSet) -> Iterator[tuple[str, int, int]]:
    match event:
        case RollEvent(who=str(who)):
            yield who, _OUTCOMES, rules.outcomes.get(event.outcome or "", 0)
            yield who, _FIGURES, (event.rank or 0) - (event.nd or 0)
        case Settled():
            yield event.who, _OUTCOMES, rules.outcomes.get(event.outcome or "", 0)
        case Rerolled():
            yield event.who, _FIGURES, (event.total or 0) * (-1 if rules.rolls_under else 1)
        case Adjusted() if event.term is not None:
            yield event.who, _FIGURES, event.term.amount
        case Changed():
            yield event.who, _FIGURES, event.by or 0
        case Harmed():
            yield event.who, _FIGURES, -(event.dealt or 0)
        case ConditionStarted():
            modifier = event.modifier if isinstance(event.modifier, int) else 0
            yield event.who, _FIGURES, modifier + event.actions + event.defence
        case WentDown():
            yield event.who, _OUTCOMES, -1
        case Ended(winner=str(winner)) | Ruled(winner=str(winner)):
            yield winner, _OUTCOMES, 1
        case Ruled() if (challenge := state.challenges.get(event.challenge)) is not None:
            worth = rules.outcomes.get(event.outcome, 0)
            yield from ((who, _OUTCOMES, worth) for who in challenge.terms.who)
        case _:
            pass
