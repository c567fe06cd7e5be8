"""The events that a state was folded from, and what voids and corrections have made of each step.

A correction restates only the steps that it changes, so the rest must be at hand to be folded again. Until
there is one, this costs a list of events: the index is made only when it is asked for.
"""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from msgspec.structs import replace

from ...events import (
    Corrected,
    DiceAdded,
    Event,
    KeyUsed,
    Patched,
    Rekeyed,
    Restated,
    Revealed,
    StepTaken,
    TurnPassed,
    Voided,
)
from ...events.reveals import Reveals, subjects_of

PERMANENT = ("void", "correct", "reveal", "rekey", "appeal", "dismiss")
"""The commands that keep the record, and are never decided again. Only a correction can be taken back."""

_NEVER_RESTATED = frozenset((Voided, Revealed, Rekeyed, KeyUsed))
_INDEXED = frozenset((StepTaken, Voided, Corrected, Revealed, DiceAdded))

StepEvents = Sequence[Event]
"""A step's events from its `StepTaken` on, less its key. A step that does not stand has none."""


class Revision(NamedTuple):
    """What a void or a correction did to one earlier step."""

    step: int
    before: StepEvents
    after: StepEvents

    @property
    def newly_passed(self) -> list[str | None]:
        """Whose turns it passed after the step. None stands for the end of the rounds."""
        return [one.who for one in self.after if isinstance(one, TurnPassed) and one not in self.before]


def command_of(version: StepEvents) -> dict[str, Any]:
    first = version[0]
    return first.command if isinstance(first, StepTaken) else {"do": "start"}


def as_seen(version: StepEvents) -> list[Event]:
    """A step's events without their seals and request id, which differ each time that they are stored."""
    bare = [replace(event, seals=()) for event in version]
    return [replace(one, request=None) if isinstance(one, StepTaken) else one for one in bare]


def restated_in(events: Sequence[Event]) -> dict[int, StepEvents]:
    """The versions that a correcting step gives, by step."""
    wrapped = (event for event in events if isinstance(event, Restated))
    return {step: [one.fact for one in group] for step, group in groupby(wrapped, lambda one: one.step)}


def revised_by(correction: Sequence[Event], step: int, version: StepEvents) -> StepEvents:
    """The `version` of a step as a correcting step leaves it."""
    if restated := [one.fact for one in correction if isinstance(one, Restated) and one.step == step]:
        return restated
    patched = list(version)
    for patch in (one for event in correction if isinstance(event, Patched) for one in event.patches):
        if patch.step == step:
            patched[patch.place] = patch.applied(patched[patch.place])
    return patched


def without_key(events: Sequence[Event]) -> StepEvents:
    """A step's events, less the key that ends a step which drew dice."""
    return events[:-1] if isinstance(events[-1], KeyUsed) else events


