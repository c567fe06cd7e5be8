"""Write transactions. One that ends without an error is in the file at the path that was opened."""

import time
from contextvars import ContextVar
from pathlib import Path

from ..errors import LogError
from .codec import FORMAT_VERSION
from .connection import Connection
from .move_guard import FileMoveGuard
from .schema import upgrade_from

_BURST = 0.001
"""A transaction that begins within this many seconds of the last is part of a burst. Any other is at once
moved from the write-ahead log into the file, which costs several times what the commit did."""

_within: ContextVar[tuple[object, ...]] = ContextVar("within", default=())
"""The transactions that this thread or task is in."""


class Database(Connection):
    """`with database:` is a write transaction, and may nest. The first one upgrades an older file."""

    def __init__(self, path: Path | None, *, create: bool) -> None:
        super().__init__(path, create=create)
        self.closed = False
        self._depth, self._idle_since = 0, 0.0
        self._guard = self.path and FileMoveGuard(self, self.path)
        try:
            if create and self._was_blank:
                with self:
                    pass
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> None:
        self.lock.__enter__()
        try:
            if self._depth:
                self._nest()
            else:
                self._begin()
        except BaseException:
            if not self._depth:
                self.attempt("ROLLBACK")
            self.lock.release()
            raise
        self._depth += 1

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self._depth -= 1
        try:
            if not self._depth:
                self._end(keep=failure is None)
            elif self._sqlite.in_transaction:  # SQLite ends the transaction itself on some faults.
                if failure is not None:
                    self.run("ROLLBACK TO nested")
                self.run("RELEASE nested")
        finally:
            self.lock.release()

    def _nest(self) -> None:
        # Another task's step would be confirmed now, and might be undone with this one's batch.
        if self._transaction not in _within.get():
            raise LogError("batch-open", place=self.place)
        self._check_not_rolled_back()
        self.run("SAVEPOINT nested")

    def _begin(self) -> None:
        in_burst = time.monotonic() - self._idle_since < _BURST
        if not in_burst:
            self.check_in_place()
        if self._was_blank:
            self.run("PRAGMA journal_mode = WAL")
            self._was_blank = False
        self.run("BEGIN IMMEDIATE", pause=self.lock.lend)  # Other threads may read while this one waits.
        if self._guard is not None:
            self._guard.prepare_to_write()
        self._in_burst, self._changes_when_upgraded = in_burst, None
        if (version := self.format()) < FORMAT_VERSION:
            for statement in upgrade_from(version):
                self.run(statement)
            self._changes_when_upgraded = self._sqlite.total_changes if version else None
        self._transaction = object()
        self._entered = _within.set((*_within.get(), self._transaction))

    def _end(self, keep: bool) -> None:
        committed = False
        try:
            _within.reset(self._entered)
            if keep:
                self._check_not_rolled_back()
                if self._guard is not None:
                    self._guard.check_before_commit()
                if self._sqlite.total_changes != self._changes_when_upgraded:  # Or the file keeps its format.
                    self.run("COMMIT")
                    committed = True
        finally:
            if not committed:
                self.attempt("ROLLBACK")
        if committed and self._guard is not None:
            self._guard.check_after_commit(in_burst=self._in_burst)
            self._idle_since = time.monotonic()

    def _check_not_rolled_back(self) -> None:
        if self.closed or not self._sqlite.in_transaction:
            raise LogError("rolled-back", place=self.place)

    def check_in_place(self) -> None:
        """Raise unless the path still leads to this campaign. A transaction is checked as it ends."""
        with self.lock:
            if self._guard is not None and not (self._depth or self.closed):
                self._guard.check()

    def close(self) -> None:
        with self.lock:
            (self._guard or self).disconnect()
            self.closed, self.moved = True, False
