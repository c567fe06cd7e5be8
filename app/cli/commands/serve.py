"""`scenelog serve`."""

import gc
import sys
from collections.abc import Generator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from ....scenes import Campaign, LogError, Recording
from ...logs import is_export, recordings
from ...terminal.output import echo
from ...terminal.reports import warn_if_seeded
from . import log_argument, scene_option


@click.command
@log_argument
@scene_option
@click.option(
    "--host",
    "address",
    help="The address to listen on. For phones, give this machine's address on their network.",
)
@click.option("--port", type=click.IntRange(0, 65535), help="0 picks a free one.")
@click.option("--origin", metavar="URL", help="The address that browsers use, if a proxy stands in between.")
@click.option("--typed-dice", is_flag=True, help="Let players type in real dice and cards.")
def serve_command(
    log: Path, scene: str | None, address: str | None, port: int | None, origin: str | None, typed_dice: bool
) -> None:
    """Open the table in a browser, with a secret link for the game master and each player.

    With a new LOG, the game master's page offers to start a scene. The links last for as long as
    LOG.links does. Without --host, --port and --origin, the address is the last one, or else 127.0.0.1:8420.
    """
    # Here, so that listing the subcommands does not import the web.
    from ...web.address import Address, listen, read_origin
    from ...web.app import Server, create_app
    from ...web.errors import words
    from ...web.links import Links
    from ...web.live.hub import Hub
    from ...web.live.served_file import ServedFile

    options: dict[str, Any] = {"host": address, "port": port, "origin": origin and read_origin(origin)}
    given = {option: value for option, value in options.items() if value is not None}
    name, players = _scene_and_players(log, scene)
    last = Links.last_address(log)
    listener, bound = listen(Address(**given) if given else last, last)
    with listener, _as_campaign(log) as file:
        (links := Links.beside(log)).remember(bound)
        seats: dict[str, str | None] = {str(words("seat.game-master")): None}
        seats |= {str(words("seat.player", name=one)): one for one in players}
        echo(words("open" if name else "open-new", scene=name))
        width = min(30, max(map(len, seats)))
        for label, player in seats.items():
            echo(f"  {label:<{width}}  {bound.base}{links.path(player)}")
        if not given and bound != Address():
            echo(words("same-address"))
        echo(words("stop"))
        sys.stdout.flush()
        hub = Hub(ServedFile(file, typed_dice=typed_dice, read_only=file != log))
        # Reading a long scene makes many objects that all stay, and the collector would keep looking at them.
        gc.set_threshold(50_000)
        with suppress(KeyboardInterrupt):
            Server(create_app(hub, links, bound), hub).run([listener])


def _scene_and_players(log: Path, scene: str | None) -> tuple[str | None, list[str]]:
    """The scene's name and its players. A file that cannot be served is refused before any link is made."""
    if not log.parent.is_dir():
        raise LogError("no-such-file", place=log.parent)
    if scene is None and not log.exists():
        return None, []
    if log.exists() and not is_export(log):
        with Campaign.served(log), Campaign(log, create=False) as campaign:
            if scene is not None and campaign.scene(scene).name != campaign.stage.live:
                campaign.go_live(scene)
            if (scene := campaign.stage.live) is None:
                return None, []
    with recordings(log, scene) as [recording]:
        warn_if_seeded([recording])
        return recording.name, recording.players if recording.viewer is None else [recording.viewer]


@contextmanager
def _as_campaign(log: Path) -> Generator[Path]:
    """The campaign file to serve, which for an export is a temporary copy."""
    if not is_export(log):
        yield log
        return
    with TemporaryDirectory() as folder:
        with Campaign(copy := Path(folder, "export.db")) as campaign:
            campaign.adopt(Recording.load(log))
        yield copy
