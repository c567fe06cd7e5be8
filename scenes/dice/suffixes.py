"""N2: reading a group's suffixes, in whatever order they are written."""

import math
import re
from typing import Any

from ...events.rolls import FATE, faces_of
from ..fields.types import MAX_NUMBER
from .cursor import Cursor
from .groups import FaceTest, Group, Selection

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


def read_group(cursor: Cursor, dice: re.Match[str]) -> Group:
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
