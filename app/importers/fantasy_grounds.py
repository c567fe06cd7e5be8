"""Fantasy Grounds' `chatlog.html`, Classic and Unity. It gives each roll's total, but not its faces."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from html import unescape
from pathlib import Path
from typing import NamedTuple, TextIO

from ...events import RolledElsewhere
from ...scenes.importing import ChatMessage
from ...text import Message
from .buffer import MessageBuffer
from .common import UNKNOWN, BadEntry, FileHead, RollBuilder, as_whole, words
from .ids import MessageIds
from .markup import squeezed

_SESSION = re.compile(r"<b>(?:Session|Chat log) started at ([^<>]{0,60})</b>")
_ROLL_LINE = re.compile(r"</font> \[[^\[\]<>=]{0,100} = -?[0-9]+\]<br ?/?>")
_TIME_FORMATS = ("%Y-%m-%d / %H:%M", "%Y-%m-%d / %H:%M:%S", "%d.%m.%Y / %H:%M:%S", "%d.%m.%Y / %H:%M")
_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*>")

_SPEAKER = re.compile(r"([^:\[\]]{1,200}):(?: |$)")
_ASIDE = re.compile(r"(.*?) ?\((.*)\)")
_MOST_WORDS_IN_A_NAME = 5
_HIDDEN = re.compile(r"\[(?:TOWER|GM|SECRET|w)\]")

_RESULT = re.compile(r"\[(?:([^\[\]]{0,1000})=)? ?([-+]?[0-9]{1,30}(?:\.[0-9]{1,30})?)\]")
_UNUSUAL_DIE = re.compile(r"\[(d[0-9]{1,9})=(-?[0-9]{1,9})\]")
# A die's letter is its colour: green for advantage, red for disadvantage, purple for an effect.
_DIE = re.compile(r"(?<![a-zA-Z])[a-z]([0-9]{1,15}|F|%)")
_LONE_DIE = re.compile(r"\+?(-?)1?[a-z]([0-9]{1,15})((?:[-+][0-9]{1,15})*)")
_COLOUR = re.compile(r"(^|[-+(])([0-9]*)[a-z](?=[0-9])")
_DROPPED = re.compile(r"\[DROPPED ([0-9, ]{1,200})\]")


class _Speech(NamedTuple):
    who: str | None
    text: str
    readers: tuple[str, ...] | None


def is_fantasy_grounds(head: FileHead) -> bool:
    is_a_page = head.lines[0].startswith("<")
    return is_a_page and bool(_SESSION.search(head.text) or _ROLL_LINE.search(head.text))


def read_fantasy_grounds(path: Path, buffer: MessageBuffer) -> None:
    chat, buffer.public_names = _ChatReader(buffer), set()
    buffer.notes.append(words("note-unmarked-secrets"))
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, html in _entries(file):
            buffer.report_progress(file)
            chat.read(html, words("line", number=number))


def _entries(file: TextIO) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(file, 1):
        yield from ((number, html) for html in _BREAK.split(line) if _plain(html))


def _plain(html: str) -> str:
    return squeezed(unescape(_TAG.sub("", html)))


class _ChatReader:
    """Reads a log's lines in order. Only the start of a session has a time."""

    def __init__(self, buffer: MessageBuffer) -> None:
        self._buffer, self._ids = buffer, MessageIds("fantasy-grounds:")
        self._session = ""
        self._at: int | None = None
        self._waiting: list[tuple[ChatMessage, Message]] | None = []
        """The notices of a session in which nobody has spoken yet. If nobody does, it was not played."""
        self._known = {"GM"}
        """The names that have rolled or taken part in a whisper."""
        self._after_a_secret = False

    def read(self, html: str, place: Message) -> None:
        if session := _SESSION.search(html):
            self._start_session(session[1], place)
            return
        said, closed, result = html.rpartition("</font>")
        if not closed and "<a href" not in html:
            self._buffer.skip(place, BadEntry("not-a-message"))
            return
        faults: list[BadEntry] = []
        message = (
            self._message(_plain(said), _plain(result), faults) if closed else self._notice(_plain(html))
        )
        message.id = self._ids.of(message, context=(self._session, bool(message.rolls)))
        if self._waiting is not None and message.who is None and not message.readers and not faults:
            self._waiting.append((message, place))
            return
        for notice in self._waiting or ():
            self._buffer.put(*notice)
        self._waiting = None
        self._buffer.put(message, place, faults)

    def _start_session(self, written: str, place: Message) -> None:
        self._session, self._waiting, self._after_a_secret = written, [], False
        if (at := _moment(written)) is None:
            self._buffer.skip(place, BadEntry("bad-date", value=written))
        else:
            self._at = at

    def _notice(self, text: str) -> ChatMessage:
        """A line with no speaker. The log does not say which of these the players were shown."""
        return ChatMessage("", self._at, None, None, text, readers=())

    def _message(self, said: str, result: str, faults: list[BadEntry]) -> ChatMessage:
        roll = _roll(said, result, faults) if result else None
        line = said if roll else f"{said} {result}".strip()
        who, text, readers = _speech(line, has_result=bool(result))
        self._known.update(readers or ())
        if roll is not None:
            who = who or UNKNOWN
            self._known.add(who)
            self._after_a_secret = readers is not None
        elif readers is None and (who is None or (self._after_a_secret and who not in self._known)):
            return self._notice(line)  # What a hidden roll drew from a table may look like speech.
        return ChatMessage("", self._at, who, who, text, (roll,) if roll else (), readers)


