"""The faces and cards that a step had, handed to the rules a second time. Nothing is ever drawn (K14).

A roll gets the faces that were rolled under its label, so one that is no longer made shifts no other.
"""

from collections import Counter, deque
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from ...events import CardsMoved, Event, Origin, Played, Rerolled, RollEvent, Shuffled
from ...events.rolls import KEYED
from ...projections.revisions.step_index import StepEvents, command_of
from ...text.names import name_key
from ..commands.corrections import words
from ..dice.sources import DieLabel
from ..refusals import Refused
from ..rules.engine.stage import Withheld
from ..secrecy import hides_faces

Throw = RollEvent | Rerolled


class NeedsDie(Exception):
    """A rule asked for a die that its step never rolled.

    This is not a `Refused`, because `finish` and `fight` would take one as their cue to stop.
    """


class Site(NamedTuple):
    """Where in its step a roll is made, in terms that no branch before it can shift."""

    label: DieLabel
    after_tests: int
    """How many tests the roller had made in the step, which ties damage to its hit. A test itself has 0."""
    repeat: int
    """How many rolls of the step came before with the same label, after the same tests."""


class Sites:
    """Gives each roll of a step its site, as the step is decided under a new `command`."""

    def __init__(self, original: StepEvents, command: Mapping[str, Any]) -> None:
        self._made = Counter[tuple[DieLabel, int]]()
        rollers = {_key(throw.who) for throw in throws_in(original)}
        fields = {"who": None, **command_of(original)}
        named = ((_key(command.get(field)), _key(was), field) for field, was in fields.items())
        self._stands_in_for = {
            new: old for new, old, field in named if old in rollers and (old or field == "who")
        }
        """A correction may name another character in a roller's place, who then takes over the dice."""

    def peek(self, label: DieLabel) -> Site:
        """The site that the next roll with this label will have."""
        who = self._stands_in_for.get(key := _key(label.who), key)
        label = DieLabel(label.purpose, who)
        tests = 0 if label.purpose == "test" else self._made[DieLabel("test", who), 0]
        return Site(label, tests, self._made[label, tests])

    def take(self, throw: Throw) -> Site:
        """Count a roll as made, and return its site."""
        site = self.peek(DieLabel.of(throw))
        self._made[site.label, site.after_tests] += 1
        return site


def _key(who: object) -> str | None:
    return name_key(who) if isinstance(who, str) else None


def throws_in(version: StepEvents) -> list[Throw]:
    return [event for event in version if isinstance(event, Throw)]


def is_unseen(throw: Throw) -> bool:
    """True if a roll's faces are sealed from the reader."""
    return (throw.secret or hides_faces(throw)) and not throw.faces and bool(throw.seals)


def has_faces_of(new: Throw, old: Throw) -> bool:
    """True if, for each size of die, a roll shows the first faces of another. It may use fewer."""
    if (new.dice, new.faces) == (old.dice, old.faces):
        return True
    pairs = list(zip(old.dice, old.faces, strict=False))
    left = {sides: iter([face for size, face in pairs if size == sides]) for sides in set(new.dice)}
    return tuple(next(left[sides], None) for sides in new.dice) == new.faces


def has_cards_of(new: StepEvents, old: StepEvents) -> bool:
    """True if the same cards were played, drawn and shuffled, as far as the reader can see."""
    now, then = _cards_in(new), _cards_in(old)
    return len(now) == len(then) and all(
        what == was and (cards == had or cards is None or had is None)
        for (what, cards), (was, had) in zip(now, then, strict=True)
    )


def _cards_in(version: StepEvents) -> list[tuple[object, list[str] | None]]:
    found: list[tuple[object, list[str] | None]] = []
    for event in version:
        if isinstance(event, CardsMoved):
            what = type(event), event.who, event.deck, event.count
            found.append((what, None if event.seals else sorted([*event.cards, *event.salts])))
        elif isinstance(event, Shuffled):
            found.append(((event.deck, event.marks), None if event.seals else list(event.cards)))
    return found


class SameDice:
    """Dice that show what an `original` step rolled, for its new `command`. Call `check` on each event."""

    def __init__(self, original: StepEvents, command: Mapping[str, Any], *, binding: bool) -> None:
        """Unless the dice are `binding`, faces may be typed in over drawn ones."""
        self.origin: Origin = "typed-in"
        self._original, self._binding = original, binding
        self._sites, as_rolled = Sites(original, command), Sites(original, command_of(original))
        self._throws = {as_rolled.take(throw): throw for throw in throws_in(original)}
        self._shuffles = deque(event for event in original if isinstance(event, Shuffled))
        self._pending = deque[Site]()
        """The rolls whose faces were handed out. A rule may throw for several before it yields the first."""
        self._spare: list[tuple[int, int]] = []
        """The sides and face of each die that is left of the last of those rolls."""
        self._label: DieLabel | None = None
        self._shown = 0

    def roll(self, dice: Sequence[int], label: DieLabel | None = None) -> tuple[int, ...]:
        if self._pending and label == self._label and (faces := _taken(self._spare, dice)) is not None:
            return faces  # A formula takes the faces of one roll in several calls.
        site, self._label = self._next_site(label), label
        if site is None or (throw := self._throws.get(site)) is None or self._was_typed(site, throw):
            raise NeedsDie
        if is_unseen(throw):
            raise Withheld
        self._pending.append(site)
        self.origin, self._spare = (
            throw.origin or "typed-in",
            list(zip(throw.dice, throw.faces, strict=False)),
        )
        if (faces := _taken(self._spare, dice)) is None:
            raise NeedsDie
        return faces

    def _next_site(self, label: DieLabel | None) -> Site | None:
        """The site of a new roll. A game's own rule may give no label, and then gets the next in order."""
        if label is None:
            return next(islice(self._throws, self._shown + len(self._pending), None), None)
        site = self._sites.peek(label)
        return site._replace(repeat=site.repeat + sum(one.label == site.label for one in self._pending))

    def shuffle(self, cards: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
        if (shuffle := self._shuffles.popleft() if self._shuffles else None) is not None and shuffle.seals:
            raise Withheld
        if shuffle is None or not shuffle.marks or sorted(shuffle.cards) != sorted(cards):
            raise Refused(words("other-cards"))
        self.origin = shuffle.origin
        return shuffle.cards, shuffle.salts

    def check(self, event: Event) -> None:
        """Check that a new roll kept the faces that were rolled at its site."""
        if not isinstance(event, Throw):
            return
        old = self._throws.get(site := self._sites.take(event))
        self._shown += 1
        if self._pending:
            if self._pending.popleft() != site or old is None or not has_faces_of(event, old):
                raise NeedsDie
        elif self._binding and old is not None and old.origin in KEYED and event.faces:
            raise Refused(words("faces-were-drawn"))

    def _was_typed(self, site: Site, throw: Throw) -> bool:
        """True if the command gave a roll's faces. Its origin would not tell, as a fork's count as typed."""
        field = "damage_faces" if site.label.purpose == "damage" and site.after_tests else "faces"
        return isinstance(throw, Played) or field in command_of(self._original)


def _taken(spare: list[tuple[int, int]], dice: Sequence[int]) -> tuple[int, ...] | None:
    """Take the first face of each size out of `spare`, if it has them all."""
    faces: list[int] = []
    for sides in dice:
        at = next((at for at, (size, _) in enumerate(spare) if size == sides), None)
        if at is None:
            return None
        faces.append(spare.pop(at)[1])
    return tuple(faces)
