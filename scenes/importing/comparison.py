"""A message as it is read today, against what an earlier import stored of it."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from ...events import Event, Posted, RolledElsewhere
from .nights import ChatMessage, as_secret_as, face_counts

_WORD = re.compile(r"\w+")


class Comparison:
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
        rolls = self._match(self._match(self._match(message.rolls, _whole), _dice), _as_shown)
        rolls = list(filter(None, map(self._less_what_it_grew_from, rolls)))
        self._match(self._match(message.copies, _whole, as_copies=True), _dice, as_copies=True)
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
        return any(self.tells_a_secret(post.text or "") for post in self._posts) or any(
            self._hidden(at, roll) != roll for at, roll in enumerate(self._stored) if not roll.secret
        )

    def tells_a_secret(self, stored_text: str) -> bool:
        """True if a text that was stored for players has words that are for the game master alone."""
        if not self.message.full_text or self.message.readers == ():
            return False
        texts = (self.message.text, self.message.full_text, stored_text)
        public, full, stored = (Counter(_WORD.findall(text)) for text in texts)
        return bool((full - public) & (stored - public))

    def put_right(self, at: int, roll: RolledElsewhere) -> list[RolledElsewhere]:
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
            if key is not _as_shown or roll.uncounted:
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

    def _less_what_it_grew_from(self, roll: RolledElsewhere) -> RolledElsewhere | None:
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


def _whole(roll: RolledElsewhere) -> object:
    return _dice(roll), roll.formula, roll.total


def _dice(roll: RolledElsewhere) -> object:
    """A key that ignores the total, since a roll with the same faces was not rolled again."""
    return (roll.dice, roll.faces) if roll.faces else roll.formula


def _as_shown(roll: RolledElsewhere) -> object:
    """A key that ignores the faces, since an earlier import may have kept results as they were shown."""
    return roll.formula, roll.total
