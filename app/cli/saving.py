"""Writing the files that commands make: as UTF-8, whole or not at all, and never over a campaign."""

import os
from collections.abc import Generator
from contextlib import contextmanager, nullcontext, redirect_stdout
from pathlib import Path
from typing import TextIO

import click

from ...scenes import LogError
from ..replacing import replacing
from .exits import ExitAfterOutput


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
        place = nullcontext(path) if is_a_device else replacing(path)
        with place as draft, draft.open("w", encoding="utf-8", newline="") as file:
            if not is_a_device:
                check_named_once(path)
            yield file
    except OSError as error:
        raise LogError("not-written", place=path, cause=error.strerror) from None


def check_named_once(path: Path) -> None:
    """Refuse to write a file that the command also names for something else."""
    target = Path(os.path.realpath(path))
    named = [one for one in click.get_current_context().params.values() if isinstance(one, Path)]
    if sum(_is_same_file(one, target) for one in named) > 1:
        raise LogError("named-twice", place=path)


def _is_same_file(one: Path, target: Path) -> bool:
    return one.samefile(target) if one.exists() and target.exists() else Path(os.path.realpath(one)) == target
