"""Events for challenges of every kind."""

from typing import Any

from ..text.names import name_key
from .base import Event, Value


class Standing(Value, frozen=True):
    """Where a challenge stands. Each kind uses the tracks that it needs."""

    waiting: tuple[str, ...] = ()
    successes: int = 0
    failures: int = 0
    balance: int | None = None
    elapsed: int | None = None
    total: int | None = None
    tiers: tuple[tuple[str, ...], ...] = ()
    """The contenders in a tie-break, best first. Those who are tied share a tier."""
    extra: dict[str, Any] | None = None
    """The fields that a kind adds for itself."""


NAMED_SETTINGS = (
    *("ranked", "form", "successes", "failures", "reuse", "tolerated"),
    *("interval", "deadline", "unit", "actions", "rounds"),
)
"""The settings that format 1 made fields of `Opened`. They stay there, and every other goes in `extra`."""


class Opened(Event, frozen=True):
    """A challenge was set, on these terms."""

    challenge: str
    kind: str
    who: tuple[str, ...]
    standing: Standing
    nd: int | None = None
    hidden: bool = False
    attribute: str | None = None
    skill: str | None = None
    technical: bool = False
    helpers: int | None = None
    stakes: str | None = None
    retry_of: str | None = None
    reason: str | None = None
    ranked: bool = False
    form: str | None = None
    successes: int | None = None
    failures: int | None = None
    reuse: bool = False
    tolerated: int | None = None
    interval: int | None = None
    deadline: int | None = None
    unit: str | None = None
    actions: int | None = None
    rounds: int | None = None
    stakes_by: tuple[tuple[str, str], ...] = ()
    """The stakes of each outcome."""
    extra: dict[str, Any] | None = None

    @property
    def settings(self) -> dict[str, Any]:
        """The settings that belong to the challenge's kind, by name."""
        named = ((name, getattr(self, name)) for name in NAMED_SETTINGS)
        given = {name: value for name, value in named if value is not None and value is not False}
        return given | (self.extra or {})

    def label(self) -> str | None:
        return challenge_label(self.challenge)


def challenge_label(challenge: str) -> str:
    return f"challenge:{name_key(challenge)}"


class Abstained(Event, frozen=True):
    challenge: str
    who: str
    reason: str | None = None


class Progressed(Event, frozen=True):
    """A contribution was counted. The event is public even when the roll is secret."""

    challenge: str
    standing: Standing


class Ticked(Event, frozen=True):
    """The game master moved a clock `by` some segments, with no roll."""

    challenge: str
    by: int
    reason: str | None = None


class Raised(Event, frozen=True):
    """The ND changed by `by`, to `nd`."""

    challenge: str
    hidden: bool = False
    by: int | None = None
    nd: int | None = None
    reason: str | None = None


class Ended(Event, frozen=True):
    challenge: str
    outcome: str
    winner: str | None = None


class Ruled(Event, frozen=True):
    """The game master set the outcome, in place of `overrules` if the challenge had ended."""

    challenge: str
    outcome: str
    reason: str
    winner: str | None = None
    overrules: str | None = None


class HelpLapsed(Event, frozen=True):
    """The helper's turn came before their tries in this challenge were used."""

    challenge: str
    who: str
