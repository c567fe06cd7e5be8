"""The dice of one run. Each handful is a function of the seed, the run and its place in the scene.

A place is a step, a round and whose turn it is. Two variants of a scene therefore give Ana the same faces in
her third turn, whatever happened before it, and their difference is the variant's and not the dice's.
"""

from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b
from math import prod
from typing import NamedTuple, Self

from ...events import Origin
from ...events.rolls import faces_of
from ..dice.sources import DieLabel

MASK = 2**64 - 1
NEXT = 0x9E3779B97F4A7C15
"""The step from one number of a SplitMix64 stream to the next."""
CELL_BITS = 44
"""The bits of 64 that the largest die leaves free. No face is favoured by more than one part in 10**7."""
_HANDFUL = 2**12
"""The most ways in which a handful of several dice can fall."""


def mixed(number: int) -> int:
    """SplitMix64's mix, less its last shift, which serves low bits. Faces are read from the high ones."""
    number = (number ^ number >> 30) * 0xBF58476D1CE4E5B9 & MASK
    return (number ^ number >> 27) * 0x94D049BB133111EB & MASK


@lru_cache(maxsize=4096)
def hashed(*parts: object) -> int:
    return int.from_bytes(blake2b(ascii(parts).encode(), digest_size=8).digest())


@lru_cache(maxsize=4096)
def address(place: int, round_: int = 0, who: str = "") -> int:
    return hashed(place, round_, who)


SHUFFLES = hashed("shuffles")
"""The address of a run's shuffles, which follow one another whatever the place."""


class Handful(NamedTuple):
    """Dice drawn from one random number. A cell is one of their `ways` to fall, lowest faces first."""

    dice: tuple[range, ...]
    ways: int

    def faces(self, cell: int) -> tuple[int, ...]:
        faces: list[int] = []
        for die in reversed(self.dice):
            cell, at = divmod(cell, len(die))
            faces.append(die[at])
        return tuple(reversed(faces))


@lru_cache(maxsize=256)
def handfuls(dice: tuple[int, ...]) -> list[Handful]:
    held: list[list[range]] = []
    for die in map(faces_of, dice):
        if not held or prod(map(len, held[-1])) * len(die) > _HANDFUL:
            held.append([])
        held[-1].append(die)
    return [Handful(tuple(one), prod(map(len, one))) for one in held]


Drawn = tuple[int, ...] | tuple[str, ...]
"""Faces, or the order of a shuffle."""


class RunDice:
    origin: Origin = "typed-in"

    def __init__(self, seed: str) -> None:
        self.seed = hashed(seed)
        self.begin(0)

    @classmethod
    def at(cls, position: int) -> Self:
        """Dice that go on from a position, which is a run's key plus an offset."""
        dice = cls("")
        dice._key = position
        return dice

    def begin(self, run: int) -> None:
        self._key, self._address = mixed(self.seed + run * NEXT & MASK), 0
        self._used: dict[int, int] = {}
        self.drawn: list[Drawn] = []
        self.draw_path: list[tuple[int, int, int]] = []
        """Each handful's offset from the run's key, its ways and its cell. Equal paths mean equal runs."""
        self.shuffles = 0

    def go_to(self, place: int, round_: int = 0, who: str = "") -> None:
        self._address = address(place, round_, who)

    def _offset(self) -> int:
        offset = self._used.get(self._address, self._address)
        self._used[self._address] = offset + NEXT & MASK
        return offset

    def roll(self, dice: Sequence[int], label: DieLabel | None = None) -> tuple[int, ...]:
        faces: tuple[int, ...] = ()
        for handful in handfuls(tuple(dice)):
            offset, (held, ways) = self._offset(), handful
            cell = (mixed(self._key + offset & MASK) >> 64 - CELL_BITS) * ways >> CELL_BITS
            self.draw_path.append((offset, ways, cell))
            faces += (held[0][cell],) if len(held) == 1 else handful.faces(cell)
        self.drawn.append(faces)
        return faces

    def shuffle(self, cards: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Sort by a hash of each name. A run needs no salts until it is played again as a log."""
        position = self._key + SHUFFLES + self.shuffles * NEXT
        order = tuple(sorted(cards, key=lambda card: mixed(position + hashed(card) & MASK), reverse=True))
        self.shuffles += 1
        self.drawn.append(order)
        return order, ()
