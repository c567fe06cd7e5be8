"""A parsed formula, as sums and products of groups of dice, and rolling it (N1)."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, Self

from ...events import Fates, Term
from .groups import MAX_DICE, Draw, Group, Tray


class Sum(NamedTuple):
    """A sum of dice and a constant. A sum with no parts is just a number."""

    parts: tuple[tuple[int, "Group | Product"], ...]
    """The groups and products, each after its sign."""
    constant: int

    def __str__(self) -> str:
        text = "".join([f"{'+' if sign > 0 else '-'}{part}" for sign, part in self.parts])
        if text.startswith("-") and isinstance(self.parts[0][1], Product):
            return f"{self.constant}{text}"  # At the start, the minus would be read as its first factor's.
        return (text + f"{self.constant:+}" if self.constant or not text else text).removeprefix("+")

    def bracketed(self) -> str:
        """The sum written as a factor, in brackets if it needs them."""
        bare = self.constant >= 0 if not self.parts else self.lone_group is not None and not self.constant
        return str(self) if bare else f"({self})"

    @property
    def lone_group(self) -> Group | None:
        """The group, if the sum is only one group added to its constant."""
        sign, part = self.parts[0] if len(self.parts) == 1 else (0, None)
        return part if sign > 0 and isinstance(part, Group) else None

    def groups(self) -> Iterator[Group]:
        for _, part in self.parts:
            if isinstance(part, Group):
                yield part
            else:
                for _, factor in part.factors:
                    yield from factor.groups()

    def with_more_dice(self, times: int) -> "Sum":
        """The sum with each group so many times as large, and keeping or dropping as many times more."""

        def grown(part: "Group | Product") -> "Group | Product":
            if isinstance(part, Product):
                return Product(tuple((sign, factor.with_more_dice(times)) for sign, factor in part.factors))
            selection = part.selection and part.selection._replace(dice=part.selection.dice * times)
            return part._replace(number=part.number * times, selection=selection)

        return Sum(tuple((sign, grown(part)) for sign, part in self.parts), self.constant)

    def roll(self, tray: Tray) -> int:
        return sum([sign * part.roll(tray) for sign, part in self.parts]) + self.constant


class Product(NamedTuple):
    factors: tuple[tuple[str, Sum], ...]
    """The factors, each after its `*` or `/`. The first has `*`."""

    def __str__(self) -> str:
        return "".join([f"{operator}{factor.bracketed()}" for operator, factor in self.factors])[1:]

    def roll(self, tray: Tray) -> int:
        value = 1
        for operator, factor in self.factors:
            value = value * factor.roll(tray) if operator == "*" else value // factor.roll(tray)
        return value


class RolledFormula(NamedTuple):
    """One roll of a formula. The fields are those of its event."""

    dice: tuple[int, ...]
    faces: tuple[int, ...]
    dropped: tuple[int, ...]
    fates: Fates | None
    terms: tuple[Term, ...]
    total: int
    worths: list[tuple[range, int]]
    """For each group, the places of its faces and what it came to. No event holds this."""


Keep = Literal["higher", "lower"] | None


def better_of(throws: Sequence[RolledFormula], keep: Keep) -> RolledFormula:
    """The throw that counts, which is the first if they are level (T5)."""
    return (min if keep == "lower" else max)(throws, key=lambda throw: throw.total)


def as_one_throw(throws: Sequence[RolledFormula], keep: Keep) -> RolledFormula:
    """One throw, or the two of an advantage side by side. Every face of the worse one is dropped."""
    if len(throws) == 1:
        return throws[0]
    (first, second), kept = throws, better_of(throws, keep)
    by, own, later = len(first.faces), first.fates or Fates(), second.fates or Fates()

    def moved(places: Sequence[int]) -> tuple[int, ...]:
        return tuple(at + by for at in places)

    fates = Fates(
        own.rerolled + moved(later.rerolled),
        own.exploded + moved(later.exploded),
        own.successes + moved(later.successes),
        own.failures + moved(later.failures),
        own.capped or later.capped,
        own.compounded + tuple(map(moved, later.compounded)),
        own.clamped + tuple((at + by, value) for at, value in later.clamped),
    )
    if kept is first:
        dropped = first.dropped + moved(range(len(second.faces)))
    else:
        dropped = (*range(by), *moved(second.dropped))
    return kept._replace(
        dice=first.dice + second.dice,
        faces=first.faces + second.faces,
        dropped=dropped,
        fates=fates if first.fates or second.fates else None,
    )


class Formula(NamedTuple):
    sum: Sum
    groups: tuple[Group, ...]
    dice: tuple[int, ...]
    """The sides of each die, before any is rerolled or added."""
    names: tuple[str, ...]
    """The names of the terms that the sum's parts make."""
    only_adds: bool
    """True for the commonest formula: one group of dice that all count as they fall, and a constant."""
    text: str

    @classmethod
    def of(cls, whole: Sum) -> Self:
        groups = tuple(whole.groups())
        dice = tuple([group.sides for group in groups for _ in range(group.number)])
        only_adds = (lone := whole.lone_group) is not None and lone == Group(lone.number, lone.sides)
        return cls(whole, groups, dice, tuple([str(part) for _, part in whole.parts]), only_adds, str(whole))

    def __str__(self) -> str:
        return self.text

    @property
    def is_plain(self) -> bool:
        """True if the formula only adds and keeps numbered dice, which every tool does alike."""
        return all(
            isinstance(part, Group)
            and min(part.number, part.sides) > 0
            and not (part.reroll or part.explode or part.success or part.clamps)
            for _, part in self.sum.parts
        )

    def roll(self, draw: Draw) -> RolledFormula:
        if self.only_adds:
            return self._added(draw)
        tray = Tray(draw, MAX_DICE - len(self.dice))
        parts = zip(self.names, self.sum.parts, strict=True)
        terms = [Term("dice", name, sign * part.roll(tray)) for name, (sign, part) in parts]
        if self.sum.constant:
            terms.append(Term("constant", "", self.sum.constant))
        dice, faces, dropped = tuple(tray.dice), tuple(tray.faces), tuple(sorted(tray.dropped))
        total = sum([term.amount for term in terms])
        return RolledFormula(dice, faces, dropped, tray.fates(), tuple(terms), total, tray.worths)

    def _added(self, draw: Draw) -> RolledFormula:
        """A roll of dice that only add up, which need no tray."""
        faces = tuple(draw(self.dice))
        worth, constant = sum(faces), self.sum.constant
        dice = Term("dice", self.names[0], worth)
        terms = (dice, Term("constant", "", constant)) if constant else (dice,)
        return RolledFormula(
            self.dice, faces, (), None, terms, worth + constant, [(range(len(faces)), worth)]
        )
