"""Completing a command, a field or a name in a typed line, for both the prompt and the browser."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from ...projections import State
from ...text.keywords import Group, with_sign
from ...text.messages import LANGUAGES, language
from ...text.names import loose_key
from ..commands import Command
from ..fields.pairs import PAIR, item_spec, quoted
from ..fields.specs import Spec
from ..refusals import Refused
from ..rules import RuleSet
from ..rules.engine.translating import lexicon_of
from ..rules.installed import rule_set_names
from .known_names import NO_CARDS, KnownNames, resource_as_typed
from .line import MAX_LINE, command_word, fields_so_far
from .main_fields import (
    known_words,
    main_fields,
    offered_fields,
    plays_cards,
    still_open,
    typed_commands,
)

_WORD = re.compile(r'(?:"[^"]*+"?|[^\s"])++')
_PLAIN_PATH = re.compile(r"[\w./-]+")


class Completion(NamedTuple):
    text: str
    replaces: int
    """The number of characters at the end of the line that `text` replaces."""
    name: str
    """The English name of the command or field that is completed, or whose value is."""


def playable_commands(rules: RuleSet | None) -> list[str]:
    """The commands that can be typed under these rules."""
    return [
        word
        for word, one in typed_commands(rules).items()
        if not issubclass(one, Command) or (rules is not None and rules.takes(one))
    ]


def complete(
    line: str,
    rules: RuleSet | None = None,
    state: State | None = None,
    also: Iterable[str] = (),
    files: Callable[[str], Iterable[str]] = lambda _: (),
) -> list[Completion]:
    """The ways to finish a line's last word, from what `state` shows. `also` names further first words.

    Keywords are offered in the reader's language, or else in whichever fits what was typed. `files`
    gives the game files for the start of a path, and is only for a typist who may read them.
    """
    words: list[str] = _WORD.findall(line) if len(line) <= MAX_LINE else []
    typing = words.pop() if words and line.endswith(words[-1]) else ""
    pair = PAIR.fullmatch(typing) if words else None
    typing = (typing if pair is None else pair[2]).rpartition(",")[2]
    typing = typing if pair else typing.removeprefix("/")
    start, also = loose_key(typing.strip('"')), tuple(also)
    for locale in dict.fromkeys((language(), *LANGUAGES)):
        suggestions = _Suggestions(rules, state, locale, lambda: files(typing.strip('"')))
        options = suggestions.after(words, pair and pair[1]) if words else suggestions.first(also)
        if fitting := {text: name for text, name in options if loose_key(text.lstrip('"')).startswith(start)}:
            return [Completion(text, len(typing), name) for text, name in fitting.items()]
    return []


class _Suggestions(NamedTuple):
    rules: RuleSet | None
    state: State | None
    locale: str
    files: Callable[[], Iterable[str]]

    def first(self, also: Iterable[str]) -> Iterator[tuple[str, str]]:
        return ((self._spoken("do", word), word) for word in (*playable_commands(self.rules), *also))

    def after(self, words: list[str], key: str | None) -> Iterator[tuple[str, str]]:
        do, rest = command_word(words, self.rules)
        if do is None:
            return
        command, table = typed_commands(self.rules)[do], dict[str, Any]()
        fields = offered_fields(command, self.rules)
        with suppress(Refused):
            table = fields_so_far(do, rest, self.rules, self.state)
        if key is not None:
            if name := lexicon_of(self.rules).english("field", key, fields):
                yield from ((value, name) for value in self._values(name, fields[name], table))
            return
        last = next(reversed(table), "")
        main = list(still_open(main_fields(command, self.rules), table, last).items())
        due = [(name, spec) for name, spec in main if spec.required and name not in table]
        first = [one for one in due if one[1].shape != "text"][:1]
        # Before what is due, a line may still name the user of an ability, or more characters.
        before = [(name, spec) for name, spec in main[:1] if name == "who" and do == "use"]
        before += [(name, spec) for name, spec in main if first and name == last and spec.usually_one]
        for name, spec in before + first or main:
            if spec.shape != "difficulty":
                yield from ((value, name) for value in self._values(name, spec, table))
        for name, spec in sorted(fields.items(), key=lambda field: not field[1].required):
            if name not in table:
                yield self._spoken("field", name) + ("" if spec.shape == "flag" else "="), name

    def _values(self, name: str, spec: Spec, table: dict[str, Any]) -> Iterable[str]:
        spec, state = item_spec(spec), self.state
        if name == "rules":
            return [
                *rule_set_names(),
                *(one if _PLAIN_PATH.fullmatch(one) else quoted(one) for one in self.files()),
            ]
        if spec.shape in ("text", "table", "group"):
            return ()
        if known := known_words(spec, self.rules):
            return (self._spoken("word", word) for word in known)
        if state is None:
            return ()
        if spec.refers is None:  # What some reaction answers is worth calling an action.
            prompts = (on for one in state.reactions.values() for on in one.on)
            return map(quoted, prompts if name == "name" and table.get("do") in ("act", "trigger") else ())
        if spec.refers == "character":
            return map(quoted, state.names.values())
        if name == "challenge" and table.get("do") not in ("ruling", "reveal"):
            return map(quoted, state.unfinished)
        scene = KnownNames(state, self.rules)
        names = [
            scene.shown(spec.refers, one, self.locale) for one in scene.of(spec.refers, table.get("who"))
        ]
        if spec.refers == "card":
            may_play_none = "do" in table and name not in table and plays_cards(table["do"], self.rules)
            cards = names if language() == "en" else map(with_sign, names)
            return (*cards, *[self._spoken("word", NO_CARDS)] * may_play_none)
        if spec.refers == "resource":
            return map(quoted, map(resource_as_typed, names))
        return map(quoted, names)

    def _spoken(self, group: Group, name: str) -> str:
        return lexicon_of(self.rules).spoken(group, name, self.locale)
