"""Every face that a scene's dice showed, whether or not it went on to count."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ...events import Joined, Played, Rerolled, RolledElsewhere, RollEvent
from ...events.store.seals import unseal
from ...events.store.source import Source


class Throw(NamedTuple):
    event: RollEvent | Rerolled
    player: str | None
    """The player who rolled, or None for the game master."""
    hash: str
    """The event's chain hash, which is the same in every copy of its scene."""

    @property
    def withheld(self) -> bool:
        return bool(self.event.seals) and not self.event.faces


def throws(source: Source) -> Iterator[Throw]:
    """Every roll and reroll in a scene's log. Voids are ignored on purpose: the faces still came up."""
    players: dict[str | None, str | None] = {}
    for step, body, link, sealed in source.checked_records():
        match event := unseal(body, sealed, place=source.place, step=step):
            case Joined():
                players[event.who] = event.player
            case RolledElsewhere():
                yield Throw(event, event.player, link)
            case RollEvent() | Rerolled() if not isinstance(event, Played):
                yield Throw(event, players.get(event.who), link)
            case _:
                pass


@dataclass
class FaceTally:
    """A count of rolls and faces. Only faces that came up are held, so a die's size costs nothing."""

    rolls: int = 0
    """The rolls that show at least one face of a numbered die. A reroll adds faces, but no roll."""
    secret_rolls: int = 0
    faces: defaultdict[int, Counter[int]] = field(default_factory=lambda: defaultdict(Counter))
    """How often each face came up, by number of sides."""

    def add(self, event: RollEvent | Rerolled) -> None:
        for sides, face in zip(event.dice, event.faces, strict=False):
            if 1 <= face <= sides:  # No rule vouches for the faces in someone's export of an imported scene.
                self.faces[sides][face] += 1
        if event.faces and isinstance(event, RollEvent):
            self.rolls += 1
            self.secret_rolls += event.secret