def _moment(written: str) -> int | None:
    for form in _TIME_FORMATS:
        try:
            seconds = datetime.strptime(written.strip(), form).replace(tzinfo=UTC).timestamp()
        except ValueError:
            continue
        return int(seconds * 1000) if seconds >= 0 else None
    return None


def _speech(line: str, *, has_result: bool) -> _Speech:
    """Split a line into its speaker and its text, and tell who may read it."""
    hidden = () if _HIDDEN.search(line) else None
    if (found := _SPEAKER.match(line)) is None:
        return _Speech(None, line, () if "->" in line else hidden)
    name, text = found[1].strip(), line[found.end() :]
    if "->" in name:
        sender, _, recipient = (part.strip() for part in name.partition("->"))
        return _Speech(
            sender or None, text, tuple(filter(None, (sender, recipient))) if hidden is None else ()
        )
    if not has_result:
        if aside := _ASIDE.fullmatch(name):  # `Name (mood)`, or `(Name)` when out of character.
            name, text = (aside[1], f"({aside[2]}) {text}") if aside[1] else (aside[2], text)
        if len(name.split()) > _MOST_WORDS_IN_A_NAME or " '" in name:
            return _Speech(None, line, hidden)
    return _Speech(name or None, text, hidden)


def _roll(said: str, result: str, faults: list[BadEntry]) -> RolledElsewhere | None:
    """Read a result such as `[d20+4 = 17]`. One with no dice, such as `[15 = 15]`, is not a roll."""
    if (found := _RESULT.fullmatch(result)) is None:
        faults.append(BadEntry("not-a-roll"))
        return None
    formula, total = "".join((found[1] or "").split()).replace("+-", "-"), found[2]
    # Classic has no die for a table of nine rows, so it writes `[d9=5]` in the text.
    if not formula and (unusual := _UNUSUAL_DIE.search(said)) and unusual[2] == total:
        formula = unusual[1]
    if not (sizes := set(_DIE.findall(formula))):
        return None
    results, formula = RollBuilder(faults), _COLOUR.sub(r"\1\2d", formula)
    if "[MAX]" not in said and (lone := _LONE_DIE.fullmatch(formula)):  # Maximised dice are not rolled.
        _add_lone_face(results, lone, total, faults)
    for face in re.findall("[0-9]+", " ".join(_DROPPED.findall(said))):
        size = "20" if "20" in sizes else min(sizes) if len(sizes) == 1 else ""
        if size.isdecimal():
            results.face(int(size), face, kept=False)
        else:
            results.unread("d?", face, BadEntry("unplaced-faces", formula=formula[:60]), kept=False)
    return results.roll(formula, total)


def _add_lone_face(results: RollBuilder, lone: re.Match[str], total: str, faults: list[BadEntry]) -> None:
    sides, modifier = int(lone[2]), sum(map(int, re.findall("[-+][0-9]+", lone[3])))
    number = as_whole(total)
    face = 0 if number is None else (number - modifier) * (-1 if lone[1] else 1)
    if 1 <= face <= sides:
        results.face(sides, face, kept=True)
    else:
        faults.append(BadEntry("impossible-total", formula=lone[0][:60], total=total))
