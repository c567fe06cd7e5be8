"""A connection to a campaign file, and what SQLite's failures mean to a user."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path, PurePath
from threading import Condition, Lock, RLock
from typing import Any
from urllib.parse import quote

from ..disk import private_opener, side_file
from ..errors import LogError, Newer
from .codec import FORMAT_VERSION
from .schema import APPLICATION_ID

OLDEST_SQLITE = (3, 37, 0)
"""The first SQLite with STRICT tables. An older one takes the schema for a damaged one."""
_KIB_KEPT_WHILE_WRITING = 24_000
"""An import adds labels all over their index. With less in memory, it writes each page many times."""
FULL_WAL = 8 * 2**20
"""A write-ahead log of more bytes than this is moved into the file, and cut back to this size."""
PATIENCE = 5.0
"""Seconds to wait for someone who holds a lock and gets nothing done."""
_LONGEST_WAIT = 150.0

_ERROR_CODES = {
    sqlite3.SQLITE_BUSY: "locked",
    sqlite3.SQLITE_LOCKED: "locked",
    sqlite3.SQLITE_FULL: "disk-full",
    sqlite3.SQLITE_READONLY: "read-only",
    sqlite3.SQLITE_IOERR: "disk-error",
    sqlite3.SQLITE_NOTADB: "not-a-log",
    sqlite3.SQLITE_CANTOPEN: "cannot-open",
    sqlite3.SQLITE_CONSTRAINT: "wrong-position",
    sqlite3.SQLITE_CORRUPT: "damaged",
}
_SIGNS_OF_DAMAGE = ("no such table", "Could not decode to UTF-8")
"""How the messages start for damage that has no error code of its own."""

_creating = Lock()
"""Closing a new file drops this process's locks on it, so no other thread may connect to it before that."""


def _pauses(progress: Callable[[], object]) -> Iterator[float]:
    """How long to wait before each new try, for as long as `progress` keeps changing."""
    began = changed = time.monotonic()
    seen, pause = progress(), 0.0005
    while (now := time.monotonic()) - changed < PATIENCE and now - began < _LONGEST_WAIT:
        yield (pause := min(2 * pause, 0.02))
        if seen != (seen := progress()):
            changed = time.monotonic()


class ConnectionLock:
    """A reentrant lock that refuses where it would hang, as when a batch waits for another thread's step."""

    def __init__(self, place: str) -> None:
        lock, self._place, self.uses = RLock(), place, 0
        self.acquire, self.release, self.lend = lock.acquire, lock.release, Condition(lock).wait

    def __enter__(self) -> None:
        if not self.acquire(False):
            self.wait()
        self.uses += 1

    def __exit__(self, *_: object) -> None:
        self.release()

    def wait(self) -> None:
        """Take the lock, waiting for as long as whoever has it keeps using it."""
        if not any(self.acquire(timeout=pause) for pause in _pauses(lambda: self.uses)):
            raise LogError("locked", place=self._place)


class Connection:
    """A connection that any thread may use, and that raises only `LogError`. Hold `lock` to use it alone."""

    def __init__(self, path: Path | None, *, create: bool) -> None:
        self.path, self.place = path and path.absolute(), "memory" if path is None else str(path)
        self.lock = ConnectionLock(self.place)
        self.moved = False
        """True if the connection was closed because its path no longer leads to its file."""
        self.connect(create=create)

    def connect(self, *, create: bool) -> None:
        self._sqlite = _connect(self.path, self.place, create=create)
        try:
            self.run("PRAGMA synchronous = FULL")
            self.run("PRAGMA wal_autocheckpoint = 0")  # `checkpoint` says why.
            self.run(f"PRAGMA journal_size_limit = {FULL_WAL}")
            self.run(f"PRAGMA cache_spill = -{_KIB_KEPT_WHILE_WRITING}")
            [(owner, version, tables)] = self.run(
                """SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)
                   FROM pragma_application_id, pragma_user_version"""
            )
            if owner != APPLICATION_ID and (owner or version or tables):
                raise LogError("not-a-log", place=self.place)
            self._was_blank = not self.format()
        except BaseException:
            self.disconnect()
            raise

    def disconnect(self) -> None:
        self._sqlite.close()

    def format(self) -> int:
        """The file's format. A blank file, such as a full disk leaves, has format 0 and no scenes."""
        if (version := self.run("PRAGMA user_version")[0][0]) > FORMAT_VERSION:
            raise Newer("newer-format", place=self.place, version=version, known=FORMAT_VERSION)
        return version

    def run(
        self, sql: str, params: Sequence[object] = (), pause: Callable[[float], object] = time.sleep
    ) -> list[Any]:
        """Run a statement and fetch all its rows, as an open cursor would pin an old view of the file."""
        lock, waits = self.lock, None
        if not lock.acquire(False):  # `with lock` would add two Python calls to every statement.
            lock.wait()
        try:
            lock.uses += 1
            while True:
                try:
                    return self._sqlite.execute(sql, params).fetchall()
                except sqlite3.Error as error:
                    problem = _log_error(error, self.place)
                if self.moved:
                    raise LogError("moved", place=self.place)
                waits = waits or _pauses(self.data_version)
                if problem.code != "locked" or (seconds := next(waits, None)) is None:
                    raise problem
                pause(seconds)
        finally:
            lock.release()

    def attempt(self, sql: str) -> list[Any]:
        """Run a statement that may fail. It neither waits nor raises."""
        with self.lock, suppress(sqlite3.Error):
            return self._sqlite.execute(sql).fetchall()
        return []

    def data_version(self) -> object:
        """A value that changes whenever another connection commits."""
        return self.attempt("PRAGMA data_version")

    def checkpoint(self, reader: "Connection", *, truncate: bool) -> None:
        """Copy as much of the write-ahead log into the file as can be copied now, and empty it if asked.

        In SQLite from 3.7.0 to 3.51.2, a checkpoint reads the log's header and later marks that many pages
        as copied. If another connection restarts the log in between, the next commits are lost
        (https://sqlite.org/wal.html#walresetbug). TRUNCATE is no cure, as it goes on without the write lock.

        So `reader` holds a read transaction meanwhile. By the locks in SQLite's `wal.c`, either it uses the
        log, and nobody can restart that, or it uses only the file, and no checkpoint can mark a page. The bug
        needs both. The checkpoint that SQLite runs as the last connection closes has the file to itself.
        """
        # Only a reader that uses the file alone lets the log be emptied, so copying is a pass of its own.
        for mode in ("PASSIVE", "TRUNCATE") if truncate else ("PASSIVE",):
            try:
                reader.attempt("BEGIN")
                if reader.attempt("PRAGMA schema_version"):  # A transaction takes its lock at its first read.
                    self.attempt(f"PRAGMA wal_checkpoint({mode})")
            finally:
                reader.attempt("ROLLBACK")

    def check_pages(self) -> None:
        """Raise if SQLite finds the file damaged, or a scene has lost rows."""
        [(verdict,), *_] = self.run("PRAGMA integrity_check(1)")
        if verdict != "ok":
            raise LogError("damaged", place=self.place, cause=verdict.splitlines()[-1])
        if self.format() and self.run("SELECT 1 FROM events GROUP BY scene HAVING count(*) != max(position)"):
            raise LogError("damaged", place=self.place, cause=LogError.words("rows-missing"))

    def copy_to(self, path: Path, place: str) -> None:
        """Write a consistent copy, whatever other processes are doing to the original."""
        with self.lock:
            self.format()  # A fault in the original must not be reported as one in the copy.
            if self._sqlite.in_transaction:  # SQLite would wait for ever for the batch to end.
                raise LogError("batch-open", place=self.place)
            with closing(_connect(path, place, create=True)) as copy:
                try:
                    self._sqlite.backup(copy)
                except sqlite3.Error as error:
                    raise _log_error(error, place) from None


