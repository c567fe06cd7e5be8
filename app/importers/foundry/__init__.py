"""Foundry VTT's chat: a NeDB file up to v10, and a LevelDB folder of the same documents from v11."""

from contextlib import suppress
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Annotated, Any

import msgspec

from ....events.scene import LAST_MOMENT
from ....scenes.importing.nights import ChatMessage
from ....text.messages import Message
from ..buffer import Spool
from ..common import UNDECODABLE, UNKNOWN, ImportFailed, Unreadable, not_a_message, words
from ..markup import Words, words_of
from ..repeats import Trace, without_numbers
from .card import Card, read_card
from .copies import EachOnce
from .flags import Stowed, may_hold_dice
from .leveldb import changes, is_leveldb
from .rolls import Found, ids_in, read_roll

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


def read_nedb(path: Path, spool: Spool) -> None:
    _learn_names(path, spool)
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        lines = iter(partial(file.readline, _LONGEST_LINE), "")
        for number, text in enumerate(lines, 1):
            spool.reached(file)
            if len(text) == _LONGEST_LINE:
                spool.skip(words("line", number=number), Unreadable("too-long", limit=_LONGEST_LINE))
                while text and not text.endswith("\n"):
                    text = next(lines, "")
            elif not text.isspace():
                _take(text, words("line", number=number), number, spool)


def read_leveldb(folder: Path, spool: Spool) -> None:
    _learn_names(folder, spool)
    for file, (key, sequence, value) in changes(folder, spool.skip):
        spool.reached(file)
        if not key.startswith(_MESSAGES):
            continue
        name = key.removeprefix(_MESSAGES).decode(errors="replace")
        if value is None:
            spool.delete(f"foundry:{name}", sequence)
        else:
            _take(value.decode(errors="replace"), words("message", id=name[:200]), sequence, spool)


def _learn_names(chat: Path, spool: Spool) -> None:
    """Read the players' names, which lie beside the chat if it is still in its world's folder."""
    users = chat.resolve().with_name("users" if chat.is_dir() else "users.db")
    versions: list[bytes] = []
    if users.is_file():
        versions = users.read_bytes().splitlines()
    elif is_leveldb(users):
        found = changes(users, lambda name, cause: spool.skip(f"users/{name}", cause))
        versions = [one.value or b"" for one in sorted((one for _, one in found), key=attrgetter("sequence"))]
    names: dict[str, str] = {}
    for version in versions:
        with suppress(*UNDECODABLE):  # A deletion has no name.
            user = msgspec.json.decode(version, type=_User)
            names[user.id] = user.name
    spool.names = {user: spool.names.get(name, name) for user, name in names.items()} | spool.names


def _take(text: str, place: Message, version: int, spool: Spool) -> None:
    try:
        document = _decode(text)
    except UNDECODABLE as error:
        spool.skip(place, not_a_message(error))
        return
    if document.deleted:
        spool.delete(f"foundry:{document.id}", version)
    elif document.id and document.timestamp is not None:
        faults: list[Unreadable] = []
        message, found = _message(document, int(document.timestamp), faults)
        spool.put(message, place, faults, version, _traces(document, message.who, found, text))
    elif document.index is None:
        spool.skip(place, Unreadable("bad-field", field="timestamp" if document.id else "_id"))


def _message(document: _Document, at: int, faults: list[Unreadable]) -> tuple[ChatMessage, list[Found]]:
    """Build a document's message, and return it with each of its rolls as it was found."""
    player = document.author or document.user or UNKNOWN
    serialised = document.rolls or ([document.roll] if document.roll else [])
    found = [roll for one in serialised if (roll := read_roll(one, faults, is_stored=True))]
    card = read_card(document.content, faults)
    if any(card.words.full == (one.roll.decimal or str(one.roll.total)) for one in found):
        card = card._replace(words=Words("", ""))  # A plain roll's content is only its total.
    if document.flavor:
        card = _together(read_card(document.flavor, faults), card)
    alias = document.speaker and document.speaker.alias
    who = words_of(str(alias)).public if alias else ""
    readers, (text, full_text) = _readers(document, player), card.words
    message = ChatMessage(f"foundry:{document.id}", at, who or None, player, text, (), readers, full_text)
    on_card = card.inline or card.drawn or card.attached
    if on_card or len(found) > 2 or may_hold_dice(document.system, document.flags):
        stowed = Stowed(faults, whispered=readers is not None)
        stowed.search_field("system", document.system)
        stowed.search_field("flags", document.flags)
        stowed.search_attached(card.attached)
        each = EachOnce(found, card, stowed, faults)
        stowed.report_strays(each.numbers())
        found, message.copies = each.rolls, tuple(copy.roll for copy in each.copies)
        if stowed.marked_secret or each.words_tell_a_secret:
            message.text = without_numbers(text)
    message.rolls = tuple(one.roll for one in found)
    return message, found


def _traces(document: _Document, who: str | None, found: list[Found], text: str) -> list[Trace]:
    """Link each roll to other messages. A stored roll is an original unless it is a known repeat."""
    if not found:
        return []
    speaker = document.speaker or _Speaker()
    names = tuple(name for name in (speaker.token or who, speaker.actor) if name and isinstance(name, str))
    cited = () if all(one.is_stored for one in found) else ids_in(text)
    return [
        Trace((document.id,), rolled_by=names)
        if one.is_stored and not one.repeats
        else Trace(
            (document.id,),
            cites=tuple(other for other in cited if other != document.id),
            credits=tuple(name for name in one.roller if one.repeats or name not in names),
            only_unshown=one.only_unshown,
        )
        for one in found
    ]


def _together(flavor: Card, content: Card) -> Card:
    said = zip(flavor.words, content.words, strict=True)
    return Card(
        Words(*(" — ".join(filter(None, parts)) for parts in said)),
        flavor.inline + content.inline,
        flavor.drawn + content.drawn,
        flavor.attached + content.attached,
    )


def _readers(document: _Document, author: str) -> tuple[str, ...] | None:
    recipients = [one for one in document.whisper or () if isinstance(one, str) and one not in ("", author)]
    if document.blind:
        return tuple(recipients)
    return (author, *recipients) if document.whisper else None