class StepIndex:
    def __init__(self) -> None:
        self.events: list[Event] = []
        self.refolded = False
        """True once the state has been refolded, which passes over voided steps instead of undoing them."""
        self._read = self.last = 0
        self._starts: dict[int, int] = {}
        self._versions: dict[int, StepEvents] = {}
        self._revisions: dict[int, list[Revision]] = {}
        self._added: dict[int, tuple[tuple[int, DiceAdded], ...]] = {}
        self.corrections: dict[int, Corrected] = {}
        """Every correction, by the step that made it. Undone ones are included."""
        self.ended: dict[int, int] = {}
        """The steps that no longer stand, each with the step that took it out."""
        self._changes: list[tuple[int, dict[Any, Any], Any, Any]] = []
        """What `cut` may undo: an event's place, and the mapping, key and old value that it changed."""
        self.reveals = Reveals()
        """All of them, even while the state is at an earlier step."""

    @classmethod
    def of(cls, events: Iterable[Event]) -> "StepIndex":
        """An index of a scene's events, for a reader who needs no state."""
        index = cls()
        index.events += events
        return index.indexed()

    def indexed(self) -> "StepIndex":
        """Call this before asking anything else. `LookupError` means that the events make no sense."""
        events = self.events
        for at in range(self._read, len(events)):
            if type(event := events[at]) not in _INDEXED:
                continue
            self._read = at
            if isinstance(event, StepTaken):
                self._starts[event.step], self.last = at, event.step
            elif isinstance(event, Voided):
                self._void(event.step)
            elif isinstance(event, Revealed):
                for subject in subjects_of(event):
                    self._set(self.reveals.latest, subject, self.last)
            elif isinstance(event, DiceAdded):
                self._set(self._added, event.step, (*self._added.get(event.step, ()), (self.last, event)))
            elif isinstance(event, Corrected):
                self._correct(event, self._new_versions(events[self._starts[self.last] : at]))
        self._read = len(events)
        return self

    def find_start(self, step: int) -> int:
        """The place of a recent step's first event, without making the index."""
        places = reversed(range(len(self.events)))
        return next(at for at in places if type(one := self.events[at]) is StepTaken and one.step == step)

    def cut(self, length: int) -> None:
        """Forget all but the first events, at a cost that follows only how many go."""
        del self.events[length:]
        self._read = min(self._read, length)
        while self._changes and self._changes[-1][0] >= length:
            _assign(*self._changes.pop()[1:])
        while self._starts and next(reversed(self._starts.values())) >= length:
            self._starts.popitem()
        self.last = next(reversed(self._starts), 0)

    def start_of(self, step: int) -> int:
        """The place of a step's first event."""
        return self._starts[step]

    def stored(self, step: int) -> Sequence[Event]:
        """A step as the log has it."""
        return self.events[self._starts[step] : self._starts.get(step + 1)]

    def original(self, step: int) -> StepEvents:
        return without_key(self.stored(step))

    def restated(self, step: int) -> StepEvents | None:
        """A step as the latest correction of it has it, if there is one."""
        return self._versions.get(step)

    def latest(self, step: int) -> StepEvents:
        return self._versions.get(step) or self.original(step)

    def added_dice(self, step: int) -> list[DiceAdded]:
        """The dice that corrections have added to a step. Given faces go when their correction is undone."""
        return [one for by, one in self._added.get(step, ()) if not (one.given and by in self.ended)]

    def is_play(self, step: int) -> bool:
        """True for a step of play, which could be decided again, and false for one that keeps the record."""
        at = self._starts.get(step)
        return at is not None and command_of(self.events[at : at + 1])["do"] not in PERMANENT

    def stands(self, step: int) -> bool:
        return step not in self.ended and self.is_play(step)

    def standing(self) -> list[tuple[int, StepEvents]]:
        """The number and the events of each step that stands, as it now stands."""
        return [(step, self.latest(step)) for step in range(1, self.last + 1) if self.stands(step)]

    def is_revised_by(self, event: Event) -> bool:
        """True for an event that makes a correction or undoes one."""
        return type(event) is Corrected or (type(event) is Voided and event.step in self.corrections)

    def revisions(self, step: int) -> list[Revision]:
        """What a step did to earlier ones, oldest first."""
        event = self.stored(step)[-1] if step in self._starts else None
        if not isinstance(event, Voided):
            return self._revisions.get(step, [])
        if event.step in self.corrections:
            return [Revision(one.step, one.after, one.before) for one in self._revisions[event.step]]
        return [Revision(event.step, self.original(event.step), ())] if event.step in self._starts else []

    def _set(self, mapping: dict[Any, Any], key: object, value: object) -> None:
        self._changes.append((self._read, mapping, key, mapping.get(key)))
        _assign(mapping, key, value)

    def _void(self, step: int) -> None:
        self._set(self.ended, step, self.last)
        for number, before, after in self._revisions.get(step, ()):
            if not after:
                if number not in self.ended:
                    raise LookupError(f"step {number} was already put back")
                self._set(self.ended, number, None)
            else:
                self._set(self._versions, number, None if before == self.original(number) else before)

    def _new_versions(self, correction: Sequence[Event]) -> dict[int, StepEvents]:
        """The steps that a correcting step restates or patches, as it leaves them."""
        patched: dict[int, list[Event]] = {}
        for patch in (one for event in correction if isinstance(event, Patched) for one in event.patches):
            version = patched.get(patch.step) or patched.setdefault(patch.step, [*self.latest(patch.step)])
            if patch.place < 1:
                raise LookupError(f"the command of step {patch.step} cannot be patched")
            version[patch.place] = patch.applied(version[patch.place])
        return {**patched, **restated_in(correction)}

    def _correct(self, event: Corrected, restated: dict[int, StepEvents]) -> None:
        versions = {**restated, **dict.fromkeys(event.dropped, ())}
        if min(versions, default=None) != event.step or len(versions) != len(restated) + len(event.dropped):
            raise LookupError(f"this is no correction of step {event.step}")
        for step, version in versions.items():
            if not self.stands(step) or (version and not _is_version_of(step, version)):
                raise LookupError(f"step {step} cannot be corrected")
        revisions = [Revision(step, self.latest(step), versions[step]) for step in sorted(versions)]
        self._set(self.corrections, self.last, event)
        self._set(self._revisions, self.last, revisions)
        for step, version in restated.items():
            self._set(self._versions, step, version)
        for step in event.dropped:
            self._set(self.ended, step, self.last)


def _assign(mapping: dict[Any, Any], key: object, value: object) -> None:
    """Set an entry, or with None remove it."""
    if value is None:
        mapping.pop(key, None)
    else:
        mapping[key] = value


def _is_version_of(step: int, version: StepEvents) -> bool:
    first, *facts = version
    opens_it = (
        isinstance(first, StepTaken) and first.step == step and isinstance(first.command.get("do"), str)
    )
    return opens_it and _NEVER_RESTATED.isdisjoint(map(type, facts))
