"""The distribution of a planned roll, as the rules score and judge it."""

import operator
from collections.abc import Callable
from functools import lru_cache, wraps
from pkgutil import resolve_name
from typing import Any

from msgspec.structs import replace

from ...events import RollEvent, Term
from ...events.rolls import Critical
from ...text.names import find_named
from ..dice.amounts import parse_amount
from ..rules.common.bonuses import UNROLLED
from ..rules.common.rolling import judged, scored, thrown, totalled, with_bonus_dice
from ..rules.engine.rule_set import RuleSet, Table
from ..rules.engine.stage import known
from ..rules.game_files.file_game import FileGame
from .budget import Budget, NoOdds
from .file_rolls import file_rolls, is_transparent
from .formulas import totals_of
from .formulas.groups import combined
from .pools import throw_classes
from .throws import (
    COST_OF_A_THROW,
    MANY_FACES,
    Distribution,
    Faces,
    FacesNeeded,
    all_faces,
    all_faces_of,
    dice_of_one_throw,
    kept_of_two,
    merged,
    throws_of,
)

_Distributing = Callable[[Table, RollEvent, Budget], Distribution]
_Score = tuple[int, Critical | None]
"""The worth and the critical of one throw."""


def own_model(table: Table, subject: str) -> Callable[..., Any] | None:
    """The function that the game names under `fast_odds`, if any."""
    return None if (name := table.rules.own_model(subject)) is None else resolve_name(name)


def is_modelled(*hooks: object) -> bool:
    return all(getattr(hook, "modelled", False) for hook in hooks)


def has_bonus_dice(roll: RollEvent) -> bool:
    """True for a planned roll to which a condition is yet to add dice (E7)."""
    return any(term.source == UNROLLED for term in roll.terms)


def before_bonus_dice(table: Table, roll: RollEvent) -> RollEvent:
    """A roll that the rules have made, with the dice that conditions added to it yet to be rolled."""
    conditions = table.state.cast[known(roll.who)].conditions
    with_dice = {one.name for one in conditions if isinstance(one.modifier, str)}
    terms = (
        Term(UNROLLED, term.name, 0) if term.source == "condition" and term.name in with_dice else term
        for term in roll.terms
    )
    return replace(roll, terms=tuple(terms), outcome=None, margin=None)


def rolled(table: Table, roll: RollEvent) -> RollEvent:
    """A planned roll or play, made with the table's dice."""
    return judged(table, with_bonus_dice(table, thrown(table, roll, None) if roll.dice else roll)[0])


def _over_bonuses(distribution: _Distributing) -> _Distributing:
    """Extend a distribution to a play of cards, and to each sum of the dice that conditions add."""

    @wraps(distribution)
    def whole(table: Table, roll: RollEvent, budget: Budget) -> Distribution:
        if roll.dice and not has_bonus_dice(roll):
            return distribution(table, roll, budget)
        found: Distribution = []
        for ways, one in _with_bonuses(table, roll, budget):
            rolls = (
                distribution(table, one, budget) if one.dice else [(1, judged(table, totalled(table, one)))]
            )
            found += ((ways * count, each) for count, each in rolls)
        return found

    return whole


def _with_bonuses(table: Table, roll: RollEvent, budget: Budget) -> Distribution:
    """The planned roll with each sum that its conditions' dice can come to, as one term."""
    conditions, sums = table.state.cast[known(roll.who)].conditions, {0: 1}
    if not (names := [term.name for term in roll.terms if term.source == UNROLLED]):
        return [(1, roll)]
    for name in names:
        ways, cut_off = totals_of(parse_amount(known(find_named(name, conditions)).modifier), budget)
        if cut_off is not None:
            raise NoOdds("too-large")
        sums = combined(sums, ways, operator.add, budget)
    budget.spend(len(sums) * 4 * COST_OF_A_THROW)
    terms = tuple(term for term in roll.terms if term.source != UNROLLED)
    return [
        (ways, replace(roll, terms=(*terms, Term("condition", names[0], by)))) for by, ways in sums.items()
    ]


@_over_bonuses
def every_throw(table: Table, roll: RollEvent, budget: Budget) -> Distribution:
    """One roll for each way in which the dice can fall."""
    return [(ways, judged(table, scored(table, roll, faces))) for ways, faces in all_faces_of(roll, budget)]