def _log_error(error: sqlite3.Error, place: str) -> LogError:
    if isinstance(error, sqlite3.ProgrammingError):
        return LogError("misuse", place=place, cause=error)
    other = "damaged" if str(error).startswith(_SIGNS_OF_DAMAGE) else "sqlite-failed"
    code = _ERROR_CODES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, other)
    return LogError(code, place=place, cause=error)


def _connect(path: Path | None, place: str, *, create: bool) -> sqlite3.Connection:
    """Open a connection that never waits for a lock, so that `run` can let other threads go on meanwhile."""
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        found, needed = (".".join(map(str, one)) for one in (sqlite3.sqlite_version_info, OLDEST_SQLITE))
        raise LogError("old-sqlite", place=place, found=found, needed=needed)
    with _creating:
        if path is not None and not path.exists():
            if not create:
                raise LogError("no-such-file", place=place)
            _create(path, place)
    address = ":memory:" if path is None else _address(path)
    try:
        sqlite = sqlite3.connect(address, uri=True, isolation_level=None, timeout=0, check_same_thread=False)
        sqlite.execute("PRAGMA fullfsync = ON")  # Or on macOS a commit stays in the drive's cache.
    except sqlite3.Error as error:
        raise _log_error(error, place) from None
    return sqlite


def _create(path: Path, place: str) -> None:
    """Make the file its owner's alone, which SQLite would not. SQLite gives its side files the same mode."""
    try:
        with suppress(FileExistsError):
            open(os.path.realpath(path), "xb", opener=private_opener).close()
    except OSError as error:
        raise LogError("cannot-open", place=place, cause=error.strerror) from None


def _address(path: Path) -> str:
    protected = not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK))
    if protected and not side_file(path, "-wal").exists():
        return _read_only_uri(path)
    return f"{_uri(path.absolute())}?mode=rw"


def _read_only_uri(path: Path) -> str:
    """A URI that tells SQLite that nobody writes. Otherwise even a reader makes two side files."""
    return f"{_uri(path.absolute())}?mode=ro&immutable=1"


def _uri(path: PurePath) -> str:
    """A URI with escaped slashes, as SQLite refuses the host that `as_uri` finds in a network path."""
    return f"file:{quote(os.fsencode(path), safe='')}"


def application_id_of(path: Path) -> int | None:
    """A database's application id, 0 if that cannot be read, or None for any other file.

    SQLite is asked, because closing the file by other means would drop this process's locks on it.
    """
    if not path.is_file() or not path.stat().st_size:
        return None
    try:
        with closing(sqlite3.connect(_read_only_uri(path), uri=True)) as connection:
            # With this, SQLite reads the header even of a file that is shorter than the header says.
            connection.execute("PRAGMA writable_schema = ON")
            return connection.execute("PRAGMA application_id").fetchone()[0]
    except sqlite3.Error as error:
        return None if error.sqlite_errorcode == sqlite3.SQLITE_NOTADB else 0


def is_in_use(path: Path) -> bool:
    """True if any connection has the file open. If none has, a write-ahead log is moved into it."""
    try:
        with closing(_connect(path, str(path), create=False)) as connection:
            connection.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK")
    except sqlite3.Error as error:
        return _log_error(error, str(path)).code == "locked"
    return False
