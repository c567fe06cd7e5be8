"""The interactive prompt."""

import sys
from collections.abc import Iterator

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import InMemoryHistory

from ...scenes import SceneLogError
from ...scenes.lines.completion import complete
from ...scenes.lines.told_line import told_line
from ..controls import safe
from ..narration import plain, status
from ..narration.lines import as_line
from .active_scene import ActiveScene
from .interpreter import Interpreter
from .manual import purpose
from .output import echo, show, words


class LineCompleter(Completer):
    def __init__(self, interpreter: Interpreter) -> None:
        self._session = interpreter

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        active, text = self._session.active, document.text_before_cursor
        state = active.scene.current if active.has_scene else None
        for option in complete(text, active.rules, state, also=self._session.asides):
            if safe(option.text) == option.text:
                about = "" if " " in text.lstrip() else purpose(option.name, active.rules)
                yield Completion(option.text, -option.replaces, display_meta=about)


_STEPS_RECALLED = 200
_TOOLBAR_LINES = 8


def run_prompt(interpreter: Interpreter) -> None:
    active = interpreter.active
    prompt: PromptSession[str] = PromptSession(
        history=InMemoryHistory(past_lines(active)), completer=LineCompleter(interpreter)
    )
    show([as_line(words("playing", log=active.log))])
    interpreter.suggest()
    while not interpreter.over:
        sys.stdout.flush()
        table = status(active.scene.current)[:_TOOLBAR_LINES] if active.has_scene else []
        prompt.bottom_toolbar = "\n".join(safe(plain(one)) for one in table) or None
        text = ""
        try:
            text = prompt.prompt(f"{active.scene.name if active.has_scene else 'scenelog'}> ")
            interpreter.answer(text)
        except SceneLogError as error:
            show([as_line(words("not-done", refusal=error))])
            if error.code in ("bad-line", "stray-word", "missing-key"):
                interpreter.show_example(text)
        except KeyboardInterrupt:
            echo(words("how-to-leave"))
        except EOFError:
            return


def past_lines(active: ActiveScene) -> list[str]:
    """The log already holds the history, so no second file needs to keep its secrets."""
    steps = (
        active.scene.steps(start=max(1, active.scene.last_step - _STEPS_RECALLED)) if active.has_scene else ()
    )
    rules = active.rules
    return [safe(told_line(step.command, rules)) for step in steps]
