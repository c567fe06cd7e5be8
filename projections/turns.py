"""Folds for rounds, turns, actions and reactions."""

from msgspec.structs import replace

from ..events import (
    ActionBroken,
    ActionSpent,
    ActionsRecounted,
    Begun,
    EffectsAged,
    EffectStarted,
    OrderReopened,
    Reacted,
    ReactionDeclared,
    Reordered,
    Reseated,
    RoundsEnded,
    RoundsStarted,
    Seated,
    Standing,
    Triggered,
    TurnStarted,
    Won,
)
from ..events.turns import ALLOWANCES
from ..text.names import name_key
from .state import Act, Prompt, State, Turns


def _running(state: State) -> Turns:
    if state.turns is None:
        raise LookupError("no rounds are running")
    return state.turns


def reaction_declared(state: State, event: ReactionDeclared) -> None:
    state.undo.put(state.reactions, name_key(event.name), event)


def rounds_started(state: State, event: RoundsStarted) -> None:
    order, initiative = event.order, state.challenges[event.challenge]
    turns, first = Turns(event.challenge, order, dict.fromkeys(order, 0), order), initiative.first
    settings = initiative.terms.extra or {}
    turns.allowances = {name: settings[name] for name in ALLOWANCES if name in settings}
    state.undo.set(state, "turns", turns)
    if state.won is not None:
        state.undo.set(state, "won", None)
    for member, leader in event.follows:
        state.undo.put(first, member, first[leader])


def order_reopened(state: State, event: OrderReopened) -> None:
    undo, initiative = state.undo, state.challenges[_running(state).challenge]
    undo.set(initiative, "outcome", None)
    undo.set(initiative, "standing", Standing(event.waiting))
    undo.put(state.unfinished, initiative.id, initiative.opened)
    for who in event.waiting:
        if who not in initiative.latest:  # They followed a group's leader, who has left.
            undo.put(initiative.latest, who, initiative.first[who])
        undo.drop(initiative.first, who)


def reseated(state: State, event: Reseated) -> None:
    turns, undo = _running(state), state.undo
    seats = (*event.order, *(who for who in turns.seats if who not in turns.actions))
    undo.set(turns, "seats", seats)
    undo.set(turns, "due", seats)
    undo.set(turns, "round", turns.round + 1)
    undo.set(turns, "delayed", {})
    first = state.challenges[turns.challenge].first
    for member, leader in event.follows:
        undo.put(first, member, first[leader])


def won(state: State, event: Won) -> None:
    state.undo.set(state, "won", event)


def rounds_ended(state: State, _: RoundsEnded) -> None:
    state.undo.set(state, "turns", None)


def _move(state: State, who: str, place: int, *, due: bool) -> None:
    turns = _running(state)
    seats, others = [other for other in turns.seats if other != who], set(turns.due)
    seats.insert(place, who)
    state.undo.set(turns, "seats", tuple(seats))
    state.undo.set(turns, "due", tuple(one for one in seats if (due if one == who else one in others)))


def reordered(state: State, event: Reordered) -> None:
    turns = _running(state)
    _move(state, event.who, event.place, due=event.delay or event.who in turns.due)
    if event.delay:
        state.undo.put(turns.delayed, event.who, None)


def seated(state: State, event: Seated) -> None:
    turns = _running(state)
    before = [who for who in turns.seats if who != event.who][: event.place]
    _move(state, event.who, event.place, due=turns.current in before)
    state.undo.drop(turns.delayed, event.who)
    state.undo.put(turns.actions, event.who, 0)
    initiative = state.challenges[turns.challenge]  # Someone who returns is placed by their new roll.
    state.undo.put(initiative.first, event.who, initiative.latest[event.who])


def unseat(state: State, who: str) -> None:
    if (turns := state.turns) is not None:
        state.undo.drop(turns.actions, who)
        state.undo.drop(turns.have_begun, who)
        state.undo.set(turns, "effects", tuple(effect for effect in turns.effects if effect.target != who))


