"""What an expression of a game file can come to, when its names are only known to lie within bounds."""

from collections.abc import Mapping
from functools import reduce
from typing import NamedTuple

from ..dice.expressions import OF_A_THROW, Node
from ..dice.formula import MAX_TOTAL


class Unbounded(Exception):
    """An expression reads a name that has no bounds, or may fail."""


class Span(NamedTuple):
    low: int
    high: int

    @property
    def truth(self) -> bool | None:
        """Whether every number in the span holds as a condition, or None if only some do."""
        return True if not self.low <= 0 <= self.high else False if self.low == self.high else None

    def joined(self, other: "Span") -> "Span":
        return Span(min(self.low, other.low), max(self.high, other.high))


_OF_TRUTH = {True: Span(1, 1), False: Span(0, 0), None: Span(0, 1)}


def span_of(node: Node, names: Mapping[str, Span]) -> Span:
    """Bounds that hold every value of an expression. Raises `Unbounded` if there are none.

    The names in `OF_A_THROW` can have bounds only for a lone die: those of its face, or of its sides.
    """
    sign, operands = node
    if not operands:
        return Span(int(sign), int(sign)) if sign.isdecimal() else _named(sign, names)
    if sign == "chain":
        pairs = zip(operands[::2], operands[1::2], operands[2::2], strict=False)
        tests = (Node(test.sign, (left, right)) for left, test, right in pairs)
        return span_of(reduce(lambda left, right: Node("and", (left, right)), tests), names)
    first = span_of(operands[0], names)
    if sign in ("if", "and", "or"):
        return _chosen(node, first, names)
    if sign in OF_A_THROW:
        return _of_the_die(sign, first, _named(sign, names))
    if sign == "not":
        return _compared("==", first, Span(0, 0))
    if sign == "abs":
        return Span(max(first.low, -first.high, 0), max(-first.low, first.high))
    others = [span_of(one, names) for one in operands[1:]]
    if sign in ("min", "max"):
        return Span(*map(min if sign == "min" else max, first, *others))
    return (_calculated if sign in ("+", "-", "*", "//") else _compared)(sign, first, others[0])


def _named(name: str, names: Mapping[str, Span]) -> Span:
    if name not in names:
        raise Unbounded
    return names[name]


def _chosen(node: Node, first: Span, names: Mapping[str, Span]) -> Span:
    """The bounds of `if`, `and` or `or`, which work out only what their first operand calls for."""
    sign, operands = node
    spans: list[Span] = []
    if first.truth is not False:
        spans.append(first if sign == "or" else span_of(operands[1], names))
    if first.truth is not True:
        spans.append(Span(0, 0) if sign == "and" else span_of(operands[-1], names))
    return spans[0].joined(spans[-1])


def _of_the_die(name: str, argument: Span, die: Span) -> Span:
    if name == "count":
        return _compared("==", argument, die)
    if argument != (1, 1):
        raise Unbounded
    return die


def _calculated(sign: str, left: Span, right: Span) -> Span:
    if sign == "//" and right.truth is not True:
        raise Unbounded
    operation = {"+": int.__add__, "-": int.__sub__, "*": int.__mul__, "//": int.__floordiv__}[sign]
    corners = [operation(one, other) for one in left for other in right]
    if max(map(abs, corners)) > MAX_TOTAL:
        raise Unbounded
    return Span(min(corners), max(corners))


def _compared(sign: str, left: Span, right: Span) -> Span:
    possible = {
        "<": left.low < right.high,
        "=": left.low <= right.high and right.low <= left.high,
        ">": left.high > right.low,
    }
    holding = "<>" if sign == "!=" else sign
    truths = {relation in holding for relation, may in possible.items() if may}
    return _OF_TRUTH[truths.pop() if len(truths) == 1 else None]
