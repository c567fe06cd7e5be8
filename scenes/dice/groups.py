"""A group of like dice with its suffixes, and what becomes of each face that it draws (N2 and N3)."""

import operator
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...events.rolls import Fates, die_name, faces_of

MAX_DICE = 1000
"""The most dice in one formula, including rerolls and added dice."""

Draw = Callable[[Sequence[int]], Sequence[int]]
"""A function that gives one face for each number of sides."""

_COMPARISONS = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class FaceTest(NamedTuple):
    sign: str
    number: int

    def __str__(self) -> str:
        return f"{self.sign}{self.number}"

    @property
    def short(self) -> str:
        """The test as it is written after a suffix, where `=` is left out."""
        return str(self.number) if self.sign == "=" and self.number >= 0 else str(self)

    def holds(self, value: int) -> bool:
        return _COMPARISONS[self.sign](value, self.number)

    def among(self, faces: range) -> range:
        """The faces that pass the test."""
        low = faces.start if self.sign[0] == "<" else self.number + (self.sign == ">")
        stop = faces.stop if self.sign[0] == ">" else self.number + (self.sign != "<")
        return range(max(low, faces.start), min(stop, faces.stop))


class Selection(NamedTuple):
    """A suffix that keeps or drops dice, `kh`, `kl`, `dh` or `dl`, and its count."""

    suffix: str
    dice: int

    @property
    def keeps_highest(self) -> bool:
        return self.suffix in ("kh", "dl")

    def kept_of(self, standing: int) -> int:
        return min(self.dice, standing) if self.suffix[0] == "k" else standing - self.dice


class Tray:
    """The faces of one roll so far. What became of them is kept as places in `faces`."""

    def __init__(self, draw: Draw, spare: int) -> None:
        self.draw = draw
        self.spare = spare
        """The number of dice that may still be rerolled or added."""
        self.dice: list[int] = []
        self.faces: list[int] = []
        self.dropped: list[int] = []
        self.rerolled: list[int] = []
        self.exploded: list[int] = []
        self.successes: list[int] = []
        self.failures: list[int] = []
        self.compounded: list[tuple[int, ...]] = []
        self.clamped: list[tuple[int, int]] = []
        self.capped = False
        self.worths: list[tuple[range, int]] = []
        """For each group, the places of its faces and what it came to."""

    def add(self, sides: int, number: int) -> None:
        dice = [sides] * number
        self.faces += self.draw(dice)
        self.dice += dice

    def fates(self) -> Fates | None:
        """The fates of the faces, or None if they were only kept or dropped."""
        places = self.rerolled, self.exploded, self.successes, self.failures
        if not (any(places) or self.capped or self.clamped):
            return None
        return Fates(
            *map(tuple, places),
            capped=self.capped,
            compounded=tuple(self.compounded),
            clamped=tuple(self.clamped),
        )


