import sys
from pathlib import Path

import click

from ....scenes import Malformed, SceneLogError
from ...logs import words
from ...terminal.output import warn
from ...terminal.seat import Seat
from ...terminal.session import Session
from ..exits import BAD_INPUT, exit_status
from ..options import log_argument, scene_option


@click.command("play")
@log_argument
@scene_option
def command(log: Path, scene: str | None) -> None:
    """Play live at a prompt, with completion, history and help.

    It goes on with the scene on the table, or helps you to start one. Lines can also be piped in.
    """
    with Seat(log, scene) as seat:
        session = Session(seat)
        if sys.stdin.isatty():
            from ...terminal.prompt import converse  # prompt_toolkit is slow to import.

            converse(session)
        else:
            raise SystemExit(_answer_piped(session))


def _answer_piped(session: Session) -> int:
    """The exit status of the worst line."""
    worst = 0
    for number, written in enumerate(sys.stdin.buffer, 1):
        try:
            session.answer(written.decode("utf-8-sig"))
        except UnicodeDecodeError:
            warn(Malformed("not-utf-8", line=number).told())
            worst = BAD_INPUT
        except SceneLogError as error:
            warn(words("at-line", line=number, error=error))
            worst = max(worst, exit_status(error))
        sys.stdout.flush()  # A program at the other end may wait for this answer before its next line.
        if session.over:
            break
    return worst
