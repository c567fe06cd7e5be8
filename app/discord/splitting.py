"""Lines as messages that Discord will take, and the footer that carries a receipt."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...scenes import Receipt
from ..narration import Line, Span, plain
from ..narration.markup import marked_up, receipt_in
from .errors import words

MOST_CHARACTERS = 2000
_LONGEST_LINE = 1500
"""What leaves room in one message for a step's number and a footer."""
_MOST_CHOICES, _LONGEST_CHOICE = 25, 100
_FOOTER = re.compile(
    r"(?:\A|\n)-# #(?:([0-9]{1,12})–)?[0-9]{1,12} · `([^/`]{1,300}/[0-9]{1,12}/[0-9a-f]{32})`\Z"
)


def size(text: str) -> int:
    """A text's length in UTF-16 units, which is never less than Discord counts."""
    return len(text.encode("utf-16-le", "replace")) // 2


def clipped(text: str, most: int) -> str:
    """A label that fits, with an ellipsis if it was cut."""
    if size(text) <= most:
        return text
    return text.encode("utf-16-le", "replace")[: 2 * (most - 1)].decode("utf-16-le", "ignore") + "…"


def fitting_choices(offered: Iterable[str]) -> list[str]:
    """As many completions as Discord takes. One that is too long is left out, as a cut one would be wrong."""
    return [one for one in dict.fromkeys(offered) if 0 < size(one) <= _LONGEST_CHOICE][:_MOST_CHOICES]


def as_markdown(lines: Iterable[Line]) -> Iterator[str]:
    """Lines as Markdown. A long one is cut before it is escaped, so that no piece can end an escape."""
    for spans in lines:
        if size(text := marked_up(spans, "markdown")) <= _LONGEST_LINE:
            yield text
        else:
            yield from as_markdown(_halves(spans))


def _halves(spans: Line) -> tuple[Line, Line]:
    text = plain(spans)
    left = text.rfind(" ", len(text) // 4, len(text) // 2) + 1 or len(text) // 2
    before, after = Line(), Line()
    for whole, tone in spans:
        before.append(Span(whole[:left], tone))
        after.append(Span(whole[left:], tone))
        left = max(0, left - len(whole))
    return before, after


def packed(texts: Iterable[str], most: int) -> list[str]:
    """Lines of Markdown in up to `most` messages. If more are needed, the last says that some is left out."""
    cut_short = f"\n-# {words('cut-short')}"
    messages: list[str] = []
    for text in texts:
        if messages and size(messages[-1]) + size(text) + size(cut_short) < MOST_CHARACTERS:
            messages[-1] += f"\n{text}"
        elif len(messages) == most:
            messages[-1] += cut_short
            break
        elif text:
            messages.append(text)
    return messages


class Footer(NamedTuple):
    """The last line of a post, which covers the steps from `first` to that of the receipt."""

    first: int
    receipt: Receipt

    def __str__(self) -> str:
        steps = "–".join(map(str, dict.fromkeys((self.first, self.receipt.step))))
        return f"-# #{steps} · {receipt_in(str(self.receipt), 'markdown')}"

    @classmethod
    def of(cls, message: str) -> "Footer | None":
        """The footer of one of the bot's messages. Users' text is escaped, so it cannot pass for one."""
        if (found := _FOOTER.search(message)) is None:
            return None
        receipt = Receipt.parse(found[2])
        return cls(int(found[1] or receipt.step), receipt)
