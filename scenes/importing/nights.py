"""Chat messages from other programs, and writing one game night of them as a scene."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from ...events import Event, Joined, Posted, RolledElsewhere, SceneStarted, StepTaken
from ...events.store.log import Log, Stream
from ...events.store.seals import Entry, Secret, seal
from ..storage.staging import Staging

IMPORTED = "imported"
"""The name that an imported scene has in place of that of its rules."""

_PAGE = 500
_WORKINGS = ("formula", "dice", "faces", "dropped", "uncounted")
_RESULT = (*_WORKINGS, "total", "decimal")

_Audiences = dict[str, tuple[str, ...] | None]
"""For some fields of an event, the players who may see each. None is everyone."""


class ChatMessage(Struct, array_like=True, gc=False):
    """One entry of another program's log, whatever its format."""

    id: str
    """A public id that is the same in every copy of the log, led by the source: `foundry:9dKq2…`."""
    at: int | None
    """Milliseconds since 1970, if the source says."""
    who: str | None
    player: str | None
    text: str = ""
    rolls: tuple[RolledElsewhere, ...] = ()
    """The rolls, with only their dice, total and secrecy. What they hide is for the game master alone."""
    readers: tuple[str, ...] | None = None
    """The players who may see the message, besides the game master. None is everyone."""
    full_text: str = ""
    """The text as the game master sees it, if that may be more."""
    formerly: tuple[str, ...] = ()
    """The ids that scenelog 1.0 may have given the message, where the source has none."""
    copies: tuple[RolledElsewhere, ...] = ()
    """The copies that were left out of `rolls`, as they repeat a roll of this message or of another."""


def as_secret_as(roll: RolledElsewhere, copy: RolledElsewhere) -> RolledElsewhere:
    """Hide of a roll whatever a copy of it hides. Nothing that was hidden is ever shown."""
    return replace(roll, secret=roll.secret or copy.secret, veiled=roll.veiled or copy.veiled)


def face_counts(*rolls: RolledElsewhere) -> Counter[tuple[int, int]]:
    """How often each pair of sides and face occurs in some rolls."""
    return Counter(face for roll in rolls for face in zip(roll.dice, roll.faces, strict=False))


class NightWriter:
    """Appends messages to one scene, a page of events at a time."""

    def __init__(self, stream: Stream) -> None:
        self.stream, self.extended = stream, False
        self._head = stream.head()
        self._step = self._head.step
        self._page: list[Entry] = []
        sheets = [event for _, event in stream.labelled("player") if isinstance(event, Joined)]
        self._cast = {(sheet.who, sheet.player) for sheet in sheets}
        self._players = {sheet.player for sheet in sheets}

    def add(self, message: ChatMessage, at: int, players: Iterable[str | None] = ()) -> list[RolledElsewhere]:
        """Store a message as a step, and return its rolls. `players` join too, if they have not yet."""
        self._step, self.extended = self._step + 1, True
        who, player, readers = message.who or message.player, message.player, message.readers
        self._put(StepTaken(self._step, at, {"do": "import", "message": message.id}))
        nameless = readers is not None and who != player and (who, player) not in self._cast
        if who is not None and not nameless and (who, player) not in self._cast:
            self._join(who, player)
        for one in (player, *(readers or ()), *players):
            if one is not None and one not in self._players:  # So that they can ask for their view.
                self._join(one, one)
        speaker: _Audiences = {"who": readers} if nameless else {}
        full_text = message.full_text if message.full_text not in ("", message.text) else None
        if message.text or full_text or not message.rolls:
            posted = Posted(message.id, who, player, readers is not None, message.text, full_text)
            self._put(posted, speaker | {"text": readers, "full_text": () if full_text else None})
        rolls: list[RolledElsewhere] = []
        for roll in message.rolls:
            secret = roll.secret or readers is not None
            rolls.append(replace(roll, who=who, player=player, secret=secret, message=message.id))
            self._put(rolls[-1], speaker | _audiences(roll, readers) if secret or roll.veiled else None)
        if len(self._page) >= _PAGE:
            self.flush()
        return rolls

    def flush(self) -> None:
        self._head = self.stream.append(self._head, self._page)
        self._page.clear()

    def _join(self, who: str, player: str | None) -> None:
        self._cast.add((who, player))
        self._players.add(player)
        self._put(Joined(who, player))

    def _put(self, event: Event, audiences: _Audiences | None = None) -> None:
        fields = defaultdict[tuple[str, ...], tuple[str, ...]](tuple)
        for name, readers in (audiences or {}).items():
            if readers is not None:
                fields[readers] += (name,)
        self._page.append(seal(self._step, event, [Secret(names, who) for who, names in fields.items()]))


def start_night(log: Log, name: str, title: str, at: int) -> NightWriter:
    """Start a new imported scene, which is kept off the table."""
    started = SceneStarted(secrets.token_hex(16), at, title, IMPORTED, 1)
    stream = log.add(name, started.uid, title)
    stream.append(stream.head(), [seal(0, started)])
    Staging(log).hold_back(stream.name, "aside")
    return NightWriter(stream)


def _audiences(roll: RolledElsewhere, readers: tuple[str, ...] | None) -> _Audiences:
    for_game_master = _RESULT if roll.secret else _WORKINGS if roll.veiled else ()
    return {name: () if name in for_game_master else readers for name in _RESULT}
