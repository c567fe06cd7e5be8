"""The game master's routes for handing out players' links, and taking one back."""

import asyncio
from io import BytesIO

import segno
from msgspec import Struct
from starlette.responses import Response

from ....scenes import Malformed, misspelt
from ....scenes.fields import Name, Written
from ....text import name_key, spelling_of
from ..address import is_local
from ..limits import LOOK, WORK
from ..live.served_file import WebAccess, seated_in
from .call import Call
from .endpoint import Endpoint


class Withdrawal(Written):
    player: Name


class PlayerLinks(Struct):
    links: dict[str, str]
    base: str
    local: bool
    absent: list[str]
    """The players among them who have no character in this scene."""
    names: dict[str, str] = {}
    """What to call those who were imported with only an id."""


async def links(call: Call) -> PlayerLinks:
    """The path of each player's link, the `base` to put before it, and whether that is only `local`."""
    found = _links_of(call, *await call.hub.read(lambda view: _players(view.access, call)))
    found.names = await call.hub.read(lambda view: view.access.names_of(found.links))
    return found


async def withdraw(call: Call, asked: Withdrawal) -> PlayerLinks:
    """End one player's link and close their open pages. The answer has their new link."""
    player = await call.hub.read(lambda view: _player_named(view.access, call, asked.player))
    call.links.withdraw(player)
    call.hub.streams.disconnect(name_key(player))
    return _links_of(call, [player], [])


async def qr_code(call: Call, *, player: str) -> Response:
    """A player's link as a QR code."""
    known = await call.hub.read(lambda view: _player_named(view.access, call, player))
    link, image = call.base + call.links.path(known), BytesIO()
    # A camera needs dark on light, whatever the page's colours are.
    await asyncio.to_thread(lambda: segno.make_qr(link).save(image, "svg", scale=6, light="white"))
    return Response(image.getvalue(), media_type="image/svg+xml")


def _links_of(call: Call, players: list[str], absent: list[str]) -> PlayerLinks:
    paths = {name: call.links.path(name) for name in (*players, *absent)}
    return PlayerLinks(paths, call.base, is_local(call.base), absent)


def _players(access: WebAccess, call: Call) -> tuple[list[str], list[str]]:
    """The players of the viewer's scene, and then the campaign's others, since a link outlasts a scene."""
    present = seated_in(access.scene(call.viewer))
    return present, [one for one in access.players() if spelling_of(one, present) is None]


def _player_named(access: WebAccess, call: Call, written: str) -> str:
    """A player's name as the campaign spells it."""
    present, absent = _players(access, call)
    if (player := spelling_of(written, players := present + absent)) is None:
        raise Malformed("unknown-player", **misspelt(written, players))
    return player


ENDPOINTS = (
    Endpoint("GET", "api/links", LOOK, links, game_master_only=True),
    Endpoint("POST", "api/withdraw", WORK, withdraw, game_master_only=True),
    Endpoint("GET", "qr.svg", LOOK, qr_code, game_master_only=True, media_type="image/svg+xml"),
)