def turn_started(state: State, event: TurnStarted) -> None:
    turns, undo = _running(state), state.undo
    due = turns.due
    undo.set(turns, "current", event.who)
    undo.put(turns.actions, event.who, event.actions)
    if turns.round != event.round:
        undo.set(turns, "round", event.round)
        due = turns.seats
        if turns.delayed:
            undo.set(turns, "delayed", {})
    at = due.index(event.who)
    undo.set(turns, "due", due[:at] + due[at + 1 :] if event.chosen else due[at + 1 :])
    if turns.acted:
        undo.set(turns, "acted", False)
    if turns.fell:
        undo.set(turns, "fell", False)
    if turns.prompts or turns.hurt:
        _close_prompts(state, turns, [])
    if turns.spent and not event.resumed:
        undo.drop(turns.spent, event.who)
    if event.who not in turns.have_begun:
        undo.put(turns.have_begun, event.who, None)


def _close_prompts(state: State, turns: Turns, instead: list[Prompt]) -> None:
    state.undo.set(turns, "prompts", instead)
    if turns.hurt:
        state.undo.set(turns, "hurt", {})


def actions_recounted(state: State, event: ActionsRecounted) -> None:
    state.undo.put(_running(state).actions, event.who, event.actions)


def begun(state: State, event: Begun) -> None:
    state.undo.set(_running(state).pending[event.who], "begun", event)


def action_spent(state: State, event: ActionSpent) -> None:
    turns, undo, who = _running(state), state.undo, event.who
    status = "pending" if event.owed else "done"
    undo.put(turns.actions, who, turns.actions[who] - event.paid)
    if event.allowance is not None:
        undo.put(turns.spent, who, (*turns.spent.get(who, ()), event.allowance))
    _close_prompts(state, turns, [] if event.owed else [Prompt(event.name, who, event.target)])
    if not turns.acted:
        undo.set(turns, "acted", True)
    if event.continued:
        act = turns.pending[who]
        undo.set(act, "status", status)
        undo.set(act, "owed", event.owed)
        undo.drop(turns.pending, who)
    else:
        act = Act(who, event.name, status, event.target, event.owed)
        undo.append(state.acts, act)
    if event.owed:
        undo.put(turns.pending, who, act)


def action_broken(state: State, event: ActionBroken) -> None:
    pending = _running(state).pending
    state.undo.set(pending[event.who], "status", "broken")
    state.undo.drop(pending, event.who)


def triggered(state: State, event: Triggered) -> None:
    _close_prompts(state, _running(state), [Prompt(event.name, None, event.target)])


def reacted(state: State, event: Reacted) -> None:
    turns, undo, who = _running(state), state.undo, event.who
    if event.prompt is not None:
        prompt = turns.prompts[event.prompt]
        undo.set(prompt, "answered_by", (*prompt.answered_by, who))
    elif event.moment == "hurt":
        undo.drop(turns.hurt, who)
    undo.put(turns.actions, who, turns.actions[who] - event.paid)
    if event.allowance is not None:
        undo.put(turns.spent, who, (*turns.spent.get(who, ()), event.allowance))
    undo.append(turns.prompts, Prompt(event.name, who, event.target))
    undo.append(state.acts, Act(who, event.name, "done", event.target))


def effect_started(state: State, event: EffectStarted) -> None:
    turns = _running(state)
    state.undo.set(turns, "effects", (*turns.effects, event))


def effects_aged(state: State, event: EffectsAged) -> None:
    turns = _running(state)
    aged = (replace(one, rounds=one.rounds - 1) if one.who == event.who else one for one in turns.effects)
    state.undo.set(turns, "effects", tuple(effect for effect in aged if effect.rounds))


FOLDS = {
    ReactionDeclared: reaction_declared,
    RoundsStarted: rounds_started,
    OrderReopened: order_reopened,
    Reseated: reseated,
    ActionsRecounted: actions_recounted,
    Begun: begun,
    Won: won,
    RoundsEnded: rounds_ended,
    Seated: seated,
    Reordered: reordered,
    TurnStarted: turn_started,
    ActionSpent: action_spent,
    ActionBroken: action_broken,
    Triggered: triggered,
    Reacted: reacted,
    EffectStarted: effect_started,
    EffectsAged: effects_aged,
}
