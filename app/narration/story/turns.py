"""Rounds, turns, actions and reactions."""

from collections.abc import Iterable, Iterator

from ....events import (
    ActionBroken,
    ActionSpent,
    EffectsAged,
    EffectStarted,
    Reacted,
    ReactionDeclared,
    Reordered,
    RollEvent,
    RoundsEnded,
    RoundsStarted,
    Seated,
    Triggered,
    TurnStarted,
    Won,
)
from ..lines import Line, Span, joined, line, name, signed, strong
from .telling import StepContext, names, remark, say, words


def _order(who: Iterable[str]) -> Line:
    return joined(map(name, who), " → ")


def _aimed(key: str, target: str | None, **params: object) -> Line:
    return say(key if target is None else f"{key}-at", target=name(target), **params)


def _cost(event: ActionSpent | Reacted, context: StepContext) -> Line:
    if (turns := context.state.turns) is None:
        return []  # The rounds are over, or the step is told alone: either way, what is left is unknown.
    left = turns.actions.get(event.who, 0)
    return remark(say("cost" if event.paid else "cost-free", count=event.paid, left=left))


def cost_of_attack(context: StepContext) -> Line:
    """Only where the step is one attack: the state does not say what was left in the middle of a `fight`."""
    if context.step.command.get("do") != "attack":
        return []
    return line(*(_cost(one, context) for one in context.step.events if isinstance(one, ActionSpent)))


def _reaction_declared(event: ReactionDeclared, _: StepContext) -> Iterator[Line]:
    key = "reaction-targeted" if event.targeted else "reaction"
    yield say(key, name=strong(event.name), on=" / ".join(event.on), count=event.cost)


def _rounds_started(event: RoundsStarted, _: StepContext) -> Iterator[Line]:
    yield say("order", order=_order(event.order))


def _placed(event: Seated | Reordered, context: StepContext) -> Iterator[Line]:
    turns = context.state.turns
    key = "seated" if isinstance(event, Seated) else "delays" if event.delay else "reordered"
    yield say(key, who=name(event.who), order=_order([] if turns is None else turns.order))


def _turn_started(event: TurnStarted, _: StepContext) -> Iterator[Line]:
    yield say(
        "turn-resumes" if event.resumed else "turn",
        round=event.round,
        who=name(event.who),
        count=event.actions,
    )


def _action_spent(event: ActionSpent, context: StepContext) -> Iterator[Line]:
    if any(isinstance(one, RollEvent) and one.attack for one in context.step.events):
        return  # The attack tells it.
    if event.owed:
        key = "goes-on" if event.continued else "begins"
    else:
        key = "completes" if event.continued else "acts"
    deed = _aimed(key, event.target, who=name(event.who), name=strong(event.name), count=event.owed)
    yield line(deed, _cost(event, context))


def _action_broken(event: ActionBroken, _: StepContext) -> Iterator[Line]:
    yield say("broken", who=name(event.who), name=strong(event.name))


def _triggered(event: Triggered, _: StepContext) -> Iterator[Line]:
    yield _aimed("suddenly", event.target, name=strong(event.name))


def _reacted(event: Reacted, context: StepContext) -> Iterator[Line]:
    deed = _aimed("answers", event.target, who=name(event.who), prompt=event.answers, name=strong(event.name))
    yield line(deed, _cost(event, context))


def _effect_started(event: EffectStarted, _: StepContext) -> Iterator[Line]:
    yield say(
        "effect-on-actions" if event.actions else "effect",
        who=name(event.who),
        name=strong(event.name),
        target=name(event.target),
        count=event.rounds,
        by=signed(event.actions),
    )


def _effects_aged(event: EffectsAged, _: StepContext) -> Iterator[Line]:
    yield from (say("wears-off", name=strong(effect), who=name(target)) for effect, target in event.ended)


def _won(event: Won, _: StepContext) -> Iterator[Line]:
    key = "side-wins-unseen" if event.side is None else "side-wins"
    yield say(key, side=side(event.side or ""), who=names(event.who), round=event.round)


def side(written: str) -> Span:
    """The two sides that nobody named have the reader's words."""
    return strong(words(f"side.{written}") if written in ("players", "foes") else written)


def _rounds_ended(event: RoundsEnded, _: StepContext) -> Iterator[Line]:
    yield say(f"rounds-end.{event.cause}")


TELLERS = {
    ReactionDeclared: _reaction_declared,
    RoundsStarted: _rounds_started,
    Seated: _placed,
    Reordered: _placed,
    TurnStarted: _turn_started,
    ActionSpent: _action_spent,
    ActionBroken: _action_broken,
    Triggered: _triggered,
    Reacted: _reacted,
    EffectStarted: _effect_started,
    EffectsAged: _effects_aged,
    Won: _won,
    RoundsEnded: _rounds_ended,
}
