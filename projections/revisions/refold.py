"""Going back to an earlier step, and through the later ones as they now stand (K14).

A voided step is not folded again, as it may make no sense after a correction. It leaves only the traces that
a void would have left: its rolls on the list, its key used and its cards seen.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from ...events import Amendment, Corrected, Drew, Event, KeyUsed, Played, Rerolled, RollEvent, Tested, Voided
from ...events.rolls import dealt_by_roll, is_bonus, is_save
from .. import record, rolls
from ..state import Roll, State
from ..state.rolls import AnyRoll
from .step_index import StepEvents


def refold_steps(state: State, first: int, last: int | None = None) -> Iterator[tuple[int, StepEvents]]:
    """Each step that stands, with the state just before it. The caller applies its facts or leaves it out."""
    undo, index = state.undo, state.undo.index.indexed()
    index.refolded = True
    if first <= state.step:
        undo.rewind(first)
    for step in range(first, (index.last if last is None else last) + 1):
        state.step, stored = step, index.stored(step)
        played, ended = index.is_play(step), step in index.ended
        undo.begin(step, not ended and (played or step in index.corrections))
        key = stored[-1]
        version = index.restated(step) or (stored[:-1] if isinstance(key, KeyUsed) else stored)
        if not played:
            _keep_record(state, version[-1])
        elif ended:
            _pass_over(state, version, dropped=index.ended[step] in index.corrections)
        else:
            yield step, version
        if isinstance(key, KeyUsed):
            record.key_used(state, key)


def leave_out(state: State, version: StepEvents) -> None:
    """Treat the step in hand as dropped, whatever has been applied of it."""
    state.undo.rewind(state.step)
    state.undo.begin(state.step, False)
    _pass_over(state, version, dropped=True)


def mark_corrected(state: State, version: StepEvents) -> None:
    """Flag the rolls that differ from the log's first telling, once the step in hand has been applied."""
    original, now = set(_readings(state.undo.index.original(state.step))), list(_readings(version))
    count = sum(isinstance(event, RollEvent) for event, _ in now)
    listed = iter(state.rolls[len(state.rolls) - count :])
    for event, dealt in now:
        if isinstance(event, RollEvent):
            roll = next(listed)
        else:
            roll = state.cast[event.who].held or state.cast[event.who].undamaged
        if roll is not None and (event, dealt) not in original:
            state.undo.set(roll, "corrected", True)


def _readings(version: StepEvents) -> Iterator[tuple[RollEvent | Amendment, int | None]]:
    """Each roll as the reader sees it, with the damage that it dealt. Secrets and origins are left out."""
    dealt = dealt_by_roll(version)
    for place, event in enumerate(version):
        if isinstance(event, RollEvent | Amendment) and not is_bonus(event):
            seen = isinstance(event, RollEvent) and not event.withheld
            bare = {"seals": (), "origin": None} if isinstance(event, RollEvent) else {"seals": ()}
            yield replace(event, **bare), dealt.get(place) if seen else None


def _pass_over(state: State, version: StepEvents, *, dropped: bool) -> None:
    for event in version:
        if isinstance(event, AnyRoll):
            rolls.add_roll(state, event).voided = True
        elif dropped and isinstance(event, Amendment) and (roll := _amended(state, event, state.step)):
            _supersede(state, roll, event)
            state.undo.set(roll, "corrected", not roll.voided)


def _keep_record(state: State, event: Event) -> None:
    index = state.undo.index
    if isinstance(event, Voided):
        _take_out(state, event.step)
        for fact in index.stored(event.step):
            if isinstance(fact, Rerolled) and (roll := _amended(state, fact, event.step)):
                _supersede(state, roll, fact)
    elif isinstance(event, Corrected):
        for step in event.dropped:
            _take_out(state, step)
        state.undo.drop(state.appeals, event.step)
    elif (fold := record.FOLDS.get(type(event))) is not None:
        fold(state, event)


def _take_out(state: State, step: int) -> None:
    state.undo.drop(state.appeals, step)
    if any(isinstance(event, Drew) for event in state.undo.index.stored(step)):
        state.undo.set(state, "piles_seen_at", state.step)


def _amended(state: State, event: Amendment, step: int) -> Roll | None:
    """The roll that was held at the time, though it may not stand or be held any more."""
    ended = state.undo.index.ended
    attempts = (roll for roll in reversed(state.rolls) if isinstance(roll.event, Tested | Played))
    earlier = (
        roll for roll in attempts if roll.who == event.who and roll.step < step and not is_save(roll.event)
    )
    return next((roll for roll in earlier if ended.get(roll.step, step + 1) > step), None)


def _supersede(state: State, roll: Roll, event: Amendment) -> None:
    if isinstance(event, Rerolled) and event.faces and not roll.event.withheld:
        state.undo.on_rewind(setattr, roll, "superseded", roll.superseded)
        roll.superseded += (event.faces,)
