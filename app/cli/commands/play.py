"""`scenelog play`."""

import sys
from pathlib import Path

import click

from ....scenes import Malformed, SceneLogError
from ...logs import words
from ...terminal.active_scene import ActiveScene
from ...terminal.interpreter import Interpreter
from ...terminal.output import warn
from ..exits import BAD_INPUT, exit_status
from . import log_argument, scene_option


@click.command
@log_argument
@scene_option
def play_command(log: Path, scene: str | None) -> None:
    """Play live at a prompt, with completion, history and help.

    It goes on with the scene on the table, or helps you to start one. Lines can also be piped in.
    """
    with ActiveScene(log, scene) as active:
        interpreter = Interpreter(active)
        if sys.stdin.isatty():
            from ...terminal.prompt import run_prompt  # prompt_toolkit is slow to import.

            run_prompt(interpreter)
        else:
            raise SystemExit(_answer_piped(interpreter))


def _answer_piped(interpreter: Interpreter) -> int:
    """Answer each line of standard input, and return the exit status of the worst."""
    worst = 0
    for number, written in enumerate(sys.stdin.buffer, 1):
        try:
            interpreter.answer(written.decode("utf-8-sig"))
        except UnicodeDecodeError:
            warn(Malformed("not-utf-8", line=number).localised())
            worst = BAD_INPUT
        except SceneLogError as error:
            warn(words("at-line", line=number, error=error))
            worst = max(worst, exit_status(error))
        sys.stdout.flush()  # A program at the other end may wait for this answer before its next line.
        if interpreter.over:
            break
    return worst
