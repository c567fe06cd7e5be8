"""Which scene of a campaign is on the table, and which scenes a player may open.

The command line, Python and HTTP all ask here. The answer is kept in the campaign file, so that a backup or a
rename cannot leave a prepared scene open. A scene with no row goes on the table by being the newest.

A server marks its campaign by a read lock on the empty file `LOG.served`. SQLite takes the lock, because it
does so in the same way on every system, and the system lets go of it if the server dies.
"""

import sqlite3
from collections.abc import Generator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Literal

from ...events.disk import side_file
from ...events.errors import Broken, LogError, Newer
from ...events.store.connection import is_in_use
from ...events.store.log import Log, Stream
from ...events.store.source import Source
from ...text.messages import Catalogue
from ...text.names import name_key
from ..refusals import Malformed, Refused
from . import streams

_words = Catalogue("looking_back")


@contextmanager
def serving(campaign: Path) -> Generator[None]:
    """Mark a campaign as served for the length of the block."""
    with ExitStack() as stack:
        stack.callback(_tidy_up, campaign)
        with suppress(sqlite3.Error):  # Where this file cannot be made, no scene can be started either.
            mark = sqlite3.connect(_mark(campaign), isolation_level=None, check_same_thread=False)
            stack.enter_context(closing(mark)).executescript("BEGIN; SELECT * FROM sqlite_master")
        yield


def is_served(campaign: Path) -> bool:
    return _mark(campaign).exists() and is_in_use(_mark(campaign))


def _tidy_up(campaign: Path) -> None:
    with suppress(OSError, LogError):
        if not is_served(campaign):  # A second server may still hold it.
            _mark(campaign).unlink()


def _mark(campaign: Path) -> Path:
    return side_file(campaign, ".served")


_TABLE = """CREATE TABLE IF NOT EXISTS stage (
    scene INTEGER PRIMARY KEY REFERENCES scenes (id),
    status TEXT NOT NULL CHECK (status IN ('unseen', 'aside', 'live')),
    newest INTEGER
) STRICT"""
"""An `unseen` scene is prepared or retired. One that is `aside` was imported, or has left the table.
`newest` is the campaign's newest scene at the time when this one was last put on the table."""

_SHARED = "CREATE TABLE IF NOT EXISTS shared (scene INTEGER PRIMARY KEY REFERENCES scenes (id)) STRICT"
"""The scenes that the game master has opened to the players who had no character in them."""

_ON_THE_TABLE = """SELECT name FROM scenes WHERE id = coalesce(
    (SELECT max(id) FROM scenes WHERE id NOT IN (SELECT scene FROM stage)
        AND id > coalesce((SELECT newest FROM stage WHERE status = 'live'), 0)),
    (SELECT scene FROM stage WHERE status = 'live'),
    (SELECT max(scene) FROM stage WHERE status = 'aside'))"""
_LATEST = """SELECT name FROM scenes WHERE id NOT IN (SELECT scene FROM stage WHERE status = 'unseen')
    ORDER BY id DESC LIMIT 1"""


