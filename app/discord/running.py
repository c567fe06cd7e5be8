"""Putting the bot together, and running it until it is stopped."""

import logging
from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager, closing
from pathlib import Path

import discord

from . import asking, hosting, playing
from .bot import Bot
from .channel import NETWORK_ERRORS
from .errors import BotError
from .group import Group
from .host import Host
from .interactions import Interaction
from .settings import settings_beside

_AUTHENTICATION_FAILED = 4004


class _WholeBot(Bot):
    async def on_interaction(self, interaction: Interaction) -> None:
        await playing.on_press(interaction)


@asynccontextmanager
async def bot_for(
    log: Path, server: int, game_master: int, *, typed_dice: bool = False
) -> AsyncGenerator[Bot]:
    """The bot of a campaign, with all its commands, ready to be connected."""
    # discord.py's notes are about voice and about retries, and could hold an interaction's own token.
    logging.getLogger("discord").addHandler(logging.NullHandler())
    with settings_beside(log, server) as file, closing(Host(log)) as host:
        async with _WholeBot(Group(host, file, server, game_master, typed_dice)) as bot:
            for command in (*playing.COMMANDS, *asking.COMMANDS, *hosting.COMMANDS):
                bot.tree.add_command(command, guild=discord.Object(server))
            yield bot


async def run(log: Path, token: str, server: int, game_master: int, *, typed_dice: bool) -> None:
    async with bot_for(log, server, game_master, typed_dice=typed_dice) as bot:
        try:
            await bot.start(token)
        except (discord.DiscordException, *NETWORK_ERRORS) as error:
            refused = (
                isinstance(error, discord.LoginFailure) or getattr(error, "code", 0) == _AUTHENTICATION_FAILED
            )
            raise BotError("bad-token" if refused else "cannot-connect") from None
