"""The hash chain that ties each event to all before it."""

from collections.abc import Iterable, Iterator
from hashlib import sha256
from typing import NamedTuple

from ..errors import Broken

Record = tuple[int, str, str, str | None]
"""A stored event: its step, its JSON, its chain hash and its sealed parts. It is a bare tuple for speed."""


class Head(NamedTuple):
    """The end of a scene's chain."""

    position: int
    step: int
    hash: str


EMPTY = Head(0, -1, "0" * 64)


def digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()


def checked(records: Iterable[Record], place: str, after: Head = EMPTY) -> Iterator[Record]:
    """Pass records on for as long as each follows from the one before."""
    last_step, previous = max(after.step, 0), after.hash
    for record in records:
        step, body, link, _ = record
        if digest(previous + body) != link:
            # A record that was moved here brings a step number from elsewhere.
            raise Broken("broken-chain", place=place, step=max(last_step, min(step, last_step + 1)))
        last_step, previous = step, link
        yield record
