"""The game master's commands: binding channels, seating members and limiting the time to react."""

import asyncio
from collections.abc import Iterable
from typing import Literal

import discord
from discord import app_commands

from ...scenes.fields import Name, Written
from ...scenes.moves import Role
from ...text import language, speaking, spelling_of
from ..narration.lines import line, name, strong
from ..narration.markup import escaped
from ..narration.story.context import names
from .answers import holding
from .bot import PERMISSIONS, described
from .errors import BotError, say, words
from .interactions import Asked, Commands, Interaction, answer, offer
from .menus import Reply
from .news import mention
from .settings import Binding, Post

_FIRST_GAME = "d20"
"""The game of a scene that is started only so that there is somewhere to roll."""


class _Seat(Written):
    player: Name


@app_commands.command(description=described("about.bind"))
@app_commands.describe(scene=described("about.bind.scene"), language=described("about.bind.language"))
async def bind(
    interaction: Interaction, scene: str | None = None, language: Literal["en", "pt", "fr"] | None = None
) -> None:
    async def work(asked: Asked) -> Reply:
        asked.check_game_master()
        check_permissions(asked)
        host = asked.bot.group.host
        if scene is not None or await asyncio.to_thread(host.scene_names):
            return await bind_here(asked, await asyncio.to_thread(host.shown, scene), language)
        setup = {"title": getattr(interaction.channel, "name", "Discord"), "rules": _FIRST_GAME}
        reply = await bind_here(
            asked, await asyncio.to_thread(host.start, setup, {}, asked.request), language
        )
        return Reply([say("started-first", rules=_FIRST_GAME), *reply.lines])

    await answer(interaction, work)


@bind.autocomplete("scene")
async def complete_scene(interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
    async def work(asked: Asked) -> Iterable[str]:
        asked.check_game_master()
        return holding(typed, await asyncio.to_thread(asked.bot.group.host.scene_names))

    return await offer(interaction, work)


def check_permissions(asked: Asked) -> None:
    """Refuse to bind a channel in which the bot could not post, or could not find its own posts."""
    unneeded = (
        "send_messages"
        if isinstance(asked.interaction.channel, discord.Thread)
        else "send_messages_in_threads"
    )
    has = asked.interaction.app_permissions
    if lacking := [one for one in PERMISSIONS if one != unneeded and not getattr(has, one)]:
        raise BotError("lacks-permissions", names=[words(f"permission.{one}") for one in lacking])


async def bind_here(asked: Asked, scene: str, chosen: str | None = None) -> Reply:
    """Bind the channel of an interaction. It keeps its language unless one is `chosen`."""
    here = asked.interaction.channel_id or 0
    before = asked.bot.group.settings.channels.get(here)
    spoken = chosen or (language() if before is None else before.language)
    channel = await asked.bot.bind(here, Binding(scene, spoken, asked.interaction.id))
    return Reply([say("bound", scene=strong(scene)), *map(line, await asked.posted(channel) or ())])


@app_commands.command(description=described("about.unbind"))
async def unbind(interaction: Interaction) -> None:
    async def work(asked: Asked) -> Reply:
        asked.check_game_master()
        await asked.channel.unbind()
        return Reply([say("unbound")])

    await answer(interaction, work)


@app_commands.command(description=described("about.seat"))
@app_commands.describe(member=described("about.member"), player=described("about.seat.player"))
async def seat(interaction: Interaction, member: discord.User, player: str) -> None:
    async def work(asked: Asked) -> Reply:
        asked.check_game_master()
        group = asked.bot.group
        if member.bot or member.id == group.game_master:
            raise BotError("cannot-seat-bot" if member.bot else "cannot-seat-game-master")
        written = _Seat.read({"player": player}, "seat").player
        known, characters = await asked.in_scene(
            lambda scene: (scene.scene.players, Role(written).characters(scene.seen_by(None).state()))
        )
        spelt = spelling_of(written, known) or written
        before = group.settings.member_of(spelt)
        group.seat(member.id, spelt)
        if before != member.id:
            async with asked.channel.changing() as binding:
                with speaking(binding.language):
                    notice = words("welcome", member=mention(member.id), player=escaped(spelt, "markdown"))
                    binding.outbox.append(Post(str(notice), pings=(member.id,)))
        told = say("seated" if characters else "seated-alone", player=name(spelt), who=names(characters))
        if not characters and known:
            told += line(" ", say("players-are", players=names(known)))
        replaced = (
            [] if before in (None, member.id) else [str(words("unseated", member=mention(before or 0)))]
        )
        return Reply([told, *map(line, await asked.posted(asked.channel) or ())], markdown=replaced)

    await answer(interaction, work)


@seat.autocomplete("player")
async def complete_player(interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
    async def work(asked: Asked) -> Iterable[str]:
        asked.check_game_master()
        return [typed.strip(), *holding(typed, await asked.in_scene(lambda scene: scene.scene.players))]

    return await offer(interaction, work)


@app_commands.command(description=described("about.unseat"))
@app_commands.describe(member=described("about.member"))
async def unseat(interaction: Interaction, member: discord.User) -> None:
    async def work(asked: Asked) -> Reply:
        asked.check_game_master()
        asked.bot.group.seat(member.id, None)
        return Reply([], markdown=[str(words("unseated", member=mention(member.id)))])

    await answer(interaction, work)


@app_commands.command(description=described("about.limit"))
@app_commands.describe(hours=described("about.limit.hours"), minutes=described("about.limit.minutes"))
async def limit(
    interaction: Interaction,
    hours: app_commands.Range[float, 0, 720] = 0,
    minutes: app_commands.Range[float, 0, 720] = 0,
) -> None:
    async def work(asked: Asked) -> Reply:
        asked.check_game_master()
        seconds = max(1, round(3600 * hours + 60 * minutes)) if hours or minutes else None
        async with asked.channel.changing() as binding:
            binding.limit, binding.deadline = seconds, None
        return Reply([line(_limit(seconds)), *map(line, await asked.posted(asked.channel) or ())])

    await answer(interaction, work)


def _limit(seconds: int | None) -> str:
    if seconds is None:
        return str(words("no-limit"))
    hours, rest = divmod(seconds, 3600)
    parts = zip((hours, *divmod(rest, 60)), ("h", "min", "s"), strict=True)
    return str(words("limit", time=" ".join(f"{count} {unit}" for count, unit in parts if count)))


@app_commands.command(description=described("about.table"))
async def table(interaction: Interaction) -> None:
    async def work(asked: Asked) -> Reply:
        asked.check_game_master()
        told: list[str] = []
        for id, channel in asked.bot.channels.items():
            scene = escaped(channel.binding.scene, "markdown")
            told.append(
                f"{words('channel-shows', channel=f'<#{id}>', scene=scene)} {_limit(channel.binding.limit)}"
            )
            if channel.trouble is not None:
                told.append(escaped(str(words("behind", cause=channel.trouble)), "markdown"))
        for member, player in asked.bot.group.settings.seats.items():
            told.append(str(words("member-is", member=mention(member), player=escaped(player, "markdown"))))
        return Reply([] if told else [say("not-bound")], markdown=told)

    await answer(interaction, work)


COMMANDS: Commands = [bind, unbind, seat, unseat, limit, table]
