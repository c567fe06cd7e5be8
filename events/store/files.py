"""A campaign as the file system sees it: the file, and SQLite's write-ahead log beside it."""

import os
from pathlib import Path

SIDE_FILES = ("-wal", "-shm", "-journal")


def beside(path: Path, suffix: str) -> Path:
    """Where SQLite keeps one of a database's side files. It follows links."""
    return Path(os.path.realpath(path) + suffix)
