"""Avrae's messages: who made each roll of a plain reply, or of a card with a section for each target."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ..common import BadEntry
from .avrae_dice import has_roll, read_roll, shows_dice, take_rolls
from .posts import LONGEST_LINE, Post, plain

_TITLE = re.compile(r"([^:=]{1,100}?) (?:makes an?|attacks with|casts|uses|rolls) [^=]*!")
_OWN_TITLE = re.compile(r"((?:[^a-z:= ][^:= ]{0,30} (?:(?:of|the|d[aeo]) ){0,2}){1,6}?)[a-z]+s\b[^=]*!")
"""Matches a title with a verb of the player's choosing, such as `Kettle hurls a Pan!`."""
_MENTION = re.compile(r"(?:@(.{1,100}?)|<@!?[0-9]+>)\s*(?::game_die:|🎲)?")
_JOINS = re.compile(r"(.{1,100}?) was added to combat with initiative ")
_TOTAL_LINE = re.compile(r"Total: ?(-?[0-9]+(?:\.[0-9]+)?)(?![0-9])")
_LABEL = re.compile(r"^(?:\*\*.*(?:\*\*:|:\*\*)|.*:(?![^\[\]]*\]))")
_OF_THE_TARGET = re.compile(r"(?:[A-Z]{3} Save|[A-Za-z ]{1,30} Check):")
_NO_TARGET = re.compile(r"Meta|Effect|Results?|(?:Attack|Check|Save|Iteration) [0-9]+")
_REPEAT = re.compile("(?:Attack|Iteration) [0-9]+")
_HEADING = re.compile(r"[^:=]{0,99}(?:[^:=.!]|\b(?:[A-Z]|Jr|Sr)\.)")
_OMITTED = re.compile(r"\[([0-9]{1,3}) results omitted")
_PICTURE = "Image"
"""The line that a copy has in place of a card's portrait, at its end."""


class Section(NamedTuple):
    """A part of a message: its content, a card's description, or a field with its heading."""

    heading: str
    lines: list[str]


def read_avrae(title: str, sections: Sequence[Section]) -> list[Post]:
    """Read a plain message, which has no title, or one card. The first post has all the text."""
    title = plain(title[:LONGEST_LINE])
    actor = _TITLE.fullmatch(title) or _OWN_TITLE.fullmatch(title)
    main = Post(who=actor[1].strip() if actor else None, lines=[title])
    posts = {main.who: main}
    for heading, written in sections:
        heading, lines = plain(heading), list(main.readable(written))
        if not title and lines and (mention := _MENTION.fullmatch(lines[0])):
            main.user, lines = mention[1], lines[1:]
        main.lines.append(heading)
        for line, total in _with_totals(lines):
            who = _roller(plain(line), heading) or main.who
            post = posts.setdefault(who, Post(who=who))
            text = _read_line(line, total, post)
            if total is None and shows_dice(text) and heading != "Effect":
                main.faults.append(BadEntry("no-total", value=text[:60]))
            if omitted := _OMITTED.match(text):
                main.faults.append(BadEntry("omitted-rolls", count=int(omitted[1])))
            main.lines.append(text)
    return [post for post in posts.values() if post is main or post.rolls]


def _with_totals(lines: Sequence[str]) -> Iterator[tuple[str, str | None]]:
    """Pair each line with its total, where that is on the next line, as it is for `!roll`."""
    total = None
    for line, following in pairwise([*lines, ""]):
        if total:
            total = None
        else:
            expression = _LABEL.sub("", line, count=1)
            total = (
                shows_dice(expression) and not has_roll(expression) and _TOTAL_LINE.match(plain(following))
            )
            yield line, total[1] if total else None


def _roller(line: str, heading: str) -> str | None:
    """The character who made a line's roll, if that is not the one in the title."""
    if _OF_THE_TARGET.match(line) and heading and not _NO_TARGET.fullmatch(heading):
        return heading
    return joins[1] if (joins := _JOINS.match(line)) else None


def _read_line(line: str, total: str | None, post: Post) -> str:
    """Add a line's rolls to a post, and return the line's words."""
    if total is None:
        text, rolls = take_rolls(line, post.faults)
        post.rolls += rolls
        return plain(text)
    # The label is the person's own comment, so dice in it were never rolled.
    label = found[0] if (found := _LABEL.match(line)) else ""
    post.rolls.append(read_roll(line[len(label) :], total, post.faults))
    return "" if plain(label) == "Result:" else plain(label).removesuffix(":")


def looks_like_avrae(lines: Iterable[str]) -> bool:
    """True if some copied lines hold a roll and its total, under a card's title or a mention."""
    words = [plain(line[:LONGEST_LINE]) for line in lines]
    is_headed = any(
        (_TITLE.fullmatch(one) or _MENTION.fullmatch(one)) and not shows_dice(one) for one in words
    )
    return is_headed and any(total or has_roll(line) for line, total in _with_totals(words))


def read_copied_avrae(lines: Iterable[str]) -> Iterator[list[Post]]:
    """Read copied text, in which one message runs into the next and nothing marks a field's heading."""
    title, sections, rolled = "", [Section("", [])], False
    for line in lines:
        words = plain(line[:LONGEST_LINE])
        is_empty = not title and not sections[0].lines
        is_title = _TITLE.fullmatch(words) or ((rolled or is_empty) and _OWN_TITLE.fullmatch(words))
        if is_title or words == _PICTURE or _MENTION.fullmatch(words) or _JOINS.match(words):
            if not is_empty:
                yield read_avrae(title, sections)
            title, sections, rolled = words if is_title else "", [Section("", [])], False
            if is_title or words == _PICTURE:
                continue
        if title and _HEADING.fullmatch(words) and not _REPEAT.fullmatch(words) and not shows_dice(words):
            sections.append(Section(words, []))
        else:
            sections[-1].lines.append(line)
            rolled = rolled or shows_dice(words)
    if title or sections[0].lines:
        yield read_avrae(title, sections)
