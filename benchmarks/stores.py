"""Five ways to store and replay the same events, all in WAL mode with `synchronous=FULL`.

The peers only decode what they replay, and scenelog also folds it into its real projections.
The garbage collector is on for all, as in any program. Reading the peer in pages makes it no faster.
"""

import sqlite3
from collections import deque
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

import msgspec
from eventsourcing.persistence import EventStore, Mapper, StoredEvent
from eventsourcing.sqlite import SQLiteAggregateRecorder, SQLiteApplicationRecorder, SQLiteDatastore

from scenelog.events import Event
from scenelog.events.store.codec import decode
from scenelog.events.store.database import Database
from scenelog.events.store.log import Log
from scenelog.events.store.seals import seal_step
from scenelog.events.store.source import EMPTY
from scenelog.projections import fold

encode = msgspec.json.Encoder().encode


def assert_durable(datastore: SQLiteDatastore) -> None:
    with datastore.transaction(commit=False) as cursor:
        for pragma, expected in (("journal_mode", "wal"), ("synchronous", 2)):
            cursor.execute(f"PRAGMA {pragma}")
            assert cursor.fetchone()[0] == expected


class SceneLog:
    def __init__(self, path: Path) -> None:
        self.database, self.head = Database(path, create=True), EMPTY
        self.stream = Log(self.database).add("benchmark", "uid", "Benchmark")

    def append(self, events: Sequence[Event]) -> None:
        with self.database:
            self.head = self.stream.append(self.head, seal_step(0, events, [()] * len(events)))

    def replay(self) -> object:
        return fold(self.stream.events())


class Bare:
    """sqlite3 and msgspec with a hash chain, and no guard, index or projection."""

    def __init__(self, path: Path) -> None:
        self.connection, self.link = sqlite3.connect(path), b""
        self.connection.executescript(
            """PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
               CREATE TABLE events (id INTEGER PRIMARY KEY, body BLOB, hash BLOB)"""
        )

    def append(self, events: Sequence[Event]) -> None:
        rows = []
        for body in map(encode, events):
            self.link = sha256(self.link + body).digest()
            rows.append((body, self.link))
        with self.connection:
            self.connection.executemany("INSERT INTO events (body, hash) VALUES (?, ?)", rows)

    def replay(self) -> None:
        for (body,) in self.connection.execute("SELECT body FROM events ORDER BY id"):
            decode(body)


class Recorder:
    """eventsourcing's fastest recorder, with text ids, called by hand: no event store and no mapper.

    Unless its datastore is told that ids are text, it makes a UUID for each event that it reads.
    """

    recorder_type, id_type, id = SQLiteAggregateRecorder, "text", "scene"

    def __init__(self, path: Path) -> None:
        self.recorder = self.recorder_type(SQLiteDatastore(str(path), originator_id_type=self.id_type))
        self.recorder.create_table()
        assert_durable(self.recorder.datastore)
        self.version = 0

    def append(self, events: Sequence[Event]) -> None:
        numbered = enumerate(map(encode, events), self.version + 1)
        self.recorder.insert_events([StoredEvent(self.id, at, "fact", body) for at, body in numbered])
        self.version += len(events)

    def replay(self) -> None:
        for stored in self.recorder.select_events(self.id):
            decode(stored.state)


class Envelope(msgspec.Struct, frozen=True, gc=False):
    originator_id: UUID | str
    originator_version: int
    fact: Event


class MsgspecMapper(Mapper):
    def __init__(self) -> None:
        """A msgspec mapper needs no transcoder."""

    def to_stored_event(self, domain_event: Any) -> StoredEvent:
        return StoredEvent(
            domain_event.originator_id, domain_event.originator_version, "fact", encode(domain_event.fact)
        )

    def to_domain_event(self, stored_event: StoredEvent) -> Any:
        return Envelope(
            stored_event.originator_id, stored_event.originator_version, decode(stored_event.state)
        )


class Store(Recorder):
    """eventsourcing's event store over that recorder, with a msgspec mapper."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.store = EventStore(MsgspecMapper(), self.recorder)

    def append(self, events: Sequence[Event]) -> None:
        self.store.put([Envelope(self.id, at, one) for at, one in enumerate(events, self.version + 1)])
        self.version += len(events)

    def replay(self) -> None:
        deque(self.store.get(self.id), maxlen=0)


class UsualStore(Store):
    """eventsourcing's event store as an application gets it, with UUIDs and numbered notifications."""

    recorder_type, id_type, id = SQLiteApplicationRecorder, "uuid", uuid4()
