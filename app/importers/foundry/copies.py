"""Counting each roll of a Foundry message once, though it may be stored, inline, in flags and drawn.

Two equal rolls in one place were both rolled. In two places, one is a copy, and so is a part of a pool.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from msgspec.structs import replace

from ....events import RolledElsewhere
from ....scenes.importing import face_counts
from ..common import BadEntry, dice_key
from ..repeats import bare_formula
from .card import ChatCard, DrawnRoll
from .flags import EmbeddedRolls, is_shown
from .rolls import FoundRoll

T = TypeVar("T")

_NUMBER = re.compile("-?[0-9]+")


class DistinctRolls:
    """A message's rolls, and the copies of them. A roll is as secret as its most secret copy."""

    def __init__(
        self, stored: Sequence[FoundRoll], card: ChatCard, embedded: EmbeddedRolls, faults: list[BadEntry]
    ) -> None:
        self.rolls: list[FoundRoll] = []
        self.copies: list[FoundRoll] = []
        self._wholly_repeated: list[tuple[FoundRoll, FoundRoll]] = []
        """Pairs of a copy and the roll that it equals."""
        self._wholes, self._parts = _KnownRolls(), _KnownRolls()
        self._add_stored(stored)
        self._add(card.inline)
        shown = {str(one.found.roll.total) for one in card.drawn if not one.found.roll.secret}
        shown.update(_NUMBER.findall(card.words.public))
        for place, found in embedded.rolls.items():
            self._add(_secret_unless_shown(found, place, shown))
        if card.drawn:
            self._add_drawn(card.drawn, faults)
        for place, found in embedded.summaries.items():
            self._add_summaries(_secret_unless_shown(found, place, shown))

    @property
    def text_shows_a_secret(self) -> bool:
        """True if the card's public text gives the total of a roll that another copy has made secret."""
        pairs = (*self._wholly_repeated, *((one, one) for one in self.rolls))
        return any(copy.in_public_words and one.roll.secret for copy, one in pairs)

    def numbers(self) -> set[int | None]:
        """Every face and total that was read."""
        rolls = (part.roll for one in (*self.rolls, *self.copies) for part in _with_parts(one))
        return {number for roll in rolls for number in (*roll.faces, roll.total)}

    def _add_stored(self, stored: Sequence[FoundRoll]) -> None:
        """Add the message's own rolls. A pool that is stored beside all of its parts is a copy of them."""
        spare = Counter(dice_key(one.roll) for one in stored)
        rolls: list[FoundRoll] = []
        pools: list[FoundRoll] = []
        for one in stored:
            parts = Counter(dice_key(part.roll) for part in one.parts)
            (pools if len(one.parts) > 1 and _take(parts, spare) else rolls).append(one)
        self._add(rolls)
        self._add(pools)

    def _add(self, found: Sequence[FoundRoll]) -> None:
        """Add the rolls that were found in one place."""
        self._wholes.free_all()
        self._parts.free_all()
        new: list[FoundRoll] = []
        for one in found:
            key = dice_key(one.roll)
            if same := self._wholes.take(key) or self._parts.take(key):
                self._note_copy(one, *same)
            else:
                new += self._new_parts(one)
        if same := self._wholes.take(_joined(new)):
            for one in new:
                self._note_copy(one, *same)
            return
        self.rolls += new
        self._parts.add(_joined(new), *new)
        for one in new:
            self._wholes.add(dice_key(one.roll), one)
            for part in _parts_of(one):
                self._parts.add(dice_key(part.roll), one)

    def _new_parts(self, pool: FoundRoll) -> list[FoundRoll]:
        """The rolls that a pool adds: itself, or only its other parts if some parts are known."""
        if not any(self._wholes.has(dice_key(part.roll)) for part in _parts_of(pool)):
            return [pool]
        new: list[FoundRoll] = []
        repeated: list[FoundRoll] = []
        for part in pool.split():
            if same := self._wholes.take(dice_key(part.roll)):
                repeated += same
            else:
                new += self._new_parts(part)
        self._note_copy(pool, *repeated)
        return new

    def _add_summaries(self, found: Sequence[FoundRoll]) -> None:
        """Add summaries. One gives only a die's faces, so it is a copy of whichever rolls have them."""
        known = list(self.rolls)
        unclaimed = face_counts(*(one.roll for one in known))
        hidden: list[RolledElsewhere] = []
        for one in found:
            if not _take(face_counts(one.roll), unclaimed):
                self.rolls.append(one)
            elif one.is_marked_secret:
                hidden.append(one.roll)
        _hide_what_they_could_repeat(known, hidden)

    def _add_drawn(self, drawn: Sequence[DrawnRoll], faults: list[BadEntry]) -> None:
        known = list(self.rolls)
        unclaimed = face_counts(*(one.roll for one in known))
        repeats_some = any(one.repeats for one in known)
        self._wholes.free_all()
        redrawn = _PossibleDrawings(part.roll for one in known for part in _with_parts(one))
        copies: list[FoundRoll] = []
        for one in sorted(drawn, key=lambda one: (one.discarded, one.found.repeats)):
            found, roll = one.found, one.found.roll
            if not one.discarded and (same := self._wholes.take(dice_key(roll))):
                _take(face_counts(roll), unclaimed)
                same[0].take_roller_of(found)
                is_copy = True
            elif found.repeats:  # It is another's roll, whatever it has in common with this message's.
                is_copy = not roll.faces and repeats_some and roll in redrawn
            else:
                has_its_faces = bool(known) and _take(face_counts(roll), unclaimed)
                is_copy = has_its_faces or (not one.discarded and roll in redrawn)
            if is_copy:
                copies.append(found)
            else:
                self._add_drawing(one, faults, first=one is drawn[0])
        self.copies += copies
        _hide_what_they_could_repeat(known, [copy.roll for copy in copies])

    def _add_drawing(self, drawn: DrawnRoll, faults: list[BadEntry], *, first: bool) -> None:
        """Add a drawn roll. One that a reroll replaced joins the roll of the same dice, as dropped faces."""
        faults += drawn.faults
        found, roll = drawn.found, drawn.found.roll
        if not drawn.discarded:
            self.rolls.append(found)
        elif kept := next((one for one in self.rolls if one.roll.dice == roll.dice), None):
            kept.hide_as(found)
            kept.roll = _with_discarded(kept.roll, roll, first=first)
        else:
            found.roll = replace(roll, dropped=tuple(range(len(roll.faces))))
            self.rolls.append(found)

    def _note_copy(self, copy: FoundRoll, *originals: FoundRoll) -> None:
        self.copies.append(copy)
        key = dice_key(copy.roll)
        for original in originals:
            original.hide_as(copy)
            if key == dice_key(original.roll):
                original.take_roller_of(copy)
                self._wholly_repeated.append((copy, original))


