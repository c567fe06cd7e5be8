"""Repairing a scene in which an earlier import counted dice twice, or left a secret public.

Stored events never change, so the scene is written again from its own steps and the old one is retired. The
file that is being imported only says what is wrong, so nothing that it lacks is lost.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace

from ...events import Event, Joined, Posted, RolledElsewhere, StepTaken
from ...events.errors import Broken
from ...events.store.log import Log, Stream
from ...events.store.seals import keep_parts, unseal
from ...events.store.source import Record
from ..storage.staging import Staging
from ..storage.streams import start_of
from .nights import IMPORTED, ChatMessage, as_secret_as, face_counts, start_night

_WORD = re.compile(r"\w+")


class MessageDiff:
    """A message as it is read today, compared with what an earlier import stored of it.

    Edits are not followed, so a stored roll that the message has simply lost is left alone.
    """

    def __init__(self, message: ChatMessage, stored: Sequence[Event]) -> None:
        self.message = message
        self._posts = [event for event in stored if isinstance(event, Posted)]
        self._stored = [event for event in stored if isinstance(event, RolledElsewhere)]
        self._unmatched = dict(enumerate(self._stored))
        self._today: dict[int, RolledElsewhere] = {}
        """By the place of a stored roll, the roll or the copy that holds its dice today."""
        self._doubles: dict[int, list[RolledElsewhere]] = {}
        """By the place of a stored copy, the rolls that were stored only as parts of it."""
        rolls = self._match(self._match(self._match(message.rolls, _exact_key), _faces_key), _total_key)
        rolls = list(filter(None, map(self._without_stored_parts, rolls)))
        self._match(self._match(message.copies, _exact_key, as_copies=True), _faces_key, as_copies=True)
        self.gained = tuple(roll for roll in rolls if not self._claim_part_of_a_double(roll))
        """The rolls, or the parts of rolls, whose dice are not stored yet."""

    @property
    def doubled(self) -> int:
        """The number of stored rolls that repeat a die."""
        return len(self._doubles)

    @property
    def exposed(self) -> bool:
        """True if players can read something of the stored message that is secret."""
        if self.message.readers is not None and not all(one.secret for one in (*self._posts, *self._stored)):
            return True
        return any(self.shows_a_secret(post.text or "") for post in self._posts) or any(
            self._hidden(at, roll) != roll for at, roll in enumerate(self._stored) if not roll.secret
        )

    def shows_a_secret(self, stored_text: str) -> bool:
        """True if a text that was stored for players has words that are for the game master alone."""
        if not self.message.full_text or self.message.readers == ():
            return False
        texts = (self.message.text, self.message.full_text, stored_text)
        public, full, stored = (Counter(_WORD.findall(text)) for text in texts)
        return bool((full - public) & (stored - public))

    def repaired(self, at: int, roll: RolledElsewhere) -> list[RolledElsewhere]:
        """The rolls to store in place of a stored one, which `at` gives the place of."""
        return self._doubles[at] if at in self._doubles else [self._hidden(at, roll)]

    def _hidden(self, at: int, roll: RolledElsewhere) -> RolledElsewhere:
        return as_secret_as(roll, self._today.get(at, roll))

    def _match(
        self,
        rolls: Sequence[RolledElsewhere],
        key: Callable[[RolledElsewhere], object],
        *,
        as_copies: bool = False,
    ) -> list[RolledElsewhere]:
        """Pair rolls with the stored ones that have the same key, and return those that are left."""
        if not (rolls and self._unmatched):
            return list(rolls)
        places = defaultdict[object, list[int]](list)
        for at, roll in reversed(self._unmatched.items()):
            if key is not _total_key or roll.uncounted:
                places[key(roll)].append(at)
        left: list[RolledElsewhere] = []
        for roll in rolls:
            if not (same := places[key(roll)]):
                left.append(roll)
                continue
            del self._unmatched[at := same.pop()]
            self._today[at] = roll
            if as_copies:
                self._doubles[at] = []
        return left

    def _without_stored_parts(self, roll: RolledElsewhere) -> RolledElsewhere | None:
        """Remove any stored roll from a roll that has since gained a bonus die, a reroll or a pool."""
        rest = roll
        for at, stored in list(self._unmatched.items()):
            if stored.faces and face_counts(stored) <= face_counts(rest):
                rest, self._today[at] = _without(rest, stored), roll
                del self._unmatched[at]
        return rest if rest.faces or rest is roll else None

    def _claim_part_of_a_double(self, roll: RolledElsewhere) -> bool:
        """Keep a roll that was stored only inside a doubled pool, and return True if there is one."""
        for at, parts in self._doubles.items() if roll.faces else ():
            if face_counts(roll, *parts) < face_counts(self._stored[at]):
                parts.append(roll)
                return True
        return False


def _without(roll: RolledElsewhere, part: RolledElsewhere) -> RolledElsewhere:
    """A roll less the faces of a part, with no total. Of equal faces, a dropped one is removed last."""
    faces, wanted = list(zip(roll.dice, roll.faces, strict=False)), face_counts(part)
    left: list[int] = []
    for at in sorted(range(len(faces)), key=set(roll.dropped).__contains__):
        wanted[faces[at]] -= 1
        left += [at] * (wanted[faces[at]] < 0)
    left.sort()
    return replace(
        roll,
        dice=tuple(roll.dice[at] for at in left),
        faces=tuple(roll.faces[at] for at in left),
        dropped=tuple(place for place, at in enumerate(left) if at in roll.dropped),
        uncounted=(),
        total=None,
        decimal=None,
    )


def _exact_key(roll: RolledElsewhere) -> object:
    return _faces_key(roll), roll.formula, roll.total


def _faces_key(roll: RolledElsewhere) -> object:
    """A key that ignores the total, since a roll with the same faces was not rolled again."""
    return (roll.dice, roll.faces) if roll.faces else roll.formula


def _total_key(roll: RolledElsewhere) -> object:
    """A key that ignores the faces, since an earlier import may have kept results as they were shown."""
    return roll.formula, roll.total


class _Stored(NamedTuple):
    whole: Event
    public: Event
    """The event without its sealed parts. Its `seals` say whom each part is for."""
    for_readers: Event
    """The event without the parts that are for the game master alone."""


def repair(log: Log, wrong: Mapping[Stream, Mapping[str, MessageDiff]]) -> list[str]:
    """Replace scenes inside a transaction, given each one's wrong messages by id. Returns the retired names.

    A new scene would be the one that commands mean, so a table that is in play is told to keep its own.
    """
    live = Staging(log).live
    retired = [_rewrite(log, old, messages) for old, messages in wrong.items()]
    stage = Staging(log)
    if live is not None and stage.live != live:
        scene = stage.find(live)
        if stage.is_busy or start_of(scene).rules != IMPORTED:
            stage.put_on_table(scene)
    return retired


def _rewrite(log: Log, old: Stream, wrong: Mapping[str, MessageDiff]) -> str:
    """Write a scene again under its own name and step numbers, and return the retired one's name."""
    started, retired = start_of(old), Staging(log).retire(old.name)
    night = start_night(log, old.name, started.title, started.at)
    rolls_before = Counter[str]()
    for step, events in _steps(old):
        message, at = _as_message(events, old, step)
        if diff := wrong.get(message.id):
            first = rolls_before[message.id]
            rolls_before[message.id] += len(message.rolls)
            message = _repaired_step(message, diff, first)
        night.add(message, at, [one.whole.player for one in events if isinstance(one.whole, Joined)])
    night.flush()
    return retired


