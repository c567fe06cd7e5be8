"""Writing to a terminal, where users' text must stay text and the encoding may lack some signs."""

import codecs
import json
import os
import re
import sys
from collections.abc import Callable, Generator, Iterable
from contextlib import contextmanager
from typing import Any, TextIO

import click

from ...text import Catalogue
from ..escaping import LEFT_BY_JSON, safe
from ..narration.lines import Line, LineMaker, Tone

_LOOKS_LIKE = {
    "ok": "✓",
    "x": "✗×",
    "-": "−–—▄▃",
    "->": "→",
    ">": "▶▸",
    "^": "▲↑",
    "v": "▼",
    "o": "○□",
    "*": "●■★",
    "#": "█▇▆▅",
    "_": "▂▁",
    ":": "▒",
    "=": "▓",
    ".": "░",
    "|": "│",
    "'": "’",
    '"': "“”",
    " ": "\u00a0\u202f",
    "...": "…",
    ">=": "≥",
    "<=": "≤",
    "!=": "≠",
    "@": "↻",
    "chi": "χ",
    "oe": "œ",
    "S": "♠",
    "H": "♥",
    "D": "♦",
    "C": "♣",
}
_STAND_INS = {sign: text for text, signs in _LOOKS_LIKE.items() for sign in signs}
"""What is written in place of each sign that a stream's encoding lacks."""


def _stand_in(error: UnicodeError) -> tuple[str, int]:
    """Replace a sign or escape a letter, but never with `?`, which in an audit means “cannot be checked”."""
    assert isinstance(error, UnicodeEncodeError)
    sign = error.object[error.start]
    return _STAND_INS.get(sign) or sign.encode("ascii", "backslashreplace").decode(), error.start + 1


codecs.register_error("scenelog", _stand_in)


def write(stream: TextIO, text: str) -> None:
    """Write text, with a stand-in for each sign that the stream's encoding lacks."""
    encoding = stream.encoding or "utf-8"  # A stream in memory has none.
    stream.write(text.encode(encoding, "scenelog").decode(encoding))


words = Catalogue("terminal")
say = LineMaker(words)

_STYLES: dict[Tone, dict[str, Any]] = {
    "name": {"fg": "cyan"},
    "strong": {"bold": True},
    "faint": {"dim": True},
    "good": {"fg": "green"},
    "bad": {"fg": "red"},
    "notice": {"fg": "yellow"},
    "die": {"fg": "magenta", "bold": True},
    "red-card": {"fg": "red", "bg": "bright_white"},
    "black-card": {"fg": "black", "bg": "bright_white"},
}


def show(lines: Iterable[Line], *, first: str = "", rest: str | None = None) -> None:
    """Print lines, the first after one margin and the others after another."""
    coloured, margin = sys.stdout.isatty() and not os.environ.get("NO_COLOR"), first
    for spans in lines:
        texts = (
            click.style(safe(text), **_STYLES[tone]) if coloured and tone in _STYLES else safe(text)
            for text, tone in spans
        )
        printed = f"{click.style(margin, dim=True) if coloured else margin}{''.join(texts)}"
        write(sys.stdout, printed.rstrip(" ") + "\n")
        margin = first if rest is None else rest


def show_step(number: int, lines: Iterable[Line]) -> None:
    show(lines, first=f"{number or '':>4}  ", rest=" " * 6)


def echo(text: object = "") -> None:
    write(sys.stdout, safe(str(text)) + "\n")


def warn(*parts: object) -> None:
    """Print `scenelog: FILE: what is wrong` on standard error."""
    sys.stdout.flush()
    write(sys.stderr, safe(": ".join(map(str, ("scenelog", *parts)))) + "\n")


def write_file(pieces: Iterable[str]) -> None:
    """Print a file's text, which is already safe, as UTF-8 whatever the terminal's encoding."""
    sys.stdout.flush()
    for piece in pieces:  # Not `writelines`, which click's test runner leaves out of what it captures.
        sys.stdout.buffer.write(piece.encode())


def write_quoted_text(text: str) -> None:
    """Print JSON or TOML, with an escape for each control character that its writer left in a string."""
    write_file([re.sub(f"[{LEFT_BY_JSON}]", lambda found: f"\\u{ord(found[0]):04x}", text)])


def show_json(value: object) -> None:
    write_quoted_text(json.dumps(value, ensure_ascii=False) + "\n")


_STEPS = 1000
_WIPE_LINE = "\r\x1b[K\x1b[?25h"
"""The codes that wipe the progress bar and show the cursor again."""


@contextmanager
def progress_bar() -> Generator[Callable[[str, int, int], None]]:
    """A bar on a terminal's standard error, moved by a function of the stage, the work done and the total."""
    if not sys.stderr.isatty():
        yield lambda _stage, _done, _total: None
        return
    bar = click.progressbar(length=_STEPS, file=sys.stderr, show_eta=False)

    def show(stage: str, done: int, total: int) -> None:
        bar.label, bar.pos = stage.capitalize(), done * _STEPS // max(total, 1)
        bar.render_progress()

    try:
        yield show
    finally:
        click.echo(_WIPE_LINE, nl=False, err=True)
