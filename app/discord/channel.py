"""Keeping one channel up to date: each post once, in order, through faults and restarts.

A post is stored in the outbox before it is sent, and only one is under way at a time. Its nonce stops
discord.py's own retries from doubling it. After any other doubt, the channel's history says if it arrived.
"""

import asyncio
import time
import traceback
from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager, suppress

import aiohttp
import discord
from msgspec.structs import replace

from ...scenes import Refused, SceneLogError
from ...scenes.moves import Role
from ...scenes.session.acting import SentMove
from ...text import Message, speaking
from ..logs import PUBLIC
from ..terminal.output import warn
from .auditing import ReadPost
from .errors import BotError, words
from .group import Group
from .news import with_news
from .settings import Binding, Post
from .splitting import Footer
from .views import view_of

NETWORK_ERRORS = (OSError, aiohttp.ClientError, asyncio.TimeoutError)

POLL_SECONDS = 0.25
"""SQLite cannot wake a reader when another program takes a step."""
_LONGEST_PAUSE = 60
_GRACE_SECONDS = 300
"""The least time that a player has to react once the bot is back, unless the limit itself is shorter."""
MOST_MESSAGES_READ = 20_000

_UNKNOWN_CHANNEL = 10003
_CLOSED_THREAD = (50083, 160005)


