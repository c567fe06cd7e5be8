"""Working out a plan's `when` on columns (P13)."""

from collections.abc import Callable, Mapping
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np

from ...dice.expressions import BINARY, COMPARISONS, Node
from .columns import Ints, Where

_choose: Callable[..., Any] = np.where
_OF_MANY: dict[str, Callable[[Any, Any], Any]] = {
    **BINARY,
    "min": np.minimum,
    "max": np.maximum,
    "and": lambda one, other: _choose(one, other, one),
    "or": lambda one, other: _choose(one, one, other),
}


def holds(when: Node, values: Mapping[str, Ints]) -> Where:
    """Where an expression is true of some columns. A plan's `when` cannot fail, so no branch is spared."""
    if sum(node.sign == "*" for node in when.walk()) > 1:  # Only Python's integers are sure to hold this.
        values = {name: column.astype(object) for name, column in values.items()}
    return np.asarray(_value(when, values) != 0, bool)[()]


def _value(node: Node, values: Mapping[str, Ints]) -> Any:
    sign = node.sign
    if not node.operands:
        return int(sign) if sign.isdecimal() else values[sign]
    if sign == "chain":
        pairs = pairwise(_value(one, values) for one in node.operands[::2])
        truths = (_OF_MANY[one.sign](*pair) for one, pair in zip(node.operands[1::2], pairs, strict=True))
        return reduce(_OF_MANY["*"], truths, 1)
    operands = [_value(one, values) for one in node.operands]
    if sign in COMPARISONS:
        return _OF_MANY[sign](*operands) * 1
    if sign in _OF_MANY:
        return reduce(_OF_MANY[sign], operands)
    if sign == "if":
        return _choose(*operands)
    return abs(operands[0]) if sign == "abs" else (operands[0] == 0) * 1
