"""The ways in which a planned roll's dice can fall: one by one, or in classes that stand for many throws."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import product
from math import lcm, prod
from typing import NoReturn, TypeVar, cast

from ...events import RollEvent
from ...events.rolls import faces_of
from ..dice.arithmetic import Formula, Keep
from ..dice.formula import parse_formula
from .budget import EXACT, Budget, NoOdds

T = TypeVar("T")
Faces = tuple[int, ...]
Distribution = list[tuple[int, RollEvent]]
"""Rolls, each after the number of ways in which it comes about."""

COST_OF_A_THROW = 12
_COST_OF_A_FORMULA = 40


class FacesNeeded(NoOdds):
    """A rule read the faces of a roll that stands for many throws."""


class ManyFaces:
    """Takes the place of the faces in a roll that stands for many throws, so that no rule relies on them."""

    def _refuse(self, *_: object) -> NoReturn:
        raise FacesNeeded("too-large")

    def __hash__(self) -> int:
        return 0

    __getattr__ = __getitem__ = __len__ = __iter__ = __repr__ = __eq__ = _refuse  # pyright: ignore


MANY_FACES = cast("Faces", ManyFaces())


def merged(ways: Iterable[tuple[int, T]], key: Callable[[T], Hashable]) -> list[tuple[int, T]]:
    """Let one item stand for all that have the same key, and add up their ways."""
    groups: dict[Hashable, tuple[int, T]] = {}
    for count, one in ways:
        so_far, example = groups.get(alike := key(one), (0, one))
        groups[alike] = so_far + count, example
    return list(groups.values())


def kept_of_two(throws: list[tuple[int, int, T]], keep: Keep) -> list[tuple[int, int, T]]:
    """The ways in which each throw is the one that counts (T5). Each comes after its ways and its worth."""
    if keep is None:
        return throws
    # A throw is kept beside any that is worse, in either order, and as the first of two that are level.
    level, beaten, partners = Counter[int](), 0, dict[int, int]()
    for ways, worth, _ in throws:
        level[worth] += ways
    for worth in sorted(level, reverse=keep == "lower"):
        partners[worth], beaten = 2 * beaten + level[worth], beaten + level[worth]
    return [(ways * partners[worth], worth, one) for ways, worth, one in throws]


def dice_of_one_throw(roll: RollEvent) -> tuple[int, ...]:
    """The sides of each die of one throw, before any is rerolled or added."""
    if roll.formula is not None:
        return parse_formula(roll.formula).dice
    return roll.dice if roll.keep is None else roll.dice[: len(roll.dice) // 2]


def all_faces(dice: Sequence[int], budget: Budget, cost: int = COST_OF_A_THROW) -> list[tuple[int, Faces]]:
    """Each way in which some dice can fall."""
    faces = list(map(faces_of, dice))
    if (cost := prod(map(len, faces)) * cost) > EXACT:
        raise NoOdds("too-large")
    budget.spend(cost)
    return [(1, one) for one in product(*faces)]


def all_faces_of(roll: RollEvent, budget: Budget) -> list[tuple[int, Faces]]:
    """Each list of faces that a planned roll can draw, after its ways. Endless dice are too large."""
    if roll.formula is None:
        return all_faces(roll.dice, budget)
    formula = parse_formula(roll.formula)
    if any(group.explode or (group.reroll and not group.once) for group in formula.groups):
        raise NoOdds("too-large")
    throws = list(_drawn(formula, (), 1, budget))
    all_ways = lcm(*{one_in for one_in, _ in throws})
    throws = [(all_ways // one_in, faces) for one_in, faces in throws]
    if roll.keep is None:
        return throws
    budget.spend(len(throws) ** 2 * 2 * _COST_OF_A_FORMULA)
    return [(ways * more, first + second) for ways, first in throws for more, second in throws]


class _MoreDice(Exception):
    pass


def _drawn(formula: Formula, begun: Faces, one_in: int, budget: Budget) -> Iterator[tuple[int, Faces]]:
    """Each whole throw that begins with some faces, after the number of which its chance is one in."""
    left = list(begun)

    def draw(dice: Sequence[int]) -> list[int]:
        if len(left) < len(dice):
            raise _MoreDice(dice)
        return [left.pop(0) for _ in dice]

    try:
        formula.roll(draw)
    except _MoreDice as more:
        possible = all_faces(more.args[0], budget, _COST_OF_A_FORMULA)
    else:
        yield one_in, begun
        return
    for _, faces in possible:
        yield from _drawn(formula, begun + faces, one_in * len(possible), budget)