class Channel:
    def __init__(self, client: discord.Client, group: Group, id: int) -> None:
        self._client, self._group, self.id = client, group, id
        self._place = client.get_partial_messageable(id, guild_id=group.server)
        self._lock = asyncio.Lock()
        self.binding, self.is_bound = group.settings.channels[id], True
        self._in_doubt = bool(self.binding.outbox)
        self.reachable_since = time.time()
        self.trouble: Message | SceneLogError | None = None
        """Why the channel is behind the log, if it is."""
        self._task = asyncio.create_task(self._keep_up())

    @asynccontextmanager
    async def changing(self) -> AsyncGenerator[Binding]:
        """Change the binding between two posts. The board is then drawn anew."""
        async with self._lock:
            if not self.is_bound:
                raise BotError("not-bound")
            yield self.binding
            self.binding.needs_board = True
            self._group.file.save()

    async def unbind(self) -> None:
        async with self._lock:
            if self.is_bound:
                self._let_go()
                with suppress(discord.HTTPException, *NETWORK_ERRORS):  # Its buttons are refused anyway.
                    await self._delete([*self.binding.old_boards, *self.binding.board])

    def _let_go(self) -> None:
        self.is_bound = False
        del self._group.settings.channels[self.id]
        self._group.file.save()

    def stop(self) -> None:
        self._task.cancel()

    async def flush(self) -> None:
        """Post all that the channel is owed, or else say in `trouble` why not."""
        async with self._lock:
            if not self.is_bound:
                return
            try:
                await self._send_outbox()
                while await self._gather() or await self._pass_if_late():
                    await self._send_outbox()
            except Exception as error:  # Whatever it is, the channel must go on trying.
                self._note_trouble(error)
            else:
                if self.trouble is not None:
                    self.trouble, self.reachable_since = None, time.time()
                    self._tell_host(words("caught-up"))

    async def posts_read_back(self) -> tuple[list[ReadPost], bool]:
        """The posts that have a receipt, as Discord now has them, oldest first, and whether that is all."""
        found, read = list[ReadPost](), 0
        async for message in self._place.history(limit=MOST_MESSAGES_READ):
            read += 1
            if self._is_own(message) and (footer := Footer.of(message.content)) is not None:
                found.append(ReadPost(*footer, is_edited=message.edited_at is not None))
        return found[::-1], read < MOST_MESSAGES_READ

    async def _keep_up(self) -> None:
        pause = POLL_SECONDS
        while self.is_bound:
            await self.flush()
            pause = POLL_SECONDS if self.trouble is None else min(2 * pause, _LONGEST_PAUSE)
            until = time.monotonic() + pause
            await asyncio.sleep(POLL_SECONDS)
            while self.trouble is not None and time.monotonic() < until:  # A command may end it sooner.
                await asyncio.sleep(POLL_SECONDS)

    async def _gather(self) -> bool:
        """Put the next news in the outbox, and say if there was any."""
        binding, group = self.binding, self._group

        def gathered() -> Binding:
            with group.host.opened(binding.scene) as scene, speaking(binding.language):
                return with_news(binding, scene.seen_by(PUBLIC), group.keeper, int(time.time()))

        if (news := await asyncio.to_thread(gathered)) is binding:
            return False
        self.binding = group.settings.channels[self.id] = news
        return True

    async def _send_outbox(self) -> None:
        binding = self.binding
        while binding.outbox:
            self._group.file.save()
            post = binding.outbox[0]
            arrived = await self._arrived() if self._in_doubt else None
            self._in_doubt = True
            binding.last_message = arrived or await self._send(post)
            self._in_doubt = False
            binding.board += [binding.last_message] * post.is_board
            del binding.outbox[0]
            if not binding.outbox:
                self._group.file.save()
        if binding.old_boards:
            await self._delete(binding.old_boards)
            binding.old_boards = []

    async def _send(self, post: Post) -> int:
        try:
            return await self._send_once(post)
        except discord.HTTPException as error:
            # A post that a filter refuses would otherwise hold up all that follow it, for good.
            if error.status != 400 or error.code in _CLOSED_THREAD:
                raise
        with speaking(self.binding.language):
            return await self._send_once(replace(post, text=str(words("post-refused"))))

    async def _send_once(self, post: Post) -> int:
        pings = discord.AllowedMentions.none()
        pings.users = [discord.Object(member) for member in post.pings]
        message = await self._place.send(
            f"{post.text}\n{post.footer}".strip(),
            nonce=self.binding.last_message,
            allowed_mentions=pings,
            view=view_of(post.buttons),
            suppress_embeds=True,
        )
        return message.id

    async def _arrived(self) -> int | None:
        """The id of a message that the bot has posted since the last that it knows of."""
        last = self.binding.last_message
        with suppress(
            discord.NotFound
        ):  # Without the permission this is refused, but a history is just empty.
            await self._place.fetch_message(last)
        async for message in self._place.history(after=discord.Object(last), limit=None):
            if self._is_own(message):
                return message.id
        return None

    def _is_own(self, message: discord.Message) -> bool:
        return message.author == self._client.user and message.webhook_id is None

    async def _delete(self, messages: list[int]) -> None:
        for message in messages:
            with suppress(discord.NotFound):
                await self._place.get_partial_message(message).delete()

    async def _pass_if_late(self) -> bool:
        """Pass up a reaction whose time has run out, and say if it had."""
        binding, group = self.binding, self._group
        if binding.deadline is None or binding.limit is None or group.online_since is None:
            return False
        back = max(group.online_since, self.reachable_since) + min(binding.limit, _GRACE_SECONDS)
        if self.trouble is not None or time.time() < max(binding.deadline, back):
            return False

        def pass_up() -> None:
            with group.host.opened(binding.scene) as scene:
                scene.act(Role(), SentMove({"do": "pass", "timed_out": True}, seen=binding.told))

        try:
            await asyncio.to_thread(pass_up)
        except BotError:  # The answer came just in time.
            pass
        except Refused as refusal:
            self._tell_host(words("could-not-pass", cause=refusal))
            binding.deadline = None
        return True

    def _note_trouble(self, error: Exception) -> None:
        if getattr(error, "code", None) == _UNKNOWN_CHANNEL:
            self._tell_host(words("channel-deleted"))
            self._let_go()
            return
        trouble = error if isinstance(error, SceneLogError) else words(_kind_of(error))
        if str(trouble) != str(self.trouble):
            if _kind_of(error) == "fault" and trouble is not error:
                traceback.print_exception(error)
            self._tell_host(words("behind", cause=trouble))
        self.trouble = trouble

    def _tell_host(self, news: Message) -> None:
        warn(words("channel", channel=str(self.id)), news)


def _kind_of(error: Exception) -> str:
    """The key of the sentence that says what to do about an error."""
    if not isinstance(error, discord.HTTPException):
        return "trouble.unreachable" if isinstance(error, NETWORK_ERRORS) else "fault"
    if error.code in _CLOSED_THREAD:
        return "trouble.archived"
    return {401: "bad-token", 403: "trouble.permissions"}.get(error.status, "trouble.unreachable")
