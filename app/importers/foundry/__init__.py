"""Foundry VTT's chat: a NeDB file up to v10, and a LevelDB folder of the same documents from v11."""

from contextlib import suppress
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Annotated, Any

import msgspec

from ....events import LAST_MOMENT
from ....scenes.importing import ChatMessage
from ....text import Message
from ..buffer import MessageBuffer
from ..common import DECODE_ERRORS, UNKNOWN, BadEntry, ImportFailed, not_a_message, words
from ..markup import VisibleText, words_of
from ..repeats import RollLink, without_numbers
from .card import ChatCard, read_card
from .copies import DistinctRolls
from .flags import EmbeddedRolls, may_hold_dice
from .leveldb import changes, is_leveldb
from .rolls import FoundRoll, ids_in, read_roll

_LONGEST_LINE = 64_000_000
_MESSAGES = b"!messages!"
_IN_A_WORLD = ("", "messages", "messages.db", "chat.db", "data/messages", "data/messages.db", "data/chat.db")


class _Speaker(msgspec.Struct):
    alias: Any = None
    token: Any = None
    actor: Any = None


class _Document(msgspec.Struct, rename={"id": "_id", "deleted": "$$deleted", "index": "$$indexCreated"}):
    id: Annotated[str, msgspec.Meta(max_length=200)] = ""
    deleted: bool = False
    index: Any = None
    timestamp: Annotated[float, msgspec.Meta(ge=0, le=LAST_MOMENT)] | None = None
    user: str | None = None
    author: str | None = None
    """The name that Foundry v12 gives to `user`."""
    speaker: _Speaker | None = None
    flavor: Any = None
    content: Any = None
    whisper: list[Any] | None = None
    blind: bool | None = None
    roll: Any = None
    rolls: list[Any] | None = None
    """Foundry v10 and later have this in place of `roll`."""
    system: msgspec.Raw = msgspec.Raw()
    flags: msgspec.Raw = msgspec.Raw()


class _User(msgspec.Struct, rename={"id": "_id"}):
    id: str
    name: str


_decode = msgspec.json.Decoder(_Document).decode


def chat_in(folder: Path) -> Path:
    """Find a world's chat, given the world's folder, its `data` folder or the LevelDB folder itself."""
    for path in (folder / name for name in _IN_A_WORLD):
        if path.is_file() or is_leveldb(path):
            return path
    raise ImportFailed("no-chat-in-folder", place=folder)


def read_nedb(path: Path, buffer: MessageBuffer) -> None:
    _learn_names(path, buffer)
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        lines = iter(partial(file.readline, _LONGEST_LINE), "")
        for number, text in enumerate(lines, 1):
            buffer.report_progress(file)
            if len(text) == _LONGEST_LINE:
                buffer.skip(words("line", number=number), BadEntry("too-long", limit=_LONGEST_LINE))
                while text and not text.endswith("\n"):
                    text = next(lines, "")
            elif not text.isspace():
                _read_entry(text, words("line", number=number), number, buffer)


def read_leveldb(folder: Path, buffer: MessageBuffer) -> None:
    _learn_names(folder, buffer)
    for file, (key, sequence, value) in changes(folder, buffer.skip):
        buffer.report_progress(file)
        if not key.startswith(_MESSAGES):
            continue
        name = key.removeprefix(_MESSAGES).decode(errors="replace")
        if value is None:
            buffer.delete(f"foundry:{name}", sequence)
        else:
            _read_entry(value.decode(errors="replace"), words("message", id=name[:200]), sequence, buffer)


def _learn_names(chat: Path, buffer: MessageBuffer) -> None:
    """Read the players' names, which lie beside the chat if it is still in its world's folder."""
    users = chat.resolve().with_name("users" if chat.is_dir() else "users.db")
    versions: list[bytes] = []
    if users.is_file():
        versions = users.read_bytes().splitlines()
    elif is_leveldb(users):
        found = changes(users, lambda name, cause: buffer.skip(f"users/{name}", cause))
        versions = [one.value or b"" for one in sorted((one for _, one in found), key=attrgetter("sequence"))]
    names: dict[str, str] = {}
    for version in versions:
        with suppress(*DECODE_ERRORS):  # A deletion has no name.
            user = msgspec.json.decode(version, type=_User)
            names[user.id] = user.name
    buffer.names = {user: buffer.names.get(name, name) for user, name in names.items()} | buffer.names


