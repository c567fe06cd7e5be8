"""How events change a challenge: its standing, its ND, its rolls and the help that waits."""

from ..events import Ended, Helped, HelpLapsed, Opened, Progressed, Raised, Ruled
from ..text.names import name_key
from .state import Challenge, State
from .state.challenges import UNSEEN, Attempt, approach_key, with_outcome


def count(state: State, challenge: Challenge, who: str, roll: Attempt) -> None:
    undo = state.undo
    if who not in challenge.first:
        undo.put(challenge.first, who, roll)
    undo.put(challenge.latest, who, roll)
    if challenge.terms.form is not None:
        unseen = roll.seals and (roll.withheld or roll.veiled_from_reader)
        key = UNSEEN if unseen else approach_key(roll.attribute, roll.skill)
        undo.put(challenge.tried, key, with_outcome(challenge.tried.get(key, ()), roll.outcome))


def add_try(state: State, event: Helped) -> None:
    challenge = state.challenges[event.challenge or ""]
    state.undo.put(challenge.tries, event.helps, (*challenge.tries.get(event.helps, ()), event))
    state.undo.put(state.cast[event.who or ""].helping, challenge.id, None)


def use_tries(state: State, challenge: Challenge, helped: str) -> None:
    used = challenge.tries.get(helped, ())
    state.undo.drop(challenge.tries, helped)
    still_helping = {other.who for tries in challenge.tries.values() for other in tries}
    for attempt in used:
        if attempt.who not in still_helping:
            state.undo.drop(state.cast[attempt.who or ""].helping, challenge.id)


def help_lapsed(state: State, event: HelpLapsed) -> None:
    challenge = state.challenges[event.challenge]
    for helped, tries in list(challenge.tries.items()):
        state.undo.put(challenge.tries, helped, tuple(one for one in tries if one.who != event.who))
    state.undo.drop(state.cast[event.who].helping, event.challenge)


def opened(state: State, event: Opened) -> None:
    challenge = Challenge(event, state.step, event.standing, event.nd, state.step if event.hidden else 0)
    state.undo.put(state.challenges, event.challenge, challenge)
    state.undo.put(state.ids, name_key(event.challenge), event.challenge)
    state.undo.put(state.unfinished, event.challenge, state.step)


def progressed(state: State, event: Progressed) -> None:
    state.undo.set(state.challenges[event.challenge], "standing", event.standing)


def raised(state: State, event: Raised) -> None:
    challenge = state.challenges[event.challenge]
    state.undo.set(challenge, "nd", event.nd)
    if event.hidden:
        state.undo.set(challenge, "hidden_at", state.step)
    if event.reason is not None:
        key = name_key(event.reason)
        state.undo.put(challenge.raised, key, challenge.raised.get(key, state.step) if event.hidden else 0)


def ended(state: State, event: Ended | Ruled) -> None:
    challenge = state.challenges[event.challenge]
    state.undo.set(challenge, "outcome", event.outcome)
    if event.winner != challenge.winner:
        state.undo.set(challenge, "winner", event.winner)
    state.undo.drop(state.unfinished, event.challenge)
    for helped in list(challenge.tries):
        use_tries(state, challenge, helped)


FOLDS = {
    Opened: opened,
    Progressed: progressed,
    Raised: raised,
    Ended: ended,
    Ruled: ended,
    HelpLapsed: help_lapsed,
}
