"""What a typed line does: take a step, or run an aside, which is a question that stores nothing."""

from collections.abc import Callable
from difflib import get_close_matches

from ...scenes import Malformed
from ...scenes.fields import as_integer, keyword, unquote
from ...scenes.lines import command_word, typed_commands, unknown_command
from ...text import SHARED, Catalogue, name_key
from ..narration import Line, status
from ..narration.games import game_summary
from ..narration.status import sheets
from . import manual
from .active_scene import ActiveScene
from .odds import show_odds
from .output import echo, say, show, words
from .reports import note_if_prepared, show_audit, show_explanation, show_live_step, show_preview, show_story

line_words = Catalogue("lines")
_CALLED_HERE = {"undo": "void", "replay": "story", "list": "scene"}
"""Words that people bring from elsewhere, which no likeness of spelling would lead them from."""
_TAKE_NOTHING = ("status", "cast", "story", "rules", "quit")


class Interpreter:
    def __init__(self, active: ActiveScene) -> None:
        self.active, self.over = active, False
        self.asides: dict[str, Callable[[str], None]] = {
            "status": lambda _: self._status(),
            "cast": lambda _: show(sheets(self.active.scene.current) or [say("no-cast")]),
            "story": lambda _: show_story(self.active.scene),
            "rules": lambda _: show(game_summary(self.active.scene.rule_set)),
            "audit": self._audit,
            "odds": lambda question: show_odds(self.active.scene, question),
            "preview": self._preview,
            "scene": self._scene,
            "quit": self._quit,
        }
        """The function of each aside, which takes the rest of the line."""

    def answer(self, text: str) -> None:
        word, rest, *_ = (*text.strip().split(maxsplit=1), "", "")
        if not word or word.startswith("#"):
            return
        do, after = command_word(text.split(), self.active.rules)
        # `help` is also a move in the game, which names a helper and more.
        if word == "?" or (do == "help" and "=" not in rest and self._is_topic(after)):
            self._help(rest)
        elif do is not None:
            step = self.active.take(self.active.read([text]))
            show_live_step(step, self.active.state_after(step))
            if step.number == 0:
                note_if_prepared(self.active.scene, self.active.log)
                self.suggest()
        elif (aside := self._aside(word)) is None:
            raise self._unknown(word)
        elif rest and aside in _TAKE_NOTHING:
            raise Malformed(line_words("nothing-more", do=aside, name=rest[:60]))
        else:
            self.asides[aside](rest)

    def suggest(self) -> None:
        cast = list(self.active.scene.current.cast) if self.active.has_scene else []
        show(manual.next_move(self.active.rules, cast, follows=not cast and len(self.active.scenes()) > 1))

    def show_example(self, text: str) -> None:
        """Show an example of the command in a line that could not be read."""
        show(manual.example(command_word(text.split(), self.active.rules)[0] or "", self.active.rules))

    def _aside(self, word: str) -> str | None:
        return SHARED.english("do", word.removeprefix("/"), self.asides)

    def _unknown(self, word: str) -> Malformed:
        if nearest := _CALLED_HERE.get(keyword(word)):
            return Malformed("unknown-command", name=word, nearest=nearest)
        return unknown_command(word, (*typed_commands(self.active.rules), *self.asides))

    def _is_topic(self, typed: list[str]) -> bool:
        if len(typed) < 2 or not command_word(typed, self.active.rules)[1]:
            return True
        # In `help Ana Wolf`, a character called Wolf comes before an ability of Ana's.
        cast = self.active.scene.current.names if self.active.has_scene else {}
        return name_key(unquote(" ".join(typed[1:]))) not in cast and bool(self._described(" ".join(typed)))

    def _described(self, topic: str) -> list[Line]:
        if not self.active.has_scene:
            return []
        return list(manual.described(topic, self.active.scene.current, self.active.scene.rule_set))

    def _help(self, topic: str) -> None:
        rules = self.active.rules
        do, after = command_word(topic.split(), rules)
        described = self._described(topic)
        if not topic:
            show(manual.overview(rules, self.asides))
        elif do is not None and not after:
            show(manual.details(do, rules))
        elif aside := self._aside(topic):
            echo(manual.purpose(aside, rules))
        elif not described:
            raise self._unknown_topic(topic)
        show(described)  # An ability may have the name of a command.

    def _unknown_topic(self, topic: str) -> Malformed:
        state = self.active.scene.current if self.active.has_scene else None
        names = (ability.name for _, ability in manual.abilities_in(state)) if state else ()
        if nearest := get_close_matches(topic[:200].title(), list(names), n=1, cutoff=0.7):
            return Malformed(line_words("unknown-topic", name=topic[:200], nearest=nearest[0]))
        return self._unknown(topic)

    def _status(self) -> None:
        show(status(self.active.scene.current) or [say("all-quiet")])

    def _audit(self, step: str) -> None:
        field, _, value = step.replace("=", " ").partition(" ")
        if not step:
            show_audit(self.active.scene.audit(), self.active.rules)
        elif (number := as_integer(value if SHARED.english("field", field, ("step",)) else step)) is None:
            raise Malformed("needs-number", field="step", value=repr(step[:60]))
        else:
            show_explanation(self.active.scene, number)

    def _preview(self, text: str) -> None:
        show_preview(self.active.scene.preview(self.active.read([text or "void"])))

    def _scene(self, name: str) -> None:
        if name:
            self.active.switch(unquote(name))
            self._status()
        else:
            echo(", ".join(scene.name for scene in self.active.scenes()) or words("no-scenes"))

    def _quit(self, _: str) -> None:
        self.over = True
