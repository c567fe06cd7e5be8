"""Making a move: `/r`, `/do` and the buttons."""

import asyncio
from contextlib import suppress
from typing import Any, cast

import discord
from discord import app_commands

from ...scenes import Step
from ...scenes.lines import command_word
from ...scenes.moves import Role
from ...scenes.session.acting import SentMove
from ...text import language, speaking
from ..logs import PUBLIC
from ..narration import Line, narrate
from ..narration.lines import line
from ..narration.story.corrections import ran_on
from .answers import completions
from .bot import described, language_of
from .channel import NETWORK_ERRORS
from .errors import BotError
from .host import OpenScene
from .hosting import bind_here, check_permissions
from .interactions import Asked, Commands, Interaction, answer, offer
from .menus import Reply, follow
from .presses import Press, digest, form_opened_by
from .views import form_of

_MOST_MEGABYTES = 4


@app_commands.command(name="r", description=described("about.r"))
@app_commands.describe(dice=described("about.r.dice"))
async def roll(interaction: Interaction, dice: str) -> None:
    await answer(interaction, lambda asked: _take(asked, f"roll {dice}", {}))


@app_commands.command(name="do", description=described("about.do"))
@app_commands.describe(line=described("about.do.line"), file=described("about.do.file"))
async def do(interaction: Interaction, line: str, file: discord.Attachment | None = None) -> None:
    async def work(asked: Asked) -> Reply | None:
        asked.seated()
        files = {} if file is None else await _uploaded(asked, file)
        if command_word(line.split(), None)[0] == "start":
            return await _start(asked, line, files)
        return await _take(asked, line, files)

    await answer(interaction, work)


@do.autocomplete("line")
async def complete_line(interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
    async def work(asked: Asked) -> list[str]:
        role = asked.seated()
        if asked.is_game_master and interaction.channel_id not in asked.bot.channels:
            return completions(typed, None, role)
        return await asked.in_scene(
            lambda scene: completions(typed, scene.seen_by(role.player).state(), role)
        )

    return await offer(interaction, work)


async def on_press(interaction: Interaction) -> None:
    """Answer a button, a list or a form."""
    data = cast("dict[str, Any]", interaction.data or {})
    if "custom_id" not in data:
        return
    if (form := form_opened_by(data["custom_id"])) is None:
        await answer(interaction, lambda asked: _pressed(asked, data))
        return
    # A form cannot be deferred. It shows nothing of the scene, and rights are checked when it is sent.
    with speaking(language_of(interaction.locale)), suppress(discord.HTTPException, *NETWORK_ERRORS):
        await interaction.response.send_modal(form_of(*form))


async def _uploaded(asked: Asked, file: discord.Attachment) -> dict[str, str]:
    asked.check_game_master()
    if file.size > _MOST_MEGABYTES << 20:
        raise BotError("file-too-large", name=file.filename, limit=_MOST_MEGABYTES)
    try:
        return {file.filename: (await file.read()).decode()}
    except UnicodeDecodeError:
        raise BotError("file-not-text", name=file.filename) from None


async def _start(asked: Asked, typed: str, files: dict[str, str]) -> Reply:
    asked.check_game_master()
    check_permissions(asked)
    name = await asyncio.to_thread(asked.bot.group.host.start, typed, files, asked.request)
    return await bind_here(asked, name)


async def _take(asked: Asked, typed: str, files: dict[str, str]) -> Reply | None:
    role, move = asked.seated(), SentMove(line=typed, request=asked.request, files=files)
    return await _told(asked, *await asked.in_scene(lambda scene: _story(scene, role, scene.act(role, move))))


async def _pressed(asked: Asked, data: dict[str, Any]) -> Reply | None:
    role, press = asked.seated(), Press.read(data["custom_id"])
    text = data["components"][0]["component"]["value"] if "components" in data else None
    if "values" in data:
        press = press.answered(*map(int, data["values"]))

    def work(scene: OpenScene) -> Reply | tuple[list[Line], bool]:
        if (taken := scene.history.step_of(asked.request)) is not None:
            return _story(scene, role, scene.history.step(taken, role.player, taken))
        if not isinstance(chosen := _chosen(asked, scene, role, press, text), SentMove):
            return chosen
        return _story(scene, role, scene.act(role, chosen))

    done = await asked.in_scene(work)
    return done if isinstance(done, Reply) else await _told(asked, *done)


def _chosen(asked: Asked, scene: OpenScene, role: Role, press: Press, text: str | None) -> Reply | SentMove:
    """The menu or the move that a press leads to, at the step for which the button was offered."""
    history, group = scene.history, asked.bot.group
    if press.step > history.last or not press.was_offered_at(receipt := history.receipt(press.step)):
        raise BotError("old-button")
    state = scene.seen_by(role.player).state(press.step)
    if (who := next((who for who in state.cast if digest(who) == press.who), None)) is None:
        raise BotError("old-button")
    if group.keeper(state, who) != asked.interaction.user.id:
        raise BotError("not-your-button", who=who)
    character = state.cast[who]
    chosen = follow(press, state, character, Role(character.sheet.player, group.typed_dice), text)
    return chosen if isinstance(chosen, Reply) else SentMove(chosen, request=asked.request, seen=receipt)


def _story(scene: OpenScene, role: Role, step: Step) -> tuple[list[Line], bool]:
    """A step as its sender knows it, and whether that is more than everyone does."""
    public, own = (narrate(*scene.seen_by(one).at(step.number, step.number)) for one in (PUBLIC, role.player))
    own += ran_on(step)
    return own, own != public


async def _told(asked: Asked, story: list[Line], is_private: bool) -> Reply | None:
    """A step's story for its sender, unless the channel has just said the very same."""
    channel = asked.channel
    is_news = is_private or channel.binding.language != language()
    trouble = await asked.posted(channel)
    return Reply([*story, *map(line, trouble or ())]) if story and (is_news or trouble is not None) else None


COMMANDS: Commands = [roll, do]
