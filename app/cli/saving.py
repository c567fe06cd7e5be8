"""Writing the files that commands make: as UTF-8, whole or not at all, and never over a campaign."""

import os
import shutil
from collections.abc import Generator
from contextlib import contextmanager, nullcontext, redirect_stdout
from pathlib import Path
from tempfile import mkstemp
from typing import TextIO

import click

from ...events import sync
from ...scenes import Campaign, LogError
from .exits import ExitAfterOutput

_BESIDE_A_CAMPAIGN = (".keys", ".links", "-wal", "-shm")


@contextmanager
def printing_to(path: Path | None) -> Generator[None]:
    """Put what the block prints in the file that `-o` names. With none, or with `-`, it is printed."""
    if path is None or str(path) == "-":
        yield
        return
    ending = None
    with saving(path) as file, redirect_stdout(file):
        try:
            yield
        except ExitAfterOutput as finished:
            ending = finished
    if ending is not None:
        raise ending


@contextmanager
def saving(path: Path) -> Generator[TextIO]:
    """A UTF-8 file to write `path` through. If the block fails, `path` stays as it was."""
    try:
        is_a_device = path.exists() and not path.is_file()  # A pipe or a device cannot be replaced.
        place = nullcontext(path) if is_a_device else _replacing(path)
        with place as draft, draft.open("w", encoding="utf-8", newline="") as file:
            yield file
    except OSError as error:
        raise LogError("not-written", place=path, cause=error.strerror) from None


@contextmanager
def _replacing(path: Path) -> Generator[Path]:
    """An empty file beside `path`, which takes its place only if the block ends well.

    A new file is its owner's alone, as it may hold secrets. One that is replaced keeps its mode.
    """
    target = Path(os.path.realpath(path))
    _check_replaceable(path, target)
    descriptor, name = mkstemp(dir=target.parent, prefix=".scenelog-")
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield draft
            sync(file)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _check_replaceable(path: Path, target: Path) -> None:
    if _is_part_of_a_campaign(target):
        raise LogError("part-of-a-campaign", place=path)
    named = [one for one in click.get_current_context().params.values() if isinstance(one, Path)]
    if sum(_is_same_file(one, target) for one in named) > 1:
        raise LogError("named-twice", place=path)
    if target.exists():
        target.open("ab").close()  # A rename would get round a file that was made read-only.


def _is_part_of_a_campaign(file: Path) -> bool:
    """True for a campaign or a file beside one. A damaged campaign is known by those or by its header."""
    if file.name.lower().endswith(_BESIDE_A_CAMPAIGN) or Campaign.is_at(file):
        return True
    if any(Path(f"{file}{suffix}").exists() for suffix in _BESIDE_A_CAMPAIGN):
        return True
    if not file.exists():
        return False
    with file.open("rb") as opened:
        return opened.read(16) == b"SQLite format 3\0"


def _is_same_file(one: Path, target: Path) -> bool:
    return one.samefile(target) if one.exists() and target.exists() else Path(os.path.realpath(one)) == target
