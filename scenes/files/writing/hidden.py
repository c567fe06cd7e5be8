"""Saying what a player's copy lacks, without saying what it holds."""

from collections.abc import Iterable

from ....events import (
    CardsMoved,
    Changed,
    Event,
    Harmed,
    Joined,
    KeyUsed,
    Noted,
    Offstage,
    Opened,
    Patched,
    Raised,
    Restated,
    RollEvent,
    Shuffled,
    Used,
)
from ....text.messages import Message
from ...storage.supplies import words

_MOST_NAMED = 4


def what_is_hidden(events: Iterable[Event]) -> str | None:
    """The secrets of these events that the reader cannot see, in words. None if there are none."""
    sealed = [one.fact if isinstance(one, Restated) else one for one in events if one.seals]
    sealed = [one for one in sealed if not isinstance(one, KeyUsed | Patched)]
    named = dict.fromkeys(str(secret) for one in sealed if (secret := _secret_of(one)) is not None)
    if not named:
        return str(words("hidden.details")) if sealed else None
    return ", ".join(list(named)[:_MOST_NAMED])


def _secret_of(event: Event) -> Message | None:
    match event:
        case RollEvent(withheld=True):
            return words("hidden.roll")
        case RollEvent(veiled_from_reader=True) | Joined() | Harmed() | Changed() | Used(who=str()):
            return words("hidden.sheet", who=event.who)
        case RollEvent(target=str(who), hidden=True):
            return words("hidden.sheet", who=who)
        case RollEvent(challenge=str(name), hidden=True) | Opened(challenge=name) | Raised(challenge=name):
            return words("hidden.nd-of", challenge=name)
        case RollEvent(hidden=True):
            return words("hidden.nd")
        case Noted():
            return words("hidden.note")
        case Shuffled():
            return words("hidden.deck")
        case CardsMoved():
            return words("hidden.cards", who=event.who)
        case Offstage():
            return words("hidden.offstage")
        case _:
            return None
