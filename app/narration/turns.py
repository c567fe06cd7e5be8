"""Rounds, turns, actions and reactions."""

from collections.abc import Iterator

from ...events import (
    ActionBroken,
    ActionSpent,
    EffectsAged,
    EffectStarted,
    Reacted,
    ReactionDeclared,
    RoundsEnded,
    RoundsStarted,
    Seated,
    Triggered,
    TurnStarted,
)
from ...projections import State
from .lines import Line, Span, counted, faint, joined, line, name, signed, strong

_ENDINGS = {"called": "", "last-round": ": that was the last", "nobody-left": ": nobody is left"}


def _at(target: str | None) -> Line:
    return [] if target is None else line(" at ", name(target))


def _cost(who: str, paid: int, state: State) -> Span:
    left = 0 if state.turns is None else state.turns.actions.get(who, 0)
    return faint(f"  {counted(paid, 'action') if paid else 'free'}, {left} left")


def reaction_declared(event: ReactionDeclared, _: State) -> Iterator[Line]:
    aimed = " aimed at you" * event.targeted
    yield line(
        "Reaction ",
        strong(event.name),
        f": answers {' or '.join(event.on)}{aimed}, for {counted(event.cost, 'action')}.",
    )


def rounds_started(event: RoundsStarted, _: State) -> Iterator[Line]:
    yield line("The order is ", joined(map(name, event.order), " → "), ".")


def seated(event: Seated, state: State) -> Iterator[Line]:
    order = [] if state.turns is None else state.turns.order
    yield line(name(event.who), " joins the order: ", joined(map(name, order), " → "), ".")


def turn_started(event: TurnStarted, _: State) -> Iterator[Line]:
    yield line(
        strong(f"Round {event.round}"),
        ", ",
        name(event.who),
        f"'s turn, with {counted(event.actions, 'action')}.",
    )


def action_spent(event: ActionSpent, state: State) -> Iterator[Line]:
    verbs = (" goes on with ", " completes ") if event.continued else (" begins ", " acts: ")
    owed = f", with {counted(event.owed, 'action')} to go." if event.owed else "."
    yield line(
        name(event.who),
        verbs[not event.owed],
        strong(event.name),
        _at(event.target),
        owed,
        _cost(event.who, event.paid, state),
    )


def action_broken(event: ActionBroken, _: State) -> Iterator[Line]:
    yield line(name(event.who), "'s unfinished ", strong(event.name), " is ", Span("broken", "bad"), ".")


def triggered(event: Triggered, _: State) -> Iterator[Line]:
    yield line("Suddenly: ", strong(event.name), _at(event.target), ".")


def reacted(event: Reacted, state: State) -> Iterator[Line]:
    answer = line(f" answers {event.answers} with ", strong(event.name), _at(event.target))
    yield line(name(event.who), answer, ".", _cost(event.who, event.paid, state))


def effect_started(event: EffectStarted, _: State) -> Iterator[Line]:
    change = f": {signed(event.actions)} to actions" if event.actions else ""
    yield line(
        name(event.who),
        " puts ",
        strong(event.name),
        " on ",
        name(event.target),
        f" for {counted(event.rounds, 'round')}{change}.",
    )


def effects_aged(event: EffectsAged, _: State) -> Iterator[Line]:
    for effect, target in event.ended:
        yield line(strong(effect), " on ", name(target), " wears off.")


def rounds_ended(event: RoundsEnded, _: State) -> Iterator[Line]:
    yield line(f"The rounds end{_ENDINGS[event.cause]}.")


TELLERS = {
    ReactionDeclared: reaction_declared,
    RoundsStarted: rounds_started,
    Seated: seated,
    TurnStarted: turn_started,
    ActionSpent: action_spent,
    ActionBroken: action_broken,
    Triggered: triggered,
    Reacted: reacted,
    EffectStarted: effect_started,
    EffectsAged: effects_aged,
    RoundsEnded: rounds_ended,
}
