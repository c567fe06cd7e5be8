"""The commands that ask. Each answers in private, or with `share` posts what everyone may know."""

import asyncio
from collections.abc import Awaitable, Callable

from discord import app_commands

from ...scenes.moves import Role
from ..logs import PUBLIC
from ..narration import Line
from ..narration.lines import line
from . import answers
from .auditing import audit_lines
from .bot import described
from .channel import MOST_MESSAGES_READ
from .errors import BotError, say, words
from .host import seen_by
from .interactions import MOST_PAGES, Asked, Commands, Interaction, answer, offer
from .menus import Reply
from .news import mention
from .settings import Post
from .splitting import as_markdown, packed

_SHARE, _WHO = described("about.share"), described("about.who")


@app_commands.command(description=described("about.sheet"))
@app_commands.describe(who=_WHO)
async def sheet(interaction: Interaction, who: str | None = None) -> None:
    def tell(asked: Asked, viewer: str | None) -> Awaitable[list[Line]]:
        return asked.in_scene(lambda scene: answers.sheets(scene.seen_by(viewer).state(), asked.role, who))

    await _answer(interaction, tell)


@app_commands.command(description=described("about.hand"))
@app_commands.describe(who=_WHO)
async def hand(interaction: Interaction, who: str | None = None) -> None:
    def tell(asked: Asked, viewer: str | None) -> Awaitable[list[Line]]:
        return asked.in_scene(lambda scene: answers.hands(scene.seen_by(viewer).state(), asked.role, who))

    await _answer(interaction, tell)


@sheet.autocomplete("who")
@hand.autocomplete("who")
async def complete_character(interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
    def work(asked: Asked) -> Awaitable[list[str]]:
        return asked.in_scene(
            lambda scene: answers.holding(typed, scene.seen_by(asked.viewer).state().characters)
        )

    return await offer(interaction, work)


@app_commands.command(description=described("about.odds"))
@app_commands.describe(line=described("about.odds.line"), share=_SHARE)
async def odds(interaction: Interaction, line: str, share: bool = False) -> None:
    async def tell(asked: Asked, viewer: str | None) -> list[Line]:
        role = asked.role or Role(PUBLIC)
        return await asyncio.to_thread(answers.formula_odds, line) or await asked.in_scene(
            lambda scene: answers.odds(scene.remembered_by(viewer), role, line)
        )

    await _answer(interaction, tell, share)


@app_commands.command(description=described("about.why"))
@app_commands.describe(step=described("about.why.step"), share=_SHARE)
async def why(interaction: Interaction, step: int, share: bool = False) -> None:
    def tell(asked: Asked, viewer: str | None) -> Awaitable[list[Line]]:
        return asked.in_scene(lambda scene: answers.why(scene.remembered_by(viewer), step))

    await _answer(interaction, tell, share)


@app_commands.command(description=described("about.recap"))
@app_commands.describe(share=_SHARE)
async def recap(interaction: Interaction, share: bool = False) -> None:
    async def tell(asked: Asked, viewer: str | None) -> list[Line]:
        seen = await asked.in_scene(lambda opened: seen_by(opened.scene, viewer))
        return await asyncio.to_thread(answers.last_night, seen)

    await _answer(interaction, tell, share)


@app_commands.command(description=described("about.audit"))
@app_commands.describe(share=_SHARE)
async def audit(interaction: Interaction, share: bool = False) -> None:
    async def tell(asked: Asked, viewer: str | None) -> list[Line]:
        channel, host = asked.channel, asked.bot.group.host
        if not asked.interaction.app_permissions.read_message_history:
            raise BotError("lacks-permissions", names=words("permission.read_message_history"))
        await asked.posted(channel)
        posts, is_whole = await channel.posts_read_back()
        lines = await asyncio.to_thread(audit_lines, host, channel.binding.scene, viewer, posts)
        return lines if is_whole else [*lines, say("read-only-some", count=MOST_MESSAGES_READ)]

    await _answer(interaction, tell, share)


async def _answer(
    interaction: Interaction, tell: Callable[[Asked, str | None], Awaitable[list[Line]]], share: bool = False
) -> None:
    """Answer with what `tell` gives for a viewer."""

    async def work(asked: Asked) -> Reply | None:
        if not share:
            return Reply(await tell(asked, asked.viewer))
        asked.seated()
        channel, lines = asked.channel, await tell(asked, PUBLIC)
        heading = str(words("shared-by", member=mention(interaction.user.id)))
        async with channel.changing() as binding:
            binding.outbox += map(Post, packed([heading, *as_markdown(lines)], MOST_PAGES))
        trouble = await asked.posted(channel)
        return None if trouble is None else Reply([*lines, *map(line, trouble)])

    await answer(interaction, work)


COMMANDS: Commands = [sheet, hand, odds, why, recap, audit]
