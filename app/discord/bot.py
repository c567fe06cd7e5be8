"""The connection to Discord: one server, its commands and its bound channels."""

import time
from collections import Counter, deque

import discord
from discord import app_commands

from ...text import LANGUAGES, speaking
from ..terminal.output import echo, warn
from .channel import NETWORK_ERRORS, Channel
from .errors import words
from .group import Group
from .settings import Binding

PERMISSIONS = ("view_channel", "send_messages", "send_messages_in_threads", "read_message_history")
"""All that the bot asks for."""
_REMEMBERED = 1000


def language_of(locale: discord.Locale) -> str:
    """The language to answer in, for a locale such as `pt-BR`."""
    code = str(locale).partition("-")[0]
    return code if code in LANGUAGES else "en"


def described(key: str) -> app_commands.locale_str:
    """A description of a command or an option, which each member's Discord shows in their language."""
    return app_commands.locale_str(words(key).english(), key=key)


class _Translator(app_commands.Translator):
    async def translate(
        self,
        string: app_commands.locale_str,
        locale: discord.Locale,
        context: app_commands.TranslationContextTypes,
    ) -> str | None:
        if "key" not in string.extras or (language := language_of(locale)) == "en":
            return None
        with speaking(language):
            return str(words(string.extras["key"]))


class Bot(discord.Client):
    def __init__(self, group: Group) -> None:
        # Neither members' messages nor the list of members is ever asked for.
        intents, silent = discord.Intents(guilds=True), discord.AllowedMentions.none()
        super().__init__(intents=intents, allowed_mentions=silent, max_messages=None)
        self.group, self.tree = group, app_commands.CommandTree(self)
        self.handled = deque[int](maxlen=_REMEMBERED)
        """The latest interactions, since Discord may send one twice."""
        self.under_way = Counter[int]()
        """How many of each member's interactions are being worked on."""
        self._channels: dict[int, Channel] = {}
        self.has_commands = False

    @property
    def channels(self) -> dict[int, Channel]:
        """The bound channels, each of which is being kept up to date."""
        return {id: channel for id, channel in self._channels.items() if channel.is_bound}

    async def bind(self, channel: int, new: Binding) -> Channel:
        """Bind a channel. One that was bound keeps its limit, and goes on from where it was if it can."""
        if (known := self.channels.get(channel)) is None:
            self.group.settings.channels[channel] = new
            self.group.file.save()
            self._channels[channel] = Channel(self, self.group, channel)
            return self._channels[channel]
        await known.flush()  # Or the last steps of the scene that is left would go untold.
        async with known.changing() as binding:
            if binding.scene != new.scene:
                binding.scene, binding.told = new.scene, None
            binding.language = new.language
        return known

    async def setup_hook(self) -> None:
        await self.tree.set_translator(_Translator())
        self._channels = {id: Channel(self, self.group, id) for id in self.group.settings.channels}

    async def on_ready(self) -> None:
        if self.get_guild(self.group.server) is None:
            echo(words("invite", link=self._invitation()))
        else:
            await self._open_table()

    async def on_guild_join(self, guild: discord.Guild) -> None:
        if guild.id == self.group.server:
            await self._open_table()

    async def on_resumed(self) -> None:
        self.group.online_since = time.time()

    async def on_disconnect(self) -> None:
        self.group.online_since = None

    async def close(self) -> None:
        for channel in self._channels.values():
            channel.stop()
        await super().close()

    async def _open_table(self) -> None:
        self.group.online_since = time.time()
        if self.has_commands:
            return
        try:
            await self.tree.sync(guild=discord.Object(self.group.server))
        except discord.Forbidden:
            warn(words("invite-again", link=self._invitation()))
        except (discord.HTTPException, *NETWORK_ERRORS):
            warn(words("no-commands"))
        else:
            echo(words("ready" if self.channels else "ready-to-bind", name=str(self.user)))
            self.has_commands = True

    def _invitation(self) -> str:
        return discord.utils.oauth_url(
            self.application_id or 0,
            permissions=discord.Permissions(**dict.fromkeys(PERMISSIONS, True)),
            guild=discord.Object(self.group.server),
        )
