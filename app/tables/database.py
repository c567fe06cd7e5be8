"""Writing the tables to an SQLite file, with their keys, their indexes and a search over the story."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from ...scenes import LogError, Malformed, Recording
from ..logs import words
from ..replacing import TABLES_ID, holds_tables, replacing
from .rows import TABLES, rows_of

if TYPE_CHECKING:
    from sqlite_utils import Database

_INDEXED = ("who", "player", "source", "challenge", "step_id", "roll_id")
_FOREIGN_KEYS = {"scene": ("scenes", "name"), "step_id": ("steps", "id"), "roll_id": ("rolls", "id")}
_INTEGERS = range(-(2**63), 2**63)


def write_tables(recordings: Iterable[Recording], path: str | PathLike[str]) -> dict[str, int]:
    """Write scenes as SQL tables, with only what their viewers may know. Gives each table's count of rows.

    The file is written whole or not at all. An earlier file of tables is replaced, and any other is refused.
    """
    from sqlite_utils import Database  # It loads NumPy, which the CSV does not need.

    out, scenes = Path(path), list(recordings)
    for name, count in Counter(scene.name for scene in scenes).items():
        if count > 1:
            raise Malformed(words("scene-twice", scene=name))
    try:
        if out.exists() and not out.is_file():
            raise LogError("exists", place=out)
        with replacing(out) as draft, closing(sqlite3.connect(draft)) as connection:
            if out.exists() and out.stat().st_size and not holds_tables(out):
                raise LogError("exists", place=out)
            # The draft is thrown away if anything fails, and is synced as a whole if nothing does.
            connection.executescript(
                f"PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA application_id = {TABLES_ID}"
            )
            return _fill(Database(connection, execute_plugins=False), scenes)
    except (OSError, sqlite3.Error) as error:
        raise LogError("not-written", place=out, cause=getattr(error, "strerror", error)) from None


def _fill(database: "Database", scenes: Sequence[Recording]) -> dict[str, int]:
    counts = dict.fromkeys(TABLES, 0)
    for table in TABLES:
        columns = _columns(table)
        keys = [(column, *target) for column, target in _FOREIGN_KEYS.items() if column in columns]
        database.table(table).create(columns, pk="name" if table == "scenes" else "id", foreign_keys=keys)
    for scene in scenes:
        first_step_id = counts["steps"] + 1
        for table, rows in rows_of(scene, counts["rolls"] + 1).items():
            if rows:
                database.table(table).insert_all(_records(table, rows, counts[table] + 1, first_step_id))
            counts[table] += len(rows)
    for table in TABLES:
        _index(database, table)
    database.table("steps").enable_fts(["story"], tokenize="unicode61 remove_diacritics 2")
    return counts


def _columns(table: str) -> dict[str, Any]:
    """A table's columns and their types: its `id`, the fields of its rows, and the key to its step."""
    hints: dict[str, Any] = TABLES[table].__annotations__
    fields = {name: (get_args(hint) or [hint])[0] for name, hint in hints.items()}
    if table == "scenes":
        return fields
    return {"id": int, **fields} | ({"step_id": int} if "step" in fields and table != "steps" else {})


def _records(table: str, rows: Sequence[Any], first_id: int, first_step_id: int) -> Iterator[list[Any]]:
    """The names of a table's columns, and then the values of each row."""
    yield list(columns := _columns(table))
    has_id, has_step_id = "id" in columns, "step_id" in columns
    for number, row in enumerate(rows, first_id):
        values = [float(one) if type(one) is int and one not in _INTEGERS else one for one in row]
        yield [number] * has_id + values + ([first_step_id + row.step] if has_step_id else [])


def _index(database: "Database", table: str) -> None:
    columns = _columns(table)
    if "scene" in columns:
        place = ["scene", "step" if "step" in columns else "who"]
        database.table(table).create_index(place, unique=table in ("steps", "characters"))
    for column in _INDEXED:
        if column in columns:
            database.table(table).create_index([column])
