"""The rules that a game may choose to have: a save to sustain, death saves, and boosts (G11-G13)."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from ....events import Check, RollEvent


class Sustaining(NamedTuple):
    """What it takes to keep up a sustained ability (G11)."""

    name: str
    save: Callable[[int], Check] | None
    """Gives the save that an amount of damage calls for."""
    ends_if_helpless: bool


class Dying(NamedTuple):
    """What happens to a character who makes death saves, once they are down (G12)."""

    save: Check
    successes: int
    failures: int
    marks: Callable[[RollEvent], int] | None
    """Gives the successes that a save adds or, below 0, its failures. With None, each adds one."""
    revives: Callable[[RollEvent], int] | None
    harm: Callable[[Mapping[str, int]], int] | None
    """Gives the failures that damage adds."""
    condition: str
    dead: str
    down: str | None
    """A further condition, which the character has until they get up."""


class Boost(NamedTuple):
    """A way to pay for bettering a held roll (G13)."""

    name: str
    uses: dict[str, int] | None
    amount: int | None
    """What it adds to the roll. With None, the dice are rolled again."""
