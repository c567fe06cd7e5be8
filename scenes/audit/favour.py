"""Whom a correction favoured, from what the steps that it changed gave each character before and after."""

from collections.abc import Iterable, Iterator

from ...events import (
    Adjusted,
    Buffered,
    Cancelled,
    Changed,
    ConditionStarted,
    Damaged,
    Ended,
    Event,
    Harmed,
    Joined,
    Rejudged,
    Rerolled,
    Rolled,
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
_HIT_UNDONE = -2
"""What turns the worth of a hit into that of a miss."""


def favoured(revisions: Iterable[Revision], state: State, rules: RuleSet) -> tuple[tuple[str, ...], int]:
    """The first character whom it left better or worse off, with those who fared alike, and 1 or -1.

    A player's character comes before the game master's.
    """
    scores: dict[str, list[int]] = {}
    for _, before, after in revisions:
        for sign, version in ((1, after), (-1, before)):
            for who, tier, amount in (one for event in version for one in _worth(event, state, rules)):
                scores.setdefault(who, [0, 0])[tier] += sign * amount
    signs = {who: (score > [0, 0]) - (score < [0, 0]) for who, score in scores.items()}
    of_players = [signs[who] for who in signs if who in state.cast and state.cast[who].sheet.player]
    if not (sign := next(filter(None, (*of_players, *signs.values())), 0)):
        return tuple(signs)[:1], 0
    return tuple(who for who in signs if signs[who] == sign), sign


def _worth(event: Event, state: State, rules: RuleSet) -> Iterator[tuple[str, int, int]]:
    match event:
        case Rolled() if event.purpose is not None:
            pass  # What it came to counts where it falls: in a test's total, or in a change.
        case Cancelled():
            yield event.who, _OUTCOMES, _HIT_UNDONE
        case Rejudged():
            misses = event.outcome is not None and not rules.is_success(event.outcome)
            yield event.who, _OUTCOMES, _HIT_UNDONE * misses
        case Damaged() if event.site is not None and event.who == event.target:
            pass  # Nobody gains by hurting themselves.
        case RollEvent(who=str(who)):
            yield who, _OUTCOMES, rules.outcomes.get(event.outcome or "", 0)
            yield who, _FIGURES, (event.rank or 0) - (event.nd or 0) * (-1 if rules.lower_total_wins else 1)
        case Settled():
            yield event.who, _OUTCOMES, rules.outcomes.get(event.outcome or "", 0)
        case Rerolled():
            yield (
                event.who,
                _FIGURES,
                (event.total or 0) * (-1 if rules.rolls_under or rules.lower_total_wins else 1),
            )
        case Adjusted() if event.term is not None:
            yield event.who, _FIGURES, event.term.amount
        case Joined():  # As when a correction runs on through a `carry`.
            yield event.who, _FIGURES, sum(one.current - one.maximum for one in event.resources)
        case Changed():
            yield event.who, _FIGURES, event.by or 0
        case Harmed():
            yield event.who, _FIGURES, -(event.dealt or 0)
        case Buffered():
            yield event.who, _FIGURES, event.points or 0
        case ConditionStarted():
            yield event.who, _FIGURES, _worth_of_condition(event)
        case WentDown():
            yield event.who, _OUTCOMES, -1
        case Ended(winner=str(winner)) | Ruled(winner=str(winner)):
            yield winner, _OUTCOMES, 1
        case Ruled() if (challenge := state.challenges.get(event.challenge)) is not None:
            worth = rules.outcomes.get(event.outcome, 0)
            yield from ((who, _OUTCOMES, worth) for who in challenge.terms.who)
        case _:
            pass


def _worth_of_condition(one: ConditionStarted) -> int:
    """A condition's numbers, with 1 for each other thing that helps its bearer and -1 for each that harms."""
    modifier = one.modifier if isinstance(one.modifier, int) else -1 if one.modifier.startswith("-") else 1
    helps = [one.advantage, one.attackers == "disadvantage", one.halves, one.resists]
    harms = [one.disadvantage, one.attackers == "advantage", one.helpless, one.critical_hits]
    harms += map(bool, (one.fails_saves, one.hinders_saves))
    for tick in one.each_turn:
        takes = str(tick.change).startswith("-")
        helps.append(tick.kind in ("heal", "temporary") or (tick.kind == "change" and not takes))
        harms.append(tick.kind == "damage" or takes)
    return (
        modifier
        + one.actions
        + one.defence
        + one.successes
        - one.failures
        + sum(map(bool, helps))
        - sum(harms)
    )
