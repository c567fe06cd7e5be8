"""What every kind of challenge has to say for itself, with the answers that most kinds give."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar, NamedTuple

from msgspec.structs import replace

from ...events import Ended, Opened, Progressed, RollEvent, Standing
from ...events.names import name_key
from ...projections import Challenge
from ..refusals import Refused
from .table import Events, Table, in_clear

REQUIRED = object()
"""In `Kind.settings`: there is no default."""

Rolls = Mapping[str, RollEvent]


class Method(NamedTuple):
    """How a character goes about a roll."""

    attribute: str | None
    skill: str | None
    approach: str | None = None


class Progress(NamedTuple):
    standing: Standing
    outcome: str | None = None
    winner: str | None = None


class Kind(ABC):
    name: ClassVar[str]
    outcomes: ClassVar[tuple[str, ...]] = ("success", "failure")
    """The outcomes that a ruling may give."""
    fewest: ClassVar[int] = 1
    most: ClassVar[int | None] = None
    has_nd: ClassVar[bool] = True
    settings: ClassVar[Mapping[str, object]] = {}
    """The fields of `open` that belong to this kind, with their defaults."""
    takes_help: ClassVar[bool] = True
    takes_abstaining: ClassVar[bool] = False
    same_nd_for_all: ClassVar[bool] = False
    """K4: whether the ND is fixed by the first contribution."""

    def start(self, table: Table, terms: Opened) -> Standing:
        """Check the terms, and say where a new challenge stands."""
        return Standing(terms.who)

    def admit(self, table: Table, challenge: Challenge, who: str, *, hold: bool = False) -> None:
        """K1: refuse someone who may not roll now."""
        if challenge.outcome is not None:
            raise Refused("challenge-ended", challenge=challenge.id, outcome=challenge.outcome)
        if who not in challenge.standing.waiting:
            code = "not-waited-for" if who in challenge.terms.who else "not-a-participant"
            raise Refused(code, who=who, challenge=challenge.id, waiting=", ".join(challenge.waiting[:12]))

    def method(self, challenge: Challenge, who: str, asked: Method) -> Method:
        """K2 and K3: the attribute and skill that this roll uses."""
        if challenge.standing.tiers:
            first = in_clear(challenge.first[who])
            attribute = only("attribute", first.attribute, asked.attribute, "K3")
            return Method(attribute, only("skill", first.skill, asked.skill, "K3"), asked.approach)
        attribute = bound("attribute", challenge.terms.attribute, asked.attribute, "K2")
        return Method(attribute, bound("skill", challenge.terms.skill, asked.skill, "K2"), asked.approach)

    def judges_each_roll(self, standing: Standing) -> bool:
        """Whether the next roll is made against the ND. K3: a tie-break is not."""
        return self.has_nd and not standing.tiers

    def nd_is_fixed(self, challenge: Challenge) -> bool:
        """K4."""
        return self.same_nd_for_all and challenge.standing != challenge.terms.standing

    def check_cards(self, count: int) -> None:
        """Refuse a play of this many cards. Most kinds take any number."""
        return

    @abstractmethod
    def advance(
        self, table: Table, challenge: Challenge, standing: Standing, who: str, rolls: Rolls
    ) -> Progress:
        """Where `standing` leads once `who` has contributed.

        `rolls` has each participant's latest roll, and none for one who abstained. This reads the challenge's
        terms but never its progress, so that the odds can ask about standings that have not come about.
        """

    def count(self, table: Table, challenge: Challenge, who: str) -> Events:
        """The events that follow a counted roll or an abstention."""
        standing, outcome, winner = self.advance(table, challenge, challenge.standing, who, challenge.latest)
        yield Progressed(
            challenge.id, standing if outcome is None else replace(standing, waiting=(), tiers=())
        )
        if outcome is not None:
            yield Ended(challenge.id, outcome, winner)

    def given_up(self, challenge: Challenge) -> str:
        """K5: how it ends when it is abandoned."""
        return "abandoned"


def only(field: str, fixed: str | None, asked: str | None, rule: str) -> str | None:
    """The fixed attribute or skill, refusing any other. If it is None, the roll uses none."""
    if asked is None or (fixed is not None and name_key(asked) == name_key(fixed)):
        return fixed
    raise Refused(
        f"no-{field}-allowed" if fixed is None else f"fixed-{field}", fixed=fixed, name=asked, rule=rule
    )


def bound(field: str, fixed: str | None, asked: str | None, rule: str) -> str | None:
    """As `only`, but where nothing is fixed the choice is free."""
    return asked if fixed is None else only(field, fixed, asked, rule)


def heard_from(standing: Standing, who: str) -> Standing:
    return replace(standing, waiting=tuple(other for other in standing.waiting if other != who))


def tallied(standing: Standing, *, success: bool) -> Standing:
    return replace(
        standing, successes=standing.successes + success, failures=standing.failures + (not success)
    )


def succeeded(roll: RollEvent) -> bool:
    return in_clear(roll).outcome == "success"
