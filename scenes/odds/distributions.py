"""The distribution of a planned roll, as the rules score and judge it."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache
from itertools import product
from math import prod
from pkgutil import resolve_name
from typing import Any, NoReturn, TypeVar, cast

from msgspec.structs import replace

from ...events import RollEvent
from ...events.rolls import Critical
from ..rules.common.rolling import judged, scored, totalled
from ..rules.engine.rule_set import RuleSet, Table
from .budget import EXACT, Budget, NoOdds
from .pools import Faces, throw_classes

T = TypeVar("T")
Distribution = list[tuple[int, RollEvent]]
"""Rolls, each after the number of ways in which it comes about."""
_Score = tuple[int, Critical | None]
"""The worth and the critical of one throw."""

_COST_OF_A_THROW = 12


class FacesNeeded(NoOdds):
    """A rule read the faces of a roll that stands for many throws."""


class _ManyFaces:
    """Takes the place of the faces in a roll that stands for many throws, so that no rule relies on them."""

    def _refuse(self, *_: object) -> NoReturn:
        raise FacesNeeded("too-large")

    def __hash__(self) -> int:
        return 0

    __getattr__ = __getitem__ = __len__ = __repr__ = __eq__ = _refuse  # pyright: ignore


_MANY_FACES = cast("Faces", _ManyFaces())


def own_model(table: Table, subject: str) -> Callable[..., Any] | None:
    """The function that the game names under `fast_odds`, if any."""
    return None if (name := table.rules.own_model(subject)) is None else resolve_name(name)


def is_modelled(*hooks: object) -> bool:
    return all(getattr(hook, "modelled", False) for hook in hooks)


def every_throw(table: Table, roll: RollEvent, budget: Budget) -> Distribution:
    """One roll for each way in which the dice can fall."""
    return [(1, judged(table, scored(table, roll, faces))) for _, faces in _enumerated(roll.dice, budget)]


def roll_distribution(table: Table, roll: RollEvent, budget: Budget) -> Distribution:
    """One roll for each worth and critical. Reading the faces of one that stands for many raises."""
    if len(roll.dice) == 1:
        return every_throw(table, roll, budget)
    scores = _scores(table.rules, roll, budget)
    budget.spend(len(scores) * _COST_OF_A_THROW)
    rolls = (
        (ways, replace(roll, faces=_MANY_FACES, kept=kept, critical=one)) for ways, (kept, one) in scores
    )
    try:
        return [(ways, judged(table, totalled(table, one))) for ways, one in rolls]
    except FacesNeeded:
        return _judged_by_faces(table, roll, budget)


def _scores(rules: RuleSet, roll: RollEvent, budget: Budget) -> list[tuple[int, _Score]]:
    """The ways in which the throw that is kept has each score."""
    dice = roll.dice if roll.keep is None else roll.dice[: len(roll.dice) // 2]
    scores = len(dice) > 1 and _counted_scores(rules, dice)
    scores = scores or [(1, _score(dice, rules, faces)) for _, faces in _enumerated(dice, budget)]
    scores = merged(scores, lambda score: score)
    if roll.keep is None:
        return scores
    # A throw is kept beside any that is worse, in either order, and as the first of two that are level.
    level, beaten, partners = Counter[int](), 0, dict[int, int]()
    for ways, (worth, _) in scores:
        level[worth] += ways
    for worth in sorted(level, reverse=roll.keep == "lower"):
        partners[worth], beaten = 2 * beaten + level[worth], beaten + level[worth]
    return [(ways * partners[score[0]], score) for ways, score in scores]


def _score(dice: tuple[int, ...], rules: RuleSet, faces: Faces) -> _Score:
    return rules.worth(faces), rules.critical(faces, dice)


@lru_cache(maxsize=256)
def _counted_scores(rules: RuleSet, dice: tuple[int, ...]) -> list[tuple[int, _Score]]:
    classes = throw_classes(rules, dice, lambda game, faces: _score(dice, game, faces)) or ()
    return merged(((ways, _score(dice, rules, faces)) for ways, faces in classes), lambda score: score)


def _judged_by_faces(table: Table, roll: RollEvent, budget: Budget) -> Distribution:
    """The distribution in a game whose `outcome` reads the faces."""

    def rolled(rules: RuleSet, faces: Faces) -> RollEvent:
        at = Table(table.state, rules, table.dice)
        return replace(judged(at, scored(at, roll, faces)), faces=_MANY_FACES, dropped=())

    classes = throw_classes(table.rules, roll.dice, rolled) or _enumerated(roll.dice, budget)
    return merged(((ways, rolled(table.rules, faces)) for ways, faces in classes), lambda one: one)


def _enumerated(dice: tuple[int, ...], budget: Budget) -> Iterable[tuple[int, Faces]]:
    if (cost := prod(dice) * _COST_OF_A_THROW) > EXACT:
        raise NoOdds("too-large")
    budget.spend(cost)
    return ((1, faces) for faces in product(*(range(1, sides + 1) for sides in dice)))


def verdicts(table: Table, roll: RollEvent, budget: Budget) -> Distribution:
    """A distribution that is right only in its outcomes and criticals, and so may be much shorter."""
    if (model := own_model(table, "test")) is not None:
        return model(table, roll)
    rules = table.rules
    one_die = len(roll.dice) == (1 if roll.keep is None else 2) and roll.dice[0] > 1
    plain = not rules.rolls_under and is_modelled(rules.worth, rules.critical, rules.scaled, rules.outcome)
    if one_die and plain and roll.nd is not None:
        return _four_ranges(table, roll, roll.nd)
    return roll_distribution(table, roll, budget)


def _four_ranges(table: Table, roll: RollEvent, nd: int) -> Distribution:
    """The verdicts of one die that adds to the terms, and is critical only on its lowest and highest face.

    Between those, the outcome can turn only where the total reaches the ND. So four faces stand for all,
    however many sides the die has.
    """
    rules, options, die = table.rules, table.options, roll.dice[:1]
    sides, bonus = die[0], sum([term.amount for term in roll.terms])
    turn = max(2, min(sides, nd - bonus))
    found: Distribution = []
    for face, last in ((1, 1), (2, turn - 1), (turn, sides - 1), (sides, sides)):
        if face <= last:
            critical = rules.critical((face,), die)
            total = rules.scaled(face + bonus, critical)
            rolled = replace(roll, kept=face, critical=critical, total=total, margin=total - nd)
            ways = last - face + 1 if roll.keep is None else _ways(roll, face, last)
            found.append((ways, replace(rolled, outcome=rules.outcome(rolled, options))))
    return found


def _ways(roll: RollEvent, lowest: int, highest: int) -> int:
    """In how many ways the dice fall so that the kept face is in this range."""
    if roll.keep == "lower":
        lowest, highest = roll.dice[0] + 1 - highest, roll.dice[0] + 1 - lowest
    return highest ** len(roll.dice) - (lowest - 1) ** len(roll.dice)


def merged(ways: Iterable[tuple[int, T]], key: Callable[[T], Hashable]) -> list[tuple[int, T]]:
    """Let one item stand for all that have the same key, and add up their ways."""
    groups: dict[Hashable, tuple[int, T]] = {}
    for count, one in ways:
        so_far, example = groups.get(alike := key(one), (0, one))
        groups[alike] = so_far + count, example
    return list(groups.values())
