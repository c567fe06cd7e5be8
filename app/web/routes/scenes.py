"""The JSON routes for the campaign's scenes, and the game master's say over who sees which."""

import asyncio
from contextlib import suppress

from msgspec import Struct

from ....scenes import LogError, Malformed, Recording, Scene, misspelt
from ....scenes.commands import Setup
from ....scenes.fields import Flag, Name, Text, Written
from ....scenes.files import SceneFile, bundled_scenes, read_scene_file
from ....scenes.games import whole_game
from ....scenes.session import Viewer
from ....text import is_account_id, name_key
from ..errors import WebError
from ..limits import WORK
from ..live.reader import RequestView
from ..live.served_file import WebAccess, When
from .call import Call
from .endpoint import Endpoint


class Start(Written):
    setup: Setup | None = None
    example: Name | None = None
    played: Flag = False
    live: When = "now"
    request: Name | None = None


class Choice(Written):
    scene: Text


class Sharing(Written):
    shared: Flag = True


class Audience(Struct):
    shared: bool
    absent: list[str]
    """The campaign's players who had no character in the scene."""


class Listed(Struct):
    scene: str
    last: int
    on_table: bool
    unseen: bool
    title: str
    rules: str | None = None
    started: int | None = None
    players: list[str] = []
    shared: bool = False
    unnamed: list[str] = []
    """The players among them who were imported with only an id."""


class Scenes(Struct):
    scenes: list[Listed]


class Placed(Struct):
    scene: str
    on_table: bool


def scenes(view: RequestView, viewer: Viewer) -> Scenes:
    """The scenes that this link may open, oldest first."""
    return Scenes([_listed(view.access, scene) for scene in view.access.views(viewer.player)])


def _listed(access: WebAccess, scene: Recording) -> Listed:
    name, prepared = scene.name, isinstance(scene, Scene) and scene.prepared
    row = Listed(name, scene.last_step, access.live == name, prepared, title=name)
    row.shared = access.campaign.scene(name).shared
    with suppress(LogError):  # A damaged scene is listed by its name, so that it can be opened and audited.
        started, players = scene.replay(0).started, scene.players
        row.title, row.rules, row.started, row.players = started.title, started.rules, started.at, players
        row.unnamed = list(filter(is_account_id, players))
    return row


async def start_scene(call: Call, asked: Start) -> Placed:
    """Start a scene from a `setup` or an `example`. With `live` as `later`, no player sees it yet.

    The setup's `rules` are a game's name or its table, and never a path.
    """
    file = await asyncio.to_thread(_scene_file, asked)
    name = await call.hub.write(lambda served: served.start(file, asked.live, asked.request))
    return Placed(name, await call.hub.read(lambda view: view.access.live == name))


def _scene_file(asked: Start) -> SceneFile:
    if asked.setup is not None and asked.example is None:
        return SceneFile(asked.setup.model_copy(update={"rules": whole_game(asked.setup.rules, None)}), [])
    if asked.example is None or asked.setup is not None:
        raise WebError("example-or-setup")
    if (path := bundled_scenes().get(asked.example)) is None:
        raise Malformed("unknown-word", field="example", **misspelt(asked.example, bundled_scenes()))
    file = read_scene_file(path)
    return file if asked.played else file._replace(steps=[])


async def go_live(call: Call, choice: Choice) -> Placed:
    """Put a scene on the table for everyone."""
    return Placed(await call.hub.write(lambda served: served.go_live(choice.scene)), True)


def audience(view: RequestView, viewer: Viewer) -> Audience:
    """Whether a scene is `shared` with every player, and who needs that to look back at it."""
    scene = view.access.scene(viewer)
    present = set(map(name_key, scene.players))
    absent = [one for one in view.access.players() if name_key(one) not in present]
    names = view.access.names_of(absent)
    return Audience(scene.shared, [names.get(one, one) for one in absent])


async def share(call: Call, asked: Sharing) -> Audience:
    """Open a scene to the players who had no character in it, or take that back."""
    name = await call.hub.write(lambda served: served.share(call.viewer, asked.shared))
    return await call.hub.read(lambda view: audience(view, Viewer(None, name)))


ENDPOINTS = (
    Endpoint("GET", "api/scenes", WORK, scenes),
    Endpoint("POST", "api/scenes", WORK, start_scene, game_master_only=True, status=201),
    Endpoint("POST", "api/live", WORK, go_live, game_master_only=True),
    Endpoint("GET", "api/share", WORK, audience, game_master_only=True),
    Endpoint("POST", "api/share", WORK, share, game_master_only=True),
)
