"""The one way in which a command or a press is answered: acknowledged at once, done once, told in private."""

import asyncio
import traceback
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import discord
from discord import app_commands

from ...scenes import LogError, SceneLogError
from ...scenes.moves import Role
from ...text import speaking, written
from ..logs import PUBLIC
from ..narration.lines import line
from ..terminal.output import warn
from .bot import Bot, language_of
from .channel import NETWORK_ERRORS, Channel
from .errors import BotError, say, words
from .host import OpenScene
from .menus import Reply
from .splitting import as_markdown, fitting_choices, packed
from .views import view_of

T = TypeVar("T")
Interaction = discord.Interaction[Bot]
Commands = list[app_commands.Command[Any, ..., None]]

MOST_PAGES = 5
MOST_AT_ONCE = 4
"""How many of one member's interactions may be under way."""
_COMPLETION_SECONDS = 2
_POSTING_SECONDS = 5
"""How long an answer waits for the channel's post, which a rate limit can hold up."""
_ALREADY_ACKNOWLEDGED = 40060


@dataclass(frozen=True)
class Asked:
    """An interaction from the bot's own server, with the rights of whoever sent it."""

    interaction: Interaction

    @property
    def bot(self) -> Bot:
        return self.interaction.client

    @property
    def request(self) -> str:
        """The id under which a step is taken, so that it lands once."""
        return f"discord-{self.interaction.id}"

    @property
    def role(self) -> Role | None:
        return self.bot.group.role_of(self.interaction.user.id)

    @property
    def viewer(self) -> str | None:
        return PUBLIC if (role := self.role) is None else role.player

    @property
    def is_game_master(self) -> bool:
        return self.viewer is None

    @property
    def channel(self) -> Channel:
        if (channel := self.bot.channels.get(self.interaction.channel_id or 0)) is None:
            raise BotError("not-bound")
        return channel

    def seated(self) -> Role:
        if (role := self.role) is None:
            raise BotError("not-seated")
        return role

    def check_game_master(self) -> None:
        if not self.is_game_master:
            raise BotError("game-master-only")

    async def in_scene(self, work: Callable[[OpenScene], T]) -> T:
        """Work on the channel's scene in a thread, since the file may be locked for a while."""
        name = self.channel.binding.scene

        def run() -> T:
            with self.bot.group.host.opened(name) as scene:
                return work(scene)

        return await asyncio.to_thread(run)

    async def posted(self, channel: Channel) -> list[str] | None:
        """None once a channel has all its posts. Otherwise, what to say of why it lacks them."""
        done, _ = await asyncio.wait([asyncio.ensure_future(channel.flush())], timeout=_POSTING_SECONDS)
        if channel.trouble is not None:
            return [str(words("behind", cause=self.fit_to_tell(channel.trouble)))]
        return None if done else []

    def fit_to_tell(self, trouble: object) -> str:
        """An error in words. One about a file names places on the host, so only the game master reads it."""
        is_of_a_file = isinstance(trouble, LogError) or "place" in getattr(trouble, "params", ())
        return written(words("log-trouble") if is_of_a_file and not self.is_game_master else trouble)


async def answer(interaction: Interaction, work: Callable[[Asked], Awaitable[Reply | None]]) -> None:
    """Do what was asked, and tell only the asker. With no reply, the channel's own post is the answer."""
    bot, member = interaction.client, interaction.user.id
    if interaction.id in bot.handled:
        return
    bot.handled.append(interaction.id)
    with speaking(language_of(interaction.locale)), suppress(discord.HTTPException, *NETWORK_ERRORS):
        if not await _acknowledged(interaction):
            return
        bot.under_way[member] += 1
        try:
            reply = await _reply(Asked(interaction), work)
        finally:
            bot.under_way[member] -= 1
        await _send(interaction, reply)


async def _acknowledged(interaction: Interaction) -> bool:
    """False if Discord may have told the asker that nothing happened. Then nothing must."""
    in_a_menu = interaction.message is not None and interaction.message.flags.ephemeral
    try:
        await interaction.response.defer(ephemeral=True, thinking=not in_a_menu)
    except discord.NotFound:
        return False
    except (discord.HTTPException, *NETWORK_ERRORS) as error:
        if getattr(error, "code", None) != _ALREADY_ACKNOWLEDGED:
            await _send(interaction, Reply([say("not-done")]))  # It arrives only if the defer did.
            return False
    return True


async def _reply(asked: Asked, work: Callable[[Asked], Awaitable[Reply | None]]) -> Reply | None:
    if asked.interaction.guild_id != asked.bot.group.server:
        return Reply([say("other-server")])
    if asked.bot.under_way[asked.interaction.user.id] > MOST_AT_ONCE:
        return Reply([say("too-fast")])
    try:
        return await work(asked)
    except SceneLogError as error:
        return Reply([line(asked.fit_to_tell(error))])
    except (discord.HTTPException, *NETWORK_ERRORS):
        return Reply([say("trouble.unreachable")])
    except Exception:
        warn(words("fault"))
        traceback.print_exc()
        return Reply([say("fault")])


async def _send(interaction: Interaction, reply: Reply | None) -> None:
    if reply is None:
        await interaction.delete_original_response()
        return
    first, *more = packed([*as_markdown(reply.lines), *reply.markdown], MOST_PAGES)
    await interaction.edit_original_response(content=first, view=view_of(reply.buttons, reply.several))
    for page in more:
        await interaction.followup.send(page, ephemeral=True)


async def offer(
    interaction: Interaction, work: Callable[[Asked], Awaitable[Iterable[str]]]
) -> list[app_commands.Choice[str]]:
    """Completions, which cannot be deferred. There are none if they would come too late."""
    found: Iterable[str] = ()
    if interaction.guild_id == interaction.client.group.server:
        with speaking(language_of(interaction.locale)), suppress(SceneLogError, TimeoutError):
            found = await asyncio.wait_for(work(Asked(interaction)), _COMPLETION_SECONDS)
    return [app_commands.Choice(name=one, value=one) for one in fitting_choices(found)]
