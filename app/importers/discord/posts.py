"""What a Discord message says and rolls, and the markdown that the dice bots share."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ....events import RolledElsewhere
from ..common import BadEntry
from ..markup import squeezed

LONGEST_LINE = 4096
"""Discord allows no longer text. Leaving longer lines unread bounds the work of every pattern."""

_MARKDOWN = re.compile(r"\*\*|__|~~|`|\\(?=[*_~])")
_DIE = re.compile(r"(?<![a-z])d[0-9]", re.IGNORECASE)
_FACES = re.compile(r"[(\[][ *~`]{0,6}[0-9]+[ *~`]{0,6}[,)\]]")


@dataclass
class Post:
    """One speaker's share of a message. A spell's card has one for its caster and one for each who saves."""

    who: str | None = None
    """The character, where the bot names one."""
    user: str | None = None
    """The name of the person who asked for the roll, where the bot gives it."""
    lines: list[str] = field(default_factory=list[str])
    rolls: list[RolledElsewhere] = field(default_factory=list[RolledElsewhere])
    faults: list[BadEntry] = field(default_factory=list[BadEntry])

    @property
    def text(self) -> str:
        """The lines as one, with a semicolon after each that ends in no punctuation of its own."""
        lines = [squeezed(line) for line in self.lines if line.strip()]
        ended = (line if line[-1] in ".!?:;,…" else f"{line};" for line in lines[:-1])
        return " ".join([*ended, *lines[-1:]])

    def readable(self, lines: Iterable[str]) -> Iterator[str]:
        """Yield the lines that a bot can have written, and report any that is too long."""
        for line in lines:
            if len(line) > LONGEST_LINE:
                self.faults.append(BadEntry("too-long", limit=LONGEST_LINE))
            elif line.strip():
                yield line.strip()


def plain(text: str) -> str:
    """Remove the markdown that the bots use."""
    return _MARKDOWN.sub("", text).strip()


def listed(faces: str) -> Iterator[tuple[str, bool]]:
    """Split `**6**, ~~1, 2~~` into its entries, each with whether it is struck out."""
    striking = False
    for entry in faces.split(","):
        opening = entry[: len(entry) - len(entry.lstrip(" *_~"))]
        yield entry.strip(" *_~"), striking != (opening.count("~~") % 2 == 1)
        striking = striking != (entry.count("~~") % 2 == 1)


def from_unknown_bot(name: str, lines: list[str]) -> Post:
    """Keep the words of a bot that has no reader, and report them if they seem to show dice."""
    post = Post(who=name, lines=lines)
    if _DIE.search(text := post.text) and _FACES.search(text):
        post.faults.append(BadEntry("unknown-bot", name=name[:60]))
    return post
