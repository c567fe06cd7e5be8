"""The process around the command: its signals and its standard streams."""

import gc
import io
import os
import signal
import sys
from types import FrameType

from .exits import INTERRUPTED

_FEW_COLLECTIONS = 100_000
"""Starting up makes about this many objects and no garbage. Looking for some would take a fifth of a step."""


def run() -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)
    try:
        _fill_closed_streams()
        _redirect_as_utf_8()
        gc.set_threshold(_FEW_COLLECTIONS)
        os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # Or it reads every installed package.
        from .group import main

        main(prog_name="scenelog")
    except KeyboardInterrupt:
        raise SystemExit(INTERRUPTED) from None
    finally:
        gc.freeze()  # Or the shutdown walks every object, to free what the system is about to.
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's own shutdown would print a traceback.


def _interrupt(_number: int, frame: FrameType | None) -> None:
    """Raise `KeyboardInterrupt`, or end at once inside an import, which could swallow the exception."""
    while frame is not None:
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            os._exit(INTERRUPTED)
        frame = frame.f_back
    raise KeyboardInterrupt


def _fill_closed_streams() -> None:
    """Make a closed input empty, and a closed output refuse what is written, as a closed pipe does."""
    streams = (("stdin", os.O_RDONLY, "r"), ("stdout", os.O_RDONLY, "w"), ("stderr", os.O_WRONLY, "w"))
    for name, flags, mode in streams:
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, flags), mode, closefd=False))


def _redirect_as_utf_8() -> None:
    """Write UTF-8 to a file or a pipe, for which Windows would pick a code page that lacks some signs."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


if __name__ == "__main__":
    run()
