"""Taking secret fields out of an event, behind salted commitments, and putting them back.

Sealed means withheld, not encrypted. The parts are stored beside the chained text, so a copy without
some of them still verifies.
"""

import secrets
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import msgspec

from ..base import Event, Seal, Value, locate_field
from ..errors import Broken, Newer
from .codec import UNREADABLE, decode, digest, encode, encode_bytes, is_unknown

Entry = tuple[int, str, str | None, str | None]
"""An event ready to append: its step, the JSON to chain, its sealed parts and its label."""

Audience = tuple[tuple[str, ...], str | None, int | None]
"""Who may open a seal: its `players`, and the character and the challenge whose reveal opens it."""


class Secret(NamedTuple):
    """Fields to withhold, with the audience of a `Seal`. `command.nd` names a field of a command."""

    fields: tuple[str, ...]
    players: tuple[str, ...] = ()
    who: str | None = None
    challenge: int | None = None

    @property
    def audience(self) -> Audience:
        return self.players, self.who, self.challenge

    def restated(self) -> "Secret":
        """The secret as it applies to an event that is wrapped in a `Restated`."""
        return self._replace(fields=tuple(f"event.{field}" for field in self.fields))


class _Part(Value, frozen=True):
    salt: str
    fields: dict[str, Any]


_decode_parts = msgspec.json.Decoder(list[_Part | None]).decode
_decode_table = msgspec.json.Decoder(dict[str, Any]).decode


def split(event: Event, hidden: Sequence[Secret]) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """An event's public fields, and those of each secret."""
    public = _decode_table(encode(event))
    parts: list[dict[str, Any]] = []
    for secret in hidden:
        located = ((field, *locate_field(public, field)) for field in secret.fields)
        parts.append({field: holder.pop(key) for field, holder, key in located if key in holder})
    return public, parts


def public_side(event: Event, hidden: Sequence[Secret] = ()) -> tuple[dict[str, Any], list[Audience]]:
    """What a reader who can open nothing sees of an event: its public fields, and whom its seals are for."""
    public, _ = split(event, hidden)
    public.pop("seals", None)
    return public, [(one.players, one.who, one.challenge) for one in (*event.seals, *hidden)]


def seal(step: int, event: Event, hidden: Sequence[Secret] = ()) -> Entry:
    """Make an event ready to append, with each of its secrets taken out into a sealed part."""
    if not hidden:
        return step, encode(event), None, event.label()
    public, fields = split(event, hidden)
    parts = [_Part(secrets.token_hex(16), part) for part in fields]
    public["seals"] = [
        Seal(digest(encode(part)), secret.players, secret.who, secret.challenge)
        for secret, part in zip(hidden, parts, strict=True)
    ]
    return step, encode(public), encode(parts), event.label()


def seal_step(step: int, events: Iterable[Event], hidden: Iterable[Sequence[Secret]]) -> list[Entry]:
    """Make a step's events ready to append. `hidden` has the secrets of each event."""
    return [
        seal(step, event, some) if some else (step, encode_bytes(event).decode(), None, event.label())
        for event, some in zip(events, hidden, strict=True)
    ]


def unseal(body: str, sealed: str | None, *, place: str, step: int) -> Event:
    """The event, with each sealed part that is present checked and put back."""
    event = _decode_event(body, place, step)
    if sealed is None:
        return event
    try:
        whole = _rejoin(_decode_table(body), event.seals, _decode_parts(sealed))
    except (*UNREADABLE, KeyError, TypeError):
        raise Broken("wrong-secret", place=place, step=step) from None
    return _decode_event(whole, place, step)


def _decode_event(text: str, place: str, step: int) -> Event:
    try:
        return decode(text)
    except UNREADABLE as error:
        if is_unknown(error):
            raise Newer("newer-event", place=place, step=step, cause=error) from None
        raise Broken("unreadable-event", place=place, step=step, cause=error) from None


def _rejoin(table: dict[str, Any], seals: Sequence[Seal], parts: Sequence[_Part | None]) -> str:
    unopened: list[Seal] = []
    table["seals"] = unopened
    for stored, part in zip(seals, parts, strict=True):
        if part is None:
            unopened.append(stored)
            continue
        if digest(encode(part)) != stored.hash:
            raise ValueError("not the part that was committed to")
        for field, value in part.fields.items():
            holder, key = locate_field(table, field)
            if key in holder:  # That would let one event say different things to different readers.
                raise ValueError("a part overwrites a public field")
            holder[key] = value
    return encode(table)


def keep_parts(body: str, sealed: str, allowed: Callable[[Seal], bool]) -> str | None:
    """The sealed parts, less those that are not allowed."""
    try:
        seals = decode(body).seals
    except UNREADABLE:  # Nobody can tell whom it is for. Reading the event says why.
        return None
    pairs = zip(seals, _decode_parts(sealed), strict=True)
    parts = [part if allowed(stored) else None for stored, part in pairs]
    return encode(parts) if any(parts) else None
