"""The dice that rules are handed. Rules never know which kind they have."""

import random
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple, NoReturn, Protocol

from ...events import Damaged, Origin, Rerolled, Rolled, RollEvent
from ...events.rolls import FATE, faces_of, is_bonus, is_save
from ..refusals import Refused
from .algorithm import Draws

Purpose = Literal["test", "save", "bonus", "damage", "roll"]

_PURPOSES: dict[type, Purpose] = {Damaged: "damage", Rolled: "roll"}


class DieLabel(NamedTuple):
    """What some dice are rolled for, and by whom. A correction hands a roll the faces with its label."""

    purpose: Purpose
    who: str | None
    nth: int = 0
    """Which of several like rolls it is, where a rule makes them all at once."""
    site: str | None = None
    """The roll's place among the consequences that called for it."""

    @classmethod
    def of(cls, roll: RollEvent | Rerolled, nth: int = 0) -> "DieLabel":
        """The label of a roll, whether it is planned or recorded."""
        purpose = _PURPOSES.get(type(roll), "test")
        if isinstance(roll, Rerolled) or roll.site is None:
            return _label(purpose, roll.who, nth)
        return cls(
            "save" if is_save(roll) else "bonus" if is_bonus(roll) else purpose, roll.who, nth, roll.site
        )


_label = lru_cache(maxsize=1024)(DieLabel)
"""Finding a label again is quicker than making it, and a fight throws the same few all the time."""


class Dice(Protocol):
    """A source of faces and shuffles. A rule labels each throw, for a source that hands out old faces."""

    @property
    def origin(self) -> Origin: ...

    def roll(self, dice: Sequence[int], label: DieLabel | None = None) -> tuple[int, ...]:
        """One face for each number of sides, or for `FATE`. A formula may call it again for one event."""
        ...

    def shuffle(self, cards: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The cards in a new order, and a salt for each place."""
        ...


def keyed_origin(*, seeded: bool, nonce: str | None) -> Origin:
    """A nonce proves nothing under a seed, because the sender could have worked out its faces."""
    return "seeded" if seeded else "committed" if nonce is None else "witnessed"


class KeyedDice:
    """One step's dice. The key is fetched at the first draw, so a step that draws nothing needs none."""

    def __init__(self, fetch: Callable[[], Draws], origin: Origin) -> None:
        self.origin: Origin = origin
        self._fetch = fetch
        self._draws: Draws | None = None

    @property
    def used(self) -> bool:
        return self._draws is not None

    def _drawing(self) -> Draws:
        self._draws = self._draws or self._fetch()
        return self._draws

    def roll(self, dice: Sequence[int], label: DieLabel | None = None) -> tuple[int, ...]:
        return tuple(map(self._drawing().face, dice))

    def shuffle(self, cards: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return self._drawing().shuffle(cards)


class ScriptedDice:
    """Faces given beforehand, for tests. Shuffles past `orders` are arbitrary, and always the same."""

    origin: Origin = "typed-in"

    def __init__(self, faces: Iterable[int], orders: Iterable[tuple[str, ...]] = ()) -> None:
        self._faces, self._orders = deque(faces), deque(orders)

    @cached_property
    def _random(self) -> random.Random:
        return random.Random(0)

    def roll(self, dice: Sequence[int], label: DieLabel | None = None) -> tuple[int, ...]:
        if len(self._faces) < len(dice):
            raise Refused("script-spent")
        check_faces(dice, [self._faces[at] for at in range(len(dice))])
        return tuple(self._faces.popleft() for _ in dice)

    def shuffle(self, cards: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
        order, salts = Draws(self._random.randbytes(32), "", "").shuffle(cards)
        return self._orders.popleft() if self._orders else order, salts


class AllOnes(ScriptedDice):
    """Dice that always show 1, for learning what roll the rules would make."""

    def __init__(self) -> None:
        super().__init__(())

    def roll(self, dice: Sequence[int], label: DieLabel | None = None) -> tuple[int, ...]:
        return (1,) * len(dice)


class WouldDraw(Exception):
    """A rule asked for dice. It does so only after its last check, so the command has passed (T8)."""


class NoDice:
    """Dice for asking the rules without playing. Any draw raises what `stop` makes."""

    origin: Origin = "typed-in"

    def __init__(self, stop: Callable[[], Exception]) -> None:
        self._stop = stop

    def roll(self, dice: Sequence[int], label: DieLabel | None = None) -> NoReturn:
        raise self._stop()

    def shuffle(self, cards: Sequence[str]) -> NoReturn:
        raise self._stop()


def check_faces(dice: Sequence[int], faces: Sequence[int]) -> None:
    if len(faces) != len(dice):
        raise Refused("wrong-face-count", expected=len(dice), count=len(dice), given=len(faces))
    for sides, face in zip(dice, faces, strict=True):
        if face not in faces_of(sides):
            raise Refused("no-such-face", sides="F" if sides == FATE else sides, face=face)
