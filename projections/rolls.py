"""Folds for rolls, and for changes to a roll that is held open."""

from msgspec.structs import replace

from ..events import Adjusted, Damaged, Helped, Played, Rejudged, Rerolled, Rolled, Settled, Tested, is_save
from ..events.imports import RolledElsewhere
from .challenges import add_try, count, use_help_for_attack, use_tries
from .state import Roll, State
from .state.challenges import Attempt
from .state.rolls import AnyRoll

_REROLLED_FIELDS = ("origin", "faces", "dropped", "fates", "kept", "critical", "total")


def add_roll(state: State, event: AnyRoll) -> Roll:
    """List a roll, and return it. A condition's dice join the roll that they add to."""
    if type(event) is Rolled and event.purpose == "bonus":
        roll = state.rolls[-1]
        state.undo.on_rewind(setattr, roll, "bonuses", roll.bonuses)  # A void leaves them on record.
        roll.bonuses += (event,)
        return roll
    roll = Roll(state.step, event)
    state.undo.append_lasting(state.rolls, roll)
    return roll


def tested(state: State, event: Attempt) -> None:
    roll, who = add_roll(state, event), event.who or ""
    if event.call is not None and is_save(event):
        return
    character = state.cast[who]
    state.undo.set(character, "held" if event.held else "undamaged", roll)
    if character.helped:
        use_help_for_attack(state, character, event)
    if event.challenge is not None:
        challenge = state.challenges[event.challenge]
        if challenge.tries:
            use_tries(state, challenge, who)
        if event.held:
            state.undo.set(challenge, "held_by", who)
        else:
            count(state, challenge, who, event)


def helped(state: State, event: Helped) -> None:
    add_roll(state, event)
    add_try(state, event)


def damaged(state: State, event: Damaged) -> None:
    add_roll(state, event)
    if event.who is not None and event.site is None:
        state.undo.set(state.cast[event.who], "undamaged", None)


def held_by(state: State, who: str) -> Roll:
    if (roll := state.cast[who].held) is None:
        raise LookupError(f"{who} holds no roll")
    return roll


def latest_test(state: State, who: str) -> Roll:
    if (roll := state.cast[who].undamaged) is None:
        raise LookupError(f"{who} has made no test")
    return roll


def rejudged(state: State, event: Rejudged) -> None:
    roll = latest_test(state, event.who)
    state.undo.set(
        roll, "event", replace(roll.event, nd=event.nd, outcome=event.outcome, margin=event.margin)
    )


def adjusted(state: State, event: Adjusted) -> None:
    roll = held_by(state, event.who)
    terms = roll.event.terms if event.term is None else (*roll.event.terms, event.term)
    critical = None if event.critical == "none" else event.critical or roll.event.critical
    after = replace(roll.event, terms=terms, total=event.total, under=event.under, critical=critical)
    state.undo.set(roll, "event", after)


def _discard_reroll(state: State, roll: Roll, place: int, faces: tuple[int, ...]) -> None:
    """Void a reroll: the earlier faces count again, and the voided ones stay on record."""
    state.undo.set(roll, "superseded", (*roll.superseded[:place], *roll.superseded[place + 1 :], faces))


def rerolled(state: State, event: Rerolled) -> None:
    roll = held_by(state, event.who)
    if not roll.event.withheld:
        state.undo.on_void(_discard_reroll, state, roll, len(roll.superseded), event.faces)
        state.undo.on_rewind(setattr, roll, "superseded", roll.superseded)
        roll.superseded += (roll.event.faces,)
    changes = {name: getattr(event, name) for name in _REROLLED_FIELDS}
    state.undo.set(roll, "event", replace(roll.event, dice=event.dice or roll.event.dice, **changes))


def settled(state: State, event: Settled) -> None:
    roll, character = held_by(state, event.who), state.cast[event.who]
    state.undo.set(roll, "event", replace(roll.event, held=False, outcome=event.outcome, margin=event.margin))
    state.undo.set(character, "held", None)
    state.undo.set(character, "undamaged", roll)
    if event.challenge is not None and isinstance(roll.event, Attempt):
        challenge = state.challenges[event.challenge]
        state.undo.set(challenge, "held_by", None)
        count(state, challenge, event.who, roll.event)


FOLDS = {
    Tested: tested,
    Played: tested,
    Helped: helped,
    Damaged: damaged,
    Rolled: add_roll,
    RolledElsewhere: add_roll,
    Adjusted: adjusted,
    Rerolled: rerolled,
    Settled: settled,
    Rejudged: rejudged,
}
