"""The formulas that stand between double brackets in a note, as in `I swing: [[1d20+3]]` (K15)."""

import re
from collections.abc import Iterator

from ..refusals import Malformed
from .formula import BadFormula, parse_formula
from .notation import formula_end

MAX_INLINE_ROLLS = 20

_BRACKETED = re.compile(r"\[\[(?!\[)(?P<inside>[^\[\]]*)(?P<end>\]\])?")
_LACKS_SIDES = re.compile(r"\s*[0-9]+d[-+*/\s0-9]*")
_TITLE = re.compile(r"\s*[dD][0-9]+\s+[A-Z][^\W\d]{2}")
"""A page's title that starts like a die, such as `D20 System`."""


def inline_rolls(text: str) -> Iterator[re.Match[str]]:
    """The bracketed parts of a text that look like formulas, right or wrong. A wiki's link does not."""
    for found in _BRACKETED.finditer(text):
        inside = found["inside"]
        if (formula_end(inside) or _LACKS_SIDES.fullmatch(inside)) and not _TITLE.match(inside):
            yield found


def inline_formulas(text: str) -> list[str]:
    """The formulas that a note rolls. Refused if there are too many, or one cannot be rolled."""
    found = list(inline_rolls(text))
    if len(found) > MAX_INLINE_ROLLS:
        raise Malformed(BadFormula.words("many-inline-rolls", limit=MAX_INLINE_ROLLS))
    for one in found:
        if one["end"] is None:
            raise Malformed(BadFormula.words("open-inline-roll", start=one[0][:40]))
        parse_formula(one["inside"])
    return [one["inside"] for one in found]
