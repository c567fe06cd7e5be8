"""Telling, from any process, whether a server is showing a campaign to its players.

A server holds a read lock on the empty file `LOG.served`. SQLite takes the lock, because it does so in the
same way on every system, and the system lets go of it if the server dies.
"""

import sqlite3
from collections.abc import Generator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from ...events.errors import LogError
from ...events.store.connection import is_in_use
from ...events.store.files import beside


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
    return beside(campaign, ".served")
