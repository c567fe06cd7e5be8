"""A stored command, quoted as a typed line in a terminal, and by the labels of its form in a page."""

from collections.abc import Iterator, Mapping
from typing import Any, cast

from ...scenes.lines import localised_line
from ...scenes.rules import RuleSet
from ...text import Catalogue, Labels, page_labels

_words = Catalogue("explanations")

_OF_KEYWORDS = ("kind", "outcome", "form", "auto", "effects", "when", "moment", "until", "ties", "aim")
"""The fields whose values are the program's own words, and not a user's."""


def quoted(command: Mapping[str, Any], rules: RuleSet) -> str:
    if (labels := page_labels()) is None:
        return localised_line(command, rules)
    move, fields = labels("do", command["do"]), quoted_fields(command, rules)
    return f"{move} ({fields})" if fields else move


def quoted_fields(command: Mapping[str, Any], rules: RuleSet) -> str:
    """A command without its name."""
    if (labels := page_labels()) is None:
        return localised_line(command, rules).partition(" ")[2]
    given = ((field, value) for field, value in command.items() if field != "do")
    return " · ".join(one for field, value in given for one in _labelled(labels, field, value))


def _labelled(labels: Labels, path: str, value: object) -> Iterator[str]:
    """Each value in a field, with the labels that lead to it."""
    items = cast("list[object]", value) if isinstance(value, list) else [value]
    if isinstance(value, Mapping):
        for key, inner in cast("Mapping[str, object]", value).items():
            yield from _labelled(labels, f"{path}.{key}", inner)
    elif any(isinstance(item, Mapping) for item in items):
        for number, item in enumerate(items, 1):
            yield from _labelled(labels, f"{path}.{number}", item)
    elif value is not None and items:
        shown = [_value(labels, path.rpartition(".")[2], item) for item in items]
        yield str(_words("labelled", label=labels("field", path), value=shown))


def _value(labels: Labels, field: str, value: object) -> str:
    if isinstance(value, bool) or field in _OF_KEYWORDS:
        return labels("word", str(value).lower())
    return labels("field", str(value)) if field in ("unset", "remove") else str(value)
