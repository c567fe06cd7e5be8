"""Checking the dice that a correction added to earlier steps. `dice.py` checks them against the key (K14)."""

from collections import Counter
from collections.abc import Sequence

from ...events import DiceAdded, Postponed, StepTaken
from ...events.errors import Broken
from ...events.rolls import KEYED
from ...projections import State, fold
from ...projections.revisions.step_index import StepEvents, command_of, restated_in, without_key
from ..corrections.same_dice import Sites, Throw, is_unseen, shows_first_of, throws_in
from ..secrecy import hides_faces
from ..steps import Step
from .findings import Findings


def added_in(step: Step) -> list[DiceAdded]:
    return [event for event in step.events if isinstance(event, DiceAdded)]


def check_postponed(found: Findings, step: Step, state: State) -> None:
    """Check a step that holds only the dice of a correction that was not made, and apply it."""
    *events, last = without_key(step.events)
    added, command = added_in(step), step.command
    if not added or len(events) != 1 + len(added) or command["do"] not in ("correct", "void"):
        raise Broken("senseless", place=found.audit.scene, step=step.number)
    if last != Postponed(command.get("step", 0), command.get("reason", "")) or not _were_asked_for(step):
        found.problem("rules", "corrected-command", step=step.number)
    fold(step.events, state)


def check_added(found: Findings, step: Step) -> None:
    """Check that a correction asked for the dice that it added, and sealed none that serve an open roll."""
    versions = restated_in(step.events)
    if not _were_asked_for(step) or any(one.step not in versions for one in added_in(step)):
        found.problem("rules", "corrected-command", step=step.number)
    for one in (one for one in added_in(step) if one.secret and one.step in versions):
        if not any(throw.secret or hides_faces(throw) for throw in throws_in(versions[one.step])):
            found.problem("dice", "wrong-sealing")


def _were_asked_for(step: Step) -> bool:
    added, taken = added_in(step), step.events[0]
    if step.command.get("roll_missing"):
        return not any(one.given for one in added)
    if any(not one.given or one.origin != "typed-in" for one in added):
        return False
    is_sealed = isinstance(taken, StepTaken) and bool(taken.seals) and any(one.secret for one in added)
    return is_sealed or [face for one in added for face in one.faces] == step.command.get("missing_faces", [])


def shows_added_dice(throw: Throw, original: StepEvents, added: Sequence[DiceAdded]) -> bool:
    """True if a roll shows the faces that one slot of its step had, and then those that were added to it."""
    old = throws_in(original)
    if not added:
        return False
    if any(one.seals for one in (*old, *added)):  # Slots cannot be told apart, so any of the faces will do.
        if is_unseen(throw) or any(is_unseen(one) and one.who in (None, throw.who) for one in added):
            return True
        return Counter(_dice_of([throw])) <= Counter(_dice_of([*old, *added]))
    sites = Sites(original, command_of(original))
    had = {sites.take(one).slot: one for one in old}
    for slot in {one.slot for one in added if one.slot is not None}:
        parts = [*([had[slot]] if slot in had else []), *(one for one in added if one.slot == slot)]
        dice = _dice_of([one for one in parts if one.origin in KEYED or throw.origin not in KEYED])
        if shows_first_of(throw, dice):
            return True
    return False


def _dice_of(throws: Sequence[Throw | DiceAdded]) -> list[tuple[int, int]]:
    return [die for one in throws for die in zip(one.dice, one.faces, strict=False)]
