"""Events for wholly hidden characters, who are *offstage* until they act or are revealed (P11)."""

from .base import Event
from .characters import (
    Changed,
    Cleared,
    ConditionStarted,
    Edited,
    GotUp,
    Joined,
    Left,
    Rested,
    Unaffected,
    WentDown,
)
from .consequences import AutoSet, Retained

OffstageFact = (
    Joined
    | Edited
    | Left
    | Changed
    | Rested
    | WentDown
    | GotUp
    | ConditionStarted
    | Cleared
    | AutoSet
    | Retained
    | Unaffected
)
"""All that can happen to a character who is offstage."""


class Offstage(Event, frozen=True):
    """Something happened to a character who is offstage. The whole `fact` is sealed, under their alias."""

    fact: OffstageFact | None = None


class Entered(Event, frozen=True):
    """A character is no longer offstage. The next events bring them in as they are, with a hidden sheet."""

    who: str


def unwrapped(event: Event) -> Event:
    """What happened offstage, if the reader may know it, and otherwise the event itself."""
    return event.fact or event if type(event) is Offstage else event
