"""`LOG.index`: an FTS5 index beside a campaign, which only a search reads or writes.

It is a cache. It holds the words of secrets, so only its owner may read it, and it is wiped as soon as it
tells of an event that the campaign does not have.
"""

import sqlite3
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeVar

from ...events.disk import side_file
from ...events.errors import LogError
from ...events.store.log import Log, Stream
from ...events.store.source import EMPTY, Head

T = TypeVar("T")

EVERYONE, GAME_MASTER = "", "GM"
"""Readers who are no player. A player goes by their `name_key`, which is never empty or in capitals."""

_APPLICATION_ID = int.from_bytes(b"SCIX")
_LAYOUT = 3
"""Change it with the tables or the tokens, and older indexes are made anew."""
_SECONDS_TO_WAIT = 30
_ENTRIES_AT_ONCE = 5000
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_TABLES = {
    "scenes": "TABLE scenes (scene, edition, viewer, position, step, hash, PRIMARY KEY (scene, edition))",
    "entries": "TABLE entries (id INTEGER PRIMARY KEY, scene, edition, step, reader)",
    "revisions": "TABLE revisions (scene, step, by, PRIMARY KEY (scene, step, by)) WITHOUT ROWID",
    "words": "VIRTUAL TABLE words USING fts5(tokens, content='', detail=none, columnsize=0, tokenize=ascii)",
}


class IndexEntry(NamedTuple):
    step: int
    reader: str
    tokens: str


class Revised(NamedTuple):
    """The step `by` voided or restated an earlier one."""

    step: int
    by: int


class _NotAnIndex(Exception):
    """The file at the index's path is some other database, which must be left alone."""


def with_index(log: Log, edition: str, work: Callable[["SearchIndex"], T]) -> T:
    """Do some work with one edition of a campaign's index. Each wording of the story has its own.

    A damaged index is made anew. Where none can be kept, one is made in memory for this search alone.
    """
    if (campaign := log.database.path) is not None:
        path = side_file(campaign, ".index")
        with suppress(OSError, sqlite3.Error, _NotAnIndex):
            try:
                return _work_in(path, log, edition, work)
            except sqlite3.Error as error:
                if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF not in _DAMAGE:
                    raise
            path.unlink()
            return _work_in(path, log, edition, work)
    try:
        return _work_in(None, log, edition, work)
    except sqlite3.Error as error:
        raise LogError("cannot-search", place=log.database.place, cause=error) from None


def _work_in(path: Path | None, log: Log, edition: str, work: Callable[["SearchIndex"], T]) -> T:
    if path is not None:
        with suppress(FileExistsError):
            path.touch(0o600, exist_ok=False)
    with closing(sqlite3.connect(path or ":memory:", _SECONDS_TO_WAIT, isolation_level=None)) as connection:
        index = SearchIndex(connection, log, edition)
        if path is not None and path.stat().st_mode & 0o077:
            path.chmod(0o600)
        return work(index)


class SearchIndex:
    def __init__(self, connection: sqlite3.Connection, log: Log, edition: str) -> None:
        self._sqlite, self._run, self._edition = connection, connection.execute, edition
        if not self._is_true_to(log):
            self._run("PRAGMA secure_delete = ON")
            with self._writing():
                if not self._is_true_to(log):  # Another search may have seen to it.
                    self._wipe()

    def _is_true_to(self, log: Log) -> bool:
        [(owner, layout, tables)] = self._run(
            """SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)
               FROM pragma_application_id, pragma_user_version"""
        )
        if owner != _APPLICATION_ID and tables:
            raise _NotAnIndex
        if layout != _LAYOUT:
            return False
        indexed = self._run("SELECT scene, viewer, position, step, hash FROM scenes").fetchall()
        streams = {stream.number: stream for stream in log.streams()}
        # A player's copy has the same hashes as the game master's, and fewer secrets.
        return all(
            (stream := streams.get(number)) and (stream.viewer, stream.head_at(head[0])) == (viewer, (*head,))
            for number, viewer, *head in indexed
        )

    def _wipe(self) -> None:
        for name, table in _TABLES.items():
            self._run(f"DROP TABLE IF EXISTS {name}")
            self._run(f"CREATE {table}")
        self._run(f"PRAGMA application_id = {_APPLICATION_ID}")
        self._run(f"PRAGMA user_version = {_LAYOUT}")

    @contextmanager
    def _writing(self) -> Generator[None]:
        self._run("BEGIN IMMEDIATE")
        with self._sqlite:
            yield

    def heads(self) -> dict[int, Head]:
        """How far it goes in each scene, by number."""
        rows = self._run("SELECT scene, position, step, hash FROM scenes WHERE edition = ?", (self._edition,))
        return {number: Head(*head) for number, *head in rows}

    def extend(self, stream: Stream, news: Callable[[Head, Head], Iterable[IndexEntry | Revised]]) -> None:
        """Add what `news` finds between the index's head and the scene's, whole or not at all."""
        scene, edition = stream.number, self._edition
        with self._writing():
            sql = "SELECT position, step, hash FROM scenes WHERE scene = ? AND edition = ?"
            row = self._run(sql, (scene, edition)).fetchone()
            remaining = iter(news(Head(*row) if row else EMPTY, end := stream.head()))
            while some := list(islice(remaining, _ENTRIES_AT_ONCE)):
                [(first,)] = self._run("SELECT coalesce(max(id), 0) + 1 FROM entries")
                entries = list(enumerate([one for one in some if isinstance(one, IndexEntry)], first))
                many = self._sqlite.executemany
                places = [(n, scene, edition, one.step, one.reader) for n, one in entries]
                many("INSERT INTO entries VALUES (?, ?, ?, ?, ?)", places)
                many("INSERT INTO words (rowid, tokens) VALUES (?, ?)", [(n, one[2]) for n, one in entries])
                revisions = [(scene, *one) for one in some if isinstance(one, Revised)]
                many("INSERT OR REPLACE INTO revisions VALUES (?, ?, ?)", revisions)
            head = (scene, edition, stream.viewer, *end)
            self._run("INSERT OR REPLACE INTO scenes VALUES (?, ?, ?, ?, ?, ?)", head)

    def steps_with(self, tokens: Sequence[str], reader: str) -> dict[int, list[int]]:
        """The steps in which a reader can see every token, in order, by scene."""
        matching = "words CROSS JOIN entries ON id = words.rowid WHERE words MATCH :all AND"
        rows = self._run(
            f"""SELECT scene, group_concat(step) FROM {matching if tokens else "entries WHERE"}
                edition = :edition AND (:reader = '{GAME_MASTER}' OR reader IN ('{EVERYONE}', :reader))
                GROUP BY scene""",
            {"all": " ".join(f'"{token}"' for token in tokens), "reader": reader, "edition": self._edition},
        )
        return {scene: sorted(set(map(int, steps.split(",")))) for scene, steps in rows}

    def may_be_patched(self, scene: int, step: int) -> bool:
        """True if a correction reaches across this step. Patches are secret, so the index lists none."""
        sql = "SELECT 1 FROM revisions WHERE scene = ? AND step < ? AND by > ? LIMIT 1"
        return self._run(sql, (scene, step, step)).fetchone() is not None

    def was_revised(self, scene: int, step: int) -> bool:
        """True if a step was ever voided or restated. Only a `StepIndex` can say how it stands now."""
        sql = "SELECT 1 FROM revisions WHERE scene = ? AND step = ? LIMIT 1"
        return self._run(sql, (scene, step)).fetchone() is not None
