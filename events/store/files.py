"""A campaign as the file system sees it: the file, and SQLite's write-ahead log beside it."""

import os
from pathlib import Path

SIDE_FILES = ("-wal", "-shm", "-journal")

Identity = tuple[int, int]
Stamp = tuple[int, int]
"""A file's size, and when it was last written."""


def beside(path: Path, suffix: str) -> Path:
    """Where SQLite keeps one of a database's side files. It follows links."""
    return Path(os.path.realpath(path) + suffix)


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
