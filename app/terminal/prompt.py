"""The interactive prompt, with its completion and history."""

import sys
from collections.abc import Iterator
from pathlib import Path

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import InMemoryHistory

from ...projections import State
from ...scenes import SceneLogError
from ...scenes.games import is_game_file
from ...scenes.lines import complete, localised_line
from ...scenes.rules import narration_rules
from ..escaping import safe
from ..narration import Line, plain, status
from ..narration.story.abilities import waiting_line
from .active_scene import ActiveScene
from .interpreter import Interpreter
from .manual import purpose
from .output import echo, say, show, words


class LineCompleter(Completer):
    def __init__(self, interpreter: Interpreter) -> None:
        self._session = interpreter

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        active, text = self._session.active, document.text_before_cursor
        state = active.scene.current if active.has_scene else None
        for option in complete(text, active.rules, state, also=self._session.asides, files=game_files):
            if safe(option.text) == option.text:
                about = "" if " " in text.lstrip() else purpose(option.name, active.rules)
                yield Completion(option.text, -option.replaces, display_meta=about)


def game_files(start: str) -> list[str]:
    """The game files and the folders whose path may begin so. A hidden one must be begun with its dot."""
    folder, slash, name = start.rpartition("/")
    try:
        found = [
            one
            for one in Path(folder + slash).iterdir()
            if name.startswith(".") or not one.name.startswith(".")
        ]
        return sorted(
            f"{folder}{slash}{one.name}{'/' * one.is_dir()}"
            for one in found
            if one.is_dir() or is_game_file(one.name)
        )
    except (OSError, ValueError):
        return []


_STEPS_RECALLED = 200
_TOOLBAR_LINES = 8


def run_prompt(interpreter: Interpreter) -> None:
    active = interpreter.active
    history = InMemoryHistory(past_lines(active))
    prompt = PromptSession[str](history=history, completer=LineCompleter(interpreter))
    show([say("playing", log=active.log)])
    interpreter.suggest()
    while not interpreter.over:
        sys.stdout.flush()
        table = toolbar(active.scene.current) if active.has_scene else []
        prompt.bottom_toolbar = "\n".join(safe(plain(one)) for one in table) or None
        text = ""
        try:
            text = prompt.prompt(f"{active.scene.name if active.has_scene else 'scenelog'}> ")
            interpreter.answer(text)
        except SceneLogError as error:
            show([say("not-done", refusal=error)])
            if error.code in ("bad-line", "stray-word", "missing-key"):
                interpreter.show_example(text)
        except KeyboardInterrupt:
            echo(words("how-to-leave"))
        except EOFError:
            return


def toolbar(state: State) -> list[Line]:
    """The first lines of the table, led by whom it waits for, since nothing else can happen until then."""
    waits = [] if state.waiting is None else [waiting_line(state.waiting, narration_rules(state.started))]
    return [*waits, *(one for one in status(state) if one not in waits)][:_TOOLBAR_LINES]


def past_lines(active: ActiveScene) -> list[str]:
    """The history, read from the log so that no second file needs to keep its secrets."""
    if not active.has_scene:
        return []
    steps = active.scene.steps(start=max(1, active.scene.last_step - _STEPS_RECALLED))
    return [safe(localised_line(step.command, active.rules)) for step in steps]
