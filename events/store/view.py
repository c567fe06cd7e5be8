"""The one boundary at which secrets are removed. Every output for a player reads through it."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from ...text.names import name_key
from ..base import Event, Seal
from ..errors import Broken, Newer
from ..reveals import Reveals, subjects_of
from ..scene import Revealed
from .codec import UNREADABLE
from .seals import keep_parts
from .source import Head, Record, Source

NOBODY = ""
"""The name of a player who has been told no secret. No real player has it."""


def may_see(player: str, reveals: Reveals, step: int, seal: Seal) -> bool:
    """True if a player may see a secret that was sealed at `step`."""
    addressed = name_key(player) in map(name_key, seal.players)
    return addressed or reveals.opened(step, seal.who, seal.challenge)


def reveals_in(source: Source, to: int | None = None, *, after: int = 0) -> Reveals:
    """The reveals through step `to`. A later one does not count, so a rewind shows what was known then."""
    reveals = Reveals()
    with suppress(Broken, Newer):  # Reading the records stops at the same spot, and reports it.
        for step, event in source.labelled("reveal", after=after):
            if isinstance(event, Revealed) and (to is None or step <= to):
                reveals.latest |= dict.fromkeys(subjects_of(event), step)
    return reveals


def record_seen_by(player: str, reveals: Reveals, record: Record, place: str) -> Record:
    step, body, link, sealed = record
    if sealed is None:
        return record
    try:
        return step, body, link, keep_parts(body, sealed, partial(may_see, player, reveals, step))
    except UNREADABLE:
        raise Broken("wrong-secret", place=place, step=step) from None


class PlayerView(Source):
    """A scene without the sealed parts that one player may not see."""

    def __init__(self, whole: Source, player: str) -> None:
        self.whole, self._player = whole, player
        self.name, self.place, self.viewer = whole.name, whole.place, player

    def head(self) -> Head:
        return self.whole.head()

    def head_before(self, step: int) -> Head:
        return self.whole.head_before(step)

    def events_in_format(self, version: int) -> int:
        return self.whole.events_in_format(version)

    def may_grow(self) -> bool:
        return self.whole.may_grow()

    def records(self, to: int | None = None, *, after: int = 0) -> Iterator[Record]:
        reveals = reveals_in(self.whole, to, after=after)  # A reveal opens only what came before it.
        for record in self.whole.records(to, after=after):
            yield record_seen_by(self._player, reveals, record, self.place)

    def labelled(self, label: str, *, after: int = 0) -> Iterator[tuple[int, Event]]:
        return self.whole.labelled(label, after=after)
