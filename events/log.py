"""The append-only log: many scenes in one file, each its own chain. It knows no game."""

from collections.abc import Iterable, Iterator
from hashlib import sha256
from itertools import chain
from typing import Any

from .base import Event
from .chain import EMPTY, Head, Record
from .codec import UNREADABLE, decode
from .database import Database
from .sealing import unseal
from .source import Source

Entry = tuple[int, str, str | None, str | None]
"""An event ready to append: its step, its JSON, its sealed parts and its label."""

_PAGE = 1000
_LAST_STEP = 2**62


class Stream(Source):
    """One scene of a campaign file."""

    def __init__(self, database: Database, number: int, name: str, uid: str, viewer: str | None) -> None:
        self.database, self.number, self.uid = database, number, uid
        self.name, self.place, self.viewer = name, database.place, viewer

    def head(self) -> Head:
        sql = "SELECT position, step, hash FROM events WHERE scene = ? ORDER BY position DESC LIMIT 1"
        rows = self.database.run(sql, (self.number,))
        return Head(*rows[0]) if rows else EMPTY

    def head_at(self, position: int) -> Head | None:
        """What the head was when the scene had this many events."""
        sql = "SELECT position, step, hash FROM events WHERE scene = ? AND position = ?"
        rows = self.database.run(sql, (self.number, position))
        return Head(*rows[0]) if rows else None

    def append(self, head: Head, entries: Iterable[Entry]) -> Head:
        """Chain entries onto `head`, inside a transaction. Refused if `head` is no longer the end."""
        position, step, link = head
        rows: list[tuple[object, ...]] = []
        for step, body, sealed, label in entries:
            position += 1
            link = sha256((link + body).encode()).hexdigest()
            # Python binds None far more slowly than a number, so the statement turns 0 into NULL.
            rows.append((self.number, position, step, body, link, sealed or 0, label or 0))
        self.database.run_many("INSERT INTO events VALUES (?, ?, ?, ?, ?, nullif(?, 0), nullif(?, 0))", rows)
        return Head(position, step, link)

    def records(self, to: int | None = None, *, after: int = 0) -> Iterator[Record]:
        return chain.from_iterable(self._pages("step, body, hash, sealed", to, after))

    def events(self, to: int | None = None, *, after: int = 0) -> Iterator[Event]:
        return chain.from_iterable(map(self._decoded, self._pages("step, body, sealed", to, after)))

    def _decoded(self, page: list[tuple[int, str, str | None]]) -> list[Event]:
        try:
            return [
                decode(body) if sealed is None else unseal(body, sealed, place=self.place, step=step)
                for step, body, sealed in page
            ]
        except UNREADABLE:  # Go round again the slow way, which names the step.
            return [unseal(body, sealed, place=self.place, step=step) for step, body, sealed in page]

    def _pages(self, columns: str, to: int | None, after: int) -> Iterator[list[Any]]:
        sql = f"""SELECT {columns} FROM events
                  WHERE scene = ? AND position > ? AND position <= ? AND step <= ? ORDER BY position"""
        end, last_step = self.head().position, _LAST_STEP if to is None else min(to, _LAST_STEP)
        for start in range(after, end, _PAGE):
            page = self.database.run(sql, (self.number, start, min(start + _PAGE, end), last_step))
            if not page:
                return
            yield page

    def labelled(self, label: str) -> Iterator[tuple[int, Event]]:
        sql = """SELECT step, body FROM events INDEXED BY events_by_label
                 WHERE label = ? AND scene = ? ORDER BY position"""
        for step, body in self.database.run(sql, (label, self.number)):
            yield step, unseal(body, None, place=self.place, step=step)

    def position_of(self, label: str) -> int | None:
        """Where the first event with this label is."""
        sql = "SELECT min(position) FROM events INDEXED BY events_by_label WHERE label = ? AND scene = ?"
        return self.database.run(sql, (label, self.number))[0][0]


class Log:
    """The scenes of a campaign file."""

    def __init__(self, database: Database) -> None:
        self.database = database

    def streams(self) -> list[Stream]:
        return self._select("ORDER BY id")

    def latest(self) -> Stream | None:
        return next(iter(self._select("ORDER BY id DESC LIMIT 1")), None)

    def named(self, name: str) -> Stream | None:
        return next(iter(self._select("WHERE name = ?", name)), None)

    def with_uid(self, uid: str) -> list[Stream]:
        return self._select("WHERE uid = ? ORDER BY id", uid)

    def labelled(self, label: str) -> Iterator[tuple[int, Event]]:
        """The events with this label in any scene, unsealed, each with its scene's number."""
        sql = """SELECT scene, step, body, sealed FROM events INDEXED BY events_by_label
                 WHERE label = ? ORDER BY scene, position"""
        for scene, step, body, sealed in self.database.run(sql, (label,)):
            yield scene, unseal(body, sealed, place=self.database.place, step=step)

    def add(self, name: str, uid: str, title: str, viewer: str | None = None) -> Stream:
        """A new, empty scene, inside a transaction. A name that is taken gets a number."""
        sql = "SELECT name FROM scenes WHERE name >= ?1 AND name < ?1 || '.'"  # '.' sorts just after '-'.
        taken = {row[0] for row in self.database.run(sql, (name,))}
        names = chain([name], (f"{name}-{number}" for number in range(2, len(taken) + 2)))
        free = next(candidate for candidate in names if candidate not in taken)
        sql = "INSERT INTO scenes (name, uid, title, viewer) VALUES (?, ?, ?, ?) RETURNING id"
        return Stream(
            self.database, self.database.run(sql, (free, uid, title, viewer))[0][0], free, uid, viewer
        )

    def _select(self, clause: str, *params: str) -> list[Stream]:
        rows = self.database.run(f"SELECT id, name, uid, viewer FROM scenes {clause}", params)
        return [Stream(self.database, *row) for row in rows]
