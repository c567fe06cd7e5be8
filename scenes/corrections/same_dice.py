"""K14: the faces and cards that a step had, handed to the rules a second time. Nothing is ever drawn."""

from collections import deque
from collections.abc import Sequence

from ...events import CardsMoved, Damaged, Event, Origin, Played, Rerolled, RollEvent, Shuffled
from ...events.rolls import KEYED
from ...projections.revisions.step_index import Version, command_of
from ..commands.corrections import words
from ..dice.sources import DieLabel
from ..refusals import Refused
from ..rules.engine.rule_set import RuleSet
from ..rules.engine.stage import Withheld
from ..secrecy import hides_faces

Throw = RollEvent | Rerolled


class NeedsDie(Exception):
    """It is no refusal yet, because `finish` and `fight` would take one as their cue to stop."""


def throws_in(version: Version) -> list[Throw]:
    return [event for event in version if isinstance(event, Throw)]


def is_unseen(throw: Throw) -> bool:
    return (throw.secret or hides_faces(throw)) and not throw.faces and bool(throw.seals)


def has_faces_of(new: Throw, old: Throw) -> bool:
    """Whether, for each size of die, a roll shows the first faces of another. It may use fewer."""
    if (new.dice, new.faces) == (old.dice, old.faces):
        return True
    pairs = list(zip(old.dice, old.faces, strict=False))
    left = {sides: iter([face for size, face in pairs if size == sides]) for sides in set(new.dice)}
    return tuple(next(left[sides], None) for sides in new.dice) == new.faces


def has_cards_of(new: Version, old: Version) -> bool:
    """Whether the same cards were played, drawn and shuffled, as far as the reader can see."""
    now, then = _cards_in(new), _cards_in(old)
    return len(now) == len(then) and all(
        what == was and (cards == had or cards is None or had is None)
        for (what, cards), (was, had) in zip(now, then, strict=True)
    )


def _cards_in(version: Version) -> list[tuple[object, list[str] | None]]:
    found: list[tuple[object, list[str] | None]] = []
    for event in version:
        if isinstance(event, CardsMoved):
            what = type(event), event.who, event.deck, event.count
            found.append((what, None if event.seals else sorted([*event.cards, *event.salts])))
        elif isinstance(event, Shuffled):
            found.append(((event.deck, event.marks), None if event.seals else list(event.cards)))
    return found


class SameDice:
    """Each roll gets the faces of the one that was made in its place. It must `see` each new event."""

    def __init__(self, original: Version, rules: RuleSet, *, binding: bool) -> None:
        """Unless it is `binding`, faces may be typed in over drawn ones."""
        self.origin: Origin = "typed-in"
        self._original, self._rules, self._binding = original, rules, binding
        self._throws = throws_in(original)
        self._made = self._drawing = 0
        """The places of the next roll to be shown, and of the one whose faces are being handed out."""
        self._spare: list[tuple[int, int]] | None = None
        self._shuffles: deque[Shuffled] | None = None

    def roll(self, dice: Sequence[int], label: DieLabel | None = None) -> tuple[int, ...]:
        if self._spare is not None:
            if (faces := _taken(self._spare, dice)) is not None:
                return faces
            self._drawing += 1  # A rule may throw for several rolls before it shows the first.
        if self._drawing >= len(self._throws) or self._was_typed(throw := self._throws[self._drawing]):
            raise NeedsDie
        if is_unseen(throw):
            raise Withheld
        self.origin = throw.origin or "typed-in"
        self._spare = list(zip(throw.dice, throw.faces, strict=False))
        if (faces := _taken(self._spare, dice)) is None:
            raise NeedsDie
        return faces

    def shuffle(self, cards: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
        if self._shuffles is None:
            self._shuffles = deque(event for event in self._original if isinstance(event, Shuffled))
        if (shuffle := self._shuffles.popleft() if self._shuffles else None) is not None and shuffle.seals:
            raise Withheld
        if shuffle is None or not shuffle.marks or sorted(shuffle.cards) != sorted(cards):
            raise Refused(words("other-cards"))
        self.origin = shuffle.origin
        return shuffle.cards, shuffle.salts

    def see(self, event: Event) -> None:
        if not isinstance(event, Throw):
            return
        throws = self._throws
        old = throws[self._made] if self._made < len(throws) else None
        if self._spare is not None:
            if old is None or not self._is_same_roll(event, old):
                raise NeedsDie
        elif self._binding and old is not None and old.origin in KEYED and event.faces:
            raise Refused(words("faces-were-drawn"))
        self._made += 1
        if self._made < len(throws) and isinstance(throws[self._made], Damaged) and self._misses(event):
            self._made += 1
        if self._made > self._drawing:
            self._drawing, self._spare = self._made, None

    def _is_same_roll(self, new: Throw, old: Throw) -> bool:
        """Nobody is handed another's faces, unless the step itself is given to another character."""
        own = new.who == old.who or old.who is None or "who" in command_of(self._original)
        return own and type(new) is type(old) and has_faces_of(new, old)

    def _misses(self, event: Throw) -> bool:
        attacks = isinstance(event, RollEvent) and not isinstance(event, Damaged)
        return attacks and self._rules.outcomes.get(getattr(event, "outcome", None) or "", 0) <= 0

    def _was_typed(self, throw: Throw) -> bool:
        """Its origin would not tell, as a fork's scripted dice count as typed in too."""
        command = command_of(self._original)
        of_damage = isinstance(throw, Damaged) and command["do"] == "attack"
        return isinstance(throw, Played) or ("damage_faces" if of_damage else "faces") in command


def _taken(spare: list[tuple[int, int]], dice: Sequence[int]) -> tuple[int, ...] | None:
    """Take the first face of each size out of `spare`, if it has them all."""
    faces: list[int] = []
    for sides in dice:
        at = next((at for at, (size, _) in enumerate(spare) if size == sides), None)
        if at is None:
            return None
        faces.append(spare.pop(at)[1])
    return tuple(faces)
