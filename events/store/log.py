"""The append-only log: many scenes in one file, each its own chain. The log knows no game."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from hashlib import sha256
from itertools import chain, islice, starmap, takewhile
from math import nan

from ..base import Event
from .codec import FORMAT_VERSION, UNREADABLE, decode_lines
from .database import Database
from .schema import IDS_FOR_EACH_SCENE
from .seals import Entry, unseal
from .source import EMPTY, Head, Record, Source

_HEAD = "SELECT position, step, hash FROM events"
_PAGE = "events NOT INDEXED WHERE id > ? AND id <= ?"
_LABELLED = "events INDEXED BY events_by_label WHERE label = ? AND id BETWEEN ? AND ? ORDER BY id"
_PAGE_SIZE = 500
_COLUMNS = 6
_ROWS_AT_ONCE = 100
_LAST_STEP = 2**62
_NULL = nan
"""SQLite stores this as NULL, and Python binds it far faster than None."""


@cache
def _insert(rows: int) -> str:
    """A statement that inserts several rows, as SQLite sets up the trigger once for each statement."""
    # ROLLBACK, unlike the default ABORT, spares SQLite a journal for the statement.
    return "INSERT OR ROLLBACK INTO events VALUES " + ", ".join(["(?, ?, ?, ?, ?, ?)"] * rows)


class Stream(Source):
    """One scene of a campaign file."""

    def __init__(
        self, database: Database, number: int, name: str, uid: str, viewer: str | None, retired: bool = False
    ) -> None:
        self.database, self.number, self.uid, self.retired = database, number, uid, bool(retired)
        self.name, self.place, self.viewer = name, database.place, viewer
        self._base = number * IDS_FOR_EACH_SCENE
        self._ids = (self._base, self._base + IDS_FOR_EACH_SCENE - 1)

    def head(self) -> Head:
        rows = self.database.run(f"{_HEAD} WHERE id BETWEEN ? AND ? ORDER BY id DESC LIMIT 1", self._ids)
        return Head(*rows[0]) if rows else EMPTY

    def head_at(self, position: int) -> Head | None:
        """The head as it was when the scene had this many events."""
        rows = self.database.run(f"{_HEAD} WHERE id = ?", (self._base + position,))
        return Head(*rows[0]) if rows else None

    def head_before(self, step: int) -> Head:
        positions = range(1, self.head().position + 1)
        earlier = bisect_left(positions, step, key=lambda position: (self.head_at(position) or EMPTY).step)
        return self.head_at(earlier) or EMPTY

    def events_in_format(self, version: int) -> int:
        if self.database.format() <= version:
            return IDS_FOR_EACH_SCENE
        sql = f"SELECT format_{version}_events FROM scenes WHERE id = ?"
        return self.database.run(sql, (self.number,))[0][0]

    def may_grow(self) -> bool:
        self.database.check_in_place()
        return not self.database.closed

    def append(self, head: Head, entries: Iterable[Entry]) -> Head:
        """Chain entries onto `head`, inside a transaction. Refused if `head` is no longer the end."""
        last, step, link = self._base + head.position, head.step, head.hash
        values: list[object] = []
        for step, body, sealed, label in entries:
            last += 1
            link = sha256((link + body).encode()).hexdigest()
            values += (last, step, body, link, sealed or _NULL, label or _NULL)
        size = _COLUMNS * _ROWS_AT_ONCE
        for start in range(0, len(values), size):
            some = values[start : start + size]
            self.database.run(_insert(len(some) // _COLUMNS), some)
        return Head(last - self._base, step, link)

    def extend(self, source: Source, to: int | None = None) -> None:
        """Copy what `source` has past this scene's end, inside a transaction. The two agree up to there."""
        head = self.head()
        entries = (
            (step, body, sealed, unseal(body, None, place=source.place, step=step).label())
            for step, body, _, sealed in islice(source.checked_records(to), head.position, None)
        )
        while page := list(islice(entries, _PAGE_SIZE)):
            head = self.append(head, page)
        for version in range(1, FORMAT_VERSION):
            sql = f"UPDATE scenes SET format_{version}_events = max(format_{version}_events, ?) WHERE id = ?"
            self.database.run(sql, (min(source.events_in_format(version), head.position), self.number))

    def records(self, to: int | None = None, *, after: int = 0) -> Iterator[Record]:
        sql = f"SELECT step, body, hash, sealed FROM {_PAGE} AND step <= ? ORDER BY id"
        last_step = _LAST_STEP if to is None else min(to, _LAST_STEP)
        pages = (self.database.run(sql, (*page, last_step)) for page in self._pages(after))
        return chain.from_iterable(takewhile(bool, pages))

    def events(self, to: int | None = None, *, after: int = 0) -> Iterator[Event]:
        return chain.from_iterable(takewhile(bool, starmap(self._decode_page, self._pages(after, to))))

    def _pages(self, after: int, to: int | None = None) -> Iterator[tuple[int, int]]:
        """Ranges of row ids, each as the id before its first row and that of its last."""
        head = self.head()
        end = self._base + (head if to is None or to >= head.step else self.head_before(to + 1)).position
        for start in range(self._base + after, end, _PAGE_SIZE):
            yield start, min(start + _PAGE_SIZE, end)

    def _decode_page(self, start: int, end: int) -> list[Event]:
        # A page as one text spares a Python object for each row. A range of row ids is scanned in order.
        sql = f"SELECT CAST(group_concat(body, '\n') AS BLOB), count(sealed) FROM {_PAGE}"
        [(text, has_seals)] = self.database.run(sql, (start, end))
        with suppress(*UNREADABLE):
            if len(events := decode_lines(text or b"")) == end - start:
                if has_seals:
                    for row_id, event in self._decode_rows(start, end, "sealed IS NOT NULL"):
                        events[row_id - start - 1] = event
                return events
        return [event for _, event in self._decode_rows(start, end)]  # Only this way names a bad step.

    def _decode_rows(self, start: int, end: int, condition: str = "true") -> Iterator[tuple[int, Event]]:
        sql = f"SELECT id, step, body, sealed FROM {_PAGE} AND {condition} ORDER BY id"
        with self.newer_only_if_intact():
            for row_id, step, body, sealed in self.database.run(sql, (start, end)):
                yield row_id, unseal(body, sealed, place=self.place, step=step)

    def labelled(self, label: str, *, after: int = 0) -> Iterator[tuple[int, Event]]:
        ids = (self._base + after + 1, self._ids[1])
        with self.newer_only_if_intact():
            for step, body in self.database.run(f"SELECT step, body FROM {_LABELLED}", (label, *ids)):
                yield step, unseal(body, None, place=self.place, step=step)

    def _starting_with(self, starts: tuple[str, ...]) -> Iterable[tuple[int, str]]:
        wanted = " OR ".join(["body GLOB ?"] * len(starts))
        sql = f"SELECT step, body FROM {_PAGE} AND ({wanted}) ORDER BY id"
        return self.database.run(sql, (*self._ids, *(f"{start}*" for start in starts)))

    def position_of(self, label: str) -> int | None:
        """The position of the first event that has this label."""
        rows = self.database.run(f"SELECT position FROM {_LABELLED} LIMIT 1", (label, *self._ids))
        return rows[0][0] if rows else None


