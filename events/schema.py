"""The tables, guards and views of a new campaign file."""

import sqlite3

import sqlite_utils

_ROLLS_VIEW = """
SELECT scenes.name AS scene, step, json_extract(body, '$.type') AS type, {fields}
FROM events JOIN scenes ON scenes.id = events.scene
WHERE json_extract(body, '$.origin') IS NOT NULL AND json_extract(body, '$.type') != 'shuffled'
"""
_ROLL_FIELDS = ("who", "challenge", "origin", "secret", "dice", "faces", "cards", "total", "outcome")

# sqlite-utils cannot declare WITHOUT ROWID, which keeps each scene's events together and in order on disk.
_EVENTS = """
CREATE TABLE events (
    scene INTEGER NOT NULL REFERENCES scenes (id),
    position INTEGER NOT NULL,
    step INTEGER NOT NULL,
    body TEXT NOT NULL,
    hash TEXT NOT NULL,
    sealed TEXT,
    label TEXT,
    PRIMARY KEY (scene, position)
) STRICT, WITHOUT ROWID
"""

_GUARDS = (
    # INSERT OR REPLACE fires neither of the other two triggers, so the position is guarded here.
    """CREATE TRIGGER events_append_only BEFORE INSERT ON events
    WHEN NEW.position != 1 + coalesce((SELECT max(position) FROM events WHERE scene = NEW.scene), 0)
    BEGIN SELECT RAISE(ABORT, 'an event goes at the end of its scene'); END""",
    """CREATE TRIGGER events_never_change BEFORE UPDATE ON events
    BEGIN SELECT RAISE(ABORT, 'events never change'); END""",
    """CREATE TRIGGER events_never_go BEFORE DELETE ON events
    BEGIN SELECT RAISE(ABORT, 'events are never deleted'); END""",
)


def create_schema(connection: sqlite3.Connection) -> None:
    """Runs inside the caller's transaction."""
    database = sqlite_utils.Database(connection, execute_plugins=False)
    database.create_table(
        "scenes",
        {"id": int, "name": str, "uid": str, "title": str, "viewer": str},
        pk="id",
        not_null=["name", "uid", "title"],
        strict=True,
    ).create_index(["name"], unique=True)
    connection.execute(_EVENTS)
    connection.execute("CREATE INDEX events_by_label ON events (label, scene) WHERE label IS NOT NULL")
    for guard in _GUARDS:
        connection.execute(guard)
    database.create_table(
        "snapshots",
        {"scene": int, "position": int, "hash": str, "state": bytes},
        pk=("scene", "position"),
        strict=True,
    )
    fields = ", ".join(f"json_extract(body, '$.{field}') AS {field}" for field in _ROLL_FIELDS)
    database.create_view("rolls", _ROLLS_VIEW.format(fields=fields).strip())
