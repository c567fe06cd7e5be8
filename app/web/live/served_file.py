"""The campaign that is served, which is whichever file is at its path now."""

from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Literal

from ....events import Broken, Newer
from ....scenes import Campaign, Malformed, Recording, Scene, Step
from ....scenes.files import SceneFile, run_file
from ....scenes.moves import Role
from ....scenes.session import Access, Viewer
from ....scenes.session.acting import SentMove, act_as
from ....text import is_account_id, known_as, name_key
from ...logs import KeptOpen
from ..errors import WebError

When = Literal["now", "if-free", "later"]
"""When a new scene goes on the table."""


class WebAccess(Access):
    """The campaign as one HTTP request finds it, with the web's errors for a scene that is not there."""

    def __init__(self, campaign: Campaign) -> None:
        super().__init__(campaign.session)
        self.campaign = campaign

    def missing_scene(self, viewer: Viewer, refusal: Malformed) -> WebError:
        if viewer.scene is None or self.live is None:
            return WebError("no-scene-yet")
        return WebError("scene-not-found", name=viewer.scene[:200])

    def scene(self, viewer: Viewer) -> Scene:
        """The scene that a viewer may open, with all its secrets."""
        return self.campaign.scene(self.find(viewer).name)

    def view(self, viewer: Viewer) -> Recording:
        """A viewer's scene, with only what they may know."""
        scene = self.scene(viewer)
        return scene if viewer.player is None else scene.seen_by(viewer.player, stranger=True)

    def views(self, player: str | None) -> list[Recording]:
        """Every scene that a link may open, with only what its holder may know."""
        scenes = self.campaign.scenes() if player is None else self.campaign.views(player)
        if not scenes and self.live is None:
            raise WebError("no-scene-yet")
        return [*scenes]

    def players(self) -> list[str]:
        """Everyone who has had a character in the campaign, those of the latest scenes first."""
        spellings: dict[str, str] = {}
        for scene in reversed(self.campaign.scenes()):
            with suppress(Broken, Newer):  # A damaged scene must not hide the players of the others.
                for player in seated_in(scene):
                    spellings.setdefault(name_key(player), player)
        return list(spellings.values())

    def names_of(self, players: Iterable[str]) -> dict[str, str]:
        """What to call the imported players who are known only by an id. This is for the game master."""
        unnamed, names = set(filter(is_account_id, players)), dict[str, str]()
        for scene in self.campaign.scenes() if unnamed else ():
            with suppress(Broken, Newer):
                if here := unnamed.intersection(scene.players) - names.keys():
                    cast = scene.state.cast.values()
                    spoken = {
                        player: [one.name for one in cast if one.sheet.player == player] for player in here
                    }
                    names |= {player: known_as(player, spoken[player]) for player in here}
        return names


def seated_in(scene: Recording) -> list[str]:
    """The players whom a scene is for. A player's copy is theirs alone."""
    return scene.players if scene.viewer is None else [*filter(None, [scene.viewer])]


class ServedFile:
    """The served campaign, for any thread. The file is created by the first scene, wherever that starts."""

    def __init__(self, path: Path, *, typed_dice: bool = False, read_only: bool = False) -> None:
        self.typed_dice, self.read_only = typed_dice, read_only
        self._file, self._existed, self._mark = KeptOpen(path), path.exists(), ExitStack()
        self._mark.enter_context(Campaign.served(path))

    def access(self, *, create: bool = False) -> WebAccess:
        if (campaign := self._file.campaign(create=create)) is None:
            raise WebError("no-campaign-file" if self._existed else "no-scene-yet")
        self._existed = True
        return WebAccess(campaign)

    def role(self, viewer: Viewer) -> Role:
        return Role(viewer.player, self.typed_dice)

    def act(self, viewer: Viewer, move: SentMove) -> Step:
        return act_as(self.access(), viewer, self.role(viewer), move)

    def start(self, file: SceneFile, when: When, request: str | None) -> str:
        draft = run_file(file, keep_going=True).scene  # First, so that a bad setup makes no file.
        campaign = self.access(create=True).campaign
        with campaign.batch():
            prepared = when == "later" or (when == "if-free" and campaign.stage.live is not None)
            return campaign.adopt(draft, request=request, prepared=prepared).name

    def go_live(self, name: str) -> str:
        access = self.access()
        return access.campaign.go_live(access.find(Viewer(None, name)).name).name

    def share(self, viewer: Viewer, shared: bool) -> str:
        access = self.access()
        return access.campaign.share(access.find(viewer).name, shared=shared).name

    def stop_serving(self) -> None:
        self._file.close()
        self._mark.close()
