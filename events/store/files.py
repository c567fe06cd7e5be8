"""The files that SQLite keeps beside a campaign file."""

import os
from pathlib import Path

SIDE_FILES = ("-wal", "-shm", "-journal")


def beside(path: Path, suffix: str) -> Path:
    """Where SQLite keeps one of a database's side files. It follows links."""
    return Path(os.path.realpath(path) + suffix)
