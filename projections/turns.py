"""Rounds, turns, actions and reactions."""

from msgspec.structs import replace

from ..events import (
    ActionBroken,
    ActionSpent,
    EffectsAged,
    EffectStarted,
    Reacted,
    ReactionDeclared,
    Reordered,
    RoundsEnded,
    RoundsStarted,
    Seated,
    Triggered,
    TurnStarted,
    Won,
)
from ..text.names import name_key
from .state import Act, State, Turns
from .state.turns import Prompt


def _running(state: State) -> Turns:
    if state.turns is None:
        raise LookupError("no rounds are running")
    return state.turns


def reaction_declared(state: State, event: ReactionDeclared) -> None:
    state.journal.put(state.reactions, name_key(event.name), event)


def rounds_started(state: State, event: RoundsStarted) -> None:
    order, first = event.order, state.challenges[event.challenge].first
    state.journal.set(state, "turns", Turns(event.challenge, order, dict.fromkeys(order, 0), order))
    if state.won is not None:
        state.journal.set(state, "won", None)
    for member, leader in event.follows:
        state.journal.put(first, member, first[leader])


def won(state: State, event: Won) -> None:
    state.journal.set(state, "won", event)


def rounds_ended(state: State, _: RoundsEnded) -> None:
    state.journal.set(state, "turns", None)


def _move(state: State, who: str, place: int, *, due: bool) -> None:
    turns = _running(state)
    seats, others = [other for other in turns.seats if other != who], set(turns.due)
    seats.insert(place, who)
    state.journal.set(turns, "seats", tuple(seats))
    state.journal.set(turns, "due", tuple(one for one in seats if (due if one == who else one in others)))


def reordered(state: State, event: Reordered) -> None:
    turns = _running(state)
    _move(state, event.who, event.place, due=event.delay or event.who in turns.due)
    if event.delay:
        state.journal.put(turns.delayed, event.who, None)


def seated(state: State, event: Seated) -> None:
    turns = _running(state)
    before = [who for who in turns.seats if who != event.who][: event.place]
    _move(state, event.who, event.place, due=turns.current in before)
    state.journal.drop(turns.delayed, event.who)
    state.journal.put(turns.actions, event.who, 0)
    initiative = state.challenges[turns.challenge]  # Someone who returns is placed by their new roll.
    state.journal.put(initiative.first, event.who, initiative.latest[event.who])


def unseat(state: State, who: str) -> None:
    if (turns := state.turns) is not None:
        state.journal.drop(turns.actions, who)
        state.journal.drop(turns.have_begun, who)
        state.journal.set(turns, "effects", tuple(effect for effect in turns.effects if effect.target != who))


def turn_started(state: State, event: TurnStarted) -> None:
    turns, journal = _running(state), state.journal
    due = turns.due
    journal.set(turns, "current", event.who)
    journal.put(turns.actions, event.who, event.actions)
    if turns.round != event.round:
        journal.set(turns, "round", event.round)
        due = turns.seats
        if turns.delayed:
            journal.set(turns, "delayed", {})
    at = due.index(event.who)
    journal.set(turns, "due", due[:at] + due[at + 1 :] if event.chosen else due[at + 1 :])
    if turns.acted:
        journal.set(turns, "acted", False)
    if turns.prompts:
        journal.set(turns, "prompts", [])
    if event.who not in turns.have_begun:
        journal.put(turns.have_begun, event.who, None)


def action_spent(state: State, event: ActionSpent) -> None:
    turns, journal, who = _running(state), state.journal, event.who
    status = "pending" if event.owed else "done"
    journal.put(turns.actions, who, turns.actions[who] - event.paid)
    journal.set(turns, "prompts", [] if event.owed else [Prompt(event.name, who, event.target)])
    if not turns.acted:
        journal.set(turns, "acted", True)
    if event.continued:
        act = turns.pending[who]
        journal.set(act, "status", status)
        journal.set(act, "owed", event.owed)
        journal.drop(turns.pending, who)
    else:
        act = Act(who, event.name, status, event.target, event.owed)
        journal.append(state.acts, act)
    if event.owed:
        journal.put(turns.pending, who, act)


def action_broken(state: State, event: ActionBroken) -> None:
    pending = _running(state).pending
    state.journal.set(pending[event.who], "status", "broken")
    state.journal.drop(pending, event.who)


def triggered(state: State, event: Triggered) -> None:
    state.journal.set(_running(state), "prompts", [Prompt(event.name, None, event.target)])


def reacted(state: State, event: Reacted) -> None:
    turns, journal, who = _running(state), state.journal, event.who
    prompt = turns.prompts[event.prompt]
    journal.set(prompt, "answered_by", (*prompt.answered_by, who))
    journal.put(turns.actions, who, turns.actions[who] - event.paid)
    journal.append(turns.prompts, Prompt(event.name, who, event.target))
    journal.append(state.acts, Act(who, event.name, "done", event.target))


def effect_started(state: State, event: EffectStarted) -> None:
    turns = _running(state)
    state.journal.set(turns, "effects", (*turns.effects, event))


def effects_aged(state: State, event: EffectsAged) -> None:
    turns = _running(state)
    aged = (replace(one, rounds=one.rounds - 1) if one.who == event.who else one for one in turns.effects)
    state.journal.set(turns, "effects", tuple(effect for effect in aged if effect.rounds))


FOLDS = {
    ReactionDeclared: reaction_declared,
    RoundsStarted: rounds_started,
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
