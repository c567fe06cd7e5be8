"""What a typed line does: take a step, or ask something that stores nothing."""

from collections.abc import Callable, Iterable

from ...scenes import Malformed, SceneLogError
from ...scenes.inputs.fields import as_integer, keyword
from ...scenes.inputs.line import parse_line
from ...scenes.rules.decide import rules_of
from ...scenes.rules.rule_set import RuleSet
from ...scenes.scene import glance
from ..cli import exit_status
from ..cli.showing import show_audit, show_explanation, show_live_step, show_story
from ..narration import status
from ..narration.lines import line
from ..terminal import say, show, warn
from . import manual
from .asking import show_odds
from .seat import Seat


class Session:
    def __init__(self, seat: Seat) -> None:
        self.seat, self.over = seat, False
        self.asides: dict[str, Callable[[str], None]] = {
            "status": self._status,
            "story": self._story,
            "audit": self._audit,
            "odds": self._odds,
            "scene": self._scene,
            "quit": self._quit,
        }
        """Each takes the rest of the line, and its docstring is its help."""

    @property
    def rules(self) -> RuleSet | None:
        return rules_of(glance(self.seat.scene).started) if self.seat.has_scene else None

    def answer(self, text: str) -> None:
        word, _, rest = text.strip().partition(" ")
        word, rest = keyword(word), rest.strip()
        if not word or word.startswith("#"):
            return
        # `help` is also a move in the game, which always has fields.
        if word == "?" or (word == "help" and "=" not in rest):
            self._help(rest)
        elif aside := self.asides.get("quit" if word == "exit" else word):
            aside(rest)
        else:
            step = self.seat.take(parse_line(text))
            show_live_step(step, self.seat.state_after(step))
            self.suggest()

    def suggest(self) -> None:
        cast = list(glance(self.seat.scene).cast) if self.seat.has_scene else []
        show(manual.next_move(self.rules, cast))

    def read_all(self, lines: Iterable[str]) -> int:
        """Answer piped lines, and give the exit status of the worst."""
        worst = 0
        for number, text in enumerate(lines, 1):
            try:
                self.answer(text)
            except SceneLogError as error:
                warn(f"scenelog: line {number}: {error}")
                worst = max(worst, exit_status(error))
            if self.over:
                break
        return worst

    def _help(self, word: str) -> None:
        purposes = {name: aside.__doc__ or "" for name, aside in self.asides.items()}
        if keyword(word) in purposes:
            say(purposes[keyword(word)])
        else:
            show(manual.details(word, self.rules) if word else manual.overview(self.rules, purposes))

    def _status(self, _: str) -> None:
        """Show whose turn it is, the open challenges and the hands."""
        show(status(glance(self.seat.scene)) or [line("Nothing is open, and nobody is waited for.")])

    def _story(self, _: str) -> None:
        """Tell the scene so far."""
        show_story(self.seat.scene)

    def _audit(self, step: str) -> None:
        """Check the scene, or explain one step: audit 7."""
        if not step:
            show_audit(self.seat.scene.audit())
        elif (number := as_integer(step.removeprefix("step="))) is None:
            raise Malformed("needs-number", field="step", value=repr(step[:60]))
        else:
            show_explanation(self.seat.scene, number)

    def _odds(self, question: str) -> None:
        """Give the chances of an open challenge or a step: odds lock, odds test who=Íris nd=10."""
        show_odds(self.seat.scene, question)

    def _scene(self, name: str) -> None:
        """List the scenes, or turn to one: scene the-vault."""
        if name:
            self.seat.switch(name)
            self._status("")
        else:
            say(", ".join(scene.name for scene in self.seat.scenes()) or "There are no scenes yet.")

    def _quit(self, _: str) -> None:
        """Leave. Every step is already on disk."""
        self.over = True
