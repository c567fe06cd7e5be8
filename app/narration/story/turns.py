"""Rounds, turns, actions and reactions."""

from collections.abc import Iterable, Iterator

from .... import events
from ..lines import Line, Span, joined, line, name, remark, signed, strong
from .context import StepContext, names, say, words


def _order(who: Iterable[str]) -> Line:
    return joined(map(name, who), " → ")


def _aimed(key: str, target: str | None, **params: object) -> Line:
    return say(key if target is None else f"{key}-at", target=name(target), **params)


def _cost(event: events.ActionSpent | events.Reacted, context: StepContext) -> Line:
    if (turns := context.state.turns) is None:
        return []  # The rounds are over, or the step is told alone: either way, what is left is unknown.
    left = turns.actions.get(event.who, 0)
    return remark(say("cost" if event.paid else "cost-free", count=event.paid, left=left))


def cost_of_attack(context: StepContext) -> Line:
    """What an `attack` step cost. A `fight` shows none, as the state does not say what was left midway."""
    if context.step.command.get("do") != "attack":
        return []
    return line(*(_cost(one, context) for one in context.step.events if isinstance(one, events.ActionSpent)))


def _reaction_declared(event: events.ReactionDeclared, _: StepContext) -> Iterator[Line]:
    key = "reaction-targeted" if event.targeted else "reaction"
    yield say(key, name=strong(event.name), on=" / ".join(event.on), count=event.cost)


def _rounds_started(event: events.RoundsStarted, _: StepContext) -> Iterator[Line]:
    yield say("order", order=_order(event.order))


def _placed(event: events.Seated | events.Reordered, context: StepContext) -> Iterator[Line]:
    turns = context.state.turns
    key = "seated" if isinstance(event, events.Seated) else "delays" if event.delay else "reordered"
    yield say(key, who=name(event.who), order=_order([] if turns is None else turns.order))


def _turn_started(event: events.TurnStarted, _: StepContext) -> Iterator[Line]:
    key = "turn-resumes" if event.resumed else "turn"
    yield say(key, round=event.round, who=name(event.who), count=event.actions)


def _action_spent(event: events.ActionSpent, context: StepContext) -> Iterator[Line]:
    if any(isinstance(one, events.RollEvent) and one.attack for one in context.step.events):
        return  # The attack tells it.
    if event.owed:
        key = "goes-on" if event.continued else "begins"
    else:
        key = "completes" if event.continued else "acts"
    deed = _aimed(key, event.target, who=name(event.who), name=strong(event.name), count=event.owed)
    yield line(deed, _cost(event, context))


def _action_broken(event: events.ActionBroken, _: StepContext) -> Iterator[Line]:
    yield say("broken", who=name(event.who), name=strong(event.name))


def _triggered(event: events.Triggered, _: StepContext) -> Iterator[Line]:
    yield _aimed("suddenly", event.target, name=strong(event.name))


def _reacted(event: events.Reacted, context: StepContext) -> Iterator[Line]:
    deed = _aimed("answers", event.target, who=name(event.who), prompt=event.answers, name=strong(event.name))
    yield line(deed, _cost(event, context))


def _effect_started(event: events.EffectStarted, _: StepContext) -> Iterator[Line]:
    key, by = "effect-on-actions" if event.actions else "effect", signed(event.actions)
    who, target = name(event.who), name(event.target)
    yield say(key, who=who, name=strong(event.name), target=target, count=event.rounds, by=by)


def _effects_aged(event: events.EffectsAged, _: StepContext) -> Iterator[Line]:
    yield from (say("wears-off", name=strong(effect), who=name(target)) for effect, target in event.ended)


def _won(event: events.Won, _: StepContext) -> Iterator[Line]:
    key = "side-wins-unseen" if event.side is None else "side-wins"
    yield say(key, side=side(event.side or ""), who=names(event.who), round=event.round)


def side(written: str) -> Span:
    """A side's name. The two sides that nobody named are in the reader's language."""
    return strong(words(f"side.{written}") if written in ("players", "foes") else written)


def _rounds_ended(event: events.RoundsEnded, _: StepContext) -> Iterator[Line]:
    yield say(f"rounds-end.{event.cause}")


TELLERS = {
    events.ReactionDeclared: _reaction_declared,
    events.RoundsStarted: _rounds_started,
    events.Seated: _placed,
    events.Reordered: _placed,
    events.TurnStarted: _turn_started,
    events.ActionSpent: _action_spent,
    events.ActionBroken: _action_broken,
    events.Triggered: _triggered,
    events.Reacted: _reacted,
    events.EffectStarted: _effect_started,
    events.EffectsAged: _effects_aged,
    events.Won: _won,
    events.RoundsEnded: _rounds_ended,
}
