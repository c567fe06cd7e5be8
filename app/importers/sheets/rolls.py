"""The roll in one row of a sheet: its dice, faces and total, from whichever of them the row gives."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache

from ....events import FATE, RolledElsewhere, die_name, faces_of
from ....scenes import Malformed
from ....scenes.dice import Formula, parse_formula, typed_rolls
from ....text import name_key
from ..common import LABEL, BadEntry, RollBuilder, as_whole
from .cells import NO_VALUES

ROLL_FIELDS = ("dice", "formula", "faces", "total", "result")

_CELLS = (*ROLL_FIELDS, "modifier")
_DICE = re.compile(r"(?<![a-z0-9])([0-9]{0,9}) ?d ?([0-9]{1,15}|%|f(?![a-z.]))(?![0-9])")
_SIDES = {"%": 100, "f": FATE}
_ROLLS_AGAIN = re.compile(r"[0-9%] ?(?:!|x|r|adv|dis)")
_FACES = re.compile(r"(?:(?:[0-9]{1,15}(?![0-9])|\([0-9]{1,15}\))[ ,;+|/&]*)+")
_FACE = re.compile(r"(\(?)(-?[0-9]+)")
_NEEDLESS_DECIMALS = re.compile(r"([0-9]+)[.,]0+")
_NUMBER = re.compile(r"[-+]?[0-9]{1,30}(?:[.,][0-9]+)?(?:e[-+]?[0-9]{1,2})?")
_THOUSANDS_OR_FRACTION = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_THOUSANDS = re.compile(r"[-+]?[0-9]{1,3}([ ,.'’])[0-9]{3}(?:\1[0-9]{3})*")


class AmbiguousCell(Exception):
    """A cell has two readings. That stops the import, since its whole column is in doubt."""

    def __init__(self, code: str, **params: object) -> None:
        super().__init__(code)
        self.code, self.params = code, params


def read_roll(
    row: Mapping[str, str], faults: list[BadEntry], *, ours: bool = False, unstated_bonuses: bool = False
) -> RolledElsewhere:
    """Read a row's roll. `ours` means that scenelog wrote the sheet, so that nothing needs guessing.

    With `unstated_bonuses`, the total of bare dice says nothing of their faces.
    """
    roll, remarks = _read(tuple(map(row.get, _CELLS)), ours, unstated_bonuses)
    faults += remarks
    return roll


@lru_cache(maxsize=1024)  # A table makes the same few rolls over and over.
def _read(
    cells: tuple[str | None, ...], ours: bool, unstated_bonuses: bool
) -> tuple[RolledElsewhere, tuple[BadEntry, ...]]:
    row = {name: cell or "" for name, cell in zip(_CELLS, cells, strict=True)}
    faults: list[BadEntry] = []
    written = row.get("formula") or _as_dice(row.get("dice", ""))
    if (modifier := as_whole(_total(row.get("modifier", "")))) and re.fullmatch("[^-+]+", written):
        written += f"{modifier:+}"
    groups = _groups(_as_dice(row.get("dice", "")) or written)
    faces = _faces(row.get("faces", ""), signed=any(sides == FATE for _, sides in groups))
    total = _total(row.get("total", ""), exact=ours)
    if not groups and (faces or not (ours or unstated_bonuses)):
        if not written:
            raise BadEntry("blank-die" if any(row.values()) else "no-result")
        raise BadEntry("no-dice", value=written[:60])
    formula = None if ours else _formula(written)
    stated = modifier is not None or bool(formula and formula.sum.constant)
    if not faces and total is None and (result := row.get("result")):
        faces, total = _face_or_total(result, written, groups, formula)
    if not faces and total is None and not ours:
        raise BadEntry("no-result")
    if not faces and (stated or not unstated_bonuses):
        faces = _face_behind(total, formula)
    dice = _dice(groups, len(faces), written) if faces else []
    for sides, (face, _) in zip(dice, faces, strict=True):
        if face not in faces_of(sides):
            raise BadEntry("no-such-face", sides=die_name(sides)[1:], face=face)
    if formula is not None and formula.dice == tuple(dice) and all(kept for _, kept in faces):
        (rolled,) = typed_rolls(formula, [face for face, _ in faces])
        faces = [(face, at not in rolled.dropped) for at, (face, _) in enumerate(faces)]
        due = rolled.total
        apart = modifier if modifier and modifier != formula.sum.constant else 0  # On top of its own.
        if total is not None and stated and as_whole(total) not in (due, due + apart):
            faults.append(BadEntry("total-differs", formula=written[:60], due=due, total=total))
        total = total or (str(due) if stated or not unstated_bonuses else None)
    results = RollBuilder([])
    for sides, (face, kept) in zip(dice, faces, strict=True):
        if sides == FATE:
            results.other(die_name(sides), face, kept=kept)
        else:
            results.face(sides, face, kept=kept)
    return results.roll(written, total), tuple(faults)


def _as_dice(cell: str) -> str:
    """Turn `20` into `d20`, since a column of dice may give only their sides."""
    return f"d{sides}" if (sides := as_whole(_without_decimals(cell))) else cell


def _without_decimals(cell: str) -> str:
    return found[1] if (found := _NEEDLESS_DECIMALS.fullmatch(cell)) else cell


def _groups(written: str) -> list[tuple[int | None, int]]:
    """The groups of dice in a formula, each as its number of dice, if given, and their sides."""
    found = _DICE.findall(LABEL.sub("", name_key(written)))
    return [(int(number) if number else None, _SIDES.get(sides) or int(sides)) for number, sides in found]


def _formula(written: str) -> Formula | None:
    """Parse a formula, or give None if another tool may read it otherwise. Its faces still count."""
    with suppress(Malformed):
        return formula if (formula := parse_formula(written)).is_plain else None
    return None


def _faces(cell: str, *, signed: bool = False) -> list[tuple[int, bool]]:
    """Read faces, each with whether it was kept: `(9) 14` dropped the 9. Fate dice are `signed`."""
    text = _without_decimals(name_key(cell)).strip("[]{} ").replace("−", "-")
    if text not in NO_VALUES and not _FACES.fullmatch(text.replace("-1", "1") if signed else text):
        raise BadEntry("bad-faces", value=cell[:60])
    return [(int(face), not bracket) for bracket, face in _FACE.findall(text)]


def _total(cell: str, *, exact: bool = False) -> str | None:
    if (text := name_key(cell).replace("−", "-")) in NO_VALUES:
        return None
    if not exact and _THOUSANDS_OR_FRACTION.fullmatch(text):
        raise AmbiguousCell("which-number", value=cell)
    if not exact and not text.lstrip("+-").startswith("0") and (grouped := _THOUSANDS.fullmatch(text)):
        return text.replace(grouped[1], "")
    if not _NUMBER.fullmatch(text):
        raise BadEntry("bad-total", value=cell[:60])
    return text.replace(",", ".")


def _face_or_total(
    result: str, written: str, groups: list[tuple[int | None, int]], formula: Formula | None
) -> tuple[list[tuple[int, bool]], str | None]:
    """Read a “result” cell as faces or as a total. One number for several dice is their total."""
    faces = [] if result.startswith(("-", "−")) else _faces(result)
    if len(faces) > 1:
        return faces, None
    if not faces or sum(number or 1 for number, _ in groups) > 1:
        return [], _total(result)
    if re.search("[-+−*/]", written) and (formula is None or formula.sum.constant):
        raise AmbiguousCell("face-or-total", value=result, formula=written[:60])
    return faces, None


def _face_behind(total: str | None, formula: Formula | None) -> list[tuple[int, bool]]:
    """Work out a lone die's face from the total. The faces of several dice cannot be worked out."""
    if formula is None or len(formula.dice) != 1 or (number := as_whole(total)) is None:
        return []
    return [((number - formula.sum.constant) * formula.sum.parts[0][0], True)]


def _dice(groups: list[tuple[int | None, int]], faces: int, written: str) -> list[int]:
    """The sides behind each face."""
    expected = sum(1 if number is None else number for number, _ in groups)
    if expected == faces:
        return [sides for number, sides in groups for _ in range(1 if number is None else number)]
    one_size = len({sides for _, sides in groups}) == 1
    if one_size and faces > expected and (groups[0][0] is None or _ROLLS_AGAIN.search(name_key(written))):
        return [groups[0][1]] * faces
    raise BadEntry("wrong-face-count", formula=written[:60], expected=expected, given=faces)
