"""Rolling a dice formula (N1-N4)."""

from collections.abc import Sequence
from functools import lru_cache, partial

from msgspec.structs import replace

from ...dice.formula import parse_formula
from ...dice.sources import DieLabel
from ...dice.typed import typed_rolls
from ..engine.rule_set import Table
from .rolling import R


def check_typed(dice: str, typed: Sequence[int]) -> None:
    typed_rolls(parse_formula(dice), typed)


def thrown_formula(table: Table, roll: R, dice: str, typed: Sequence[int] | None, times: int = 1) -> list[R]:
    """A planned roll with the faces that were typed in, or else fresh ones, once for each of `times`."""
    formula = parse_formula(dice)
    if typed is None:
        draw = partial(table.dice.roll, label=DieLabel.of(roll))
        throws, origin = [formula.roll(draw) for _ in range(times)], table.dice.origin
    else:
        throws, origin = typed_rolls(formula, typed, times), "typed-in"
    return [
        replace(
            roll,
            origin=origin,
            formula=_spelt(dice),
            dice=one.dice,
            faces=one.faces,
            dropped=one.dropped,
            fates=one.fates,
            terms=one.terms,
            total=one.total,
        )
        for one in throws
    ]


@lru_cache(maxsize=256)
def _spelt(dice: str) -> str:
    return str(parse_formula(dice))
