"""The distribution of a planned roll in a game file, whose lines say all that they read of a throw.

Throws are counted by their value, and by the `count(n)` and the `face(i)` that some line may ask for. The
game's own lines are then worked out once for each class.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Literal, TypeGuard, cast

from msgspec.structs import replace

from ...events import RollEvent
from ...events.rolls import faces_of
from ..dice.arithmetic import Formula
from ..dice.expressions import Node
from ..dice.formula import parse_formula
from ..fields.types import MAX_NUMBER
from ..refusals import Refused
from ..rules.common.rolling import has_outcome, judged, must_fail
from ..rules.engine.rule_set import RuleSet, Table
from ..rules.game_files.file_game import FileGame, values_before_dice
from ..rules.game_files.rolls import names_read
from .budget import Budget, NoOdds
from .formulas.tallies import settled_places
from .spans import Span, Unbounded, span_of
from .throws import (
    COST_OF_A_THROW,
    MANY_FACES,
    Distribution,
    Throw,
    added_up,
    dice_of_one_throw,
    kept_of_two,
    throws_of,
)

Detail = Literal["verdict", "total", "dice"]
"""What must be right in each roll of a distribution: its outcome and its critical, its total too, or all
that the game can read."""

_FEW_SIDES = 100
"""A lone die with more sides than this is split into ranges that have one verdict."""


def is_transparent(rules: RuleSet) -> TypeGuard[FileGame]:
    """True if a game's rolls go by the lines of a file alone."""
    return isinstance(rules, FileGame) and rules.goes_by_its_lines


def rejudges_by_total(rules: RuleSet) -> bool:
    """False if two hits with one total and one critical may differ, once they are judged by another ND."""
    if not isinstance(rules, FileGame):
        return True
    lines = [band.when for band in rules.rolls.bands]
    if "nd" in names_read(scoring := [line for _, line in rules.rolls.order]):
        lines += scoring
    return names_read(lines).isdisjoint(("dice", "count", "face", "bonus"))


def is_failed_line(refusal: Refused) -> bool:
    """True if a line of a game file could not be worked out, as after a division by zero."""
    return refusal.code in ("line-failed", "no-dice-apply", "throw-fails")


def file_rolls(table: Table, roll: RollEvent, budget: Budget, detail: Detail) -> Distribution | None:
    """The rolls that differ in some detail, or None if the game reads a die that may be an added one."""
    rules, values, dice = cast("FileGame", table.rules), values_before_dice(roll), dice_of_one_throw(roll)
    bonus, has_nd = values["bonus"], roll.nd is not None
    by_bands = has_outcome(table, roll) and not must_fail(roll)
    if roll.formula is not None or len(dice) != 1:
        throws = _classes(rules, roll, values, budget, detail)
    elif detail == "verdict" and dice[0] > _FEW_SIDES and by_bands:
        throws = _ranges(rules, roll, values, budget)
    else:
        budget.spend(len(faces_of(dice[0])) * COST_OF_A_THROW // 2)
        throws = [(1, face, (face,)) for face in faces_of(dice[0])]
    if throws is None:
        return None
    # Where the faces may be read again, a roll stands for the throw that counts, as if it were the only one.
    keep, values["sides"] = roll.keep, dice
    if reread := rules.judges_by_faces:
        roll = replace(roll, dice=dice, keep=None, dropped=(), fates=None)
    found: dict[Hashable, RollEvent] = {}
    counts: dict[Hashable, int] = {}
    for ways, value, faces in kept_of_two(throws, keep):
        values["dice"], values["count"], values["face"] = value, faces, faces
        try:
            total, critical = rules.score(values, bonus, has_nd=has_nd)
            outcome = rules.band(values) if by_bands else None
        except Refused as refusal:
            raise NoOdds("throw-fails", **refusal.message.params) from None
        key = len(found) if detail == "dice" else (critical, outcome, detail == "total" and total)
        if key not in found:
            shown = faces if reread else MANY_FACES
            found[key] = replace(
                roll, faces=shown, kept=value, total=total, critical=critical, outcome=outcome
            )
        counts[key] = counts.get(key, 0) + ways
    budget.spend(len(found) * COST_OF_A_THROW // 2)
    rolls = (
        found.values() if detail == "verdict" and by_bands else [judged(table, one) for one in found.values()]
    )
    return list(zip(counts.values(), rolls, strict=True))


def _classes(
    rules: FileGame, roll: RollEvent, values: Mapping[str, int], budget: Budget, detail: Detail
) -> Sequence[Throw] | None:
    lines, formula = rules.rolls, roll.formula or added_up(dice_of_one_throw(roll))
    if (layout := _layout(lines.calls, parse_formula(formula), values)) is None:
        return None
    with_totals = detail == "dice" or roll.keep is not None or lines.total is None or "dice" in lines.reads
    return throws_of(formula, budget, *layout, with_totals=with_totals)


def _layout(
    calls: tuple[Node, ...], formula: Formula, values: Mapping[str, int]
) -> tuple[frozenset[int], frozenset[int]] | None:
    """The faces and the places that some calls may ask about. None if a place may hold an added die."""
    faces, places, settled = set[int](), set[int](), settled_places(formula)
    for name, (argument,) in calls:
        try:
            low, high = span_of(argument, _exactly(values, sides=formula.dice[0]))
        except Unbounded:
            low, high = -MAX_NUMBER, MAX_NUMBER
        if name == "count":
            for shown in {group.faces for group in formula.groups}:
                faces.update(range(max(low, shown.start), min(high + 1, shown.stop)))
        elif high > settled and any(group.reroll or group.explode for group in formula.groups):
            return None
        elif name == "face":
            places.update(range(max(0, low - 1), min(high, settled)))
    return frozenset(faces), frozenset(places)


def _exactly(values: Mapping[str, int], **more: int) -> dict[str, Span]:
    return {name: Span(value, value) for name, value in {**values, **more}.items()}


def _ranges(rules: FileGame, roll: RollEvent, values: Mapping[str, int], budget: Budget) -> list[Throw]:
    """One face for each range of a lone die that has one verdict. Halving finds them among any number."""
    sides = roll.dice[0]
    known = _exactly(values, sides=sides)

    def split(low: int, high: int) -> Iterator[Throw]:
        budget.spend(4 * COST_OF_A_THROW)
        die = dict.fromkeys(("dice", "count", "face"), Span(low, high))
        if low == high or _has_one_verdict(rules, known | die, has_nd=roll.nd is not None):
            yield high - low + 1, low, (low,)
        else:
            yield from split(low, (low + high) // 2)
            yield from split((low + high) // 2 + 1, high)

    return list(split(1, sides))


def _has_one_verdict(rules: FileGame, names: dict[str, Span], *, has_nd: bool) -> bool:
    lines, (low, high), bonus = rules.rolls, names["dice"], names["bonus"].low
    try:
        for name, line in lines.order:
            if name == "total":
                names[name] = (
                    span_of(line.expression.tree, names) if line else Span(low + bonus, high + bonus)
                )
            elif line is None or (not has_nd and "nd" in line.reads):
                names[name] = Span(0, 0)
            elif (holds := span_of(line.expression.tree, names).truth) is None:
                return False
            else:
                names[name] = Span(holds, holds)
        if names["high"].truth and names["low"].truth:
            names["low"] = Span(0, 0)
            names["total"] = span_of(lines.total.expression.tree, names) if lines.total else names["total"]
        truths = (span_of(band.when.expression.tree, names).truth for band in lines.bands if band.when)
        return next((truth for truth in truths if truth is not False), True) is True
    except Unbounded:
        return False
