"""Keeping a connection to the file that its path leads to, and that file whole by itself."""

import os
from contextlib import suppress
from pathlib import Path

from ..errors import LogError
from .connection import FULL_LOG, Connection, checkpoint
from .files import beside

_GROWN_LOG = 2**20
"""Only bursts make a write-ahead log so long, and they would be far slower if it had to grow again."""


class FileMoveGuard:
    """Each check raises `moved` and disconnects, if the file was moved, deleted, replaced or copied over."""

    def __init__(self, connection: Connection, path: Path) -> None:
        self._connection, self._path, self._watch = connection, path, Watch(path)
        self._has_written = False
        self._reader: Connection | None = None
        """The second connection that a checkpoint needs. Only a writer has one."""
        self._take_bearings()

    def check(self) -> None:
        """Outside a transaction. A file that is back, or a whole copy of it, is taken up again."""
        connection = self._connection
        if not connection.moved and self._is_in_place():
            return
        moved = self._let_go()
        with suppress(LogError):
            connection.connect(create=False)
            self._watch, connection.moved = Watch(self._path), not self._holds_what_it_held(thorough=True)
        if connection.moved:
            connection.disconnect()
            raise moved

    def prepare_to_write(self) -> None:
        """Open the second connection now, as the file may have moved by the time of the last checkpoint."""
        if self._reader is None:
            self.check_before_commit()
            self._reader = Connection(self._path, create=False)

    def check_before_commit(self) -> None:
        if not (self._watch.untouched() or self._is_in_place()):
            raise self._let_go()

    def check_after_commit(self, *, settle: bool) -> None:
        self._has_written = True
        in_place = self._watch.in_place()
        if in_place and (settle or self._watch.log_bytes > FULL_LOG):
            self._settle(truncate=self._watch.log_bytes < _GROWN_LOG)
            in_place = self._watch.in_place()
        if not in_place:
            raise self._let_go()

    def disconnect(self) -> None:
        """Leave the confirmed steps in their own file, and no log for another file to take as its own."""
        self._connection.attempt("ROLLBACK")
        if self._has_written:  # SQLite does this too, but not if the file has moved.
            known = self._latest  # A file that was copied over now shows another's latest event.
            self._settle(truncate=True)
            self._latest = known + self._latest
        if self._reader is not None:
            self._reader.disconnect()
            self._reader = None
        self._connection.disconnect()

    def _let_go(self) -> LogError:
        if not self._connection.moved:
            self.disconnect()
            self._connection.moved = True
        return LogError("moved", place=self._connection.place)

    def _settle(self, *, truncate: bool) -> None:
        if self._reader is not None:
            checkpoint(self._connection, self._reader, truncate=truncate)
        self._take_bearings()

    def _take_bearings(self) -> None:
        self._latest = self._connection.attempt("SELECT id, hash FROM events ORDER BY id DESC LIMIT 1")
        self._others_commits = self._connection.others_commits()

    def _is_in_place(self) -> bool:
        untouched = self._watch.untouched()
        # Another writer's commit explains a change to the file. With none, it may have been copied over.
        return self._watch.in_place() and (
            untouched or self._holds_what_it_held(self._connection.others_commits() == self._others_commits)
        )

    def _holds_what_it_held(self, thorough: bool) -> bool:
        connection, sql = self._connection, "SELECT 1 FROM events WHERE id = ? AND hash = ?"
        connection.attempt("PRAGMA shrink_memory")  # The pages in memory are those of the file as it was.
        try:
            holds = all(connection.run(sql, row) for row in self._latest)
            if holds and thorough:
                connection.check_pages()
        except LogError:
            return False
        return holds


Identity = tuple[int, int]


Stamp = tuple[int, int]
"""A file's size, and when it was last written."""


def _look(path: str) -> tuple[Identity | None, Stamp]:
    try:
        stat = os.stat(path)  # noqa: PTH116  It runs at every commit, and a Path is slower.
    except OSError:
        return None, (0, 0)
    return (stat.st_dev, stat.st_ino), (stat.st_size, stat.st_mtime_ns)


class Watch:
    """Tells whether a path still leads to the files that were opened by it.

    SQLite goes on writing to a file that was moved or deleted, and knows its log by name alone.
    """

    def __init__(self, path: Path) -> None:
        self._path, self._log_path = str(path), str(beside(path, "-wal"))
        self._file, self._stamp = _look(self._path)
        self._log, _ = _look(self._log_path)
        self.log_bytes = 0
        """The size of the write-ahead log when `in_place` last looked."""

    def untouched(self) -> bool:
        """Whether the file is the same one, and nobody has written to it since `in_place` last looked."""
        return _look(self._path) == (self._file, self._stamp)

    def in_place(self) -> bool:
        """Whether the file and its log are the same ones, whatever they now hold."""
        (file, self._stamp), (log, (self.log_bytes, _)) = _look(self._path), _look(self._log_path)
        self._log = self._log or log
        return file == self._file and log == self._log
