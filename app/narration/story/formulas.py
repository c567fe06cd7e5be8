"""What a formula's suffixes do, spelled out, since tools differ on them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from ....events import RollEvent
from ....scenes import Refused
from ....scenes.dice import MAX_DICE, BadFormula, FaceTest, Formula, Group, parse_formula, typed_rolls
from ....text import Message
from ..lines import Line, as_line, figure

words = BadFormula.words

_TESTS = {"=": "exactly", "<": "below", "<=": "at-most", ">": "above", ">=": "at-least"}


def formula_of(roll: RollEvent) -> Formula | None:
    """A roll's formula, or None if it has none, it is sealed, or the log was edited."""
    try:
        return None if roll.formula is None else parse_formula(roll.formula)
    except BadFormula:
        return None


def groups_of(roll: RollEvent) -> list[tuple[Group, range, int]]:
    """Each group with the places of its faces and its worth, where the terms do not say as much."""
    formula = formula_of(roll)
    if formula is None or formula.is_plain or (roll.kept is not None and len(formula.sum.parts) < 2):
        return []
    return _rolled_groups(formula, roll)


def throws_of(roll: RollEvent) -> list[range]:
    """The places of the faces of each throw. With advantage or disadvantage, a formula is thrown twice."""
    count = len(roll.faces)
    if roll.keep is not None and (formula := formula_of(roll)) is not None:
        with suppress(Refused):
            first = len(typed_rolls(formula, roll.faces, 2)[0].faces)
            return [range(first), range(first, count)]
    return [range(count)]


def dice_behind(roll: RollEvent, faces: Sequence[int]) -> tuple[int, ...]:
    """The dice behind the faces that a roll had before a reroll, when others may have exploded."""
    if (formula := formula_of(roll)) is not None:
        with suppress(Refused):
            throws = typed_rolls(formula, faces, 2 if roll.keep else 1)
            return tuple(sides for throw in throws for sides in throw.dice)
    return roll.dice


def plain_groups_of(roll: RollEvent) -> list[range]:
    """The places of each group's faces, where each group is a term."""
    formula = formula_of(roll)
    return [places for _, places, _ in _rolled_groups(formula, roll)] if formula and formula.is_plain else []


def _rolled_groups(formula: Formula, roll: RollEvent) -> list[tuple[Group, range, int]]:
    try:
        (rolled,) = typed_rolls(formula, roll.faces)
    except Refused:
        return []
    return [(group, *worth) for group, worth in zip(formula.groups, rolled.worths, strict=True)]


def spelled_out(formula: Formula | None) -> Iterator[Line]:
    groups = () if formula is None else dict.fromkeys(formula.groups)
    yield from (as_line(sentence, "faint") for group in groups for sentence in _suffixes(group))
    if any(group.sides == 66 for group in groups):
        yield as_line(words("d66"), "faint")


def limit_notice(roll: RollEvent) -> Iterator[Line]:
    if roll.fates is not None and roll.fates.capped:
        yield as_line(words("capped", limit=MAX_DICE), "notice")


def _suffixes(group: Group) -> Iterator[Message]:
    suffixes: dict[str, FaceTest | int | None] = {
        "reroll-once" if group.once else "reroll": group.reroll,
        "compound" if group.compounds else "explode": group.explode,
        "minimum": group.minimum,
        "maximum": group.maximum,
        "success": group.success,
        "failure": group.failure,
    }
    for key, suffix in suffixes.items():
        if isinstance(suffix, FaceTest):
            shown = words(f"test.{_TESTS[suffix.sign]}", number=figure(suffix.number))
            yield words(f"does.{key}", group=str(group), test=shown)
        elif suffix is not None:
            yield words(f"does.{key}", group=str(group), number=figure(suffix))
