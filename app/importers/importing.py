"""One import, from the file to the campaign: read all of it, then store what is new in one transaction."""

import re
import sqlite3
from collections.abc import Generator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from ...events import LogError
from ...scenes import Campaign, Recording
from ...scenes.importing import Added, Mistakes, add_export, add_messages, check_export
from .buffer import MessageBuffer, Progress, Skipped
from .common import ImportFailed, words
from .foundry import chat_in
from .ids import first_release_scenes, with_first_release_ids
from .kinds import KINDS, Format, Reader, format_of, kind_names
from .sheets import SheetHints
from .sheets.dates import DateOrder
from .sheets.header import FIELDS, NoLayout

MAX_BYTES = 2**30


@dataclass
class Imported:
    """The result of an import."""

    format: Format
    added: Added
    players: dict[str, list[str]] = field(default_factory=dict[str, list[str]])
    """Each player in the source, with the characters that they spoke as."""
    unreadable: int = 0
    """The number of entries that could not be read, in whole or in part."""
    skipped: list[Skipped] = field(default_factory=list[Skipped])
    """The first thousand entries that could not be read."""
    notes: list[str] = field(default_factory=list[str])
    """The assumptions that were made about a sheet."""
    unused_columns: list[str] = field(default_factory=list[str])
    """The columns of a sheet that were not used, by heading or else by number."""
    mistakes: Mistakes = field(default_factory=Mistakes)
    """The mistakes of an earlier import of this chat log, and whether they have now been repaired."""


def import_log(
    source: str | PathLike[str],
    into: Campaign | str | PathLike[str],
    *,
    players: Mapping[str, str] | None = None,
    date_order: DateOrder | None = None,
    die: str | None = None,
    columns: Mapping[str, str] | None = None,
    progress: Progress | None = None,
    repair: bool = False,
) -> Imported:
    """Add what is new in a log to a campaign, or to a campaign file, which is created if need be.

    `players` gives names to the source's ids. For a sheet, `die` is that of rows which name none, and
    `columns` gives the field of a heading. `repair` replaces each scene in which an earlier import of this
    chat log counted dice twice or left a secret public.

    If this raises, nothing was stored and no file was made.
    """
    path, hints = Path(source), _hints(date_order, die, columns or {})
    with _reading(path):
        path = chat_in(path) if path.is_dir() else path
        size = _size(path)
        kind = format_of(path)
    title, _, read, repairable, totals_only = KINDS[kind]
    if repair and not repairable:
        raise ImportFailed("cannot-repair", place=path)
    if read is None:
        export = Recording.load(path)
        check_export(export)
        with _opened(into) as campaign:
            return Imported(kind, add_export(campaign, export))
    if kind in ("csv", "xlsx") and (isinstance(into, Campaign) or Path(into).exists()):
        with _opened(into) as campaign:
            hints = hints._replace(first_release=bool(list(first_release_scenes(campaign, title))))
    try:
        with closing(MessageBuffer(size, players or {}, progress)) as buffer:
            _read(path, kind, read, buffer, hints)
            with _opened(into) as campaign:
                messages = with_first_release_ids(buffer.messages(), campaign, title)
                on_mistakes = "repair" if repair else "report" if repairable else "ignore"
                added, mistakes = add_messages(
                    campaign, messages, title, on_mistakes, count_totals=totals_only
                )
    except sqlite3.OperationalError as error:  # The campaign's own faults arrive as LogError.
        raise LogError("disk-error", place=words("temporary-folder"), cause=error) from None
    cast = {player: list(names) for player, names in buffer.players.items()}
    notes = list(map(str, buffer.notes))
    return Imported(
        kind, added, cast, buffer.unreadable, buffer.skipped, notes, buffer.unused_columns, mistakes
    )


def _hints(date_order: DateOrder | None, die: str | None, columns: Mapping[str, str]) -> SheetHints:
    if wrong := [name for name in columns.values() if name not in FIELDS]:
        raise ImportFailed("no-such-field", field=wrong[0], fields=FIELDS)
    if die is not None and not re.fullmatch("([0-9]{0,3}d)?([1-9][0-9]{0,14}|%)", die, re.IGNORECASE):
        raise ImportFailed("no-such-die", die=die)
    return SheetHints(date_order, die and die.lower(), columns)


def _size(path: Path) -> int:
    if not path.exists():
        raise ImportFailed("no-such-file", place=path)
    if not path.is_dir() and not path.is_file():
        raise ImportFailed("cannot-read", place=path, cause=words("is-pipe"))
    size = sum(file.stat().st_size for file in (path.iterdir() if path.is_dir() else [path]))
    if size > MAX_BYTES:
        raise ImportFailed("too-large", place=path)
    return size


def _read(path: Path, kind: Format, read: Reader, buffer: MessageBuffer, hints: SheetHints) -> None:
    try:
        with _reading(path):
            read(path, buffer, hints)
    except UnicodeDecodeError:
        raise ImportFailed("not-utf-8", place=path) from None
    except NoLayout:
        raise ImportFailed("no-header", place=path, kinds=kind_names()) from None
    if len(buffer):
        return
    name = words(f"format-{kind}")
    if buffer.first_skipped is None:
        raise ImportFailed("no-messages", place=path, format=name)
    entry, cause = buffer.first_skipped
    raise ImportFailed("nothing-readable", place=path, format=name, entry=entry, cause=cause)


@contextmanager
def _reading(path: Path) -> Generator[None]:
    try:
        yield
    except OSError as error:
        cause = words("not-permitted") if isinstance(error, PermissionError) else error.strerror
        raise ImportFailed("cannot-read", place=error.filename or path, cause=cause) from None


@contextmanager
def _opened(into: Campaign | str | PathLike[str]) -> Generator[Campaign]:
    if isinstance(into, Campaign):
        yield into
        return
    path = Path(into)
    is_new = not path.exists()
    with Campaign(path) as campaign:
        try:
            yield campaign
        except BaseException:
            if is_new and not campaign.scenes():  # Another process may have begun to use it meanwhile.
                campaign.close()
                path.unlink()
            raise
