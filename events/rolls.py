"""Events for rolls, and for what happens to a roll that is held open."""

from collections.abc import Iterable, Sequence
from typing import Literal, cast

from .base import Event, Value
from .characters import Harmed

Origin = Literal["witnessed", "committed", "seeded", "typed-in", "imported"]
Critical = Literal["high", "low"]

KEYED: frozenset[Origin] = frozenset({"witnessed", "committed", "seeded"})
"""The origins of faces and shuffles that follow from a key."""

FATE = -3
"""The number that stands for the sides of a Fate die, whose three faces are -1, 0 and 1."""


def faces_of(sides: int) -> range:
    return range(-1, 2) if sides == FATE else range(1, sides + 1)


def die_name(sides: int) -> str:
    return "dF" if sides == FATE else f"d{sides}"


class Term(Value, frozen=True, array_like=True):
    """One part of a total: where it comes from, its name or reason, and how much it adds."""

    source: str
    name: str
    amount: int


class Fates(Value, frozen=True):
    """What a formula's suffixes made of its faces, as places in `faces`."""

    rerolled: tuple[int, ...] = ()
    """The faces that were rolled again. The roll lists them as `dropped` too."""
    exploded: tuple[int, ...] = ()
    successes: tuple[int, ...] = ()
    failures: tuple[int, ...] = ()
    capped: bool = False
    """True if a face called for another die when the limit of dice had been reached."""
    compounded: tuple[tuple[int, ...], ...] = ()
    """The faces that add up to one die, for each die that has several. Its first face stands for the die."""
    clamped: tuple[tuple[int, int], ...] = ()
    """Each die that a minimum or a maximum changed, with the value that it got."""


class RollEvent(Event, frozen=True):
    """The fields shared by every kind of roll. `total` is `kept` plus `terms`, scaled by a critical."""

    who: str | None
    origin: Origin
    challenge: str | None = None
    secret: bool = False
    hidden: bool = False
    held: bool = False
    attribute: str | None = None
    skill: str | None = None
    approach: str | None = None
    stakes: str | None = None
    formula: str | None = None
    keep: Literal["higher", "lower"] | None = None
    dice: tuple[int, ...] = ()
    """The number of sides behind each of `faces`, or `FATE`."""
    faces: tuple[int, ...] = ()
    dropped: tuple[int, ...] = ()
    """The places in `faces`, from 0, that a formula or a roll of several dice did not keep."""
    cards: tuple[str, ...] = ()
    kept: int | None = None
    """The face that counts, or what the cards are worth."""
    terms: tuple[Term, ...] = ()
    critical: Critical | None = None
    total: int | None = None
    nd: int | None = None
    outcome: str | None = None
    margin: int | None = None
    under: int | None = None
    """The level to stay under, in a game that rolls under. `terms` then add up to it, not to the total."""
    target: str | None = None
    attack: str | None = None
    caption: str | None = None
    """What the command gave as its `label`."""
    stakes_by: tuple[tuple[str, str], ...] = ()
    """The stakes of each outcome."""
    to: tuple[str, ...] = ()
    """Other characters whose players may see a secret roll."""
    veiled: bool = False
    """True for a hidden sheet's roll. Others see no terms, and never both the faces and the total."""
    fates: Fates | None = None
    site: str | None = None
    """Where among some consequences the roll was made. A correction hands it the faces of that site."""

    @property
    def withheld(self) -> bool:
        """True for a secret roll that the reader may not see."""
        return (
            self.secret and self.total is None and self.kept is None and not self.faces and bool(self.seals)
        )

    @property
    def veiled_from_reader(self) -> bool:
        """True for a roll from a hidden sheet that the reader may not see."""
        return self.veiled and not self.terms and any(seal.who == self.who for seal in self.seals)

    @property
    def rank(self) -> int | None:
        """How good the roll is beside another. Higher is better, whichever way the game rolls."""
        return self.total if self.under is None or self.total is None else self.under - self.total

    def amount(self, source: str) -> int:
        """What the terms from one source add up to."""
        return sum(term.amount for term in self.terms if term.source == source)


class Call(Value, frozen=True):
    """What called for a save, or for a test against another's roll: its `name`, and whose that is."""

    kind: Literal["save", "counter"]
    name: str | None = None
    source: str | None = None


