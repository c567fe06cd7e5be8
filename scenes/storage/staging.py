"""Which scene of a campaign is on the table, and which its players have never been shown.

It is kept in the campaign file, so that a backup or a rename cannot leave a prepared scene open. The table is
made by the first choice. A scene that is started without one goes on the table by being the newest.
"""

from typing import Literal

from ...events.store.log import Log
from .streams import find

_TABLE = """CREATE TABLE IF NOT EXISTS stage (
    scene INTEGER PRIMARY KEY REFERENCES scenes (id),
    status TEXT NOT NULL CHECK (status IN ('unseen', 'aside', 'live')),
    newest INTEGER
) STRICT"""
"""`newest` is the campaign's newest scene at the time when the live one was chosen."""

_LIVE = """SELECT name FROM scenes WHERE id = coalesce(
    (SELECT max(id) FROM scenes WHERE id NOT IN (SELECT scene FROM stage)
        AND id > coalesce((SELECT newest FROM stage WHERE status = 'live'), 0)),
    (SELECT scene FROM stage WHERE status = 'live'),
    (SELECT max(scene) FROM stage WHERE status = 'aside'))"""


class Staging:
    def __init__(self, log: Log) -> None:
        self._log, self._database = log, log.database

    @property
    def live(self) -> str | None:
        """The name of the scene on the table. One that was set aside is there only for want of any other."""
        newest = self._log.latest()
        if newest is None or not self._exists():
            return newest and newest.name
        return next((name for (name,) in self._database.run(_LIVE)), None)

    @property
    def chosen(self) -> str | None:
        """The same, once a scene has been prepared or put there. Until then, commands mean the newest."""
        staged = self._exists() and self._database.run("SELECT 1 FROM stage WHERE status != 'aside' LIMIT 1")
        return self.live if staged else None

    @property
    def unseen(self) -> set[str]:
        """The names of the scenes that were prepared, and have never been on the table."""
        sql = "SELECT name FROM stage JOIN scenes ON id = scene WHERE status = 'unseen'"
        return {name for (name,) in self._database.run(sql)} if self._exists() else set()

    def go_live(self, name: str) -> None:
        """Put a scene on the table, until another is put there or started."""
        with self._database:
            self._database.run(_TABLE)
            self._database.run("UPDATE stage SET status = 'aside', newest = NULL WHERE status = 'live'")
            sql = "INSERT OR REPLACE INTO stage VALUES (?, 'live', (SELECT max(id) FROM scenes))"
            self._database.run(sql, (find(self._log, name).number,))

    def hold_back(self, name: str, status: Literal["unseen", "aside"] = "unseen") -> bool:
        """Keep a new scene off the table, from within the batch that starts it. False if it is not new."""
        with self._database:
            self._database.run(_TABLE)
            sql = "INSERT OR IGNORE INTO stage VALUES (?, ?, NULL) RETURNING scene"
            return bool(self._database.run(sql, (find(self._log, name).number, status)))

    def retire(self, name: str, suffix: str = "old") -> str:
        """Keep a scene in the file but off every list, for the game master alone. Returns its new name."""
        with self._database:
            stream = find(self._log, name)
            self._database.run(_TABLE)
            self._database.run("INSERT OR REPLACE INTO stage VALUES (?, 'unseen', NULL)", (stream.number,))
            return self._log.retire(stream, suffix)

    def _exists(self) -> bool:
        return bool(self._database.run("SELECT 1 FROM sqlite_master WHERE name = 'stage'"))
