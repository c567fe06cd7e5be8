"""Reading a dice formula, such as `2d6+3`, `4d6k3` or `(2d6!+6)*5`. Whatever is read can be rolled."""

import re
from functools import lru_cache
from typing import NamedTuple

from ..fields.types import MAX_NUMBER
from .arithmetic import Formula, Product, Sum
from .cursor import BadFormula, Cursor
from .groups import MAX_DICE, Group
from .suffixes import read_group

MAX_DEPTH = 20
MAX_TOTAL = 10**12

_SIGN = re.compile(r"\s*([-+])")
_TIMES = re.compile(r"\s*(\*(?!\*)|/(?![/*]))")
_ATOM = re.compile(r"\s*(?:([0-9]*)\s?d\s?([0-9]+|%|f)|([0-9]+)|\()")
_CLOSE = re.compile(r"\s*\)")


class _Read(NamedTuple):
    """Part of a formula, with the least and the most that it can come to."""

    sum: Sum
    low: int
    high: int


@lru_cache(maxsize=256)
def parse_formula(written: str) -> Formula:
    """Parse a formula, or raise `BadFormula`, which marks the place of the fault."""
    cursor = Cursor(written)
    whole = _sum(cursor, 0).sum
    if cursor.at < len(cursor.text):
        raise cursor.unexpected("needs-operator")
    if not cursor.dice:
        raise cursor.past_limit(0, "no-dice")
    return Formula.of(whole)


def _sum(cursor: Cursor, depth: int) -> _Read:
    parts: list[tuple[int, Group | Product]] = []
    constant = low = high = 0
    sign, number_at = 1, cursor.at
    while True:
        start = cursor.at
        read = _product(cursor, depth)
        read = read if sign > 0 else _negated(read)
        parts += read.sum.parts
        constant, low, high = constant + read.sum.constant, low + read.low, high + read.high
        number_at = start if read.sum.constant else number_at
        if max(-low, high) > MAX_TOTAL:
            raise cursor.past_limit(start, "large-total", limit=MAX_TOTAL)
        if (found := cursor.take(_SIGN)) is None:
            break
        sign = 1 if found[1] == "+" else -1
    if abs(constant) > MAX_NUMBER:
        raise cursor.past_limit(number_at, "large-number", limit=MAX_NUMBER)
    return _Read(Sum(tuple(parts), constant), low, high)


def _product(cursor: Cursor, depth: int) -> _Read:
    start = cursor.at
    first = _factor(cursor, depth)
    factors, (low, high) = [("*", first.sum)], first[1:]
    while found := cursor.take(_TIMES):
        operator, at = found[1], cursor.at
        factor, least, most = _factor(cursor, depth)
        if operator == "/" and least <= 0 <= most:
            raise cursor.past_limit(at, "by-zero" if least == most else "maybe-by-zero", low=least, high=most)
        corners = [a * b if operator == "*" else a // b for a in (low, high) for b in (least, most)]
        low, high = min(corners), max(corners)
        if max(-low, high) > MAX_TOTAL:
            raise cursor.past_limit(at, "large-total", limit=MAX_TOTAL)
        if abs(factor.constant) > MAX_NUMBER or abs(first.sum.constant) > MAX_NUMBER:
            place = at if factor.constant > MAX_NUMBER else start
            raise cursor.past_limit(place, "large-number", limit=MAX_NUMBER)
        factors.append((operator, factor))
    if len(factors) == 1:
        return first
    if not any(factor.parts for _, factor in factors):
        return _Read(Sum((), low), low, high)
    return _Read(Sum(((1, Product(tuple(factors))),), 0), low, high)


def _factor(cursor: Cursor, depth: int) -> _Read:
    negative = False
    while found := cursor.take(_SIGN):
        negative ^= found[1] == "-"
    read = _atom(cursor, depth)
    return _negated(read) if negative else read


def _atom(cursor: Cursor, depth: int) -> _Read:
    start = cursor.at
    if (found := cursor.take(_ATOM)) is None:
        raise cursor.unexpected("needs-value")
    if found[2]:
        group = read_group(cursor, found)
        cursor.dice += group.number
        if cursor.dice > MAX_DICE:
            raise cursor.past_limit(start, "many-dice", limit=MAX_DICE)
        return _Read(Sum(((1, group),), 0), *group.bounds())
    if found[3]:
        number = cursor.number(found, 3)
        return _Read(Sum((), number), number, number)
    if depth == MAX_DEPTH:
        raise cursor.past_limit(start, "deep", limit=MAX_DEPTH)
    inside = _sum(cursor, depth + 1)
    if cursor.take(_CLOSE) is None:
        raise cursor.unexpected("needs-bracket")
    return inside


def _negated(read: _Read) -> _Read:
    parts = tuple([(-sign, part) for sign, part in read.sum.parts])
    return _Read(Sum(parts, -read.sum.constant), -read.high, -read.low)


def die_and_value(written: str) -> tuple[int, int] | None:
    """The sides and the value of a formula such as `d8+3`, or None if it is anything else."""
    try:
        formula = parse_formula(written)
    except BadFormula:
        return None
    group = formula.sum.lone_group
    return (group.sides, formula.sum.constant) if group and group.number == 1 and formula.is_plain else None
