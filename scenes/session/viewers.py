"""What a campaign keeps in memory for all its viewers, and which scene each of them is shown."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from weakref import WeakValueDictionary

from ...events.store.log import Log, Stream
from ...events.store.source import EMPTY, Source
from ..refusals import Malformed
from ..storage.staging import Staging, not_open
from ..storage.step_writer import StepWriter
from ..storage.streams import players_of
from .history import History, ViewerHistory, still_has

_MOST_HISTORIES = 4
"""The most scenes that stay in memory with no `Scene` to hold them. The one unread the longest makes room."""


class Roster:
    """The players of one scene. Each sheet is read only once."""

    def __init__(self) -> None:
        self._known = EMPTY, list[str]()  # The pair is replaced whole, so threads need no lock.

    def players(self, source: Source) -> list[str]:
        """Everyone who has had a character in the scene, as their name was first spelt."""
        head, players = self._known
        if (end := source.head()) != head:
            players = (
                players_of(source, head.position, players) if still_has(source, head) else players_of(source)
            )
            self._known = end, players
        return list(players)


class GameSession:
    """The histories and rosters of a campaign's scenes. Hold `lock` while you use a history or its states."""

    def __init__(self, log: Log, new_writer: Callable[[Stream], StepWriter]) -> None:
        self.log, self.lock, self.new_writer = log, log.database.lock, new_writer
        self.folder: Path | None = None
        """Where `Scene.do` and `Campaign.start` look for the files that they are given, if anywhere."""
        self.rosters = defaultdict[int, Roster](Roster)
        """By the scene's number."""
        self._histories = WeakValueDictionary[tuple[int, str, str | None], History]()
        self._recent: list[History] = []

    def history(self, stream: Stream) -> History:
        """A scene's one history, as far as it has been read."""
        # A scene that goes live passes its name on, and one that is rolled back passes on its number.
        key = stream.number, stream.name, stream.viewer
        with self.lock:
            history = self._histories.get(key) or self._histories.setdefault(key, History(stream))
            self._recent = [history, *(one for one in self._recent if one is not history)][:_MOST_HISTORIES]
        return history


class Viewer(NamedTuple):
    """A player, or with None the game master, and the scene that they named, if any."""

    player: str | None
    scene: str | None = None


class Access:
    """The campaign as one request finds it. Each scene is looked up and caught up once for all viewers."""

    def __init__(self, session: GameSession) -> None:
        self.session, self._stage = session, Staging(session.log)
        self.live = self._stage.live
        """The name of the scene on the table."""
        self._streams: dict[str, Stream] = {}
        self._histories: dict[str, History] = {}

    def find(self, viewer: Viewer) -> Stream:
        """The scene that a viewer named, or else the one on the table. Refused if they may not open it."""
        player, name = viewer.player, self.live if viewer.scene is None else viewer.scene
        try:
            if name is None:
                raise not_open(None, player or "")
            stream = self._streams.get(name)
            if stream is None or not (player is None or self._stage.may_open(player, stream)):
                stream = self._streams[name] = self._stage.find(name, player)
        except Malformed as refusal:
            raise self.missing_scene(viewer, refusal) from None
        return stream

    def missing_scene(self, viewer: Viewer, refusal: Malformed) -> Exception:
        """The error for a scene that a viewer cannot open. A front end may word its own."""
        return refusal

    def seen_by(self, viewer: Viewer) -> ViewerHistory:
        """A viewer's scene through its latest step, with only what they may know."""
        if (stream := self.find(viewer)).name not in self._histories:
            (history := self.session.history(stream)).catch_up()
            self._histories[stream.name] = history
        return self._histories[stream.name].seen_by(viewer.player)

    def lasting_id(self, viewer: Viewer) -> str:
        """The `History.id` of a viewer's scene, which need not be readable to its end."""
        return self.session.history(self.find(viewer)).id

    def read_ahead(self, steps: int) -> bool:
        """Read this many more steps of the scene on the table, and say if any are left."""
        history = self.session.history(stream := self.find(Viewer(None)))
        history.catch_up(history.last + steps)
        return history.last < stream.head().step
