"""Rounds, turns, actions and reactions."""

from collections.abc import Iterable, Iterator

from .... import events
from ....scenes.rules import RuleSet
from ..abilities import describe, titled, translated
from ..lines import Line, Span, joined, line, name, remark, signed, strong
from .context import StepContext, games_own_once, names, say, words
from .dying import is_death_save
from .links import Payment


def _order(who: Iterable[str]) -> Line:
    return joined(map(name, who), " → ")


def _aimed(key: str, target: str | None, **params: object) -> Line:
    return say(key if target is None else f"{key}-at", target=name(target), **params)


def cost(context: StepContext) -> Line:
    """What the deed or the payment that is being told cost in actions, and how many are left."""
    at, turns = context.links.payments.get(context.place, context.place), context.state.turns
    paid = context.step.events[at]
    # What was left is unknown in the middle of a fight, after the rounds, and in a step that is told alone.
    if not isinstance(paid, Payment) or turns is None or context.step.command["do"] == "fight":
        return []
    if paid.allowance is not None:
        later = (
            one for one in context.step.events[at + 1 :] if isinstance(one, Payment | events.TurnStarted)
        )
        if any(one.who == paid.who for one in later):
            return say(f"paid.{paid.allowance}")
        return say("paid-left", paid=say(f"paid.{paid.allowance}"), left=turns.left(paid.who, paid.allowance))
    if context.links.last_payment[paid.who] != at:
        return say("actions", count=paid.paid)
    return say("cost" if paid.paid else "cost-free", count=paid.paid, left=turns.actions.get(paid.who, 0))


def answer(event: events.Reacted, rules: RuleSet) -> Line:
    """A reaction, and what it answers. One to a hit is mostly a defence, and so is aimed at nobody."""
    target = None if event.moment == "hit" else event.target
    return _aimed(
        "answers",
        target,
        who=name(event.who),
        prompt=translated(event.answers, rules),
        name=titled(event.name, rules),
    )


def _reaction_declared(event: events.ReactionDeclared, context: StepContext) -> Iterator[Line]:
    rules = context.rules
    if context.is_the_games(event):
        yield from games_own_once("reactions", event, context)
    elif event.ability is not None or rules.initiative.get("reactions") is not None:
        yield say(
            "saying",
            deed=titled(event.name, rules),
            text=describe(event.whole, rules, context.state.conditions),
        )
    else:
        key = "reaction-targeted" if event.targeted else "reaction"
        yield say(key, name=titled(event.name, rules), on=" / ".join(event.on), count=event.cost)


def _ordered(event: events.RoundsStarted | events.Reseated, _: StepContext) -> Iterator[Line]:
    yield say("order", order=_order(event.order))


def _order_reopened(_event: events.OrderReopened, _: StepContext) -> Iterator[Line]:
    yield say("order-reopened")


def _recounted(event: events.ActionsRecounted, _: StepContext) -> Iterator[Line]:
    yield say("recounted", who=name(event.who), count=event.actions)


def _placed(event: events.Seated | events.Reordered, context: StepContext) -> Iterator[Line]:
    turns = context.state.turns
    key = "seated" if isinstance(event, events.Seated) else "delays" if event.delay else "reordered"
    yield say(key, who=name(event.who), order=_order([] if turns is None else turns.order))


def _turn_started(event: events.TurnStarted, context: StepContext) -> Iterator[Line]:
    following = context.step.events[context.place + 1 : context.place + 2]
    is_dying = any(is_death_save(one, context.rules) for one in following)
    key = "turn-dying" if is_dying else "turn-resumes" if event.resumed else "turn"
    yield say(key, round=event.round, who=name(event.who), count=event.actions)


def _action_spent(event: events.ActionSpent, context: StepContext) -> Iterator[Line]:
    if context.place in context.links.claimed:
        return
    if event.owed:
        key = "goes-on" if event.continued else "begins"
    else:
        key = "completes" if event.continued else "acts"
    deed = _aimed(
        key, event.target, who=name(event.who), name=titled(event.name, context.rules), count=event.owed
    )
    yield line(deed, remark(cost(context)))


def _action_broken(event: events.ActionBroken, context: StepContext) -> Iterator[Line]:
    yield say("broken", who=name(event.who), name=titled(event.name, context.rules))


def _triggered(event: events.Triggered, _: StepContext) -> Iterator[Line]:
    yield _aimed("suddenly", event.target, name=strong(event.name))


def _reacted(event: events.Reacted, context: StepContext) -> Iterator[Line]:
    if context.place not in context.links.claimed:
        yield line(answer(event, context.rules), remark(cost(context)))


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
    events.RoundsStarted: _ordered,
    events.OrderReopened: _order_reopened,
    events.Reseated: _ordered,
    events.ActionsRecounted: _recounted,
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
