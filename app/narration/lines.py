"""Lines of text with tones. Users' words go in as they are; each output escapes them in its own way."""

from collections.abc import Iterable
from typing import Literal, NamedTuple, TypeGuard, cast

from ...text import Catalogue, Message, written

_story = Catalogue("story")

_WIDEST_COLUMN = 24

Tone = Literal[
    "plain", "name", "strong", "faint", "good", "bad", "notice", "die", "red-card", "black-card",
    "moment", "date",
]  # fmt: skip


class Span(NamedTuple):
    text: str
    tone: Tone = "plain"


Line = list[Span]


def line(*parts: str | Span | Line) -> Line:
    spans: Line = []
    for part in parts:
        if isinstance(part, list):
            spans += part
        elif part:
            spans.append(Span(part) if isinstance(part, str) else part)
    return spans


def as_line(message: Message, tone: Tone = "plain") -> Line:
    """A sentence in the reader's language. A parameter that is a span or a line keeps its own tones."""
    spans: Line = []
    for text, field, spec, marked in message.pieces():
        here = tone if marked == "plain" else cast("Tone", marked)
        if text:
            spans.append(Span(text, here))
        if field is None:
            continue
        value = message.params[field]
        if isinstance(value, Span):
            spans.append(value)
        elif _is_line(value):
            spans += value
        elif isinstance(value, Message):
            spans += as_line(value, here)
        else:
            spans.append(Span(written(value, spec), here))
    return spans


def _is_line(value: object) -> TypeGuard[Line]:
    return isinstance(value, list) and all(isinstance(one, Span) for one in cast("list[object]", value))


class LineMaker(NamedTuple):
    """Makes lines from the keys of one catalogue."""

    words: Catalogue

    def __call__(self, key: str, tone: Tone = "plain", /, **params: object) -> Line:
        return as_line(self.words(key, **params), tone)


def plain(spans: Line) -> str:
    return "".join(span.text for span in spans)


def name(text: str | None) -> Span:
    return Span(str(_story("the-game-master")) if text is None else text, "name")


def strong(text: object) -> Span:
    return Span(str(text), "strong")


def faint(text: str) -> Span:
    return Span(text, "faint")


def notice(text: str) -> Span:
    return Span(text, "notice")


def joined(parts: Iterable[Span | Line], separator: str = ", ") -> Line:
    """Join parts with a separator, leaving out the empty lines."""
    spans: Line = []
    for part in filter(None, parts):
        spans += line(separator if spans else "", part)
    return spans


def detail(spans: Line) -> Line:
    """Indent a line that belongs to the one above."""
    return [Span("  "), *spans]


def remark(spans: Line) -> Line:
    """A faint remark for the end of a line."""
    return [faint(f"  {plain(spans)}")] if spans else []


def column_width(labels: Iterable[str]) -> int:
    """The width of a column of labels, capped so that one very long name does not push every row aside."""
    return min(_WIDEST_COLUMN, max(map(len, labels), default=0))


def padded(label: Span, width: int) -> Line:
    return line(label, " " * (width - len(label.text)))


def figure(number: int | None) -> str:
    return "?" if number is None else str(number).replace("-", "−")


def signed(number: int) -> str:
    return f"{number:+}".replace("-", "−") if number else "0"
