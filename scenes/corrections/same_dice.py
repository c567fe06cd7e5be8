"""The faces and cards that a step had, handed to the rules a second time (K14).

A roll gets the faces that were rolled under its label, so one that is no longer made shifts no other.
Only when those run out does it get the dice that a correction adds.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from ...events import (
    CardsMoved,
    DiceAdded,
    Event,
    Origin,
    Played,
    Rerolled,
    RollEvent,
    Shuffled,
    Slot,
    Waiting,
)
from ...events.rolls import KEYED
from ...projections.revisions.step_index import StepEvents, command_of
from ...text.names import name_key
from ..commands import COMMANDS
from ..commands.corrections import words
from ..dice.sources import DieLabel
from ..dice.typed import TYPED_FIELDS, TypedFaces, field_for, typed_throws, unused_faces
from ..fields.types import listed
from ..refusals import Refused
from ..rules.engine.stage import Withheld
from ..secrecy import hides_faces
from .new_dice import weakest

Throw = RollEvent | Rerolled

_ONE_ROLL = ("test", "play", "help", "attack", "damage", "reroll", "boost", "roll")


class NeedsDie(Exception):
    """A rule asked for a die that its step never rolled.

    This is not a `Refused`, because `finish` and `fight` would take one as their cue to stop.
    """

    def __init__(self, label: DieLabel | None, dice: Sequence[int] = (), *, beside: bool = False) -> None:
        """If the roll has some faces already, the new `dice` go `beside` those."""
        super().__init__(label)
        self.label, self.beside, self.dice = label, beside, list(dice)


class Site(NamedTuple):
    """Where in its step a roll is made, in terms that no branch before it can shift."""

    label: DieLabel
    after_tests: int
    """How many tests the roller had made in the step, which ties damage to its hit. A test itself has 0."""
    repeat: int
    """How many rolls of the step came before with the same label, after the same tests."""

    @property
    def slot(self) -> Slot:
        """The site as the log stores it."""
        return Slot(self.label.purpose, self.label.who, self.label.site, self.after_tests, self.repeat)


NewFace = Callable[[Slot, DieLabel, int], tuple[int, Origin] | None]
"""Gives a face, with its origin, for a die of so many sides that no step has had. None if it cannot."""


class Sites:
    """Gives each roll of a step its site, as the step is decided under a new `command`."""

    def __init__(self, original: StepEvents, command: Mapping[str, Any]) -> None:
        self._made = Counter[tuple[DieLabel, int]]()
        self._user = _key(command.get("who"))
        self._stands_in_for: dict[str | None, str | None] = {}
        """A correction may name another character in a roller's place, who then takes over the dice."""
        self._targets: dict[str | None, str | None] = {}
        """A new target takes over the dice that were rolled by, or at, one who is no longer named."""
        if command != command_of(original):
            self._match_names(original, command)

    def _match_names(self, original: StepEvents, command: Mapping[str, Any]) -> None:
        rollers = {_key(throw.who) for throw in throws_in(original)}
        fields = {"who": None, **command_of(original)}
        named = ((_key(command.get(field)), _key(was), field) for field, was in fields.items())
        self._stands_in_for = {
            new: old for new, old, field in named if old in rollers and (old or field == "who")
        }
        now, then = ([_key(name) for name in listed(one.get("target"))] for one in (command, fields))
        gone = [name for name in then if name not in now]
        self._targets = dict(zip((name for name in now if name not in then), gone, strict=False))

    def peek(self, label: DieLabel) -> Site:
        """The site that the next roll with this label will have."""
        key = _key(label.who)
        as_target = label.site is not None and (label.purpose == "save" or key != self._user)
        who = (self._targets if as_target else self._stands_in_for).get(key, key)
        label = DieLabel(label.purpose, who, site=label.site and self._as_it_was(label.site))
        tests = 0 if label.purpose == "test" or label.site else self._made[DieLabel("test", who), 0]
        return Site(label, tests, self._made[label, tests])

    def _as_it_was(self, site: str) -> str:
        """A site begins with its target's name, if each target has one of their own."""
        first, slash, rest = name_key(site).partition("/")
        name, plus, condition = first.partition("+")
        return f"{self._targets.get(name) or name}{plus}{condition}{slash}{rest}"

    def take(self, throw: Throw) -> Site:
        """Count a roll as made, and return its site."""
        site = self.peek(DieLabel.of(throw))
        self._made[site.label, site.after_tests] += 1
        return site


