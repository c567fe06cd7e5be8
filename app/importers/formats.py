"""Telling what a file is by its content, since people save logs under any name."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from pathlib import Path
from typing import Literal

from ...scenes import Campaign
from .errors import ImportFailed

Format = Literal["foundry-nedb", "foundry-leveldb", "roll20", "csv", "scenelog"]

_HEAD = 65_536
_EXPORT = re.compile(r'\{.*"format"\s*:\s*"scenelog"|\{\s*"step"\s*:')
_NEDB = re.compile(r'\{\s*"')
_PAGE = re.compile(r"\s*<[!?a-zA-Z]|\s*var\s+msgdata")
_DATED_NAME = re.compile(r"\[[^\]\n]{0,30}[0-9]{4}[^\]\n]{0,30}[0-9][:.h][0-9]{2}[^\]\n]{0,30}\](?: .*)?")
_BETWEEN_MESSAGES = "-" * 27


def format_of(path: Path) -> Format:
    """Tell a file's format by its content, since people save logs under any name."""
    if path.is_dir():
        return "foundry-leveldb"
    if Campaign.is_at(path):  # A look at its bytes would drop its locks, if it is open.
        raise ImportFailed("is-campaign", place=path)
    with path.open("rb") as file:
        start = file.read(_HEAD)
    head = start.decode("utf-8-sig", errors="replace")
    if head.startswith("SQLite format 3\0"):
        raise ImportFailed("is-campaign", place=path)
    if head.startswith("PK\3\4"):
        raise ImportFailed("is-zip", place=path)
    lines = [line.strip() for line in re.split("[\r\n]", head) if line.strip()]
    if not lines:
        raise ImportFailed("empty", place=path)
    # An export that was saved as UTF-16 is recognised here, so that its own reader can say what is wrong.
    openings = (line.replace("\0", "").lstrip("\ufffd") for line in lines[:2])
    if any(map(_EXPORT.match, openings)) and '"_id"' not in lines[0]:
        return "scenelog"
    if start.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        raise ImportFailed("is-utf-16", place=path)
    if _DATED_NAME.fullmatch(lines[0]) and (_BETWEEN_MESSAGES in lines or path.suffix.lower() == ".txt"):
        raise ImportFailed("is-foundry-text", place=path)
    if _PAGE.match(head):
        return "roll20"
    # The first lines may be the damaged ones.
    if any(map(_NEDB.match, lines[:10])) or path.suffix.lower() == ".db":
        return "foundry-nedb"
    return "csv"