class Tested(RollEvent, frozen=True):
    """A character rolled a test."""

    call: Call | None = None
    lower: bool = False
    """True if a lower total is a better one."""

    __test__ = False  # Keeps pytest from collecting it where users import it.

    @property
    def rank(self) -> int | None:
        return -self.total if self.lower and self.total is not None else super().rank


class Played(RollEvent, frozen=True):
    """A character played cards as a test."""

    call: Call | None = None


class Gift(Value, frozen=True, array_like=True):
    """What a helper earned for the helped roll."""

    effect: str
    amount: int


class Helped(RollEvent, frozen=True):
    """A character rolled to help another's next roll in a challenge."""

    helps: str = ""
    gifts: tuple[Gift, ...] = ()
    binds: bool = False
    """True if the helped roll, and later help for it, must use this roll's attribute."""


class Damaged(RollEvent, frozen=True):
    """A character rolled damage. `critical` is that of the test which it follows, where that counts."""

    damage_type: str | None = None


class Rolled(RollEvent, frozen=True):
    """A formula was rolled: freely, for a consequence, as a condition's `bonus`, or to pick a `target`."""

    purpose: Literal["heal", "temporary", "change", "bonus", "target"] | None = None


def is_bonus(event: Event) -> bool:
    """True for the dice that a condition added to the roll before them. They are no roll of their own."""
    return type(event) is Rolled and event.purpose == "bonus"


def picks_target(event: Event) -> bool:
    """True for the die that picks a random foe (P13). No face of it is better than another."""
    return type(event) is Rolled and event.purpose == "target"


def is_save(event: Event) -> bool:
    return isinstance(event, Tested | Played) and event.call is not None and event.call.kind == "save"


class Amendment(Event, frozen=True):
    """The fields shared by the events that touch a held roll."""

    who: str
    challenge: str | None = None
    secret: bool = False


class Adjusted(Amendment, frozen=True):
    term: Term | None = None
    total: int | None = None
    under: int | None = None
    veiled: bool = False
    critical: Critical | Literal["none"] | None = None
    """The roll's critical from now on, if the adjustment changed that."""


class Rerolled(Amendment, frozen=True):
    origin: Origin | None = None
    reason: str | None = None
    dice: tuple[int, ...] = ()
    faces: tuple[int, ...] = ()
    kept: int | None = None
    critical: Critical | None = None
    total: int | None = None
    dropped: tuple[int, ...] = ()
    fates: Fates | None = None


class Settled(Amendment, frozen=True):
    hidden: bool = False
    outcome: str | None = None
    margin: int | None = None
    target: str | None = None
    """The hidden sheet whose defence was the ND."""
    veiled: bool = False
    """True if the margin would give away the level of a hidden sheet."""


class Rejudged(Settled, frozen=True):
    """A hit was judged again after a reaction, against the defence as it then was (E9)."""

    nd: int | None = None


def implies_cause(roll: RollEvent, harm: Harmed) -> bool:
    """True if harm that names no cause belongs to its step's latest roll, which has harmed nobody yet.

    Scenes begun before version 3 of the common rules never name one.
    """
    return isinstance(roll, Damaged) and roll.target in (None, harm.who) and harm.total is None


def causes_of_harm(events: Iterable[Event]) -> dict[int, int]:
    """Map the place of each `Harmed` in a step to the place of the roll behind it. Flat harm is left out."""
    rolls: list[tuple[int, RollEvent]] = []
    causes: dict[int, int] = {}
    landed: set[int] = set()
    for place, event in enumerate(events):
        if isinstance(event, RollEvent) and not is_bonus(event):
            rolls.append((place, event))
        elif isinstance(event, Harmed) and rolls:
            latest, roll = rolls[-1]
            if event.cause is not None and 0 <= event.cause < len(rolls):
                causes[place] = rolls[event.cause][0]
            elif event.cause is None and latest not in landed and implies_cause(roll, event):
                causes[place] = latest
            landed.add(causes.get(place, -1))
    return causes


def dealt_by_roll(events: Sequence[Event]) -> dict[int, int | None]:
    """The damage that each of a step's rolls dealt to its first target, by the roll's place in the step."""
    causes = reversed(causes_of_harm(events).items())
    return {roll: cast("Harmed", events[harm]).dealt for harm, roll in causes}
