"""Events about the scene itself: its steps, keys and secrets."""

from collections.abc import Sequence
from typing import Any

from .base import Event

LAST_MOMENT = 253_402_300_799_000
"""The end of the year 9999, in milliseconds: the latest time that has a date."""


def request_label(request: str) -> str:
    return f"request:{request}"


class SceneStarted(Event, frozen=True):
    """The first event, which opens step 0."""

    uid: str
    at: int
    title: str
    rules: str
    rules_version: int
    options: tuple[tuple[str, str | bool | int], ...] = ()
    algorithm: str | None = None
    commitment: str | None = None
    """The hash of the first dice key."""
    seeded: bool = False
    common_version: int = 1
    """The version of the rules that all games share. `rules_version` is that of the game's own."""
    game: str | None = None
    """The whole game as JSON, if it came from a file. The scene then needs nothing else to play on (G1)."""


class StepTaken(Event, frozen=True):
    """The first event of every later step, with its command. `at` is in milliseconds since 1970."""

    step: int
    at: int
    command: dict[str, Any]
    request: str | None = None
    sender: str | None = None
    forked: bool = False
    """True if a copy of the scene leaves the real one here, to try something else."""

    def label(self) -> str | None:
        return None if self.request is None else request_label(self.request)


def sender_of(step: Sequence[Event]) -> str | None:
    """The player who asked for the step that has these events. None stands for the game master."""
    return step[0].sender if isinstance(step[0], StepTaken) else None


class Noted(Event, frozen=True):
    who: str | None = None
    secret: bool = False
    text: str | None = None
    to: tuple[str, ...] = ()
    """Other characters whose players may read a secret note."""


class Voided(Event, frozen=True):
    """`step` was taken back. Its events stay in the log."""

    step: int
    reason: str


class Revealed(Event, frozen=True):
    """Earlier secrets are now public: a character's, a challenge's or, naming neither, all."""

    who: str | None = None
    challenge: str | None = None
    opened: int | None = None
    """The step that opened `challenge`."""
    alias: str | None = None
    """What the seals called `who` while they were offstage."""

    def label(self) -> str | None:
        return "reveal"


class Closed(Event, frozen=True):
    """The scene is over."""


class Reopened(Event, frozen=True):
    reason: str


class KeyUsed(Event, frozen=True):
    """The last event of a step that drew from a key. It gives that key, and the commitment to the next."""

    commitment: str
    key: str | None = None
    nonce: str | None = None
    seen: str | None = None
    """The start of the chain hash that the nonce's sender had seen."""


class Rekeyed(Event, frozen=True):
    """The committed key was given up for a new one."""

    commitment: str
    reason: str
