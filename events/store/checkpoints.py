"""Moving the write-ahead log into the campaign file, clear of SQLite's WAL-reset bug.

In SQLite from 3.7.0 to 3.51.2, a checkpoint reads the log's header and later marks that many pages as
copied. If another connection restarts the log in between, the next commits are taken as copied and are
lost (https://sqlite.org/wal.html#walresetbug). TRUNCATE is no cure: when the write lock is taken, it goes
on without it.

So each checkpoint runs while a second connection holds a read transaction. By the locks in SQLite's
`wal.c`, which bind every process, that reader is of one of two kinds:

- It uses the log. Then nobody can restart the log until it ends.
- It found the whole log copied, and uses only the file. Then no checkpoint can copy a page or mark one.

The bug needs a restart and a mark, so it cannot happen, and no writer has to wait. `Connection` turns
SQLite's automatic checkpoints off. The one that SQLite runs as the last connection closes is safe, as it
holds an exclusive lock on the file.
"""

from .connection import Connection


def checkpoint(writer: Connection, reader: Connection, *, truncate: bool) -> None:
    """Copy the log into the file, and empty it if asked. What cannot be copied now stays safe in the log."""
    # Only a reader of the second kind lets the log be emptied, so the copying is a pass of its own.
    for mode in ("PASSIVE", "TRUNCATE") if truncate else ("PASSIVE",):
        try:
            reader.attempt("BEGIN")
            if reader.attempt("PRAGMA schema_version"):  # A transaction takes its lock at its first read.
                writer.attempt(f"PRAGMA wal_checkpoint({mode})")
        finally:
            reader.attempt("ROLLBACK")
