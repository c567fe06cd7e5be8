import io
import sys
from pathlib import Path

import click

from ...prompt.seat import Seat
from ...prompt.session import Session
from ..logs import log_argument, scene_option


@click.command("play")
@log_argument
@scene_option
def command(log: Path, scene: str | None) -> None:
    """Play live at a prompt, with completion, history and help.

    It goes on with the latest scene, or helps you to start one. Lines can also be piped in.
    """
    with Seat(log, scene) as seat:
        session = Session(seat)
        if sys.stdin.isatty():
            from ...prompt.keyboard import converse  # prompt_toolkit is slow to import.

            converse(session)
        else:
            raise SystemExit(session.read_all(io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig", "replace")))