def _key(who: object) -> str | None:
    return name_key(who) if isinstance(who, str) else None


def throws_in(version: StepEvents) -> list[Throw]:
    return [event for event in version if isinstance(event, Throw)]


def is_unseen(throw: Throw | DiceAdded) -> bool:
    """True if a roll's faces are sealed from the reader."""
    return (throw.secret or hides_faces(throw)) and not throw.faces and bool(throw.seals)


def has_faces_of(new: Throw, old: Throw) -> bool:
    """True if, for each size of die, a roll shows the first faces of another. It may use fewer."""
    if (new.dice, new.faces) == (old.dice, old.faces):
        return True
    return shows_first_of(new, list(zip(old.dice, old.faces, strict=False)))


def shows_first_of(new: Throw, pairs: Sequence[tuple[int, int]]) -> bool:
    """True if, for each size of die, a roll shows the first faces among these pairs of sides and a face."""
    left = {sides: iter([face for size, face in pairs if size == sides]) for sides in set(new.dice)}
    return tuple(next(left[sides], None) for sides in new.dice) == new.faces


def adds_dice_to(new: Throw, old: Throw) -> bool:
    """True if a roll shows all the faces of another, and more. A sealed one is taken on trust."""
    return is_unseen(new) or is_unseen(old) or (len(new.faces) > len(old.faces) and has_faces_of(old, new))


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


def _types_faces(command: Mapping[str, Any]) -> bool:
    return not command.keys().isdisjoint(TYPED_FIELDS)


def may_branch(original: StepEvents) -> bool:
    """True for a step whose typed faces need not be those of one test and its damage (E5)."""
    command = command_of(original)
    if command["do"] in _ONE_ROLL or command["do"] not in COMMANDS:
        asked = command.get("advantage") or command.get("disadvantage")
        return any(
            isinstance(event, Waiting)
            or (isinstance(event, RollEvent) and (event.site or (event.keep and not asked)))
            for event in original
        )
    return True


def may_top_up(original: StepEvents, command: Mapping[str, Any]) -> bool:
    """True if each field of typed faces is for one roll of the step, which was never drawn."""
    if not _types_faces(command) or may_branch(original):
        return False
    return not any(field and throw.origin in KEYED for throw, field in typed_throws(command, original))


