"""The dice inside Roll20's roll results and inline rolls."""

from collections.abc import Iterable
from typing import Any, Literal

import msgspec

from ....events import RolledElsewhere
from ..errors import UNDECODABLE, Unreadable
from ..rolls import Results, whole

Explosion = Literal["compounding", "penetrating", "opaque"]
"""The explosions whose values are not faces. An `opaque` one has a threshold, so no face can be told."""

_MOST_EXPLOSIONS = 1000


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


class _Part(msgspec.Struct):
    """One part of a roll. Type `R` is dice, `G` a group in braces, and the rest arithmetic and labels."""

    type: str = ""
    sides: Any = None
    fate: Any = False
    table: Any = None
    mods: dict[str, Any] | str | None = None
    results: list[_Result] = []
    rolls: list[list["_Part"]] = []


class _Roll(msgspec.Struct):
    rolls: list[_Part]
    total: Any = None


_decode = msgspec.json.Decoder(_Roll).decode


def read_roll(formula: object, result: Any, faults: list[Unreadable]) -> RolledElsewhere | None:
    """Read a roll. `result` is JSON text in a roll message, and already parsed in an inline roll."""
    results = Results(faults)
    try:
        roll = _decode(result) if isinstance(result, str) else msgspec.convert(result, _Roll)
        _gather(roll.rolls, results, kept=True)
    except UNDECODABLE:
        faults.append(Unreadable("not-a-roll"))
        return None
    return results.roll(formula, roll.total)


def _gather(parts: Iterable[_Part], results: Results, *, kept: bool) -> None:
    for part in parts:
        if part.type == "R":
            _dice(part, results, kept=kept)
        elif part.type == "G":
            # A group of several has a result for each. A group of one marks its dice themselves.
            each = len(part.rolls) == len(part.results) > 1
            for at, inner in enumerate(part.rolls):
                _gather(inner, results, kept=kept and (not each or part.results[at].kept))


def _dice(part: _Part, results: Results, *, kept: bool) -> None:
    if part.table or part.fate or (sides := whole(part.sides)) is None:
        die = str(part.table or ("dF" if part.fate else f"d{part.sides}"))
        for one in part.results:
            results.other(die, one.item.name if one.item else one.value, kept=kept and one.kept)
    else:
        add_faces(results, sides, [(one.value, kept and one.kept) for one in part.results], _explosion(part))


def _explosion(part: _Part) -> Explosion | None:
    for name in ("penetrating", "compounding"):
        if isinstance(part.mods, dict) and name in part.mods:
            return "opaque" if isinstance(rule := part.mods[name], dict) and "point" in rule else name
    return None


def add_faces(
    results: Results, sides: int, shown: Iterable[tuple[object, bool]], explosion: Explosion | None
) -> None:
    """Add the faces behind the values that Roll20 shows, each given with whether it was kept."""
    lessened = False
    for written, kept in shown:
        if explosion == "opaque":
            results.unread(f"d{sides}", written, Unreadable("opaque-dice", sides=sides), kept=kept)
        elif explosion is None or (value := whole(written)) is None:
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
