"""Lines as plain text, Markdown or BBCode, for a chat or a forum, where users' text must stay text."""

import re
from itertools import groupby, takewhile
from typing import Literal, get_args

from ..escaping import CONTROLS
from .lines import Line, plain

Format = Literal["text", "markdown", "bbcode"]
FORMATS: tuple[Format, ...] = get_args(Format)

_BREAK = "\u200b"
"""A space of no width. It parts signs that would act together, where a backslash would not be obeyed."""
_NO_BREAK = ("\u00a0", "\u202f")
_CONTROLS = re.compile(f"[{CONTROLS}]+")
_BLANK = re.compile(rf"[\s{CONTROLS}]+")
"""Spaces and control characters, among which a line end would start a new block."""
_IN_A_RECEIPT = re.compile(r"(?<=[0-9]/)(?=[0-9a-f]{32})", re.IGNORECASE)
_IN_A_MENTION = re.compile(r"(?<=@)(?=\S)")
_IN_A_TAG = re.compile(r"(?<=\[)|(?<=<)(?=[^\s<=>])")
"""The place after the first sign of a tag. BBCode has no escape that all forums know, and some take HTML."""
_MARKDOWN = re.compile(r"[\\`*_~\[\]<>|#&$]|:(?=\S)|(?<=www)\.", re.IGNORECASE)
"""The signs that Markdown acts on, with the colon of an address or of an emoji's name."""
_STARTS_A_BLOCK = re.compile(r"^(\s*\d*)((?<!\d)[-+=]|(?<=\d)[.)](?!\S))")
_BOLD = {"markdown": r"**\g<0>**", "bbcode": r"[b]\g<0>[/b]"}
_BOLD_TONES = ("name", "strong", "good", "bad")
_WORDS = re.compile(r"\S(.*\S)?")


def escaped(text: str, format: Format) -> str:
    """Users' text on one line, such that a format shows it as it is and obeys none of it.

    A receipt in it is spoilt, so that nobody can forge one. Write a true one with `receipt_in`.
    """
    inline = _inline(text, format)
    return _STARTS_A_BLOCK.sub(r"\1\\\2", inline) if format == "markdown" else inline


def marked_up(line: Line, format: Format) -> str:
    """A line in a format, escaped, with its names and results in bold and its indentation kept."""
    if format == "text":
        return escaped(plain(line), format).rstrip()
    margin = list(takewhile(lambda span: not span.text.strip(" "), line))
    written = ""
    for bold, run in groupby(line[len(margin) :], lambda span: span.tone in _BOLD_TONES and bool(span.text)):
        text = _inline(plain(list(run)), format)
        written = _followed_by(written, _WORDS.sub(_BOLD[format], text) if bold else text)
    written = written.strip()
    if format == "markdown":
        written = _STARTS_A_BLOCK.sub(r"\1\\\2", written)
    return written and _NO_BREAK[0] * len(plain(margin)) + written


def receipt_in(receipt: str, format: Format) -> str:
    """A true receipt, written so that it can be copied whole from the source or from the page."""
    return f"`{receipt}`" if format == "markdown" else receipt


def _inline(text: str, format: Format) -> str:
    text = _IN_A_RECEIPT.sub(_BREAK, text)
    if format == "text":
        return _CONTROLS.sub(" ", text)
    text = _IN_A_MENTION.sub(_BREAK, _BLANK.sub(lambda gap: gap[0] if gap[0] in _NO_BREAK else " ", text))
    return _MARKDOWN.sub(r"\\\g<0>", text) if format == "markdown" else _IN_A_TAG.sub(_BREAK, text)


def _followed_by(written: str, more: str) -> str:
    """Join two runs. CommonMark ignores a `**` between a letter and a sign, so a hair space parts those."""
    opens = written[-1:].isalnum() and more.startswith("**") and not more[2:3].isalnum()
    closes = more[:1].isalnum() and written.endswith("**") and not written[-3:-2].isalnum()
    return written + "\u200a" * (opens or closes) + more
