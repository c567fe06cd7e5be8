"""Folds for rolls, and for changes to a roll that is held open."""

from msgspec.structs import replace

from ..events import Adjusted, Amendment, Damaged, Helped, Played, Rerolled, Rolled, Settled, Tested
from ..events.imports import RolledElsewhere
from .challenges import add_try, count, use_tries
from .state import Roll, State
from .state.challenges import Attempt
from .state.rolls import AnyRoll

_REROLLED_FIELDS = ("origin", "faces", "dropped", "kept", "critical", "total")


def add_roll(state: State, event: AnyRoll) -> Roll:
    roll = Roll(state.step, event)
    state.undo.append_lasting(state.rolls, roll)
    return roll


def tested(state: State, event: Attempt) -> None:
    roll, who = add_roll(state, event), event.who or ""
    state.undo.set(state.cast[who], "held" if event.held else "undamaged", roll)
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
    state.undo.set(state.cast[event.who or ""], "undamaged", None)


def _held(state: State, event: Amendment) -> Roll:
    if (roll := state.cast[event.who].held) is None:
        raise LookupError(f"{event.who} holds no roll")
    return roll


def adjusted(state: State, event: Adjusted) -> None:
    roll = _held(state, event)
    terms = roll.event.terms if event.term is None else (*roll.event.terms, event.term)
    state.undo.set(roll, "event", replace(roll.event, terms=terms, total=event.total, under=event.under))


def _discard_reroll(state: State, roll: Roll, place: int, faces: tuple[int, ...]) -> None:
    """Void a reroll: the earlier faces count again, and the voided ones stay on record."""
    state.undo.set(roll, "superseded", (*roll.superseded[:place], *roll.superseded[place + 1 :], faces))


def rerolled(state: State, event: Rerolled) -> None:
    roll = _held(state, event)
    if not roll.event.withheld:
        state.undo.on_void(_discard_reroll, state, roll, len(roll.superseded), event.faces)
        state.undo.on_rewind(setattr, roll, "superseded", roll.superseded)
        roll.superseded += (roll.event.faces,)
    changes = {name: getattr(event, name) for name in _REROLLED_FIELDS}
    state.undo.set(roll, "event", replace(roll.event, **changes))


def settled(state: State, event: Settled) -> None:
    roll, character = _held(state, event), state.cast[event.who]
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
}
