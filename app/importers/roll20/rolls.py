"""The dice inside Roll20's roll results and inline rolls."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from ....events import RolledElsewhere
from ....scenes.importing import as_secret_as
from ..common import DECODE_ERRORS, BadEntry, RollBuilder, as_whole, dice_key
from ..markup import VisibleText

Explosion = Literal["compounding", "penetrating", "opaque"]
"""The explosions whose values are not faces. An `opaque` one has a threshold, so no face can be told."""

_MOST_EXPLOSIONS = 1000

_MARKER = re.compile(r"\$\[\[([0-9]{1,6})\]\]")


class _Item(msgspec.Struct):
    name: Any = None


class _Result(msgspec.Struct, rename={"value": "v", "dropped": "d", "rerolled": "r", "item": "tableItem"}):
    value: Any = None
    dropped: Any = False
    rerolled: Any = False
    item: _Item | None = None

    @property
    def kept(self) -> bool:
        return not (self.dropped or self.rerolled)


class _RollPart(msgspec.Struct):
    """One part of a roll. Type `R` is dice, `G` a group in braces, and the rest arithmetic and labels."""

    type: str = ""
    sides: Any = None
    fate: Any = False
    table: Any = None
    mods: dict[str, Any] | str | None = None
    results: list[_Result] = []
    rolls: list[list["_RollPart"]] = []


class _Roll(msgspec.Struct):
    rolls: list[_RollPart]
    total: Any = None


_decode = msgspec.json.Decoder(_Roll).decode


def read_roll(formula: object, result: Any, faults: list[BadEntry]) -> RolledElsewhere | None:
    """Read a roll. `result` is JSON text in a roll message, and already parsed in an inline roll."""
    results = RollBuilder(faults)
    try:
        roll = _decode(result) if isinstance(result, str) else msgspec.convert(result, _Roll)
        _gather(roll.rolls, results, kept=True)
    except DECODE_ERRORS:
        faults.append(BadEntry("not-a-roll"))
        return None
    return results.roll(formula, roll.total)


def _gather(parts: Iterable[_RollPart], results: RollBuilder, *, kept: bool) -> None:
    for part in parts:
        if part.type == "R":
            _dice(part, results, kept=kept)
        elif part.type == "G":
            # A group of several has a result for each. A group of one marks its dice themselves.
            each = len(part.rolls) == len(part.results) > 1
            for at, inner in enumerate(part.rolls):
                _gather(inner, results, kept=kept and (not each or part.results[at].kept))


def _dice(part: _RollPart, results: RollBuilder, *, kept: bool) -> None:
    if part.table or part.fate or (sides := as_whole(part.sides)) is None:
        die = str(part.table or ("dF" if part.fate else f"d{part.sides}"))
        for one in part.results:
            results.other(die, one.item.name if one.item else one.value, kept=kept and one.kept)
    else:
        add_faces(results, sides, [(one.value, kept and one.kept) for one in part.results], _explosion(part))


def _explosion(part: _RollPart) -> Explosion | None:
    for name in ("penetrating", "compounding"):
        if isinstance(part.mods, dict) and name in part.mods:
            return "opaque" if isinstance(rule := part.mods[name], dict) and "point" in rule else name
    return None


def add_faces(
    results: RollBuilder, sides: int, shown: Iterable[tuple[object, bool]], explosion: Explosion | None
) -> None:
    """Add the faces behind the values that Roll20 shows, each given with whether it was kept."""
    lessened = False
    for written, kept in shown:
        if explosion == "opaque":
            results.unread(f"d{sides}", written, BadEntry("opaque-dice", sides=sides), kept=kept)
        elif explosion is None or (value := as_whole(written)) is None:
            results.face(sides, written, kept=kept)
        elif explosion == "penetrating":  # Each roll after a top face is shown as one less than it was.
            results.face(sides, value + lessened, kept=kept)
            lessened = value + lessened == sides
        else:
            for face in _compounded(value, sides):
                results.face(sides, face, kept=kept)


def _compounded(value: int, sides: int) -> list[int]:
    """The faces of a compounding die: a d6 that shows 15 rolled 6, 6 and 3."""
    if not 1 <= value <= sides * _MOST_EXPLOSIONS:
        return [value]
    tops, last = divmod(value - 1, sides)
    return [sides] * tops + [last + 1]


@dataclass
class InlineRoll:
    roll: RolledElsewhere
    id: str | None
    """The id that Roll20 gave the roll, which its copies keep."""


def read_inline(rolls: list[Any] | dict[str, Any] | None, faults: list[BadEntry]) -> dict[str, InlineRoll]:
    """Read a message's inline rolls, by the number that its text and formulas use in `$[[0]]`."""
    found: dict[str, InlineRoll] = {}
    for number, raw in rolls.items() if isinstance(rolls, dict) else enumerate(rolls or ()):
        try:
            fields = msgspec.convert(raw, dict[str, Any] | None)
        except DECODE_ERRORS:
            faults.append(BadEntry("not-a-roll"))
            continue
        if fields is None:
            continue
        if roll := read_roll(fields.get("expression"), fields.get("results"), faults):
            known_as = fields.get("rollid") or fields.get("rollId")
            found[str(number)] = InlineRoll(roll, known_as[:200] if isinstance(known_as, str) else None)
    return found


def hide_marked(inline: Mapping[str, InlineRoll], text: VisibleText) -> None:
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


def distinct_rolls(
    places: Iterable[Iterable[InlineRoll]],
) -> tuple[list[InlineRoll], tuple[RolledElsewhere, ...]]:
    """Separate the rolls with dice from their copies. Each roll is as secret as its most secret copy.

    A copy has the id of its roll. Where one of the two has no id, it is an equal roll in another place.
    """
    rolls: list[InlineRoll] = []
    pairs: list[tuple[InlineRoll, InlineRoll]] = []
    by_id: dict[tuple[str | None, object], InlineRoll] = {}
    for place in places:
        unmatched = defaultdict[object, list[InlineRoll]](list)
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
    for copy, original in pairs:  # The text may show a copy, so copies are hidden in place too.
        copy.roll = as_secret_as(copy.roll, original.roll)
    return rolls, tuple(copy.roll for copy, _ in pairs)


def filled_in(text: str, inline: Mapping[str, InlineRoll], *, for_players: bool = False) -> str:
    """Replace each `$[[0]]` with that roll's total, or with `?` if the reader may not see it."""

    def total(marker: re.Match[str]) -> str:
        if (one := inline.get(marker[1])) is None or (for_players and one.roll.secret):
            return "?"
        return one.roll.decimal or str("?" if one.roll.total is None else one.roll.total)

    return _MARKER.sub(total, text) if "$" in text else text
