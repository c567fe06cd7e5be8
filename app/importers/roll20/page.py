"""A Roll20 archive that was saved without its data, from the messages as the page drew them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import reduce
from pathlib import Path
from typing import TextIO

from selectolax.lexbor import LexborHTMLParser, LexborNode

from ....scenes.importing.nights import ChatMessage
from ..errors import Unreadable, words
from ..ids import DRAWN, Ids
from ..markup import Markup, classes_of, squeezed
from ..rolls import UNKNOWN
from ..spool import Spool
from .drawn import drawn_rolls

CHUNK = 1 << 18
_MESSAGE = re.compile(r"""<div\s(?:[^<>]{0,300}\s)?class=["']message[\s"']""")
_LONGEST_START = 400
_NOT_THE_TEXT = ".by, .tstamp, .avatar, .formula, .rolled, .rollresult > strong"

_WHISPER = re.compile(r"\((To|From) (.+)\)")

_ID_DIGITS = "-0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz"
_ID = re.compile(r"-[-\w]{19}", re.ASCII)
_DAY = 24 * 60 * 60 * 1000


def read_page(path: Path, spool: Spool) -> None:
    page, spool.open_names = _Page(), set()
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, html in enumerate(_pieces(file), 1):
            spool.reached(file)
            node = LexborHTMLParser(html).css_first("div.message")
            if node is None:
                spool.skip(words("message", id=number), Unreadable("not-a-message"))
            elif "system" not in classes_of(node):  # The page's own tips, which nobody sent.
                faults: list[Unreadable] = []
                spool.put(page.message(node, faults), words("message", id=number), faults)


def _pieces(file: TextIO) -> Iterator[str]:
    """Cut the page at each message, so that only one is parsed at a time."""
    piece: list[str] | None = None
    text = ""
    while chunk := file.read(CHUNK):
        text, done = text + chunk, 0
        for start in _MESSAGE.finditer(text):
            if piece is not None:
                yield "".join([*piece, text[done : start.start()]])
            piece, done = [start[0]], start.end()
        safe = max(done, len(text) - _LONGEST_START)
        if piece is not None:
            piece.append(text[done:safe])
        text = text[safe:]
    if piece is not None:
        yield "".join([*piece, text])


class _Page:
    """Reads a page's messages in order. Only the first of a speaker's run has the name and the time."""

    def __init__(self) -> None:
        self._speaker = UNKNOWN
        self._stamped: int | None = None
        self._at: int | None = None
        self._ids = Ids(DRAWN)

    def message(self, node: LexborNode, faults: list[Unreadable]) -> ChatMessage:
        classes, key = classes_of(node), (node.attributes.get("data-messageid") or "")[:200]
        if by := node.css_first(".by"):
            self._speaker = squeezed(by.text()).removesuffix(":") or UNKNOWN
        self._note_time(node, key)
        who, readers = (UNKNOWN if classes & {"emote", "desc"} else self._speaker), ()
        if whisper := _WHISPER.fullmatch(who):  # The other party is whoever saved the page.
            who, readers = (UNKNOWN, (whisper[2],)) if whisper[1] == "To" else (whisper[2], ())
        secret = bool(whisper) or any(re.search("private|whisper|secret|hidden", one) for one in classes)
        blind = any("secret" in one or "hidden" in one for one in classes)
        audience = None if not secret else () if blind else (who, *readers)
        markup = Markup(node)
        rolls = tuple(drawn_rolls(node, markup, faults))
        for part in node.css(_NOT_THE_TEXT):
            markup.leave_out(part)
        text, full_text = markup.words()
        message = ChatMessage(f"roll20:{key}", self._at, who, who, text, rolls, audience, full_text)
        message.id = message.id if key else self._ids.of(message)
        return message

    def _note_time(self, node: LexborNode, key: str) -> None:
        """Update the time. An id holds it exactly, while a stamp has no zone and may have no date."""
        if stamp := node.css_first(".tstamp"):
            self._stamped = None
            with suppress(ValueError):
                local = datetime.strptime(squeezed(stamp.text()), "%B %d, %Y %I:%M%p")
                self._stamped = max(0, int(local.replace(tzinfo=UTC).timestamp() * 1000))
        at = _time_in(key)
        if self._stamped is not None and (at is None or abs(at - self._stamped) > _DAY):
            at = self._stamped
        if at is not None:
            self._at = max(at, self._at or 0)  # The page's order stands.


def _time_in(key: str) -> int | None:
    """The milliseconds that the first eight digits of a message's id spell."""
    if not _ID.fullmatch(key):
        return None
    return reduce(lambda at, digit: at * 64 + _ID_DIGITS.index(digit), key[:8], 0)