class Group(NamedTuple):
    number: int
    sides: int
    reroll: FaceTest | None = None
    once: bool = False
    explode: FaceTest | None = None
    selection: Selection | None = None
    success: FaceTest | None = None
    failure: FaceTest | None = None
    compounds: bool = False
    """True if the face that an explosion draws adds to the die that exploded, and is no die of its own."""
    minimum: int | None = None
    maximum: int | None = None

    def __str__(self) -> str:
        text = f"{self.number}{die_name(self.sides)}"
        if self.reroll:
            text += f"{'ro' if self.once else 'rr'}{self.reroll.short}"
        if self.explode:
            on_top = self.explode == ("=", self.faces[-1])
            takes_next_test = self.success and not self.selection and not self.clamps
            text += "!!" if self.compounds else "!"
            text += "" if on_top and not takes_next_test else self.explode.short
        if self.minimum is not None:
            text += f"min{self.minimum}"
        if self.maximum is not None:
            text += f"max{self.maximum}"
        if self.selection:
            text += f"{self.selection.suffix}{self.selection.dice}"
        if self.success:
            text += f"{self.success}f{self.failure.short}" if self.failure else str(self.success)
        return text

    @property
    def faces(self) -> range:
        return faces_of(self.sides)

    @property
    def clamps(self) -> bool:
        return self.minimum is not None or self.maximum is not None

    @property
    def adds_dice(self) -> bool:
        """True if more dice may stand at the end than were rolled at first."""
        return self.explode is not None and not self.compounds

    def clamped(self, value: int) -> int:
        """A die's value, brought within the minimum and the maximum."""
        value = value if self.minimum is None else max(value, self.minimum)
        return value if self.maximum is None else min(value, self.maximum)

    def worth_of(self, value: int) -> int:
        """The amount that a kept die adds to the group, given its face or the sum that it compounded."""
        value = self.clamped(value)
        if self.success is None:
            return value
        return self.success.holds(value) - (self.failure is not None and self.failure.holds(value))

    def matching(self, test: FaceTest | None) -> range:
        return range(0) if test is None else test.among(self.faces)

    @property
    def never_ends(self) -> bool:
        """True if every face calls for another die."""
        again, more = self.matching(None if self.once else self.reroll), self.matching(self.explode)
        both = range(max(again.start, more.start), min(again.stop, more.stop))
        return len(again) + len(more) - len(both) == len(self.faces)

    def bounds(self) -> tuple[int, int]:
        """Bounds that no roll exceeds. Any face may count, as rerolls stop at the limit of dice."""
        fewest, most = self.number, MAX_DICE if self.adds_dice else self.number
        if self.selection:
            fewest, most = self.selection.kept_of(fewest), self.selection.kept_of(most)
        low, high, draws = self.faces[0], self.faces[-1], MAX_DICE if self.compounds else 1
        low, high = self.clamped(min(low, low * draws)), self.clamped(high * draws)
        if self.success:
            low, high = -bool(self.failure), 1
        return min(low * fewest, low * most), max(high * fewest, high * most)

    def roll(self, tray: Tray) -> int:
        first = len(tray.faces)
        tray.add(self.sides, self.number)
        values: Sequence[int] | dict[int, int] = tray.faces
        kept: Sequence[int] = range(first, len(tray.faces))
        dice: dict[int, list[int]] = {}
        if self.reroll or self.explode or self.clamps:
            dice = self._reroll_and_explode(tray, first)
            kept, values = list(dice), self._values(tray, dice)
        if self.selection:
            ranked = sorted(kept, key=values.__getitem__, reverse=self.selection.keeps_highest)
            count = self.selection.kept_of(len(ranked))
            kept = sorted(ranked[:count])
            tray.dropped += [at for die in ranked[count:] for at in dice.get(die, (die,))]
        if self.success:
            successes = [at for at in kept if self.success.holds(values[at])]
            failures = [at for at in kept if self.failure and self.failure.holds(values[at])]
            tray.successes += successes
            tray.failures += failures
            worth = len(successes) - len(failures)
        else:
            worth = sum(map(values.__getitem__, kept))
        tray.worths.append((range(first, len(tray.faces)), worth))
        return worth

    def _reroll_and_explode(self, tray: Tray, at: int) -> dict[int, list[int]]:
        """Take each face in turn, and draw the die that it calls for.

        The result has the places of the faces of each die that stands, under the place of its first face.
        """
        again, more = self.matching(self.reroll), self.matching(self.explode)
        dice: dict[int, list[int]] = {}
        adds_to: dict[int, int] = {}
        second_tries: set[int] = set()
        while at < len(tray.faces):
            rerolls = tray.faces[at] in again and at not in second_tries
            if rerolls or tray.faces[at] in more:
                if tray.spare:
                    (tray.rerolled if rerolls else tray.exploded).append(at)
                    if rerolls and self.once:
                        second_tries.add(len(tray.faces))
                    if self.compounds and (at in adds_to or not rerolls):
                        adds_to[len(tray.faces)] = adds_to.get(at, at)
                    tray.spare -= 1
                    tray.add(self.sides, 1)
                else:
                    tray.capped, rerolls = True, False
            (tray.dropped if rerolls else dice.setdefault(adds_to.get(at, at), [])).append(at)
            at += 1
        return dice

    def _values(self, tray: Tray, dice: dict[int, list[int]]) -> dict[int, int]:
        """The value of each die, once its faces are added up and brought within the limits."""
        values: dict[int, int] = {}
        for die, places in dice.items():
            shown = sum(map(tray.faces.__getitem__, places))
            values[die] = self.clamped(shown)
            if len(places) > 1:
                tray.compounded.append(tuple(places))
            if values[die] != shown:
                tray.clamped.append((die, values[die]))
        return values
