"""A Discord channel, as DiscordChatExporter saves it in JSON."""

import re
from codecs import BOM_UTF8
from collections import OrderedDict
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, BinaryIO

import ijson  # pyright: ignore[reportMissingTypeStubs]
import msgspec

from ....events import LAST_MOMENT
from ....scenes.importing import ChatMessage
from ....text import name_key
from ..buffer import MessageBuffer
from ..common import DECODE_ERRORS, UNKNOWN, BadEntry, FileHead, not_a_message, words
from .avrae import Section, read_avrae
from .dice_maiden import read_dice_maiden
from .posts import Post, from_unknown_bot
from .rollem import read_rollem

_OPENING = re.compile(r'\s*\{\s*"(?:guild|channel|dateRange|exportedAt|messages|messageCount)"\s*:')
_CSV_HEADER = re.compile(
    r'(?:"?AuthorID"?[,;\t])?"?Author"?[,;\t]"?Date"?[,;\t]"?Content"?[,;\t]"?Attachments'
)
_HTML_CLASS = re.compile("chatlog__|preamble__")

_BOTS = {"261302296103747584": "avrae", "572301609305112596": "dicemaiden", "240732567744151553": "rollem"}
_WEBHOOK = "0000"
"""The discriminator of a webhook, which counts as a bot but can be given any name by a person."""
_PRIVATE_CHANNELS = ("DirectTextChat", "DirectGroupTextChat", "GuildPrivateThread")
_ROLL_COMMAND = re.compile(r"[!/]r(?:oll)? +(.{1,200})")
_MOST_REMEMBERED = 1000
_CHUNK = 65_536


class _User(msgspec.Struct, rename="camel"):
    id: str
    name: str = ""
    nickname: str | None = None
    discriminator: str | None = None
    is_bot: bool = False

    @property
    def shown(self) -> str:
        return self.nickname or self.name or self.id


class _Field(msgspec.Struct):
    name: str | None = None
    value: str | None = None


class _Footer(msgspec.Struct):
    text: str | None = None


class _Embed(msgspec.Struct):
    title: str | None = None
    description: str | None = None
    author: _Field | None = None
    fields: list[_Field] | None = None
    footer: _Footer | None = None

    def sections(self) -> list[Section]:
        fields = [
            _Field("", self.description),
            *(self.fields or ()),
            _Field("", self.footer and self.footer.text),
        ]
        return [Section(field.name or "", (field.value or "").splitlines()) for field in fields]

    def lines(self) -> list[str]:
        return [self.title or "", *(line for part in self.sections() for line in (part.heading, *part.lines))]


class _Reference(msgspec.Struct, rename="camel"):
    message_id: str | None = None


class _Interaction(msgspec.Struct):
    user: _User | None = None


class _Attachment(msgspec.Struct, rename="camel"):
    file_name: str = ""


class _Entry(msgspec.Struct):
    id: str
    timestamp: str
    author: _User
    content: str | None = None
    embeds: list[_Embed] | None = None
    attachments: list[_Attachment] | None = None
    mentions: list[_User] | None = None
    reference: _Reference | None = None
    interaction: _Interaction | None = None


def is_discord_export(head: FileHead) -> bool:
    return _OPENING.match(head.text) is not None and ('"guild"' in head.text or '"isBot"' in head.text)


def is_other_discord_export(head: FileHead) -> bool:
    """True for DiscordChatExporter's CSV, TXT and HTML."""
    first, second, *_ = *head.lines[:2], "", ""
    is_text = first.startswith("=" * 20) and second.startswith("Guild: ")
    is_page = first.startswith("<") and _HTML_CLASS.search(head.text) is not None
    return is_text or is_page or _CSV_HEADER.match(first) is not None


def read_discord_export(path: Path, buffer: MessageBuffer) -> None:
    with path.open("rb") as file:
        channel, number = _Channel(buffer, is_private=_is_private(file)), 0
        if channel.is_private:
            buffer.notes.append(words("note-private-channel"))
        try:
            for number, raw in enumerate(_values(file, "messages.item"), 1):
                buffer.report_progress(file)
                channel.add(raw, number)
        except BadEntry as cause:
            buffer.skip(words("nth-message", number=number + 1), cause)


def _is_private(file: BinaryIO) -> bool:
    try:
        return next(_values(file, "channel.type"), None) in _PRIVATE_CHANNELS
    except BadEntry:  # Reading the messages meets the same damage, and reports it.
        return False


def _values(file: BinaryIO, prefix: str) -> Iterator[Any]:
    """Stream the values at a path of the JSON. Damage raises `BadEntry`, after all that came before it."""
    library: Any = ijson
    parsed = library.sendable_list()
    parser = library.items_coro(parsed, prefix)
    file.seek(0)
    file.seek(len(BOM_UTF8) if file.read(len(BOM_UTF8)) == BOM_UTF8 else 0)
    try:
        while chunk := file.read(_CHUNK):
            parser.send(chunk)
            yield from parsed
            parsed.clear()
        parser.close()
    except (library.JSONError, ArithmeticError, *DECODE_ERRORS):
        yield from parsed
        raise BadEntry("cut-export") from None


