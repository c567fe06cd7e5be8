"""A Roll20 chat archive, from the base64 JSON that its page carries in `var msgdata`."""

import base64
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, BinaryIO

import ijson  # pyright: ignore[reportMissingTypeStubs]
import msgspec

from ....events import LAST_MOMENT
from ....scenes.importing import ChatMessage
from ..buffer import MessageBuffer
from ..common import DECODE_ERRORS, UNKNOWN, BadEntry, FileHead, ImportFailed, not_a_message, words
from ..markup import VisibleText, squeezed, words_of
from ..repeats import RollLink
from .page import CHUNK, read_page
from .rolls import InlineRoll, distinct_rolls, filled_in, hide_marked, read_inline, read_roll

_START = re.compile(rb"""\bvar\s{1,20}msgdata\s{0,20}=\s{0,20}["']""")
_MARK = re.compile(
    _START.pattern + rb"""|\bclass=["']?(?:message [a-z]|textchatcontainer)|\bid=["']?textchat"""
)
_PAGE = re.compile(r"\s*<[!?a-zA-Z]|\s*var\s+msgdata")
_LONGEST_START = 100
_END = re.compile(rb"""["']""")

_PRIVATE = ("whisper", "gmrollresult", "api")
_BLIND = ("secretrollresult", "supersecretrollresult", "hidden")

_TEMPLATE_FIELD = re.compile(r"\{\{([^{}=]*)(?:=([^{}]*))?\}\}")
_CLOSING_TAG = re.compile(r"</[a-z][a-z0-9]*>")


class _ArchiveEntry(msgspec.Struct, rename={"at": ".priority", "formula": "origRoll"}):
    at: Annotated[float, msgspec.Meta(ge=0, le=LAST_MOMENT)]
    type: str = "general"
    who: str | None = None
    playerid: str | None = None
    content: Any = None
    formula: str | None = None
    inlinerolls: list[Any] | dict[str, Any] | None = None
    """The inline rolls. Roll20's database turns a list with gaps into a table."""
    rolls: list[Any] | dict[str, Any] | None = None
    """The rolls of the newer character sheets."""
    target: str | None = None
    secret: Any = None


def is_roll20_page(head: FileHead) -> bool:
    """True for a page with Roll20's data or messages, which may come after megabytes of styles."""
    if not _PAGE.match(head.text):
        return False
    with head.path.open("rb") as file:
        return _skip_past(_MARK, file)


def read_roll20(path: Path, buffer: MessageBuffer) -> None:
    with path.open("rb") as file:
        while _skip_past(_START, file):
            for key, entry in _entries(file, path):
                buffer.report_progress(file)
                _read_entry(key[:200], entry, buffer)
    # A browser saves the drawn messages, perhaps without the data.
    if not len(buffer) and not buffer.unreadable:
        read_page(path, buffer)


def _skip_past(mark: re.Pattern[bytes], file: BinaryIO) -> bool:
    text = b""
    while chunk := file.read(CHUNK):
        text = text[-_LONGEST_START:] + chunk
        if found := mark.search(text):
            file.seek(found.end() - len(text), 1)
            return True
    return False


def _entries(file: BinaryIO, path: Path) -> Iterator[tuple[str, Any]]:
    """Read the archive's entries a piece at a time, since its data is one string of any length."""
    library: Any = ijson
    parsed, read, begun = library.sendable_list(), 0, False
    parser = library.kvitems_coro(parsed, "item")
    try:
        for piece in _decoded(file):
            begun = True
            parser.send(piece)
            yield from parsed
            read += len(parsed)
            parsed.clear()
        if begun:  # Closing checks that the JSON is complete, and an empty string is no fault.
            parser.close()
    except (library.JSONError, *DECODE_ERRORS):
        raise ImportFailed("damaged-archive", place=path, read=words("messages", count=read)) from None


def _decoded(file: BinaryIO) -> Iterator[bytes]:
    left, end = b"", None
    while end is None:
        if not (chunk := file.read(CHUNK)):
            raise ValueError("the string never ends")
        if end := _END.search(chunk):
            file.seek(end.end() - len(chunk), 1)
        text = left + chunk[: end and end.start()].translate(None, b" \t\r\n\\")
        usable = len(text) if end else len(text) // 4 * 4
        if usable:
            yield base64.b64decode(text[:usable], validate=True)
        left = text[usable:]


def _read_entry(key: str, raw: Any, buffer: MessageBuffer) -> None:
    try:
        entry = msgspec.convert(raw, _ArchiveEntry)
    except DECODE_ERRORS as error:
        buffer.skip(words("message", id=key), not_a_message(error))
        return
    faults: list[BadEntry] = []
    inline, of_sheet = read_inline(entry.inlinerolls, faults), read_inline(entry.rolls, faults)
    is_a_roll = entry.type.endswith("rollresult") or entry.formula is not None
    text = VisibleText("", "") if is_a_roll or entry.content is None else _text(str(entry.content))
    hide_marked(inline, text)
    main = read_roll(filled_in(entry.formula or "", inline), entry.content, faults) if is_a_roll else None
    distinct, copies = distinct_rolls(
        [inline.values(), of_sheet.values(), [InlineRoll(main, key)] if main else []]
    )
    if main and not (main.faces or main.uncounted):
        distinct.append(InlineRoll(main, key))
    player, who = entry.playerid or UNKNOWN, squeezed(entry.who or "") or None
    public, full = filled_in(text.public, inline, for_players=True), filled_in(text.full, inline)
    rolls, readers = tuple(one.roll for one in distinct), _readers(entry, player)
    message = ChatMessage(
        f"roll20:{key}", int(entry.at), who, player, public, rolls, readers, full, copies=copies
    )
    ids = [(one.id,) if one.id else () for one in distinct]
    links = [RollLink(own, cites=() if own == (key,) else own) for own in ids]
    buffer.put(message, words("message", id=key), faults, links=links)


def _text(content: str) -> VisibleText:
    """Read a message's text. People may type a `<`, so only text with a closing tag counts as HTML."""
    content = _TEMPLATE_FIELD.sub(lambda field: f"{field[1]}: {field[2]}; " if field[2] else "", content)
    public, full = words_of(content) if _CLOSING_TAG.search(content) else [squeezed(content)] * 2
    return VisibleText(public.removesuffix(";"), full.removesuffix(";"))


def _readers(entry: _ArchiveEntry, author: str) -> tuple[str, ...] | None:
    if entry.type in _BLIND or entry.secret:
        return ()
    if entry.type in _PRIVATE or entry.target:
        targets = (target.strip() for target in (entry.target or "").split(","))
        return (author, *(target for target in targets if target not in ("", "gm", "all")))
    return None
