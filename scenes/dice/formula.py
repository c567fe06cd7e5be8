"""Reading a dice formula, such as `2d6+3`, `4d6k3` or `(2d6!+6)*5`. Whatever is read can be rolled."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from ...events.rolls import FATE, faces_of
from ...text.messages import Catalogue
from ...text.names import name_key
from ..fields.types import MAX_NUMBER, MAX_TEXT
from ..refusals import Malformed, Refused
from .arithmetic import Formula, Product, RolledFormula, Sum
from .groups import MAX_DICE, FaceTest, Group, Selection
from .sources import check_faces

_PRINTED = str.maketrans("−–×÷", "--*/")
_SHOWN = 30
_MOST_DIGITS = 9


class BadFormula(Malformed):
    """A formula is refused: with `bad-formula` if it cannot be read, and `bad-dice` if it cannot be rolled.

    An expression of a game file is refused with `bad-expression`.
    Among its parameters, `at` counts characters from 1 and `cause` is a stable word for what is wrong.
    """

    words = Catalogue("dice")


class Cursor:
    """A place in a formula that is being read. It makes the refusals that mark a place."""

    __slots__ = ("_written", "at", "dice", "text")

    def __init__(self, written: str) -> None:
        self._written, self.at, self.dice = written.strip(), 0, 0
        self.text = name_key(self._written[: MAX_TEXT + 1]).translate(_PRINTED)
        if len(self._written) > MAX_TEXT:
            raise self.past_limit(MAX_TEXT, "long", limit=MAX_TEXT)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.text, self.at):
            self.at = found.end()
        return found

    def number(self, found: re.Match[str], group: int) -> int:
        if len(found[group]) > _MOST_DIGITS:
            raise self.past_limit(found.start(group), "large-number", limit=MAX_NUMBER)
        return int(found[group])

    def unexpected(self, cause: str, **params: object) -> BadFormula:
        """The refusal of the text at the cursor. It names another tool's notation, or else gives `cause`."""
        from .notation import foreign_notation  # Its patterns are slow to compile.

        at, notation = foreign_notation(self.text, self.at) or (self.at, None)
        return self.unreadable(at, cause if notation is None else f"foreign.{notation}", **params)

    def unreadable(self, at: int, cause: str, **params: object) -> BadFormula:
        code = "bad-expression" if cause.startswith("expression.") else "bad-formula"
        return self._refusal(code, at, cause, params)

    def past_limit(self, at: int, cause: str, **params: object) -> BadFormula:
        return self._refusal("bad-dice", at, cause, params)

    def _refusal(self, code: str, at: int, cause: str, params: dict[str, object]) -> BadFormula:
        text = self._written if len(self._written) == len(self.text) else self.text
        at = len(text) - len(text[at:].lstrip())
        before, after = text[max(0, at - _SHOWN) : at], text[at : at + _SHOWN]
        marked = f"{'…' if at > _SHOWN else ''}{before}▸{after}{'…' if at + _SHOWN < len(text) else ''}"
        why = BadFormula.words(cause, **params)
        return BadFormula(code, formula=self._written[:60], at=at + 1, marked=marked, cause=cause, why=why)


# The lookaheads leave other tools' suffixes that begin like ours, such as `!p` and `df`, to be named.
# After a space, `d` and a number could be dice that lack their plus. Nobody rolls a d1, so that one drops.
_SUFFIX = re.compile(
    r"""\s*(?: (?P<reroll> r[or] )
             | (?P<explode> !!(?!p) | (?<!\s)!(?![!p]) | !(?![!p=]) )
             | (?P<minimum> min?(?=-?[0-9]) )
             | (?P<maximum> max?(?=-?[0-9]) )
             | (?P<selection> [kd][hl] | k(?![<>]) | (?<!\s)d(?![<>%fc(]) | d(?=1(?![0-9])) )
               (?:\s?(?P<dice>[0-9]+))?
             | (?P<success> (?=[<>=≤≥]) )
             | (?P<failure> f ) )""",
    re.VERBOSE,
)
_TEST = re.compile(r"\s*(?:(<=|>=|[<>=≤≥])\s*)?(-?[0-9]+)")
_TEST_OF_EXPLODING = re.compile(r"(?=[0-9<>=≤≥])")
_TEST_APART = re.compile(r"\s+(?=[<>=≤≥])")
_DROP_APART = re.compile(r"\s+d([0-9]{1,3})(?![0-9])")
_SIGNS = {None: "=", "≤": "<=", "≥": ">="}
_SELECTIONS = {"k": "kh", "d": "dl"}
_SIDES = {"%": 100, "f": FATE}