class _Channel:
    """Turns entries into messages, remembering enough of the earlier ones to tell whom a bot answers."""

    def __init__(self, buffer: MessageBuffer, *, is_private: bool) -> None:
        self._buffer, self.is_private = buffer, is_private
        self._people: dict[str, None] = {}
        self._ids: dict[str, str] = {}
        """The id of the first person who was seen under each name's key."""
        self._authors = OrderedDict[str, _User]()
        """The authors of the latest messages, by message id."""
        self._requests: dict[str, str] = {}
        """The roll that each person last asked for, by name."""

    def add(self, raw: Any, number: int) -> None:
        try:
            entry = msgspec.convert(raw, _Entry)
            at = _moment(entry.timestamp)
        except (BadEntry, *DECODE_ERRORS) as error:
            cause = error if isinstance(error, BadEntry) else not_a_message(error)
            self._buffer.skip(words("nth-message", number=number), cause)
            return
        posts, is_secret = self._posts(entry)
        for place, post in enumerate(posts):
            player = self._player(entry, post) if place == 0 or post.user else None
            who = post.who or (None if player else entry.author.shown)
            readers = tuple(self._people) if self.is_private else None
            if is_secret:
                readers = (player,) if player else ()
            key = f"discord:{entry.id[:200]}" + (f":{place}" if place else "")
            message = ChatMessage(key, at, who, player or UNKNOWN, post.text, tuple(post.rolls), readers)
            self._buffer.put(message, words("message", id=entry.id[:200]), post.faults)

    def _posts(self, entry: _Entry) -> tuple[list[Post], bool]:
        """A message's posts, and whether it was for its roller alone."""
        content, embeds = entry.content or "", entry.embeds or []
        match _bot(entry.author):
            case "avrae":
                posts = read_avrae("", [Section("", content.splitlines())]) if content or not embeds else []
                return posts + [post for embed in embeds for post in _read_card(embed)], False
            case "dicemaiden":
                post, is_secret = read_dice_maiden(content, lambda name: self._requests.pop(name, ""))
                return [post], is_secret
            case "rollem":
                return [read_rollem(content)], False
            case _:
                lines = [content, *(attachment.file_name for attachment in entry.attachments or ())]
        if entry.author.is_bot:
            lines += [line for embed in embeds for line in embed.lines()]
            return [from_unknown_bot(entry.author.shown, lines)], False
        self._remember(entry)
        return [Post(lines=lines)], False

    def _remember(self, entry: _Entry) -> None:
        self._authors[entry.id] = entry.author
        if len(self._authors) > _MOST_REMEMBERED:
            self._authors.popitem(last=False)
        if command := _ROLL_COMMAND.match(entry.content or ""):
            self._requests[entry.author.shown] = self._requests[entry.author.name] = command[1]

    def _player(self, entry: _Entry, post: Post) -> str | None:
        """The person who wrote a message, or whom a bot answers. A name stands in where no id is known."""
        if not entry.author.is_bot and _bot(entry.author) is None:
            return self._known(entry.author)
        if entry.interaction and entry.interaction.user:
            return self._known(entry.interaction.user)
        if author := self._authors.get((entry.reference and entry.reference.message_id) or ""):
            return self._known(author)
        for user in entry.mentions or ():
            is_addressed = (entry.content or "").startswith((f"<@{user.id}>", f"<@!{user.id}>"))
            if not user.is_bot and (is_addressed or entry.reference or post.user in (user.shown, user.name)):
                return self._known(user)
        return post.user and self._ids.get(name_key(post.user), post.user)

    def _known(self, user: _User) -> str:
        """Note a person's name, and return their id. Two who share a nickname stay two players."""
        if user.id not in self._people:
            self._people[user.id] = None
            is_first = self._ids.setdefault(name_key(user.shown), user.id) == user.id
            self._buffer.names.setdefault(user.id, user.shown if is_first else f"{user.shown} ({user.name})")
        return user.id


def _bot(user: _User) -> str | None:
    """The dice bot that a user is. A copy that someone else hosts has another id, so it is known by name."""
    if user.id in _BOTS or not user.is_bot or user.discriminator == _WEBHOOK:
        return _BOTS.get(user.id)
    name = user.name.lower().replace(" ", "")
    return next((bot for bot in _BOTS.values() if name.startswith(bot)), None)


def _read_card(embed: _Embed) -> list[Post]:
    posts = read_avrae(embed.title or "", embed.sections())
    posts[0].who = posts[0].who or (embed.author and embed.author.name)
    return posts


def _moment(timestamp: str) -> int:
    try:
        moment = datetime.fromisoformat(timestamp)
        at = round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000)
    except (ValueError, OverflowError):
        at = -1
    if not 0 <= at <= LAST_MOMENT:
        raise BadEntry("bad-date", value=timestamp[:60])
    return at