class SameDice:
    """Dice that show what an `original` step rolled, for a new command. Call `check` on each event."""

    def __init__(
        self,
        original: StepEvents,
        command: Mapping[str, Any],
        added: Sequence[DiceAdded] = (),
        new_face: NewFace | None = None,
        *,
        binding: bool,
        tops_up: bool = False,
    ) -> None:
        """Earlier corrections `added` dice. Unless they are `binding`, faces may be typed over drawn ones.

        With `tops_up`, the faces that the command types in are too few, and other dice follow them.
        """
        self._added, self._fresh = defaultdict[Slot | None, list[tuple[int, int, Origin]]](list), new_face
        """The sides, face and origin of each added die that has not been handed out."""
        for one in added:
            for sides, face in zip(one.dice, one.faces, strict=False):
                self._added[one.slot].append((sides, face, one.origin))
        self._sealed = {one.slot for one in added if is_unseen(one)}
        self._rolled = {one.slot for one in added if not one.given}
        self.lacking: NeedsDie | None = None
        """The dice that the roll in hand lacks. Stand-ins are handed out until all of them are known."""
        self._has_faces = self._has_typed = False
        """Whether the roll in hand has any faces yet, and whether the step's command typed in a new one."""
        self.origin: Origin = "typed-in"
        self._binding, self._asked, was = binding, command, command_of(original)
        self._sites, as_rolled = Sites(original, command), Sites(original, was)
        self._shuffles = deque(event for event in original if isinstance(event, Shuffled))
        by_site = _types_faces(command) and may_branch(original)
        self._extra = self._faces_for_new_rolls(original, command) if by_site else {}
        self._tops_up = tops_up
        if tops_up:
            self._extra = {
                field: TypedFaces(field, command[field]) for field in TYPED_FIELDS if field in command
            }
        self.command = {field: value for field, value in command.items() if field not in self._extra}
        """The command to play. It lacks the fields whose faces these dice hand out, each at its own site."""
        throws = typed_throws(was, original) if _types_faces(was) else ()
        typed = {id(throw): field for throw, field in throws if field}
        self._throws = {as_rolled.take(throw): throw for throw in throws_in(original)}
        self._retyped = {
            site
            for site, throw in self._throws.items()
            if isinstance(throw, Played)
            or (id(throw) in typed and (tops_up or typed[id(throw)] not in self._extra))
        }
        """The rolls whose faces came from the command, and must again."""
        self._pending = deque[tuple[Site, bool]]()
        """The rolls whose faces were handed out, each with whether those are all old ones.

        A rule may throw for several before it yields the first.
        """
        self._spare: list[tuple[int, int]] = []
        """The sides and face of each die that is left of the last of those rolls."""
        self._old: Throw | None = None
        """What the last of those rolls was before."""
        self._label: DieLabel | None = None
        self._shown = 0
        self._kept: list[Throw] = []
        """The new rolls that have drawn faces."""

    def _faces_for_new_rolls(self, original: StepEvents, command: Mapping[str, Any]) -> dict[str, TypedFaces]:
        """For each field that is matched by site, the faces that it offers to rolls which the step lacked.

        Faces that were typed in stay with their rolls, unless they are typed anew. Where the step drew its
        dice, a correction can type in those that are missing.
        """
        was = command_of(original)
        unused, extra = unused_faces(was, original), dict[str, TypedFaces]()
        for field in filter(command.__contains__, TYPED_FIELDS):
            if command[field] == was.get(field):
                extra[field] = TypedFaces(field, unused[field])
            elif field not in was and self._binding:
                extra[field] = TypedFaces(field, command[field])
        return extra

    def roll(self, dice: Sequence[int], label: DieLabel | None = None) -> tuple[int, ...]:
        goes_on = bool(self._pending) and label == self._label
        if self.lacking is not None and not (goes_on and set(dice).isdisjoint(self.lacking.dice)):
            raise self.lacking  # A stand-in may be what calls for these.
        if goes_on and _taken(list(self._spare), dice) is not None:
            # A formula takes the faces of one roll in several calls.
            return tuple(self._face(sides, label) for sides in dice)
        site, self._label = self._next_site(label), label
        if site is None:
            raise NeedsDie(label)
        if not (goes_on and (site.label.site or site not in self._throws)):
            self._old = throw = None if site in self._retyped else self._throws.get(site)
            if throw is not None and is_unseen(throw):
                raise Withheld
            self._pending.append((site, True))
            self.origin = (throw and throw.origin) or "typed-in"
            self._spare = [] if throw is None else list(zip(throw.dice, throw.faces, strict=False))
            self._has_faces = self._has_typed = False
        return tuple(self._face(sides, label) for sides in dice)

    def _face(self, sides: int, label: DieLabel | None) -> int:
        if (old := _taken(self._spare, [sides])) is not None:
            face, origin = old[0], self._old and self._old.origin
        else:
            self._pending[-1] = (site := self._pending[-1][0], False)
            face, origin = self._new_face(site.slot, sides, label)
        origin = origin or "typed-in"
        self.origin, self._has_faces = weakest(self.origin, origin) if self._has_faces else origin, True
        return face

    def _new_face(self, slot: Slot, sides: int, label: DieLabel | None) -> tuple[int, Origin]:
        """A face for a die that the step never rolled: one that was added before, typed in, or is new."""
        typed = label and self._extra.get(field_for(self._asked, label, is_first=not self._shown) or "")
        has_more = typed is not None and typed.used < len(typed)
        if not (has_more and (self._tops_up or slot not in self._rolled)):  # A given face can be typed anew.
            if slot in self._sealed:
                raise Withheld
            if (added := next((one for one in self._added[slot] if one[0] == sides), None)) is not None:
                self._added[slot].remove(added)
                return added[1:]
        if label is None:
            raise NeedsDie(None)
        if typed is not None and (
            has_more or (not self._tops_up and (self._has_typed or self._fresh is None))
        ):
            self._has_typed = True
            return typed.take([sides], label)[0], "typed-in"
        if self._fresh is not None and self.lacking is None and (new := self._fresh(slot, label, sides)):
            return new
        self.lacking = self.lacking or NeedsDie(label, beside=self._old is not None or self._has_typed)
        self.lacking.dice.append(sides)
        return (sides + 1) // 2 if sides > 0 else 0, "typed-in"

    @property
    def has_faces_left(self) -> bool:
        """True if some typed faces that these dice hand out have served no roll."""
        return any(faces.used < len(faces) for faces in self._extra.values())

    def check_typed_faces_served(self, original: StepEvents) -> None:
        """Refuse faces that a correction adds and no roll takes. They were meant for dice that were drawn."""
        was = command_of(original)
        added = (faces for field, faces in self._extra.items() if field not in was and not faces.used)
        for faces in added:
            if any(
                field_for(self._asked, DieLabel.of(one), is_first=True) == faces.field for one in self._kept
            ):
                raise Refused(words("faces-were-drawn"))

    def _next_site(self, label: DieLabel | None) -> Site | None:
        """The site of a new roll. A game's own rule may give no label, and then gets the next in order."""
        if label is None:
            return next(islice(self._throws, self._shown + len(self._pending), None), None)
        site = self._sites.peek(label)
        return site._replace(repeat=site.repeat + sum(one.label == site.label for one, _ in self._pending))

    def shuffle(self, cards: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
        if (shuffle := self._shuffles.popleft() if self._shuffles else None) is not None and shuffle.seals:
            raise Withheld
        if shuffle is None or not shuffle.marks or sorted(shuffle.cards) != sorted(cards):
            raise Refused(words("other-cards"))
        self.origin = shuffle.origin
        return shuffle.cards, shuffle.salts

    def check(self, event: Event) -> Site | None:
        """Check that a new roll kept the faces that were rolled at its site, and return that site."""
        if self.lacking is not None:
            raise self.lacking
        if not isinstance(event, Throw):
            return None
        old = self._throws.get(site := self._sites.take(event))
        self._shown += 1
        if self._pending:
            handed, all_old = self._pending.popleft()
            if handed != site or (all_old and (old is None or not has_faces_of(event, old))):
                raise NeedsDie(None)
            self._kept += [event] if event.origin in KEYED else []
        elif self._binding and event.faces:
            replaces_old = old is not None and old.origin in KEYED and not adds_dice_to(event, old)
            if replaces_old or site.slot in self._rolled:
                raise Refused(words("faces-were-drawn"))
        return site


def _taken(spare: list[tuple[int, int]], dice: Sequence[int]) -> tuple[int, ...] | None:
    """Take the first face of each size out of `spare`, if it has them all."""
    faces: list[int] = []
    left = list(spare)
    for sides in dice:
        at = next((at for at, (size, _) in enumerate(left) if size == sides), None)
        if at is None:
            return None
        faces.append(left.pop(at)[1])
    spare[:] = left
    return tuple(faces)