class Log:
    """The scenes of a campaign file. A retired scene is found only by its name, uid or request."""

    def __init__(self, database: Database) -> None:
        self.database = database

    def streams(self) -> list[Stream]:
        return self._select("WHERE NOT retired ORDER BY id")

    def latest(self, before: int | None = None) -> Stream | None:
        """The newest scene, or the newest of those whose number is lower than `before`."""
        return self._first("WHERE id < ? AND NOT retired ORDER BY id DESC LIMIT 1", before or _LAST_STEP)

    def named(self, name: str) -> Stream | None:
        return self._first("WHERE name = ?", name)

    def titled(self, title: str) -> Stream | None:
        return self._first("WHERE title = ? AND NOT retired ORDER BY id LIMIT 1", title)

    def requested(self, request: str) -> Stream | None:
        """The scene that was added under this request id, inside a transaction."""
        return self._first("WHERE request = ?", request)

    def with_uid(self, uid: str) -> list[Stream]:
        return self._select("WHERE uid = ? ORDER BY id", uid)

    def labelled(self, label: str) -> Iterator[tuple[int, Event]]:
        """The events with this label in any scene, unsealed, each with its scene's number."""
        sql = """SELECT scene, step, body, sealed FROM events INDEXED BY events_by_label
                 WHERE label = ? ORDER BY id"""
        for scene, step, body, sealed in self.database.run(sql, (label,)):
            yield scene, unseal(body, sealed, place=self.database.place, step=step)

    def steps_with(self, kind: type[Event], *, after: Stream) -> Iterator[tuple[Stream, int]]:
        """The steps of later scenes that hold an event of this type, each with its scene, in order."""
        sql = "SELECT scene, step FROM events NOT INDEXED WHERE id > ? AND body GLOB ? ORDER BY id"
        start = (after.number + 1) * IDS_FOR_EACH_SCENE
        for number, step in self.database.run(sql, (start, f'{{"type":"{kind.__struct_config__.tag}"*')):
            yield from ((stream, step) for stream in self._select("WHERE id = ?", number))

    def add(
        self, name: str, uid: str, title: str, viewer: str | None = None, request: str | None = None
    ) -> Stream:
        """Add an empty scene, inside a transaction. A name that is taken gets a number."""
        free = self._free_name(name)
        sql = "INSERT INTO scenes (name, uid, title, viewer, request) VALUES (?, ?, ?, ?, ?) RETURNING id"
        [(number,)] = self.database.run(sql, (free, uid, title, viewer, request))
        return Stream(self.database, number, free, uid, viewer)

    def retire(self, stream: Stream, suffix: str) -> str:
        """Take a scene off the campaign's list, inside a transaction. Returns its new name."""
        name = self._free_name(f"{stream.name}-{suffix}")
        self.database.run("UPDATE scenes SET name = ?, retired = 1 WHERE id = ?", (name, stream.number))
        return name

    def _free_name(self, name: str) -> str:
        sql = "SELECT name FROM scenes WHERE name >= ? AND name < ?"
        taken = {row[0] for row in self.database.run(sql, (name, f"{name}."))}  # '.' sorts just after '-'.
        names = chain([name], (f"{name}-{number}" for number in range(2, len(taken) + 2)))
        return next(candidate for candidate in names if candidate not in taken)

    def _first(self, clause: str, *params: object) -> Stream | None:
        return next(iter(self._select(clause, *params)), None)

    def _select(self, clause: str, *params: object) -> list[Stream]:
        self.database.check_in_place()
        if not (version := self.database.format()):
            return []
        retired = "retired" if version >= 3 else "0 AS retired"
        rows = self.database.run(f"SELECT id, name, uid, viewer, {retired} FROM scenes {clause}", params)
        return [Stream(self.database, *row) for row in rows]
