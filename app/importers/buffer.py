"""The buffer in which messages wait between reading and storing.

A log is not in time order, and its later entries replace or delete earlier ones, so all of it must be read
first. The buffer is a temporary SQLite file, which keeps memory the same however long the log is.
"""

import os
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import IO, Any, Literal, NamedTuple

import msgspec

from ...scenes.importing import ChatMessage
from ...text import Message, name_key
from .common import BadEntry
from .repeats import RepeatFinder, RollLink

Progress = Callable[[Literal["reading", "storing"], int, int], None]
"""A callback that takes the stage, how much of it is done, and how much there is."""

MOST_LISTED = 1000
_MOST_IN_A_NAME = 200
_MOST_IN_A_TEXT = 10_000
_MOST_CAUSES = 5
_REPORT_EVERY = 500

_PUT = """INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE
          SET (version, at, message, faults, links)
            = (excluded.version, excluded.at, excluded.message, excluded.faults, excluded.links)
          WHERE excluded.version >= version"""

_decode = msgspec.json.Decoder(ChatMessage).decode
_encode = msgspec.json.Encoder().encode


class Skipped(NamedTuple):
    """An entry that could not be read, in whole or in part."""

    place: str
    cause: str


class MessageBuffer:
    """The messages that have been read from a log, and what could not be read."""

    def __init__(self, size: int, names: Mapping[str, str], progress: Progress | None) -> None:
        self.names = dict(names)
        """The names of players whom the log knows only by an id."""
        self.players: dict[str, dict[str, None]] = {}
        """The characters that each player spoke as. Reading `messages` fills it."""
        self.skipped: list[Skipped] = []
        self.unreadable = 0
        self.first_skipped: tuple[Message | str, BadEntry] | None = None
        self.notes: list[Message] = []
        """The assumptions that were made about the source as a whole."""
        self.unused_columns: list[str] = []
        self.public_names: set[str] | None = None
        """The keys of the names that are public, in a source where speakers stand in for players."""
        self.size = size
        """The number of bytes that there are to read."""
        self._progress, self._calls = progress, 0
        self._read: dict[str, int] = {}
        self._may_repeat = False
        self._database = sqlite3.connect("")  # With no name, it is private and goes when it is closed.
        self._database.execute("CREATE TABLE entries (id TEXT UNIQUE, version, at, message, faults, links)")

    def close(self) -> None:
        self._database.close()

    def __len__(self) -> int:
        return self._database.execute("SELECT count(message) FROM entries").fetchone()[0]

    def put(
        self,
        message: ChatMessage,
        place: Message,
        faults: Sequence[BadEntry] = (),
        version: int = 0,
        links: Sequence[RollLink] = (),
    ) -> None:
        """Add a message, replacing any with its id and no higher version. Faults count only if it stays.

        `links` has one for each roll, where the source can tie a roll to those of other messages.
        """
        message.who = message.who and _cut(message.who, _MOST_IN_A_NAME)
        full_text = "" if message.full_text == message.text else message.full_text
        message.text, message.full_text = _cut(message.text), _cut(full_text)
        if self.public_names is not None and message.readers is None:
            self.public_names.add(name_key(message.player or ""))
        fault = _encode(Skipped(str(place), _causes(faults))) if faults else None
        self._may_repeat = self._may_repeat or any(link.cites or link.credits for link in links)
        linked = _encode(links) if links else None
        self._database.execute(_PUT, (message.id, version, message.at, _encode(message), fault, linked))

    def delete(self, message: str, version: int = 0) -> None:
        self._database.execute(_PUT, (message, version, None, None, None, None))

    def skip(self, place: Message | str, cause: BadEntry) -> None:
        self.first_skipped = self.first_skipped or (place, cause)
        self._report(Skipped(str(place), cause.localised()))

    def report_progress(self, file: IO[Any]) -> None:
        """Report progress through the file that is being read. Call this for each entry."""
        self._calls += 1
        if self._progress is not None and self._calls % _REPORT_EVERY == 0:
            self._read[file.name] = os.lseek(file.fileno(), 0, os.SEEK_CUR)
            self._progress("reading", sum(self._read.values()), self.size)

    def messages(self) -> Iterator[ChatMessage]:
        """The live messages, oldest first, without the rolls that they repeat from each other."""
        if self._may_repeat:
            RepeatFinder(self._database).remove()
        sql = "SELECT message, faults FROM entries WHERE message IS NOT NULL ORDER BY at, rowid"
        total = len(self)
        for done, (stored, fault) in enumerate(self._database.execute(sql), 1):
            if fault is not None:
                self._report(msgspec.json.decode(fault, type=Skipped))
            if self._progress is not None and done % _REPORT_EVERY == 0:
                self._progress("storing", done, total)
            yield self._named(_decode(stored))

    def _named(self, message: ChatMessage) -> ChatMessage:
        if message.readers is not None and self._is_secret_name(player := message.player):
            message.player, message.readers = None, tuple(one for one in message.readers if one != player)
        if message.player is not None:
            message.player = self._name(message.player)
            self.players.setdefault(message.player, {})[message.who or message.player] = None
        if message.readers:
            message.readers = tuple(dict.fromkeys(map(self._name, message.readers)))
        return message

    def _is_secret_name(self, player: str | None) -> bool:
        known = self.public_names
        return known is not None and player not in self.names and name_key(player or "") not in known

    def _name(self, player: str) -> str:
        return _cut(self.names.get(player, player), _MOST_IN_A_NAME)

    def _report(self, skipped: Skipped) -> None:
        self.unreadable += 1
        if len(self.skipped) < MOST_LISTED:
            self.skipped.append(skipped)


def _causes(faults: Sequence[BadEntry]) -> str:
    return "; ".join(islice(dict.fromkeys(fault.localised() for fault in faults), _MOST_CAUSES))


def _cut(text: str, most: int = _MOST_IN_A_TEXT) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"
