"""The tables of a campaign file, as the statements that bring it from each format to the next."""

from .rolls_view import ROLLS_VIEW

APPLICATION_ID = int.from_bytes(b"SCLG")
IDS_FOR_EACH_SCENE = 1_000_000_000
"""An event's row id is its scene's number times this, plus its position. That keeps a scene's events
together and in order on disk, with no second index to maintain."""

_FORMAT_1 = (
    f"PRAGMA application_id = {APPLICATION_ID}",
    """CREATE TABLE scenes (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    uid TEXT NOT NULL,
    title TEXT NOT NULL,
    viewer TEXT
) STRICT""",
    "CREATE UNIQUE INDEX idx_scenes_name ON scenes (name)",
    f"""CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    scene INTEGER AS (id / {IDS_FOR_EACH_SCENE}) REFERENCES scenes (id),
    position INTEGER AS (id % {IDS_FOR_EACH_SCENE}),
    step INTEGER NOT NULL,
    body TEXT NOT NULL,
    hash TEXT NOT NULL,
    sealed TEXT,
    label TEXT
) STRICT""",
    "CREATE INDEX events_by_label ON events (label) WHERE label IS NOT NULL",
    # INSERT OR REPLACE fires neither of the other two triggers, so the position is guarded here.
    # ROLLBACK, unlike ABORT, spares SQLite a journal for each row.
    f"""CREATE TRIGGER events_append_only BEFORE INSERT ON events
    WHEN NEW.id - 1 IS NOT (SELECT id FROM events WHERE id <= NEW.id ORDER BY id DESC)
        AND (NEW.id % {IDS_FOR_EACH_SCENE} != 1 OR NEW.id IN (SELECT id FROM events))
    BEGIN SELECT RAISE(ROLLBACK, 'an event goes at the end of its scene'); END""",
    """CREATE TRIGGER events_never_change BEFORE UPDATE ON events
    BEGIN SELECT RAISE(ABORT, 'events never change'); END""",
    """CREATE TRIGGER events_never_go BEFORE DELETE ON events
    BEGIN SELECT RAISE(ABORT, 'events are never deleted'); END""",
    """CREATE TABLE snapshots (
    scene INTEGER,
    position INTEGER,
    hash TEXT,
    state BLOB,
    PRIMARY KEY (scene, position)
) STRICT""",
)

_EVENTS_OF_THE_SCENE = f"""(
    SELECT coalesce(max(events.id) % {IDS_FOR_EACH_SCENE}, 0) FROM events
    WHERE events.id > scenes.id * {IDS_FOR_EACH_SCENE} AND events.id < (scenes.id + 1) * {IDS_FOR_EACH_SCENE}
)"""

_FORMAT_2 = (
    "ALTER TABLE scenes ADD COLUMN format_1_events INTEGER NOT NULL DEFAULT 0",
    f"UPDATE scenes SET format_1_events = {_EVENTS_OF_THE_SCENE}",
    "ALTER TABLE scenes ADD COLUMN request TEXT",
    "CREATE UNIQUE INDEX scenes_by_request ON scenes (request) WHERE request IS NOT NULL",
)

_FORMAT_3 = (
    "ALTER TABLE scenes ADD COLUMN format_2_events INTEGER NOT NULL DEFAULT 0",
    f"UPDATE scenes SET format_2_events = {_EVENTS_OF_THE_SCENE}",
    "ALTER TABLE scenes ADD COLUMN retired INTEGER NOT NULL DEFAULT 0",
    "DROP VIEW IF EXISTS rolls",
    ROLLS_VIEW,
)

_UPGRADES = (_FORMAT_1, _FORMAT_2, _FORMAT_3)


def upgrade_from(version: int) -> list[str]:
    """The statements that bring a file from this format to the newest. A blank file is of format 0."""
    statements = [statement for upgrade in _UPGRADES[version:] for statement in upgrade]
    return [*statements, f"PRAGMA user_version = {len(_UPGRADES)}"]
