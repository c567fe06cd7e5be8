"""Every way in which a planned roll can fall, as the rules score and judge it."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from ...events import RollEvent
from ..rules.rolling import judged, scored
from ..rules.table import Table
from .budget import Budget

T = TypeVar("T")

Falls = list[tuple[int, RollEvent]]
"""Rolls, each after the number of ways in which it comes about."""

_COST_OF_A_FACE = 12


def falls(table: Table, roll: RollEvent, budget: Budget) -> Falls:
    """One roll for each face that can be kept. It stands for every pair of dice that keeps that face."""
    budget.spend(roll.dice[0] * _COST_OF_A_FACE)
    return [(_ways(roll, face, face), _fallen(table, roll, face)) for face in range(1, roll.dice[0] + 1)]


def verdicts(table: Table, roll: RollEvent) -> Falls:
    """A few rolls that stand for all, where only the outcome and the critical matter.

    Only the lowest and the highest face can be critical. Between them a higher face never does worse, so
    halving finds where the outcome turns, however many sides the die has.
    """
    sides = roll.dice[0]
    found = [(_ways(roll, face, face), _fallen(table, roll, face)) for face in (1, sides)]
    below, above = 1, sides
    failure = success = None
    while above - below > 1:
        face = (below + above) // 2
        if (fallen := _fallen(table, roll, face)).outcome == "success":
            above, success = face, fallen
        else:
            below, failure = face, fallen
    if failure is not None:
        found.append((_ways(roll, 2, below), failure))
    if success is not None:
        found.append((_ways(roll, above, sides - 1), success))
    return found


def _fallen(table: Table, roll: RollEvent, face: int) -> RollEvent:
    return judged(table, scored(table, roll, (face,) * len(roll.dice)))


def _ways(roll: RollEvent, lowest: int, highest: int) -> int:
    """In how many ways the dice fall so that the kept face is in this range."""
    if roll.keep == "lower":
        lowest, highest = roll.dice[0] + 1 - highest, roll.dice[0] + 1 - lowest
    return highest ** len(roll.dice) - (lowest - 1) ** len(roll.dice)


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
