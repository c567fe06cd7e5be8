"""Putting a file in place whole or not at all, and never over a campaign."""

import os
import shutil
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkstemp

from ..events import sync
from ..scenes import Campaign, LogError

TABLES_ID = int.from_bytes(b"SCTB")
"""The `application_id` of a file of tables, the only kind of database that may be replaced."""

_BESIDE_A_CAMPAIGN = (".keys", ".links", ".discord", "-wal", "-shm", "-journal")
_SQLITE = b"SQLite format 3\0"


@contextmanager
def replacing(path: Path) -> Generator[Path]:
    """An empty file beside `path`, which takes its place only if the block ends well.

    A new file is its owner's alone, as it may hold secrets. One that is replaced keeps its mode.
    """
    target = Path(os.path.realpath(path))
    if _is_part_of_a_campaign(target):
        raise LogError("part-of-a-campaign", place=path)
    if target.exists():
        target.open("ab").close()  # A rename would get round a file that was made read-only.
    descriptor, name = mkstemp(dir=target.parent, prefix=".scenelog-")
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield draft
            sync(file)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def holds_tables(file: Path) -> bool:
    """True for a file that `write_tables` made. Ask only of one that is known to be no campaign."""
    header = _header(file)
    return header.startswith(_SQLITE) and int.from_bytes(header[68:72]) == TABLES_ID


def _is_part_of_a_campaign(file: Path) -> bool:
    """True for a campaign or a file beside one. A damaged campaign is known by those or by its header."""
    if file.name.lower().endswith(_BESIDE_A_CAMPAIGN) or Campaign.is_at(file):
        return True
    if any(Path(f"{file}{suffix}").exists() for suffix in _BESIDE_A_CAMPAIGN):
        return True
    return file.exists() and _header(file).startswith(_SQLITE) and not holds_tables(file)


def _header(file: Path) -> bytes:
    with file.open("rb") as opened:
        return opened.read(100)