class Staging:
    """The table is looked up once, so make a new one for each question or request."""

    def __init__(self, log: Log) -> None:
        self._log, self._database = log, log.database

    @property
    def live(self) -> str | None:
        """The name of the scene on the table. Until there is a table, the latest that is not prepared."""
        with self._database.lock:  # Before Python 3.12 `cached_property` has a lock, which must come second.
            return self._live

    @cached_property
    def _live(self) -> str | None:
        newest = self._log.latest()
        if newest is None or not self._exists():
            return newest and newest.name
        chosen, latest = self._name(_ON_THE_TABLE), self._name(_LATEST)
        if chosen == latest or self._database.run("SELECT 1 FROM stage WHERE status = 'live'"):
            return chosen
        return chosen if self._is_served else latest

    @property
    def is_busy(self) -> bool:
        """True while a scene is on a table that is being served, so a new one must not take its place."""
        return self._is_served and self.live is not None

    @property
    def _is_served(self) -> bool:
        return self._database.path is not None and is_served(self._database.path)

    def is_unseen(self, stream: Stream) -> bool:
        """True for a scene that is the game master's alone, because it is prepared or retired."""
        sql = "SELECT 1 FROM stage WHERE scene = ? AND status = 'unseen'"
        return self._exists() and bool(self._database.run(sql, (stream.number,)))

    def is_shared(self, stream: Stream) -> bool:
        """True for a scene that is open to every player, whether or not it is on the table."""
        sql = "SELECT 1 FROM shared WHERE scene = ?"
        marked = self._exists("shared") and bool(self._database.run(sql, (stream.number,)))
        return marked and not self.is_unseen(stream)

    def share(self, stream: Stream, shared: bool) -> None:
        """Open a scene to every player, or take that back. A prepared scene or a player's copy is refused."""
        with self._database:
            if self.is_unseen(stream) or stream.viewer is not None:
                raise Refused(_words("cannot-share", scene=stream.name))
            self._database.run(_SHARED)
            sql = (
                "INSERT OR IGNORE INTO shared VALUES (?)" if shared else "DELETE FROM shared WHERE scene = ?"
            )
            self._database.run(sql, (stream.number,))

    def find(self, name: str | None = None, player: str | None = None) -> Stream:
        """The scene with this name or title, or else the one on the table.

        To a player, a scene that they may not open looks like one that is not there.
        """
        if player is None:
            return streams.find(self._log, self.live if name is None else name)
        name_meant = self.live if name is None else name
        found = None if name_meant is None else streams.called(self._log, name_meant)
        if found is None or not self.may_open(player, found):
            raise not_open(name, player)
        return found

    def open_to(self, player: str | None) -> list[Stream]:
        """The scenes that a player may open, or all that are listed, oldest first."""
        listed = [one for one in self._log.streams() if player is None or self.may_open(player, one)]
        for stream in listed:
            stream.place = f"{stream.place}, {stream.name}"  # Among many, an error must say whose it is.
        return listed

    def may_open(self, player: str, stream: Stream) -> bool:
        """A player may open the scene on the table, a shared one, and those in which they had a character."""
        if stream.viewer is not None and name_key(stream.viewer) != name_key(player):
            return False  # Another player's copy has that player's secrets.
        if stream.name == self.live or self.is_shared(stream):
            return True
        with suppress(Broken, Newer):  # A damaged sheet proves nothing, and must not bar the other scenes.
            return not self.is_unseen(stream) and name_key(player) in map(
                name_key, streams.players_of(stream)
            )
        return False

    def brought_back(self, since: Stream) -> list[Stream]:
        """The older scenes that were put on the table after this one was started."""
        sql = "SELECT name FROM stage JOIN scenes ON id = scene WHERE newest >= ? AND scene < ?"
        rows = self._database.run(sql, (since.number, since.number)) if self._exists() else []
        return [streams.find(self._log, name) for (name,) in rows]

    def put_on_table(self, stream: Stream) -> None:
        """Show a scene to the players, until another is put there or started."""
        with self._database:
            self._database.run(_TABLE)
            self._database.run("UPDATE stage SET status = 'aside' WHERE status = 'live'")
            sql = "INSERT OR REPLACE INTO stage VALUES (?, 'live', (SELECT max(id) FROM scenes))"
            self._database.run(sql, (stream.number,))

    def hold_back(self, name: str, status: Literal["unseen", "aside"] = "unseen") -> None:
        """Keep a new scene off the table, from within the batch that starts it."""
        with self._database:
            self._database.run(_TABLE)
            sql = "INSERT OR REPLACE INTO stage VALUES (?, ?, NULL)"
            self._database.run(sql, (streams.find(self._log, name).number, status))

    def retire(self, name: str, suffix: str = "old") -> str:
        """Keep a scene in the file but off every list, for the game master alone. Returns its new name."""
        with self._database:
            self.hold_back(name)
            return self._log.retire(streams.find(self._log, name), suffix)

    def _name(self, sql: str) -> str | None:
        return next((name for (name,) in self._database.run(sql)), None)

    def _exists(self, table: str = "stage") -> bool:
        return bool(self._database.run("SELECT 1 FROM sqlite_master WHERE name = ?", (table,)))


def is_prepared(source: Source) -> bool:
    """True for a scene that its campaign keeps from every player. An export or a player's view is not one."""
    return isinstance(source, Stream) and Staging(Log(source.database)).is_unseen(source)


def not_open(name: str | None, player: str) -> Malformed:
    """The refusal for a scene that a player may not open. With no name, it is about the table."""
    if name is None:
        return Malformed("no-table-for-player", player=player)
    return Malformed("scene-not-open", name=name[:200], player=player)
