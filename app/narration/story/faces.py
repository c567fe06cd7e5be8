"""The faces of dice and cards, each with what became of it."""

from collections import Counter
from collections.abc import Iterable, Sequence

from ....events import FATE, Fates, Rerolled, RollEvent, die_name
from ....text import SUIT_SIGNS, with_sign
from ..lines import Line, Span, faint, figure, joined, line
from .formulas import throws_of


def not_kept(roll: RollEvent | Rerolled) -> set[int]:
    """The places of the faces that do not count."""
    one_of_two = len(roll.faces) == 2 and (
        _may_be_thrown_twice(roll) if isinstance(roll, Rerolled) else roll.keep is not None
    )
    if one_of_two and not roll.dropped and roll.kept in roll.faces:
        return set(range(len(roll.faces))) - {roll.faces.index(roll.kept)}
    return set(roll.dropped)


def _may_be_thrown_twice(roll: Rerolled) -> bool:
    """A reroll does not say if it has advantage, but the dice of a formula always say which are dropped."""
    return roll.fates is None and FATE not in roll.dice


def faces(roll: RollEvent | Rerolled, places: range | None = None) -> Line:
    """Faces such as `[3 (1) 6!]`, with marks for what became of each. Dropped ones are in parentheses."""
    dropped = not_kept(roll)
    dice = _dice(roll.faces, roll.fates or Fates())
    texts = ((at, text) for at, text in dice.items() if places is None or at in places)
    shown = (faint(f"({text})") if at in dropped else Span(text, "die") for at, text in texts)
    return line("[", joined(shown, " "), "]")


def _dice(shown: Sequence[int], fates: Fates) -> dict[int, str]:
    """Each die's text, by the place of its first face. `6!+4` compounded, and `1→2` rose to a minimum."""
    texts = dict(enumerate(map(figure, shown)))

    def mark(places: Iterable[int], sign: str) -> None:
        texts.update({at: texts[at] + sign for at in places if at in texts})  # A log may have been edited.

    mark(fates.rerolled, "↻")
    mark(fates.exploded, "!")
    for places in fates.compounded:
        for at in places[1:]:
            added = texts.pop(at, "")
            mark(places[:1], added if added.startswith("−") else f"+{added}")
    for at, value in fates.clamped:
        mark([at], f"→{figure(value)}")
    mark(fates.successes, "✓")
    mark(fates.failures, "✗")
    return texts


def dice_and_faces(roll: RollEvent | Rerolled) -> Line:
    """A test's formula or else the dice of the throw that counts, and every face."""
    if isinstance(roll, RollEvent) and roll.formula is not None and roll.kept is not None:
        return line(roll.formula, " ", joined((faces(roll, places) for places in throws_of(roll)), " "))
    dropped = not_kept(roll) if roll.kept is not None else set[int]()
    counts = Counter(sides for at, sides in enumerate(roll.dice) if at not in dropped)
    sign = ", " if isinstance(roll, RollEvent) and roll.seals else "+"  # A sealed formula may not add them.
    dice = sign.join(f"{count if count > 1 else ''}{die_name(sides)}" for sides, count in counts.items())
    return line(dice, " ", faces(roll))


def card(code: str | None) -> Span:
    if code is None:
        return faint("▒▒")
    if code[-1:] not in SUIT_SIGNS:
        return Span(f"★{code}", "red-card")
    return Span(with_sign(code), "red-card" if code[-1] in "HD" else "black-card")


def cards(codes: Iterable[str | None]) -> Line:
    return joined(map(card, codes), " ")
