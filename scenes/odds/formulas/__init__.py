"""In how many ways a dice formula comes to each total."""

import operator
from fractions import Fraction
from math import exp, log, prod
from typing import NamedTuple

from ...dice.arithmetic import Formula, Product, Sum
from ...dice.groups import MAX_DICE, Group
from ..budget import Budget, CutOff
from .groups import Die, Ways, combined, group_ways

_LEAST_DEPTH = 9
_RARE = 1e-6
"""Exploding dice are followed until the chance of going further is below this."""
_NEGLIGIBLE = 1e-9
"""A formula that reaches the limit of dice less often than this is solved as if there were no limit."""

OPERATIONS = {"*": int.__mul__, "/": int.__floordiv__}


class Totals(NamedTuple):
    ways: Ways
    cut_off: CutOff | None = None


def dice_and_cut_off(formula: Formula, budget: Budget) -> tuple[dict[Group, Die], CutOff | None]:
    """A die of each of a formula's groups, and how far to follow those that explode."""
    dice = {group: Die.of(group, budget) for group in formula.groups}
    if _may_reach_limit(formula, dice):
        budget.give_up()
    return dice, _cut_off([(group.number, dice[group].explodes) for group in formula.groups], budget)


def totals_of(formula: Formula, budget: Budget) -> Totals:
    dice, cut_off = dice_and_cut_off(formula, budget)
    depth = 0 if cut_off is None else cut_off.depth

    def ways_of(node: Sum | Product | Group) -> Ways:
        if isinstance(node, Group):
            return group_ways(node, dice[node], depth, budget)
        if isinstance(node, Sum):
            ways = {node.constant: 1}
            for sign, part in node.parts:
                ways = combined(ways, ways_of(part), operator.add if sign > 0 else operator.sub, budget)
            return ways
        ways = {1: 1}
        for symbol, factor in node.factors:
            ways = combined(ways, ways_of(factor), OPERATIONS[symbol], budget)
        return ways

    return Totals(ways_of(formula.sum), cut_off)


def _cut_off(groups: list[tuple[int, Fraction]], budget: Budget) -> CutOff | None:
    """How far to follow exploding dice, given each group's size and the chance that a die explodes."""
    if not (exploding := [(number, chance) for number, chance in groups if chance]):
        return None
    depth = _LEAST_DEPTH
    while sum(number * float(chance) ** (depth + 1) for number, chance in exploding) >= _RARE:
        depth += 1
    budget.spend(depth * sum(number for number, _ in exploding) * 10)
    uncut = prod((1 - chance ** (depth + 1)) ** number for number, chance in exploding)
    return CutOff(depth, float(1 - uncut))


def _may_reach_limit(formula: Formula, dice: dict[Group, Die]) -> bool:
    """True if rerolls and explosions may well reach the limit of dice, by Chernoff's bound."""
    if not (groups := [group for group in formula.groups if group.reroll or group.explode]):
        return False
    needed = sum(group.number for group in groups)
    tries = (needed + MAX_DICE - len(formula.dice)) // (2 if any(group.once for group in groups) else 1)
    stops = min(
        float(1 - dice[group].explodes) * (1 if group.once else len(dice[group].ways) / len(group.faces))
        for group in groups
    )
    if (share := needed / tries) >= stops or stops == 1:
        return share > 1 or stops < 1
    divergence = share * log(share / stops) + (1 - share) * log((1 - share) / (1 - stops))
    return exp(-tries * divergence) > _NEGLIGIBLE
