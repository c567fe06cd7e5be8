"""Private files, writes that outlast a power cut, and the files that SQLite keeps beside a database."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import IO


def private_opener(path: str | Path, flags: int) -> int:
    """An `opener` for `open`. A file that it creates is its owner's alone; one that exists keeps its mode."""
    return os.open(path, flags, 0o600)


def sync(file: IO[bytes]) -> None:
    """Wait until what was written to the file is on the disk."""
    file.flush()
    _sync(file.fileno())


def sync_folder(folder: Path) -> None:
    """Wait until a new or renamed file's name is on the disk. Windows cannot open a folder to do this."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            _sync(descriptor)
        finally:
            os.close(descriptor)


def _sync(descriptor: int) -> None:
    if sys.platform == "darwin":  # There, `fsync` leaves the data in the drive's cache.
        import fcntl

        with suppress(OSError):  # Some file systems, such as a network's, have only `fsync`.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


SIDE_FILES = ("-wal", "-shm", "-journal")


def side_file(path: Path, suffix: str) -> Path:
    """Where SQLite keeps one of a database's side files. It follows links."""
    return Path(os.path.realpath(path) + suffix)
