"""Rolling a formula with faces that were typed in. How many it takes may depend on what they show."""

from collections.abc import Sequence

from ..refusals import Refused
from .arithmetic import Formula, RolledFormula
from .cursor import BadFormula
from .sources import check_faces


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
