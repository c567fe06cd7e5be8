"""The rolls in a line that Avrae wrote, such as `To Hit: 2d20kh1 (~~2~~, 15) + 4 = 19`."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from ....events import RolledElsewhere
from ..common import BadEntry, RollBuilder
from .posts import listed, plain

_DICE = r"(?<![^\W_])([0-9]{0,4})d([1-9][0-9]{0,14}|%)((?:[a-z]{1,3}[<>]?[0-9]{1,9}){0,20})"
_GROUP = re.compile(_DICE + r" ?\(([ *_~]*[0-9][-0-9*_~!>→, ]*)\)")
_OPENED_GROUP = re.compile(_DICE + r" ?\([ *_~]*[0-9]")
_TOTAL = re.compile(r"= ?`?(-?[0-9]+(?:\.[0-9]+)?)`?")
_ARITHMETIC_BACKWARDS = re.compile(r"(?:[-+*/%()0-9 ~]|(?<=[0-9])\.(?=[0-9])|\][^\[\]]*\[)*")
_OPERATOR = re.compile("(k|p|rr|ro|ra|e|mi|ma)([lh<>]?)([0-9]+)")
_NUMBER = re.compile("[0-9]{1,15}")

_Selector = tuple[str, int]
"""The dice that an operator applies to: `("h", 1)` is the highest, and `("<", 3)` those under 3."""


class _Result(NamedTuple):
    """A face, with its place in the group. `1 -> 3` is a face of 1 that a minimum made worth 3."""

    place: int
    face: int
    worth: int


def shows_dice(line: str) -> bool:
    return _OPENED_GROUP.search(line) is not None


def has_roll(line: str) -> bool:
    """True if the line shows faces and then their total."""
    return (group := _GROUP.search(line)) is not None and _TOTAL.search(line, group.end()) is not None


def take_rolls(line: str, faults: list[BadEntry]) -> tuple[str, list[RolledElsewhere]]:
    """Read each roll that ends in a total, and return the line with only that total in its place."""
    text, rolls, done = "", list[RolledElsewhere](), 0
    while (group := _GROUP.search(line, done)) and (total := _TOTAL.search(line, group.end())):
        start = group.start() - len(
            _leading_arithmetic(line[done : group.start()], line[group.start() : total.start()])
        )
        rolls.append(read_roll(line[start : total.start()], total[1], faults))
        text, done = text + line[done:start] + total[1], total.end()
    return text + line[done:], rolls


def _leading_arithmetic(before: str, rest: str) -> str:
    """The end of `before` that belongs to the roll which goes on in `rest`, such as the `-(` of a healing."""
    found = _ARITHMETIC_BACKWARDS.match(before[::-1])
    lead = (found[0][::-1] if found else "").lstrip(" *)")
    while lead.count("(") + rest.count("(") > lead.count(")") + rest.count(")") and "(" in lead:
        lead = lead.partition("(")[2]  # A roll inside a sentence is put in brackets as a whole.
    return lead.lstrip() if re.search(r"[-+*/%(][ ~]*$", lead) else ""


def read_roll(expression: str, total: str, faults: list[BadEntry]) -> RolledElsewhere:
    """Read the dice of one expression. Avrae cuts a very long one short, which leaves only its total."""
    results = RollBuilder(faults)
    groups = list(_GROUP.finditer(expression))
    if len(groups) < len(_OPENED_GROUP.findall(expression)):
        faults.append(BadEntry("cut-roll"))
        return results.roll(None, total)
    for group in groups:
        count, sides, operators, faces = group.groups()
        entries = [(_NUMBER.findall(entry), struck) for entry, struck in listed(faces)]
        shown = [_Result(at, int(one[0]), int(one[-1])) for at, (one, _) in enumerate(entries) if one]
        if "~~" in faces:
            dropped = {at for at, (_, struck) in enumerate(entries) if struck}
        else:
            dropped = _dropped(shown, int(count or 1) + faces.count("!"), operators)
        struck_whole = expression.count("~~", 0, group.start()) % 2 == 1
        for result in shown:
            kept = not struck_whole and result.place not in dropped
            if sides == "%":  # This die shows only the tens, from 0 to 90.
                results.other("d%", result.face, kept=kept)
            else:
                results.face(int(sides), result.face, kept=kept)
    return results.roll(plain(_GROUP.sub(r"\1d\2\3", expression)), total)


def _dropped(shown: Sequence[_Result], count: int, operators: str) -> set[int]:
    """Work out from the formula which results do not count, as copied text has lost its strikes."""
    steps = [
        (name, [(kind, int(number)) for _, kind, number in same])
        for name, same in groupby(_OPERATOR.findall(operators), lambda found: found[0])
    ]
    dice = _by_die(shown, count, [step for step in steps if step[0] in ("ro", "rr")])
    kept, rerolled, limited = dice, False, False
    for name, selectors in steps:
        rerolled, limited = rerolled or name in ("ro", "rr"), limited or name in ("mi", "ma")
        if name in ("k", "p"):
            results = (die[-1 if rerolled else 0] for die in kept)
            chosen = _selected([one.worth if limited else one.face for one in results], selectors)
            kept = [die for at, die in enumerate(kept) if (at in chosen) == (name == "k")]
    return {result.place for result in shown} - {die[-1].place for die in kept}


def _by_die(
    shown: Sequence[_Result], count: int, rerolls: Sequence[tuple[str, list[_Selector]]]
) -> list[list[_Result]]:
    """Gather the results of each die. A reroll is shown straight after the face that it replaces."""
    dice: list[list[_Result]] = []
    spare = len(shown) - count
    for result in shown:
        if dice and spare > 0 and any(_is_rerolled(dice[-1], *reroll) for reroll in rerolls):
            dice[-1].append(result)
            spare -= 1
        else:
            dice.append([result])
    return dice


def _is_rerolled(die: list[_Result], operator: str, selectors: list[_Selector]) -> bool:
    return (operator == "rr" or len(die) == 1) and bool(_selected([die[-1].face], selectors))


def _selected(values: Sequence[int], selectors: Sequence[_Selector]) -> set[int]:
    chosen: set[int] = set()
    for kind, number in selectors:
        if kind in ("h", "l"):
            chosen.update(sorted(range(len(values)), key=values.__getitem__, reverse=kind == "h")[:number])
        else:
            sign = {"<": -1, "": 0, ">": 1}[kind]
            chosen.update(at for at, one in enumerate(values) if (one > number) - (one < number) == sign)
    return chosen