MAX_DEPTH = 20
MAX_TOTAL = 10**12

_SIGN = re.compile(r"\s*([-+])")
_TIMES = re.compile(r"\s*(\*(?!\*)|/(?![/*]))")
_ATOM = re.compile(r"\s*(?:([0-9]*)\s?d\s?([0-9]+|%|f)|([0-9]+)|\()")
_CLOSE = re.compile(r"\s*\)")


class _Bounded(NamedTuple):
    """Part of a formula, with the least and the most that it can come to."""

    sum: Sum
    low: int
    high: int


@lru_cache(maxsize=256)
def parse_formula(written: str, *, needs_dice: bool = True) -> Formula:
    """Parse a formula, or raise `BadFormula`, which marks the place of the fault."""
    cursor = Cursor(written)
    whole = _sum(cursor, 0).sum
    if cursor.at < len(cursor.text):
        raise cursor.unexpected("needs-operator")
    if needs_dice and not cursor.dice:
        raise cursor.past_limit(0, "no-dice")
    return Formula.of(whole)


def _sum(cursor: Cursor, depth: int) -> _Bounded:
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
    return _Bounded(Sum(tuple(parts), constant), low, high)


def _product(cursor: Cursor, depth: int) -> _Bounded:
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
        return _Bounded(Sum((), low), low, high)
    return _Bounded(Sum(((1, Product(tuple(factors))),), 0), low, high)


def _factor(cursor: Cursor, depth: int) -> _Bounded:
    negative = False
    while found := cursor.take(_SIGN):
        negative ^= found[1] == "-"
    read = _atom(cursor, depth)
    return _negated(read) if negative else read


def _atom(cursor: Cursor, depth: int) -> _Bounded:
    start = cursor.at
    if (found := cursor.take(_ATOM)) is None:
        raise cursor.unexpected("needs-value")
    if found[2]:
        group = _group(cursor, found)
        cursor.dice += group.number
        if cursor.dice > MAX_DICE:
            raise cursor.past_limit(start, "many-dice", limit=MAX_DICE)
        return _Bounded(Sum(((1, group),), 0), *group.bounds())
    if found[3]:
        number = cursor.number(found, 3)
        return _Bounded(Sum((), number), number, number)
    if depth == MAX_DEPTH:
        raise cursor.past_limit(start, "deep", limit=MAX_DEPTH)
    inside = _sum(cursor, depth + 1)
    if cursor.take(_CLOSE) is None:
        raise cursor.unexpected("needs-bracket")
    return inside


def _negated(read: _Bounded) -> _Bounded:
    parts = tuple([(-sign, part) for sign, part in read.sum.parts])
    return _Bounded(Sum(parts, -read.sum.constant), -read.high, -read.low)


def die_and_value(written: str) -> tuple[int, int] | None:
    """The sides and the value of a formula such as `d8+3`, or None if it is anything else."""
    try:
        formula = parse_formula(written)
    except BadFormula:
        return None
    group = formula.sum.lone_group
    return (group.sides, formula.sum.constant) if group and group.number == 1 and formula.is_plain else None