class _KnownRolls:
    """The known rolls, by the key of what would repeat them. One place may repeat each only once."""

    def __init__(self) -> None:
        self._rolls: dict[object, list[tuple[FoundRoll, ...]]] = {}
        self._taken = Counter[object]()

    def add(self, key: object, *rolls: FoundRoll) -> None:
        self._rolls.setdefault(key, []).append(rolls)

    def has(self, key: object) -> bool:
        return self._taken[key] < len(self._rolls.get(key, ()))

    def take(self, key: object) -> tuple[FoundRoll, ...]:
        if not self.has(key):
            return ()
        self._taken[key] += 1
        return self._rolls[key][self._taken[key] - 1]

    def free_all(self) -> None:
        self._taken.clear()


class _PossibleDrawings:
    """The drawings that could show some rolls: any with a roll's total, and its formula or its faces.

    No more can be asked, as systems redraw dice in their own ways.
    """

    def __init__(self, rolls: Iterable[RolledElsewhere]) -> None:
        self._formulas = defaultdict[int, set[str]](set)
        self._faces = defaultdict[int, set[tuple[int, int]]](set)
        for roll in rolls:
            if roll.total is not None:
                self._formulas[roll.total].update(("", bare_formula(roll)))
                self._faces[roll.total].update(face_counts(roll))

    def __contains__(self, drawing: RolledElsewhere) -> bool:
        if (total := drawing.total) is None or total not in self._formulas:
            return False
        return bare_formula(drawing) in self._formulas[total] or self._faces[total] >= set(
            face_counts(drawing)
        )


def _secret_unless_shown(found: list[FoundRoll], place: str, totals: set[str]) -> list[FoundRoll]:
    if not is_shown(place):
        for one in found:
            if not one.roll.secret and str(one.roll.total) not in totals:
                one.roll, one.only_unshown = replace(one.roll, secret=True), True
    return found


def _hide_what_they_could_repeat(known: Sequence[FoundRoll], copies: Sequence[RolledElsewhere]) -> None:
    """Hide each roll that a hidden copy could be a copy of. A copy with no faces could be of any."""
    for kind in ("secret", "veiled"):
        if hidden := [copy for copy in copies if getattr(copy, kind)]:
            totals, faces = {copy.total for copy in hidden}, face_counts(*hidden).keys()
            of_any = not all(copy.faces for copy in hidden)
            for one in known:
                if of_any or one.roll.total in totals or not faces.isdisjoint(face_counts(one.roll)):
                    one.hide_as(FoundRoll(RolledElsewhere(secret=kind == "secret", veiled=kind == "veiled")))


def _with_discarded(kept: RolledElsewhere, discarded: RolledElsewhere, *, first: bool) -> RolledElsewhere:
    size = len(kept.faces)
    if first:
        faces, dropped = discarded.faces + kept.faces, (*range(size), *(size + at for at in kept.dropped))
    else:
        faces, dropped = kept.faces + discarded.faces, (*kept.dropped, *range(size, 2 * size))
    return replace(kept, dice=kept.dice * 2, faces=faces, dropped=dropped)


def _with_parts(found: FoundRoll) -> Iterator[FoundRoll]:
    yield found
    for part in found.parts:
        yield from _with_parts(part)


def _parts_of(whole: FoundRoll) -> Iterator[FoundRoll]:
    """The rolls inside a roll, at any depth. A pool of one is no other roll than its part."""
    for outer in _with_parts(whole):
        key = dice_key(outer.roll)
        yield from (part for part in outer.parts if dice_key(part.roll) != key)


def _joined(found: Sequence[FoundRoll]) -> object:
    """The key of several rolls that a system has added up into one, or None for fewer than two."""
    rolls = [one.roll for one in found]
    if len(rolls) < 2:
        return None
    dice, faces, uncounted = (
        tuple(value for roll in rolls for value in getattr(roll, name))
        for name in ("dice", "faces", "uncounted")
    )
    total = sum(roll.total or 0 for roll in rolls)
    return dice_key(RolledElsewhere(dice=dice, faces=faces, uncounted=uncounted, total=total))


def _take(wanted: Counter[T], unclaimed: Counter[T]) -> bool:
    """Subtract `wanted` from `unclaimed` if all of it is there, and return True if it was."""
    if found := all(unclaimed[one] >= times for one, times in wanted.items()):
        unclaimed.subtract(wanted)
    return found
