"""Noticing that a campaign file was moved, deleted or replaced, and keeping the file complete by itself."""

import os
import time
from contextlib import suppress
from pathlib import Path

from ..disk import side_file
from ..errors import LogError
from .connection import FULL_WAL, Connection

_GROWN_WAL = 2**20
"""A write-ahead log of this many bytes is not emptied. Only bursts make one, and regrowing it slows them."""
_SHORTCUT_SECONDS = 0.01
"""How long a burst may go without reading the size of its write-ahead log."""


def _stat(path: str) -> tuple[tuple[int, int] | None, int, int]:
    """A file's identity, its size and the time of its last change. A missing file has no identity."""
    try:
        stat = os.stat(path)  # noqa: PTH116  This runs at every commit, and a Path is slower.
    except OSError:
        return None, 0, 0
    return (stat.st_dev, stat.st_ino), stat.st_size, stat.st_mtime_ns


class FileWatch:
    """Tells whether a path still leads to the file, and the write-ahead log, that were opened by it.

    SQLite goes on writing to a file that was moved or deleted, and knows its log by name alone.
    """

    def __init__(self, path: Path) -> None:
        self._path, self._wal_path, self._folder_path = map(str, (path, side_file(path, "-wal"), path.parent))
        self._file = _stat(self._path)
        self._identity = self._file[0]
        self._wal_identity, self.wal_bytes, self._wal_changed_at = _stat(self._wal_path)
        self._folder, self._shortcut_until = None, 0.0

    def file_unchanged(self) -> bool:
        """True if the file is the same one, and nobody has written to it since `in_place` was last asked."""
        return _stat(self._path) == self._file and self._file[0] == self._identity

    def folder_unchanged(self) -> bool:
        """A shortcut for `in_place`: true if no name in the folder has changed since that was last asked.

        Once a file's times have been read, Linux stores new ones at its next write. Reading those of the
        write-ahead log after each commit would therefore make each commit a quarter slower.
        """
        return time.monotonic() < self._shortcut_until and _stat(self._folder_path) == self._folder

    def in_place(self) -> bool:
        """True if the file and its log are the same ones, whatever they now hold. It updates `wal_bytes`."""
        self._folder = _, _, folder_changed_at = _stat(self._folder_path)
        # Two changes in one tick of the disk's clock look like one, and a link leads out of the folder.
        reliable = 0 < folder_changed_at < self._wal_changed_at and not os.path.islink(self._path)  # noqa: PTH114
        self._file = _stat(self._path)
        wal, self.wal_bytes, self._wal_changed_at = _stat(self._wal_path)
        self._wal_identity = self._wal_identity or wal
        same = self._file[0] == self._identity and wal == self._wal_identity
        self._shortcut_until = time.monotonic() + _SHORTCUT_SECONDS if same and reliable else 0.0
        return same


class FileMoveGuard:
    """Each check raises `moved` and disconnects, if the file was moved, deleted, replaced or copied over."""

    def __init__(self, connection: Connection, path: Path) -> None:
        self._connection, self._path, self._watch = connection, path, FileWatch(path)
        self._has_written = False
        self._reader: Connection | None = None
        """The second connection that a checkpoint needs. Only a writer has one."""
        self._remember_contents()

    def check(self) -> None:
        """Check between transactions, and reconnect if the file is back or a whole copy is in its place."""
        connection = self._connection
        if not connection.moved and self._is_in_place():
            return
        moved = self._give_up()
        with suppress(LogError):
            connection.connect(create=False)
            self._watch, connection.moved = FileWatch(self._path), not self._has_contents(thorough=True)
        if connection.moved:
            connection.disconnect()
            raise moved

    def prepare_to_write(self) -> None:
        """Open the second connection now, as the file may have moved by the time of the last checkpoint."""
        if self._reader is None:
            self.check_before_commit()
            self._reader = Connection(self._path, create=False)

    def check_before_commit(self) -> None:
        if not (self._watch.file_unchanged() or self._is_in_place()):
            raise self._give_up()

    def check_after_commit(self, *, in_burst: bool) -> None:
        """Check, and move the write-ahead log into the file. In a burst that waits until the log is full."""
        self._has_written, watch = True, self._watch
        if in_burst and watch.folder_unchanged():
            return
        in_place = watch.in_place()
        if in_place and (not in_burst or watch.wal_bytes > FULL_WAL):
            self._checkpoint(truncate=watch.wal_bytes < _GROWN_WAL)
            in_place = watch.in_place()
        if not in_place:
            raise self._give_up()

    def disconnect(self) -> None:
        """Leave the confirmed steps in their own file, and no log for another file to take as its own."""
        self._connection.attempt("ROLLBACK")
        if self._has_written:  # SQLite does this too, but not if the file has moved.
            known = self._latest  # A file that was copied over now shows another's latest event.
            self._checkpoint(truncate=True)
            self._latest = known + self._latest
        if self._reader is not None:
            self._reader.disconnect()
            self._reader = None
        self._connection.disconnect()

    def _give_up(self) -> LogError:
        if not self._connection.moved:
            self.disconnect()
            self._connection.moved = True
        return LogError("moved", place=self._connection.place)

    def _checkpoint(self, *, truncate: bool) -> None:
        if self._reader is not None:
            self._connection.checkpoint(self._reader, truncate=truncate)
        self._remember_contents()

    def _remember_contents(self) -> None:
        self._latest = self._connection.attempt("SELECT id, hash FROM events ORDER BY id DESC LIMIT 1")
        self._data_version = self._connection.data_version()

    def _is_in_place(self) -> bool:
        unchanged = self._watch.file_unchanged()
        # Another writer's commit explains a change to the file. With none, it may have been copied over.
        return self._watch.in_place() and (
            unchanged or self._has_contents(thorough=self._connection.data_version() == self._data_version)
        )

    def _has_contents(self, *, thorough: bool) -> bool:
        """True if the file still has the latest event that was seen in it. `thorough` checks every page."""
        connection, sql = self._connection, "SELECT 1 FROM events WHERE id = ? AND hash = ?"
        connection.attempt("PRAGMA shrink_memory")  # The pages in memory are those of the file as it was.
        try:
            holds = all(connection.run(sql, row) for row in self._latest)
            if holds and thorough:
                connection.check_pages()
        except LogError:
            return False
        return holds
