"""The inline rolls of a Roll20 message, which its text and their own formulas name as `$[[0]]`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec.structs import replace

from ....events import RolledElsewhere
from ..errors import UNDECODABLE, Unreadable
from ..markup import Words
from ....scenes.importing.nights import as_secret_as
from ..rolls import dice_key
from .rolls import read_roll

_MARKER = re.compile(r"\$\[\[([0-9]{1,6})\]\]")


@dataclass
class Inline:
    roll: RolledElsewhere
    id: str | None
    """The id that Roll20 gave the roll, which its copies keep."""


def read_inline(rolls: list[Any] | dict[str, Any] | None, faults: list[Unreadable]) -> dict[str, Inline]:
    """Read a message's inline rolls, by the number that its text and formulas use in `$[[0]]`."""
    found: dict[str, Inline] = {}
    for number, raw in rolls.items() if isinstance(rolls, dict) else enumerate(rolls or ()):
        try:
            fields = msgspec.convert(raw, dict[str, Any] | None)
        except UNDECODABLE:
            faults.append(Unreadable("not-a-roll"))
            continue
        if fields is None:
            continue
        if roll := read_roll(fields.get("expression"), fields.get("results"), faults):
            known_as = fields.get("rollid") or fields.get("rollId")
            found[str(number)] = Inline(roll, known_as[:200] if isinstance(known_as, str) else None)
    return found


def hide_marked(inline: Mapping[str, Inline], text: Words) -> None:
    """Make secret each roll that hidden markup shows, and those that are inside it or built on it."""
    if text.public == text.full:
        return
    linked = defaultdict[str, list[str]](list)
    for outer, one in inline.items():
        for inner in _MARKER.findall(one.roll.formula or ""):
            linked[outer].append(inner)
            linked[inner].append(outer)
    hidden = list(Counter(_MARKER.findall(text.full)) - Counter(_MARKER.findall(text.public)))
    while hidden:
        if (one := inline.get(number := hidden.pop())) and not one.roll.secret:
            one.roll = replace(one.roll, secret=True)
            hidden += linked[number]


def each_once(places: Iterable[Iterable[Inline]]) -> tuple[list[Inline], tuple[RolledElsewhere, ...]]:
    """Separate the rolls with dice from their copies. Each roll is as secret as its most secret copy.

    A copy has the id of its roll. Where one of the two has no id, it is an equal roll in another place.
    """
    rolls: list[Inline] = []
    pairs: list[tuple[Inline, Inline]] = []
    by_id: dict[tuple[str | None, object], Inline] = {}
    for place in places:
        unmatched = defaultdict[object, list[Inline]](list)
        for one in reversed(rolls):
            unmatched[dice_key(one.roll)].append(one)
        # A sheet works out every bonus as an inline roll. Those with no die are only numbers in the text.
        for one in (one for one in place if one.roll.faces or one.roll.uncounted):
            equal = unmatched[dice_key(one.roll)]
            if one.id and (original := by_id.setdefault((one.id, dice_key(one.roll)), one)) is not one:
                pairs.append((one, original))
            elif equal and not (one.id and equal[-1].id):
                pairs.append((one, equal.pop()))
            else:
                rolls.append(one)
    for copy, original in pairs:
        original.roll = as_secret_as(original.roll, copy.roll)
    return rolls, tuple(as_secret_as(copy.roll, original.roll) for copy, original in pairs)


def filled_in(text: str, inline: Mapping[str, Inline], *, for_players: bool = False) -> str:
    """Replace each `$[[0]]` with that roll's total, or with `?` if the reader may not see it."""

    def total(marker: re.Match[str]) -> str:
        if (one := inline.get(marker[1])) is None or (for_players and one.roll.secret):
            return "?"
        return one.roll.decimal or str("?" if one.roll.total is None else one.roll.total)

    return _MARKER.sub(total, text) if "$" in text else text
