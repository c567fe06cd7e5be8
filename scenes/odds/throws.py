"""The ways in which a planned roll's dice can fall: one by one, or in classes that stand for many throws."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, product
from math import lcm, prod
from typing import NoReturn, TypeVar, cast

from ...events import RollEvent
from ...events.rolls import die_name, faces_of
from ..dice.arithmetic import Formula, Keep
from ..dice.formula import parse_formula
from .budget import EXACT, Budget, CutOff, NoOdds
from .formulas.tallies import Layout, tallies_of

T = TypeVar("T")
Faces = tuple[int, ...]
Throw = tuple[int, int, Faces]
"""The ways of a class of throws, their total and their faces."""
Distribution = list[tuple[int, RollEvent]]
"""Rolls, each after the number of ways in which it comes about."""

COST_OF_A_THROW = 12
_COST_OF_A_FORMULA = 40


class FacesNeeded(NoOdds):
    """A rule read the faces of a roll that stands for many throws."""


class _ManyFaces:
    """Takes the place of the faces in a roll that stands for many throws, so that no rule relies on them."""

    def _refuse(self, *_: object) -> NoReturn:
        raise FacesNeeded("too-large")

    def __hash__(self) -> int:
        return 0

    __getattr__ = __getitem__ = __len__ = __iter__ = __repr__ = __eq__ = _refuse  # pyright: ignore


MANY_FACES = cast("Faces", _ManyFaces())


class _TalliedFaces(_ManyFaces):
    """Stands for the faces of all the throws that have one tally, and answers only what that holds."""

    def __init__(self, layout: Layout, tally: int, dice: tuple[int, ...]) -> None:
        self._layout, self._tally, self._dice = layout, tally, dice

    def count(self, face: int) -> int:
        if face in self._layout.faces:
            return self._layout.count(self._tally, face)
        return self._refuse() if any(face in faces_of(sides) for sides in self._dice) else 0

    def __getitem__(self, place: object) -> int:  # pyright: ignore[reportIncompatibleMethodOverride]
        known = isinstance(place, int) and place in self._layout.places
        return self._layout.face(self._tally, cast("int", place)) if known else self._refuse()

    def __len__(self) -> int:  # pyright: ignore[reportIncompatibleMethodOverride]
        return len(self._dice)

    def __hash__(self) -> int:
        return hash(self._tally)

    def __eq__(self, other: object) -> bool:  # pyright: ignore[reportIncompatibleMethodOverride]
        return self._tally == other._tally if isinstance(other, _TalliedFaces) else self._refuse()


def throws_of(
    formula: str,
    budget: Budget,
    faces: frozenset[int] = frozenset(),
    places: frozenset[int] = frozenset(),
    *,
    with_totals: bool = True,
) -> Sequence[Throw]:
    """A formula's throws by their total, by how many dice show some `faces`, and by those at some `places`.

    One throw has a budget of its own too, so that a simulation soon turns to rolling any that is too large.
    """
    throws, cut_off, cost = _counted(formula, faces, places, with_totals)
    budget.spend(cost)
    budget.note(cut_off)
    return throws


@lru_cache(maxsize=32)
def _counted(
    written: str, faces: frozenset[int], places: frozenset[int], with_totals: bool
) -> tuple[Sequence[Throw], CutOff | None, int]:
    formula, budget = parse_formula(written), Budget(EXACT)
    budget.spend(len(faces) ** 2 // 50)  # Each has its own bits in a tally.
    layout = Layout(faces, places)
    tallies, cut_off = tallies_of(formula, layout, budget, with_totals=with_totals)
    budget.spend(len(tallies) * COST_OF_A_THROW // 2)
    shown = {tally: _TalliedFaces(layout, tally, formula.dice) for tally in {one for _, one in tallies}}
    throws = [(ways, total, cast("Faces", shown[tally])) for (total, tally), ways in tallies.items()]
    return throws, cut_off, EXACT - budget.left


def added_up(dice: Sequence[int]) -> str:
    """The formula that adds up some dice, in their order."""
    return "+".join([f"{len([*run])}{die_name(sides)}" for sides, run in groupby(dice)])


def merged(ways: Iterable[tuple[int, T]], key: Callable[[T], Hashable]) -> list[tuple[int, T]]:
    """Let one item stand for all that have the same key, and add up their ways."""
    groups: dict[Hashable, tuple[int, T]] = {}
    for count, one in ways:
        so_far, example = groups.get(alike := key(one), (0, one))
        groups[alike] = so_far + count, example
    return list(groups.values())


def kept_of_two(throws: Sequence[tuple[int, int, T]], keep: Keep) -> Sequence[tuple[int, int, T]]:
    """The ways in which each throw is the one that counts (T5). Each comes after its ways and its worth."""
    if keep is None:
        return throws
    # A throw is kept beside any that is worse, in either order, and as the first of two that are level.
    level: dict[int, int] = {}
    partners: dict[int, int] = {}
    beaten = 0
    for ways, worth, _ in throws:
        level[worth] = level.get(worth, 0) + ways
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