def _steps(stream: Stream) -> Iterator[tuple[int, list[_Stored]]]:
    """Read a scene's steps. The chain is checked, so that a damaged scene does not come out sound."""
    for step, records in groupby(stream.checked_records(), lambda record: record[0]):
        if step:
            yield step, [_opened(record, stream.place) for record in records]


def _opened(record: Record, place: str) -> _Stored:
    step, body, _, sealed = record
    whole = unseal(body, sealed, place=place, step=step)
    if sealed is None:
        return _Stored(whole, whole, whole)
    for_readers = keep_parts(body, sealed, lambda seal: bool(seal.players))
    return _Stored(whole, *(unseal(body, parts, place=place, step=step) for parts in (None, for_readers)))


def _as_message(events: list[_Stored], stream: Stream, step: int) -> tuple[ChatMessage, int]:
    """The message that a step stores, and the step's time."""
    taken, content = events[0].whole, [one for one in events[1:] if not isinstance(one.whole, Joined)]
    said = [one.whole for one in content if isinstance(one.whole, Posted | RolledElsewhere)]
    if not isinstance(taken, StepTaken) or not said or len(said) != len(content):
        raise Broken("senseless", place=stream.place, step=step)
    first = said[0]
    message = ChatMessage(first.message, taken.at, first.who, first.player)
    readers = tuple(
        dict.fromkeys(name for one in content for seal in one.public.seals for name in seal.players)
    )
    if isinstance(first, Posted):
        message.text, message.full_text = first.text or "", first.full_text or ""
        message.readers = readers if first.secret else None
    elif readers or first.who != getattr(content[0].public, "who", None):
        message.readers = readers
    message.rolls = tuple(
        replace(roll, secret=seen.withheld)
        for roll, _, seen in content
        if isinstance(roll, RolledElsewhere) and isinstance(seen, RolledElsewhere)
    )
    return message, taken.at


def _repaired_step(stored: ChatMessage, diff: MessageDiff, first: int) -> ChatMessage:
    """Repair one step of a wrong message. `first` is the number of rolls in its earlier steps."""
    rolls = (right for at, roll in enumerate(stored.rolls, first) for right in diff.repaired(at, roll))
    message, today = replace(stored, rolls=tuple(rolls)), diff.message
    if diff.shows_a_secret(stored.text):
        message.text, message.full_text = today.text, stored.full_text or stored.text
    if stored.readers is None:
        message.readers = today.readers
    return message
