"""`scenelog discord`."""

import io
import os
import re
import signal
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import cast

import click

from ....scenes import LogError
from ...discord.errors import BotError
from ...logs import open_campaign
from . import log_argument

_ID = click.IntRange(1, 2**63 - 1)


@click.command
@log_argument
@click.option("--server", type=_ID, metavar="ID", help="The one Discord server that the bot plays in.")
@click.option("--game-master", type=_ID, metavar="ID", help="The user who is game master.")
@click.option("--typed-dice", is_flag=True, help="Let players type in real dice and cards.")
def discord_command(log: Path, server: int | None, game_master: int | None, typed_dice: bool) -> None:
    """Play in Discord, on the same log as the terminal and the browser.

    The bot's token comes from the environment variable DISCORD_TOKEN. Seats and channels are kept in
    LOG.discord.
    """
    token = os.environ.get("DISCORD_TOKEN", "").strip()
    if not re.fullmatch(r"[\w.-]+", token, re.ASCII):
        raise BotError("bad-token" if token else "no-token")
    if find_spec("discord") is None:
        raise BotError("not-installed")
    if server is None or game_master is None:
        raise BotError("no-ids")
    if not log.parent.is_dir():
        raise LogError("no-such-file", place=log.parent)
    if log.exists():
        open_campaign(log).close()

    import asyncio

    from ...discord.running import run

    cast("io.TextIOWrapper", sys.stdout).reconfigure(
        line_buffering=True
    )  # A service's log is read as it runs.
    # Only in place of the default handler does asyncio cancel cleanly. Any other can leave a task stuck.
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        asyncio.run(run(log, token, server, game_master, typed_dice=typed_dice))
