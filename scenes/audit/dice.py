"""The second verdict: every face and shuffle follows from a key that was committed to beforehand."""

import re

from ...events import (
    DiceAdded,
    KeyUsed,
    Played,
    Rekeyed,
    Rerolled,
    RollEvent,
    SceneStarted,
    Shuffled,
    StepTaken,
)
from ...events.rolls import FATE, KEYED
from ...projections import State
from ...text.messages import Catalogue
from ..corrections.same_dice import is_unseen
from ..dice.algorithm import ALGORITHMS, Draws, card_mark, commitment_to
from ..dice.sources import keyed_origin
from ..fields.types import MAX_NUMBER
from ..secrecy import hides_faces
from ..steps import RECEIPT_DIGITS, Step
from .findings import Findings

Drawn = RollEvent | Rerolled | DiceAdded | Shuffled

_story = Catalogue("story")


def key_of(step: Step) -> KeyUsed | None:
    last = step.events[-1]
    return last if isinstance(last, KeyUsed) else None


def drawn_in(step: Step) -> list[Drawn]:
    """A play draws nothing by itself: its cards come from an earlier shuffle."""
    return [event for event in step.events if isinstance(event, Drawn) and not isinstance(event, Played)]


def check_dice(found: Findings, step: Step, before: State, previous_hash: str) -> None:
    _note_limits(found, step)
    key, drawn = key_of(step), [event for event in drawn_in(step) if event.origin in KEYED]
    if key is None or not drawn:
        if key is not None or drawn:
            found.problem("dice", "no-key" if drawn else "idle-key")
        return
    if key.nonce is not None and key.seen != previous_hash[:RECEIPT_DIGITS]:
        found.problem("dice", "wrong-seen")
    actual = keyed_origin(seeded=before.seeded, nonce=key.nonce)
    for event in drawn:
        if event.origin != actual and not (isinstance(event, Shuffled) and event.origin == "committed"):
            claimed = _story(f"origin.{event.origin}")
            found.problem("dice", "wrong-origin", claimed=claimed, actual=_story(f"origin.{actual}"))
    if key.key is None and key.seals:
        _note_sealed_key(found, step, drawn)
    elif (
        not re.fullmatch("[0-9a-f]{64}", key.key or "")
        or commitment_to(secret := bytes.fromhex(key.key or "")) != before.commitment
    ):
        found.problem("dice", "wrong-key")
    elif (algorithm := ALGORITHMS.get(before.started.algorithm or "")) is not None:
        _draw_again(found, drawn, algorithm(secret, before.started.uid, key.nonce or ""))


def _note_limits(found: Findings, step: Step) -> None:
    for event in step.events:
        if isinstance(event, Drawn):
            if event.origin in ("typed-in", "imported"):
                found.unchecked(event.origin)
        elif isinstance(event, StepTaken) and event.forked:
            found.unchecked("fork")
        elif isinstance(event, Rekeyed):
            found.unchecked("rekey")
        elif isinstance(event, SceneStarted):
            if event.seeded:
                found.unchecked("seeded")
            if event.algorithm is not None and event.algorithm not in ALGORITHMS:
                found.unchecked("unknown-algorithm", name=event.algorithm)


def _note_sealed_key(found: Findings, step: Step, drawn: list[Drawn]) -> None:
    if any(isinstance(event, Shuffled) for event in step.events):  # A shuffle of real cards seals it too.
        found.unchecked("deck")
    elif any(not isinstance(event, Shuffled) and (event.secret or hides_faces(event)) for event in drawn):
        found.unchecked("sealed-dice")
    else:  # Sealing the key of an open roll would let a forger put it beyond checking.
        found.problem("dice", "wrong-sealing")


def _draw_again(found: Findings, drawn: list[Drawn], draws: Draws) -> None:
    for event in drawn:
        if isinstance(event, Shuffled):
            order, salts = draws.shuffle(event.cards[:100])
            if (order, salts, tuple(map(card_mark, salts, order))) != (event.cards, event.salts, event.marks):
                found.problem("dice", "wrong-shuffle")
            continue
        if is_unseen(event):  # The faces after it cannot be placed either.
            found.unchecked("sealed-dice")
            return
        expected = tuple(
            draws.face(sides) for sides in event.dice if 1 <= sides <= MAX_NUMBER or sides == FATE
        )
        if expected == event.faces:
            found.audit.dice += len(expected)
        else:
            found.problem("dice", "wrong-faces", recorded=list(event.faces), expected=list(expected))