@_over_bonuses
def roll_distribution(table: Table, roll: RollEvent, budget: Budget) -> Distribution:
    """One roll for each worth and critical. Reading the faces of one that stands for many raises."""
    if is_transparent(table.rules):
        return file_rolls(table, roll, budget, "dice") or every_throw(table, roll, budget)
    if roll.formula is None and len(roll.dice) == 1:
        return every_throw(table, roll, budget)
    if isinstance(table.rules, FileGame) and table.rules.judges_by_faces:
        return _judged_by_faces(table, roll, budget)
    scores = kept_of_two(_scores(table.rules, roll, budget), roll.keep)
    budget.spend(len(scores) * COST_OF_A_THROW)
    rolls = ((ways, replace(roll, faces=MANY_FACES, kept=kept, critical=one)) for ways, kept, one in scores)
    try:
        return [(ways, judged(table, totalled(table, one))) for ways, one in rolls]
    except FacesNeeded:
        return _judged_by_faces(table, roll, budget)


@_over_bonuses
def roll_totals(table: Table, roll: RollEvent, budget: Budget) -> Distribution:
    """A distribution that is right in all that a kind of the game can compare."""
    if is_transparent(table.rules) and table.rules.source is not None:  # Its kinds are all built in.
        return file_rolls(table, roll, budget, "total") or every_throw(table, roll, budget)
    return roll_distribution(table, roll, budget)


def _scores(rules: RuleSet, roll: RollEvent, budget: Budget) -> list[tuple[int, int, Critical | None]]:
    """The ways in which one throw has each worth and critical."""
    if roll.formula is not None:
        return [(ways, total, None) for ways, total, _ in throws_of(roll.formula, budget)]
    dice = dice_of_one_throw(roll)
    scores = len(dice) > 1 and _counted_scores(rules, dice)
    scores = scores or [(1, _score(dice, rules, faces)) for _, faces in all_faces(dice, budget)]
    return [(ways, *score) for ways, score in merged(scores, lambda score: score)]


def _score(dice: tuple[int, ...], rules: RuleSet, faces: Faces) -> _Score:
    return rules.worth(faces), rules.critical(faces, dice)


@lru_cache(maxsize=256)
def _counted_scores(rules: RuleSet, dice: tuple[int, ...]) -> list[tuple[int, _Score]]:
    classes = throw_classes(rules, dice, lambda game, faces: _score(dice, game, faces)) or ()
    return merged(((ways, _score(dice, rules, faces)) for ways, faces in classes), lambda score: score)


def _judged_by_faces(table: Table, roll: RollEvent, budget: Budget) -> Distribution:
    """The distribution in a game whose `outcome` reads the faces."""
    if roll.formula is not None:
        return every_throw(table, roll, budget)

    def evaluated(rules: RuleSet, faces: Faces) -> RollEvent:
        at = Table(table.state, rules, table.dice)
        return replace(judged(at, scored(at, roll, faces)), faces=MANY_FACES, dropped=())

    classes = throw_classes(table.rules, roll.dice, evaluated) or all_faces(roll.dice, budget)
    return merged(((ways, evaluated(table.rules, faces)) for ways, faces in classes), lambda one: one)


@_over_bonuses
def verdicts(table: Table, roll: RollEvent, budget: Budget) -> Distribution:
    """A distribution that is right only in its outcomes and criticals, and so may be much shorter."""
    if (model := own_model(table, "test")) is not None:
        return model(table, roll)
    if is_transparent(rules := table.rules):
        return file_rolls(table, roll, budget, "verdict") or every_throw(table, roll, budget)
    one_die = roll.formula is None and len(roll.dice) == (1 if roll.keep is None else 2) and roll.dice[0] > 1
    plain = not (rules.rolls_under or rules.lower_total_wins) and is_modelled(
        rules.worth, rules.critical, rules.scaled, rules.totalled, rules.outcome
    )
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
            made = replace(roll, kept=face, critical=critical, total=total, margin=total - nd)
            ways = last - face + 1 if roll.keep is None else _ways(roll, face, last)
            found.append((ways, replace(made, outcome=rules.outcome(made, options))))
    return found


def _ways(roll: RollEvent, lowest: int, highest: int) -> int:
    """In how many ways the dice fall so that the kept face is in this range."""
    if roll.keep == "lower":
        lowest, highest = roll.dice[0] + 1 - highest, roll.dice[0] + 1 - lowest
    return highest ** len(roll.dice) - (lowest - 1) ** len(roll.dice)
