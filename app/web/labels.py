"""What a page calls the fields, commands and keywords that a refusal names."""

import re

from ...text import Catalogue, Keyword, capitalised, language
from .rendering import words

_OF_THE_GAMES = Catalogue("rules")

_ENVELOPES = ("setup", "options", "command", "commands", "set", "cast")
"""The parts of a path that only say where in a request something is."""
_NAMED_ELSEWHERE = {"title": "start.name", "rules": "start.rules"}
_ASKING_WHY = ("correct", "appeal")


class FormLabels:
    """The labels of the form for one command, which may have its own word for a field."""

    def __init__(self, command: str = "") -> None:
        self.command, self._known = command, dict[tuple[str, str, str], str]()

    def __call__(self, group: str, name: str) -> str:
        if (key := (language(), group, name)) not in self._known:
            self._known[key] = self._label(group, name)
        return self._known[key]

    def _label(self, group: str, name: str) -> str:
        if group == "word":
            return re.sub(r"[\w-]+", lambda word: _keyword(word[0]), name)
        return _move(name) if group == "do" else self._path(name.split("."))

    def _path(self, parts: list[str]) -> str:
        """A field with the tables and rows that hold it. A row's name is a user's, and stays as it is."""
        while len(parts) > 1 and parts[0] in _ENVELOPES:
            parts = parts[1:]
        labels, is_row = list[str](), False
        for part in parts:
            labels.append(part if is_row else self._field(part, is_outermost=not labels))
            is_row = not is_row and f"entry.{part}" in words
        return " › ".join(labels)

    def _field(self, name: str, *, is_outermost: bool) -> str:
        if name == "reason" and self.command in _ASKING_WHY:
            name = "why"
        own = (f"field.{self.command}.{name}",) if is_outermost else ()
        label = _worded(*own, f"field.{name}", _NAMED_ELSEWHERE.get(name, ""))
        if label is None and f"move.{name}" in words:  # A refusal names commands and fields alike.
            return _move(name)
        return capitalised(label or Keyword(name, "field").localised().replace("_", " "))


def _move(name: str) -> str:
    label = _worded(f"move.{name}")
    return capitalised(label or Keyword(name, "do").localised().replace("-", " "))


def _keyword(name: str) -> str:
    label = _worded(f"word.{name}", f"outcome.{name}", f"kind.{name}")
    return label or Keyword(name, "word").localised().replace("-", " ")


def _worded(*keys: str) -> str | None:
    """The first of these sentences that a page has, and that needs no parameter."""
    found = (each.template(key) for key in keys for each in (words, _OF_THE_GAMES) if key in each)
    return next((sentence for sentence in found if "{" not in sentence), None)
