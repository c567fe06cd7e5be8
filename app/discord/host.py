"""The campaign as the bot uses it. Every method may wait for the file, so call it from a thread."""

from collections.abc import Generator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from ...scenes import Campaign, Recording, Refused, Remembered, Scene, Step
from ...scenes.commands import Setup
from ...scenes.fields import tidy_keys
from ...scenes.games import setup_with_game
from ...scenes.lines import parse_line
from ...scenes.moves import Role
from ...scenes.session import Access, History, Viewer, ViewerHistory
from ...scenes.session.acting import SentMove, act_as
from ...scenes.sheet_files import SheetFiles
from ..logs import PUBLIC, KeptOpen
from .errors import BotError

_MOST_TRIES = 5


def seen_by(scene: Scene, viewer: str | None) -> Recording:
    """A scene with only what a viewer may know. It is read from the file, and so needs no lock."""
    if viewer is None:
        return scene
    return scene.public() if viewer == PUBLIC else scene.seen_by(viewer, stranger=True)


class OpenScene(NamedTuple):
    """A bound scene, read to its latest step."""

    scene: Scene
    access: Access
    history: History

    def seen_by(self, viewer: str | None) -> ViewerHistory:
        return self.history.seen_by(viewer)

    def remembered_by(self, viewer: str | None) -> Recording:
        return Remembered(seen_by(self.scene, viewer), self.history.seen_by(viewer))

    def act(self, role: Role, move: SentMove) -> Step:
        """Take a step. One that others have overtaken is sent again, if they left alone what it was for."""
        viewer = Viewer(None, self.scene.name)  # Binding a scene opens it to all who are seated.
        for _ in range(_MOST_TRIES):
            try:
                return act_as(self.access, viewer, role, move)
            except Refused as refusal:
                if refusal.code != "stale":
                    raise
                if (unchanged_at := refusal.params.get("unchanged_at")) is None:
                    break
                move = move._replace(seen=str(unchanged_at))
        raise BotError("moved-on")


class Host:
    def __init__(self, log: Path) -> None:
        self._file = KeptOpen(log)
        self._histories: dict[str, History] = {}
        """The bound scenes, which the session would otherwise let go of."""

    def close(self) -> None:
        self._file.close()

    def campaign(self, *, create: bool = False) -> Campaign:
        if (campaign := self._file.campaign(create=create)) is None:
            raise BotError("no-campaign")
        return campaign

    @contextmanager
    def opened(self, name: str) -> Generator[OpenScene]:
        """A scene, whose states in memory no other thread touches during the block."""
        campaign = self.campaign()
        with campaign.session.lock:
            scene, access = campaign.scene(name), Access(campaign.session)
            if scene.prepared:  # A backup that was restored can make it so.
                raise BotError("scene-prepared", scene=name)
            history = self._histories[name] = access.seen_by(Viewer(None, name)).history
            yield OpenScene(scene, access, history)

    def scene_names(self) -> list[str]:
        """The scenes that could be bound, latest first."""
        campaign = self._file.campaign()
        return [] if campaign is None else [scene.name for scene in reversed(campaign.scenes())]

    def shown(self, name: str | None) -> str:
        """The name of a scene, or of the one on the table, once it is fit to be shown to players."""
        campaign = self.campaign()
        scene = campaign.scene(name)
        return campaign.go_live(scene.name).name if scene.prepared else scene.name

    def start(self, line: str | Mapping[str, Any], files: Mapping[str, str], request: str) -> str:
        """Start a scene from a `start` line or its fields. No name in it can lead to a file of this host."""
        fields = tidy_keys(parse_line(line)) if isinstance(line, str) else dict(line)
        fields.pop("do", None)
        seed = fields.pop("seed", None)
        fields, rules = setup_with_game(fields, None)
        setup = dict(Setup.read(SheetFiles(uploads=files).whole_setup(fields, rules), "start"))
        with Campaign(reads_files=False) as drafts:  # First, so that a bad line makes no file.
            draft = drafts.start(**setup, seed=seed)
            return self.campaign(create=True).adopt(draft, request=request, prepared=False).name