def _read_entry(text: str, place: Message, version: int, buffer: MessageBuffer) -> None:
    try:
        document = _decode(text)
    except DECODE_ERRORS as error:
        buffer.skip(place, not_a_message(error))
        return
    if document.deleted:
        buffer.delete(f"foundry:{document.id}", version)
    elif document.id and document.timestamp is not None:
        faults: list[BadEntry] = []
        message, found = _message(document, int(document.timestamp), faults)
        buffer.put(message, place, faults, version, _links(document, message.who, found, text))
    elif document.index is None:
        buffer.skip(place, BadEntry("bad-field", field="timestamp" if document.id else "_id"))


def _message(document: _Document, at: int, faults: list[BadEntry]) -> tuple[ChatMessage, list[FoundRoll]]:
    """Build a document's message, and return it with each of its rolls as it was found."""
    player = document.author or document.user or UNKNOWN
    serialised = document.rolls or ([document.roll] if document.roll else [])
    found = [roll for one in serialised if (roll := read_roll(one, faults, is_stored=True))]
    card = read_card(document.content, faults)
    if any(card.words.full == (one.roll.decimal or str(one.roll.total)) for one in found):
        card = card._replace(words=VisibleText("", ""))  # A plain roll's content is only its total.
    if document.flavor:
        card = _joined_cards(read_card(document.flavor, faults), card)
    alias = document.speaker and document.speaker.alias
    who = words_of(str(alias)).public if alias else ""
    readers, (text, full_text) = _readers(document, player), card.words
    message = ChatMessage(f"foundry:{document.id}", at, who or None, player, text, (), readers, full_text)
    on_card = card.inline or card.drawn or card.attached
    if on_card or len(found) > 2 or may_hold_dice(document.system, document.flags):
        embedded = EmbeddedRolls(faults, whispered=readers is not None)
        embedded.search_field("system", document.system)
        embedded.search_field("flags", document.flags)
        embedded.search_attached(card.attached)
        distinct = DistinctRolls(found, card, embedded, faults)
        embedded.report_unread(distinct.numbers())
        found, message.copies = distinct.rolls, tuple(copy.roll for copy in distinct.copies)
        if embedded.marked_secret or distinct.text_shows_a_secret:
            message.text = without_numbers(text)
    message.rolls = tuple(one.roll for one in found)
    return message, found


def _links(document: _Document, who: str | None, found: list[FoundRoll], text: str) -> list[RollLink]:
    """Link each roll to other messages. A stored roll is an original unless it is a known repeat."""
    if not found:
        return []
    speaker = document.speaker or _Speaker()
    names = tuple(name for name in (speaker.token or who, speaker.actor) if name and isinstance(name, str))
    cited = () if all(one.is_stored for one in found) else ids_in(text)
    return [
        RollLink((document.id,), rolled_by=names)
        if one.is_stored and not one.repeats
        else RollLink(
            (document.id,),
            cites=tuple(other for other in cited if other != document.id),
            credits=tuple(name for name in one.roller if one.repeats or name not in names),
            only_unshown=one.only_unshown,
        )
        for one in found
    ]


def _joined_cards(flavor: ChatCard, content: ChatCard) -> ChatCard:
    said = zip(flavor.words, content.words, strict=True)
    return ChatCard(
        VisibleText(*(" — ".join(filter(None, parts)) for parts in said)),
        flavor.inline + content.inline,
        flavor.drawn + content.drawn,
        flavor.attached + content.attached,
    )


def _readers(document: _Document, author: str) -> tuple[str, ...] | None:
    recipients = [one for one in document.whisper or () if isinstance(one, str) and one not in ("", author)]
    if document.blind:
        return tuple(recipients)
    return (author, *recipients) if document.whisper else None
