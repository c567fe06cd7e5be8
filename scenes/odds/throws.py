"""Every way in which a planned roll can fall, as the rules score and judge it."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

from ...events import RollEvent
from ..rules.table import Table
from ..rules.testing import judged, scored
from .budget import Budget

T = TypeVar("T")

Throws = list[tuple[int, RollEvent]]
"""Rolls, each after the number of ways in which it comes about."""

_COST_OF_A_FACE = 6


def throws(table: Table, roll: RollEvent, budget: Budget) -> Iterator[tuple[int, RollEvent]]:
    """One roll for each face that can be kept. It stands for every pair of dice that keeps that face."""
    sides, dice = roll.dice[0], len(roll.dice)
    budget.spend(sides * _COST_OF_A_FACE)
    for face in range(1, sides + 1):
        no_better = sides + 1 - face if roll.keep == "lower" else face
        yield no_better**dice - (no_better - 1) ** dice, judged(table, scored(table, roll, (face,) * dice))


def merged(ways: Iterable[tuple[int, T]], key: Callable[[T], Hashable]) -> list[tuple[int, T]]:
    """Let one stand for all that have the same key."""
    counts: dict[Hashable, int] = {}
    examples: dict[Hashable, T] = {}
    for count, one in ways:
        if (alike := key(one)) in counts:
            counts[alike] += count
        else:
            counts[alike], examples[alike] = count, one
    return list(zip(counts.values(), examples.values(), strict=True))
