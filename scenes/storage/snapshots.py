"""Snapshots: a cache that lets a long scene take its next step without a replay.

A snapshot holds only what the rules usually need, so its size does not follow the scene's length. It has
no past rolls or acts, no ended challenges and no way to take back earlier steps.
"""

from hashlib import sha256
from typing import NamedTuple

import msgspec

from ...events.store.log import Stream
from ...events.store.source import Head
from ...projections import State
from ...projections.revisions.undo_log import UndoLog
from ...projections.state import without_history

_LAYOUT = b"11"
"""Change it with the fields of `State`, and older snapshots are ignored."""
_EVERY = 200
_BYTES_FOR_EACH_EVENT = 50
_ROOM_TO_VOID = 30

_encode = msgspec.msgpack.Encoder(enc_hook=lambda _journal: None).encode
_decode = msgspec.msgpack.Decoder(State, dec_hook=lambda _type, _value: UndoLog()).decode


class Snapshot(NamedTuple):
    head: Head
    state: State
    next_due: int


def _checksum(head: Head, data: bytes) -> str:
    return sha256(_LAYOUT + head.hash.encode() + data).hexdigest()


def due_after(position: int = 0, size: int = 0) -> int:
    """Where the next snapshot goes. A larger one waits longer, which keeps its cost for each step flat."""
    return position + max(_EVERY, size // _BYTES_FOR_EACH_EVENT)


def save(stream: Stream, head: Head, state: State) -> int:
    """Store a snapshot beside the one before it, and say when the next is due."""
    data = _encode(without_history(state))
    stream.database.run(
        """DELETE FROM snapshots
           WHERE scene = ? AND position < (SELECT max(position) FROM snapshots WHERE scene = ?)""",
        (stream.number, stream.number),
    )
    row = (stream.number, head.position, _checksum(head, data), data)
    stream.database.run("INSERT OR REPLACE INTO snapshots VALUES (?, ?, ?, ?)", row)
    return due_after(head.position, len(data))


def forget(stream: Stream) -> None:
    stream.database.run("DELETE FROM snapshots WHERE scene = ?", (stream.number,))


def load(stream: Stream, end: Head) -> Snapshot | None:
    """The best snapshot that still matches the chain."""
    sql = (
        "SELECT position, hash, state FROM snapshots WHERE scene = ? AND position <= ? ORDER BY position DESC"
    )
    rows = stream.database.run(sql, (stream.number, end.position))
    # The events after a snapshot are the ones that can be voided cheaply, so one a little older is better.
    for position, checksum, data in sorted(rows, key=lambda row: end.position - row[0] < _ROOM_TO_VOID):
        if (head := stream.head_at(position)) is not None and checksum == _checksum(head, data):
            return Snapshot(head, _decode(data), due_after(rows[0][0], len(data)))
    return None
