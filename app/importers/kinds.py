"""The kinds of file that can be imported: how each is recognised, and what reads it."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

from ...scenes import Campaign
from ...text import Message
from .buffer import MessageBuffer
from .common import FileHead, ImportFailed, words
from .discord import (
    is_discord_export,
    is_other_discord_export,
    is_pasted_discord,
    read_discord_export,
    read_pasted_discord,
)
from .fantasy_grounds import is_fantasy_grounds, read_fantasy_grounds
from .foundry import read_leveldb, read_nedb
from .roll20 import is_roll20_page, read_roll20
from .roll20.pasted import is_roll20_paste, read_roll20_paste
from .sheets import SheetHints, read_sheet
from .sheets.workbook import is_workbook, read_workbook

Format = Literal[
    "scenelog",
    "foundry-leveldb",
    "xlsx",
    "fantasy-grounds",
    "roll20",
    "discord",
    "roll20-text",
    "foundry-nedb",
    "discord-text",
    "csv",
]
Reader = Callable[[Path, MessageBuffer, SheetHints], None]

_HEAD = 65_536
_EXPORT = re.compile(r'\{.*"format"\s*:\s*"scenelog"|\{\s*"step"\s*:')
_NEDB = re.compile(r'\{\s*".*"_id"|\{\s*"(?:_id|\$\$)')
_MARKUP_OR_JSON = re.compile(r'\s*(?:<[!?a-zA-Z]|(?:\[\s*)?\{\s*"|%PDF|\{\\rtf)')
_DATED_NAME = re.compile(r"\[[^\]\n]{0,30}[0-9]{4}[^\]\n]{0,30}[0-9][:.h][0-9]{2}[^\]\n]{0,30}\](?: .*)?")
_BETWEEN_MESSAGES = "-" * 27


class Kind(NamedTuple):
    """A kind of file. Its name for users is `format-NAME` in the catalogue."""

    title: str
    """The start of its scenes' titles."""
    recognises: Callable[[FileHead], bool]
    read: Reader | None
    """The reader of its messages. A scenelog export has none, since it is copied whole."""
    repairable: bool = False
    """True if an earlier release imported this kind, and may have made mistakes that it can show."""
    totals_only: bool = False
    """True if the kind never shows faces, so that a bare total counts as a roll."""


def _without_hints(read: Callable[[Path, MessageBuffer], None]) -> Reader:
    return lambda path, buffer, _hints: read(path, buffer)


def _is_export(head: FileHead) -> bool:
    # An export that was saved as UTF-16 is recognised too, so that its own reader can say what is wrong.
    openings = (line.replace("\0", "").lstrip("\ufffd") for line in head.lines[:2])
    return any(map(_EXPORT.match, openings)) and '"_id"' not in head.lines[0]


def _is_folder(head: FileHead) -> bool:
    return head.path.is_dir()


def _is_nedb(head: FileHead) -> bool:
    # The first lines may be the damaged ones.
    return any(map(_NEDB.match, head.lines[:10])) or head.path.suffix.lower() == ".db"


def _is_foundry_text(head: FileHead) -> bool:
    marked = _BETWEEN_MESSAGES in head.lines or head.path.suffix.lower() == ".txt"
    return marked and _DATED_NAME.fullmatch(head.lines[0]) is not None


def _may_be_sheet(head: FileHead) -> bool:
    return "\0" not in head.text and not _MARKUP_OR_JSON.match(head.text)


KINDS: dict[Format, Kind] = {
    "scenelog": Kind("", _is_export, None),
    "foundry-leveldb": Kind("Foundry", _is_folder, _without_hints(read_leveldb), True),
    "xlsx": Kind("Roll sheet", is_workbook, read_workbook),
    "fantasy-grounds": Kind(
        "Fantasy Grounds", is_fantasy_grounds, _without_hints(read_fantasy_grounds), totals_only=True
    ),
    "roll20": Kind("Roll20", is_roll20_page, _without_hints(read_roll20), True),
    "discord": Kind("Discord", is_discord_export, _without_hints(read_discord_export)),
    "foundry-nedb": Kind("Foundry", _is_nedb, _without_hints(read_nedb), True),
    "discord-text": Kind("Discord", is_pasted_discord, read_pasted_discord),
    "roll20-text": Kind("Roll20", is_roll20_paste, _without_hints(read_roll20_paste)),
    "csv": Kind("Roll sheet", _may_be_sheet, read_sheet),
}
"""Every kind, in the order in which they are tried. Almost any text may be a sheet, so that comes last."""

_REFUSALS: dict[str, Callable[[FileHead], bool]] = {
    "empty": lambda head: not head.lines,
    "is-campaign": lambda head: head.text.startswith("SQLite format 3\0"),
    "is-zip": lambda head: head.text.startswith("PK\3\4") and not is_workbook(head),
    "is-foundry-text": _is_foundry_text,
    "is-discord-not-json": is_other_discord_export,
}
"""The files that are known but cannot be imported, by the key of the advice that they get."""


def format_of(path: Path) -> Format:
    """Tell a file's kind by its content, since people save logs under any name."""
    if path.is_dir():
        return "foundry-leveldb"  # A folder has no first lines to look at.
    if Campaign.is_at(path):  # A look at its bytes would drop its locks, if it is open.
        raise ImportFailed("is-campaign", place=path)
    with path.open("rb") as file:
        start = file.read(_HEAD)
    text = start.decode("utf-8-sig", errors="replace")
    head = FileHead(path, text, [line.strip() for line in re.split("[\r\n]", text) if line.strip()])
    if start.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) and not _is_export(head):
        raise ImportFailed("is-utf-16", place=path)
    for advice, applies in _REFUSALS.items():
        if applies(head):
            raise ImportFailed(advice, place=path)
    for name, kind in KINDS.items():
        if kind.recognises(head):
            return name
    raise ImportFailed("unknown-kind", place=path, kinds=kind_names())


def kind_names() -> list[Message]:
    """The names of all the kinds, for a message that lists them."""
    return [words(f"format-{name}") for name in sorted(KINDS)]
