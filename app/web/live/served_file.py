"""The campaign that is served: whichever file is at its path now."""

from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from ....scenes import Campaign, LogError, Malformed, Recording, Scene
from ....scenes.scene import stream_of
from ..errors import WebError


class Viewer(NamedTuple):
    """Whose link a request came by, and the scene that it named, if any."""

    player: str | None
    scene: str | None = None


class Access:
    def __init__(self, campaign: Campaign) -> None:
        self.campaign, self._stage = campaign, campaign.stage
        self.live = self._stage.live
        """The name of the scene on the table."""
        self._found: dict[str, Scene] = {}

    def is_live(self, name: str) -> bool:
        return self.live == name

    def find(self, viewer: Viewer) -> Scene:
        """The named scene, or else the one on the table. A barred one looks like a missing one."""
        if (name := self.live if viewer.scene is None else viewer.scene) is None:
            raise WebError("no-scene-yet")
        with suppress(Malformed):
            scene = self._found.get(name) or self._found.setdefault(name, self.campaign.scene(name))
            if viewer.player is None or self._stage.may_open(viewer.player, stream_of(scene)):
                return scene
        if viewer.scene is None or self.live is None:
            raise WebError("no-scene-yet")
        raise WebError("scene-not-found", name=name[:200])

    def open_to(self, player: str | None) -> list[Recording]:
        """Every scene that a link may open, with only what its holder may know."""
        scenes: list[Recording] = [*self.campaign.scenes()] if player is None else self.campaign.views(player)
        if not scenes and self.live is None:
            raise WebError("no-scene-yet")
        return scenes


def as_seen(scene: Recording, player: str | None) -> Recording:
    return scene if player is None else scene.seen_by(player, stranger=True)


class ServedFile:
    """Any thread may use it. The file is created by the first scene, wherever that is started."""

    def __init__(self, path: Path, *, typed_dice: bool = False, read_only: bool = False) -> None:
        self.typed_dice, self.read_only = typed_dice, read_only
        self._path, self._existed = path, path.exists()
        self._opened: Campaign | None = None
        self._lock, self._mark = Lock(), ExitStack()
        self._mark.enter_context(Campaign.served(path))

    def access(self, *, create: bool = False) -> Access:
        with self._lock:
            if self._opened is not None:
                try:
                    self._opened.check_in_place()
                    return Access(self._opened)
                except LogError as error:
                    if error.code != "moved":
                        raise
                self._close()
            if not (create or self._path.exists()):
                raise WebError("no-campaign-file" if self._existed else "no-scene-yet")
            self._opened, self._existed = Campaign(self._path, create=create), True
            return Access(self._opened)

    def stop_serving(self) -> None:
        self._close()
        self._mark.close()

    def _close(self) -> None:
        if self._opened is not None:
            self._opened.close()
            self._opened = None
