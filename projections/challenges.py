"""How events change a challenge: its standing, its ND, its rolls and the help that waits."""

from ..events import Ended, Helped, HelpLapsed, Opened, Progressed, Raised, RollEvent, Ruled
from ..text.names import name_key
from .state import Challenge, Character, State
from .state.challenges import UNSEEN, Attempt, approach_key, with_outcome
from .state.characters import NEXT_ATTACK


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
    if event.challenge is None:
        helped = state.cast[event.helps]
        state.undo.set(helped, "helped", (*helped.helped, event))
    else:
        tries = state.challenges[event.challenge].tries
        state.undo.put(tries, event.helps, (*tries.get(event.helps, ()), event))
    state.undo.put(state.cast[event.who or ""].helping, event.challenge or NEXT_ATTACK, None)


def takes_help(character: Character, roll: RollEvent) -> bool:
    """True for an attack that gets the help which waits for its roller. Help may fix an attribute (H5)."""
    # All readers must agree on this, so it never rests on a field that may be sealed.
    if roll.secret:
        return roll.challenge is None
    if roll.attack is None or roll.target is None:
        return False
    binding = (one for one in character.helped if one.binds and not one.veiled)
    bound = (name_key(one.attribute) for one in binding if one.attribute)
    return roll.veiled or all(key == name_key(roll.attribute or "") for key in bound)


def use_help_for_attack(state: State, character: Character, roll: Attempt) -> None:
    if takes_help(character, roll):
        helpers = {one.who or "" for one in character.helped}
        state.undo.set(character, "helped", ())
        for who in helpers - {one.who for other in state.cast.values() for one in other.helped}:
            state.undo.drop(state.cast[who].helping, NEXT_ATTACK)


def use_tries(state: State, challenge: Challenge, helped: str) -> None:
    used = challenge.tries.get(helped, ())
    state.undo.drop(challenge.tries, helped)
    still_helping = {other.who for tries in challenge.tries.values() for other in tries}
    for attempt in used:
        if attempt.who not in still_helping:
            state.undo.drop(state.cast[attempt.who or ""].helping, challenge.id)


def help_lapsed(state: State, event: HelpLapsed) -> None:
    if event.challenge == NEXT_ATTACK:
        for character in filter(lambda one: one.helped, state.cast.values()):
            state.undo.set(
                character, "helped", tuple(one for one in character.helped if one.who != event.who)
            )
    else:
        waiting = state.challenges[event.challenge].tries
        for helped, tries in list(waiting.items()):
            state.undo.put(waiting, helped, tuple(one for one in tries if one.who != event.who))
    state.undo.drop(state.cast[event.who].helping, event.challenge)


def opened(state: State, event: Opened) -> None:
    challenge = Challenge(event, state.step, event.standing, event.nd, state.step if event.hidden else 0)
    state.undo.put(state.challenges, event.challenge, challenge)
    state.undo.put(state.ids, name_key(event.challenge), event.challenge)
    state.undo.put(state.unfinished, event.challenge, state.step)


def progressed(state: State, event: Progressed) -> None:
    challenge = state.challenges[event.challenge]
    if (more := challenge.stipulated) is not None and more.nds and challenge.nd is not None:
        before, after = (more.nd_after(one.successes) for one in (challenge.standing, event.standing))
        state.undo.set(challenge, "nd", challenge.nd + after - before)
    state.undo.set(challenge, "standing", event.standing)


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
