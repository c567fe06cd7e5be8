"""Copying a campaign with its keys, and putting a copy back."""

from contextlib import closing, suppress
from itertools import count
from pathlib import Path

from ...events.disk import SIDE_FILES, side_file, sync_folder
from ...events.errors import LogError, Newer
from ...events.store.connection import is_in_use
from ...events.store.database import Database
from ...events.store.log import Log
from ..steps import check_whole
from .keys import KeyRing, keys_path


def _check_campaign(database: Database) -> None:
    """Raise at the first sign of damage in the file or in any scene."""
    database.check_pages()
    for stream in Log(database).streams():
        stream.place = f"{database.place}, {stream.name}"
        with suppress(Newer):  # Its chain holds, and a copy needs no more.
            check_whole(stream)


def back_up(database: Database, keys: KeyRing, target: Path, *, check: bool) -> Path | None:
    if taken := next(filter(Path.exists, _files_of(target)), None):
        raise LogError("exists", place=taken)
    database.check_in_place()
    if check:
        _check_campaign(database)
    try:
        database.copy_to(target, str(target))
        keys.copy_to(target)  # Second, so that it has the key of every scene in the copy.
    except BaseException:
        _remove(target)
        raise
    return next(filter(Path.exists, [keys_path(target)]), None)


def restore(backup: Path, path: Path, *, check: bool) -> Path | None:
    """Nothing at `path` is touched until a sound copy lies beside it, and nothing is deleted."""
    with closing(Database(backup, create=False)) as source:
        if check:
            _check_campaign(source)
        if not Log(source).latest():
            raise LogError("empty-backup", place=backup)
        _check_replaceable(path, backup)
        file = side_file(path, "")
        draft = _free_name(file, "restoring")
        try:
            source.copy_to(draft, str(path))
            KeyRing(backup).copy_to(path)  # Added to the keys that are there.
            kept = _set_aside(path)
            if kept is not None:
                draft.chmod(kept.stat().st_mode)
            draft.replace(file)
            sync_folder(file.parent)
        except OSError as error:
            raise LogError("disk-error", place=path, cause=error.strerror) from None
        finally:
            _remove(draft)
    return kept


def _check_replaceable(path: Path, backup: Path) -> None:
    if not path.exists():
        return
    if path.samefile(backup):
        raise LogError("same-file", place=path)
    if is_in_use(path):
        raise LogError("in-use", place=path)
    try:
        Database(path, create=False).close()
    except LogError as error:
        # Only the keys beside it can tell a campaign whose first page is gone from someone's other file.
        if not path.is_file() or (error.code == "not-a-log" and not keys_path(path).exists()):
            raise


def _set_aside(path: Path) -> Path | None:
    """The write-ahead log goes with its file. Left behind, SQLite would apply it to the restored one."""
    file = side_file(path, "")
    kept = _free_name(file, "replaced")
    if file.exists():
        KeyRing(path).copy_to(kept)
    for suffix in ("", *SIDE_FILES):
        with suppress(FileNotFoundError):
            side_file(file, suffix).rename(side_file(kept, suffix))
    return kept if kept.exists() else None


def _files_of(campaign: Path) -> list[Path]:
    return [campaign, keys_path(campaign), *(side_file(campaign, suffix) for suffix in SIDE_FILES)]


def _free_name(file: Path, word: str) -> Path:
    names = (file.with_name(f"{file.name}.{word}-{number}") for number in count(1))
    return next(name for name in names if not any(map(Path.exists, _files_of(name))))


def _remove(campaign: Path) -> None:
    for file in filter(Path.exists, _files_of(campaign)):
        file.unlink()
