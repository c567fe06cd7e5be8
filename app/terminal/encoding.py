"""Writing to a terminal whose encoding lacks some of the signs that scenelog prints."""

import codecs
from typing import TextIO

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


def _stand_in(error: UnicodeError) -> tuple[str, int]:
    """Never a question mark, which in an audit means “cannot be checked”. Other letters become escapes."""
    assert isinstance(error, UnicodeEncodeError)
    sign = error.object[error.start]
    return _STAND_INS.get(sign) or sign.encode("ascii", "backslashreplace").decode(), error.start + 1


codecs.register_error("scenelog", _stand_in)


def write(stream: TextIO, text: str) -> None:
    """Write text, with a stand-in for each sign that the stream's encoding lacks."""
    encoding = stream.encoding or "utf-8"  # A stream in memory has none.
    stream.write(text.encode(encoding, "scenelog").decode(encoding))
