"""A Discord channel with Avrae's rolls, as text that was copied from the app."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TextIO

from ....scenes.importing import ChatMessage
from ....text import name_key
from ..buffer import MessageBuffer
from ..common import UNKNOWN, BadEntry, FileHead, words
from ..ids import MessageIds
from ..markup import squeezed
from ..sheets import SheetHints
from ..sheets.dates import DateOrder, DateOrders, RowTimes
from .avrae import looks_like_avrae, read_copied_avrae
from .avrae_dice import shows_dice
from .posts import Post, from_unknown_bot

_DATE = r"[0-9]{1,4}[-/.] ?[0-9]{1,2}[-/.] ?[0-9]{2,4}\.?"
_CLOCK = r"[0-9]{1,2}:[0-9]{2}(?::[0-9]{2})?(?: ?[AaPp]\.?[Mm]\.?)?"
_NAMED_DAY = (
    r"(?:Today|Yesterday|(?:Last )?[A-Z][a-z]+day|Hoje|Ontem|Aujourd.hui|Hier|Heute|Gestern|hoy|ayer)"
)
_WHEN = rf"(?:(?P<date>{_DATE})|{_NAMED_DAY})?,? ?(?:(?:at|às|à|um|a las) )?(?P<clock>{_CLOCK})?(?: Uhr)?"
_HEADERS = [
    re.compile(rf"(?P<name>.{{0,100}}?) ?(?:[—–\ufffd]|(?<!\S)--?) (?=\S){_WHEN}"),
    re.compile(rf"(?P<name>.{{0,100}}?(?:BOT|APP)) ?(?=\S){_WHEN}"),
    re.compile(rf"(?P<name>.{{1,100}}?) ?(?=(?:Today|Yesterday) at ){_WHEN}"),
]
"""The line that gives a sender and a time. Before 2021 it had no dash."""
_LONGEST_HEADER = 160
_TIME_ALONE = re.compile(rf"\[ ?{_CLOCK} ?\]|\(edited\)")
_BOT_TAG = re.compile(r" ?(?:Verified (?:App|Bot) ?)?(?:APP|BOT|APPLI)$")
_BADGE = re.compile(r"APP|BOT|APPLI|App|Bot|OP|Verified (?:App|Bot)|Role icon, .*|\[.{1,4}\],?")
_SERVER_TAG = re.compile(r" ?(?:\[.{1,4}\],|Role icon, ).*")
_UNSEEN = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2066\u2067\u2068\u2069\ufeff"))
_DAY = 86_400_000


@dataclass
class _Run:
    """The lines under one header. Messages that a sender writes in a row share it."""

    line: int
    sender: str | None = None
    """The sender's name, or None where the copy begins below the header."""
    is_bot: bool = False
    date: str = ""
    clock: str = ""
    lines: list[str] = field(default_factory=list[str])

    @property
    def is_named_avrae(self) -> bool:
        return "avrae" in (self.sender or "").lower()


def is_pasted_discord(head: FileHead) -> bool:
    return any(
        (run.is_bot and run.is_named_avrae) or looks_like_avrae(run.lines) for run in _runs(head.lines)
    )


def read_pasted_discord(path: Path, buffer: MessageBuffer, hints: SheetHints) -> None:
    with path.open(encoding="utf-8-sig") as file:
        order = hints.date_order or _date_order(path, file, buffer)
        file.seek(0)
        _add_runs(file, order, buffer)


def _date_order(path: Path, file: TextIO, buffer: MessageBuffer) -> DateOrder:
    orders, is_american = DateOrders(), False
    for run in _runs(file):
        orders.add(run.line, run.date)
        is_american = is_american or "m" in run.clock.lower()
    if orders.in_doubt and is_american:
        buffer.notes.append(words("note-month-first"))
        return "mdy"
    return orders.settled(path)


def _add_runs(file: TextIO, order: DateOrder, buffer: MessageBuffer) -> None:
    dated_ids, undated_ids = MessageIds("discord:pasted-"), MessageIds("discord:undated-")
    previous: object = None
    notes: dict[str, None] = {}
    for run in _runs(file):
        buffer.report_progress(file)
        place, faults = words("line", number=run.line), list[BadEntry]()
        try:
            moment = RowTimes(order).moment(run.date or "1970-01-01", run.clock)
        except BadEntry as cause:
            moment, faults = None, [cause]
        at = moment if run.date else None
        for post in _posts(run):
            if post.rolls and run.sender is None:
                notes["note-no-sender"] = None
            if at is None:
                notes["note-undated"] = None
            who = post.who or (None if post.user else run.sender or "Avrae")
            facts = (
                name_key(who or post.user or ""),
                [(one.dice, one.faces, one.total) for one in post.rolls] or post.text,
            )
            # With no date, only the roll before tells this from an equal one at that hour of another night.
            undated = undated_ids.next((moment or 0) % _DAY, previous, facts)
            message = ChatMessage(undated, at, who, post.user or UNKNOWN, post.text, tuple(post.rolls))
            if at is not None:
                message.id, message.formerly = dated_ids.next(at, facts), (undated,)
            buffer.put(message, place, faults + post.faults)
            previous, faults = facts if post.rolls else previous, []
    buffer.notes += map(words, notes)


def _posts(run: _Run) -> Iterator[Post]:
    if run.sender is None or (run.is_bot and run.is_named_avrae):
        for posts in read_copied_avrae(run.lines):
            yield from posts if run.sender or posts[0].who or posts[0].user else [_of_nobody(posts)]
    elif run.is_bot:
        yield from_unknown_bot(run.sender, run.lines)
    elif run.lines:
        post = Post(user=run.sender, lines=run.lines)
        if run.is_named_avrae and any(map(shows_dice, run.lines)):
            post.faults.append(BadEntry("not-a-bot", name=run.sender))
        yield post


def _of_nobody(posts: list[Post]) -> Post:
    """Keep only the words of lines that have neither a header nor a title, as anyone may have typed them."""
    has_dice = any(post.rolls or post.faults for post in posts)
    return Post(who=UNKNOWN, lines=posts[0].lines, faults=[BadEntry("no-sender")] if has_dice else [])


def _runs(lines: Iterable[str]) -> Iterator[_Run]:
    run = _Run(1)
    for number, written in enumerate(lines, 1):
        line = squeezed(written.translate(_UNSEEN))
        if header := _header(line):
            following = _begun(number, header, run.lines)
            if run.sender is None:  # Lines above the first header belong to the same night.
                run.date, run.clock = following.date, following.clock
            yield run
            run = following
        elif line and not _TIME_ALONE.fullmatch(line):
            run.lines.append(line)
    yield run


def _header(line: str) -> re.Match[str] | None:
    if len(line) > _LONGEST_HEADER or not line.endswith((*"0123456789Mm.", "Uhr")):
        return None
    matches = (pattern.fullmatch(line) for pattern in _HEADERS)
    return next((found for found in matches if found and (found["date"] or found["clock"])), None)


def _begun(number: int, header: re.Match[str], above: list[str]) -> _Run:
    """Start a run. A name with a badge is copied onto lines of its own, so take those back from `above`."""
    name, is_bot = header["name"].strip(), False
    while not name or _BADGE.fullmatch(name):
        is_bot = is_bot or _BOT_TAG.fullmatch(name.upper()) is not None
        name = above.pop() if above else UNKNOWN
    sender = _BOT_TAG.sub("", name)
    is_bot = is_bot or sender != name
    return _Run(
        number, _SERVER_TAG.sub("", sender) or sender, is_bot, header["date"] or "", header["clock"] or ""
    )
