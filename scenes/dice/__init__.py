"""Dice formulas, and the sources of chance: keys that are committed to beforehand, a script or a record."""

from .arithmetic import Formula
from .formula import BadFormula, parse_formula, typed_rolls
from .groups import MAX_DICE, FaceTest, Group
from .inline import inline_rolls
from .notation import formula_end

__all__ = [
    "MAX_DICE", "BadFormula", "FaceTest", "Formula", "Group", "formula_end", "inline_rolls", "parse_formula",
    "typed_rolls",
]  # fmt: skip