def _group(cursor: Cursor, dice: re.Match[str]) -> Group:
    """Read a group's suffixes, in any order. `dice` has just matched its number and sides (N2)."""
    number = cursor.number(dice, 1) if dice[1] else 1
    sides = _SIDES.get(dice[2]) or cursor.number(dice, 2)
    if sides == 0 or sides > MAX_NUMBER:
        raise cursor.past_limit(dice.start(2), "sides", limit=MAX_NUMBER)
    fields: dict[str, Any] = {}
    places: dict[str, int] = {}
    while found := cursor.take(_SUFFIX):
        kind = "selection" if found["selection"] else found.lastgroup or ""
        if kind in fields:
            raise cursor.unreadable(found.start(), "twice")
        if kind == "failure" and "success" not in fields:
            raise cursor.unreadable(found.start(), "lone-failure")
        places[kind], fields[kind] = found.start(), _suffix(cursor, kind, found, sides)
        if kind == "reroll":
            fields["once"] = found[kind] == "ro"
        elif kind == "explode":
            fields["compounds"] = found[kind] == "!!"
    if (drop := _DROP_APART.match(cursor.text, cursor.at)) and int(drop[1]) < number:
        raise cursor.unreadable(cursor.at, "drop-or-die", number=int(drop[1]))
    if not (fields and number):  # Suffixes have nothing to act on in a group of no dice.
        return Group(number, sides)
    return _checked(cursor, Group(number, sides, **fields), places)


def _suffix(cursor: Cursor, kind: str, found: re.Match[str], sides: int) -> FaceTest | Selection | int:
    if kind == "selection":
        dice = cursor.number(found, found.re.groupindex["dice"]) if found["dice"] else 1
        return Selection(_SELECTIONS.get(found[kind], found[kind]), dice)
    if kind == "explode" and not cursor.take(_TEST_OF_EXPLODING):
        if cursor.take(_TEST_APART):
            raise cursor.unreadable(cursor.at, "whose-test")
        return FaceTest("=", faces_of(sides)[-1])
    if (test := cursor.take(_TEST)) is None:
        raise cursor.unexpected("needs-test")
    number = cursor.number(test, 2)
    if kind not in ("minimum", "maximum"):
        return FaceTest(_SIGNS.get(test[1], test[1]), number)
    if abs(number) > MAX_NUMBER:
        raise cursor.past_limit(test.start(2), "large-number", limit=MAX_NUMBER)
    return number


def _checked(cursor: Cursor, group: Group, places: dict[str, int]) -> Group:
    if (group.reroll or group.explode) and group.never_ends:
        raise cursor.past_limit(places.get("explode") or places["reroll"], "never-ends")
    if group.minimum is not None and group.maximum is not None and group.minimum > group.maximum:
        raise cursor.past_limit(places["maximum"], "limits-cross")
    if (selection := group.selection) is None:
        return group
    keeps, more_may_come = selection.suffix[0] == "k", group.adds_dice
    most = math.inf if keeps and more_may_come else group.number - (not keeps)
    if not 1 <= selection.dice <= most:
        raise cursor.past_limit(places["selection"], "keep" if keeps else "drop", count=group.number)
    keeps_all = keeps and selection.dice == group.number and not more_may_come
    return group._replace(selection=None) if keeps_all else group


def typed_rolls(formula: Formula, faces: Sequence[int], times: int = 1) -> list[RolledFormula]:
    """Roll a formula with typed faces, which must all be used. How many it takes may depend on them."""
    if not any(group.reroll or group.explode for group in formula.groups):
        check_faces(formula.dice * times, faces)
    used = 0

    def draw(dice: Sequence[int]) -> Sequence[int]:
        nonlocal used
        drawn, used = faces[used : used + len(dice)], used + len(dice)
        if len(drawn) < len(dice):
            least = max(used, len(formula.dice) * times)
            raise Refused(BadFormula.words("more-faces", formula=str(formula), least=least, given=len(faces)))
        check_faces(dice, drawn)
        return drawn

    rolls = [formula.roll(draw) for _ in range(times)]
    if used < len(faces):
        raise Refused("wrong-face-count", expected=used, count=used, given=len(faces))
    return rolls
