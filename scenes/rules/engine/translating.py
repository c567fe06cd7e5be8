"""Putting a table's keys and keywords into English. An unknown word is left as it is, to be refused."""

from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any, cast

from ....text.keywords import SHARED, Lexicon, card_code
from ... import commands
from ...commands import COMMANDS, Open
from ...fields.specs import Spec, specs_of
from ...fields.types import MAX_NAME, Written, keyword
from ...refusals import Malformed
from .rule_set import RuleSet

Fields = Mapping[str, Spec]
Path = tuple[object, ...]
"""The keys, and the places in lists, that lead to a value."""

_DEEPEST = 30
"""A table that is nested deeper than this is past every limit, so it is left to be refused."""

_OF_A_STEP: Fields = {
    "do": Spec("any"),
    "expect": Spec("any"),
    "when": Spec("table", inner=Spec("list", inner=Spec("name", "outcome"))),
}


def lexicon_of(rules: RuleSet | None) -> Lexicon:
    return SHARED if rules is None else rules.lexicon


@lru_cache(maxsize=4096)
def all_fields(model: type[Written], rules: RuleSet | None) -> Fields:
    """A table's own fields, and those that the game adds to it: a sheet's, or the settings of its kinds."""
    fields = dict(specs_of(model))
    if rules is not None and issubclass(model, commands.SheetFields):
        fields |= specs_of(rules.sheet)
    if rules is not None and model is Open:
        for kind in reversed(rules.kinds):
            fields |= specs_of(kind.settings_type)
    return fields


@lru_cache(maxsize=4096)
def keywords_of(spec_choices: tuple[str, ...], refers: str | None, rules: RuleSet | None) -> Collection[str]:
    """The words that a field picks from, if it takes keywords."""
    if rules is not None and refers == "kind":
        return rules.kind_named.keys()
    if rules is not None and refers == "outcome":
        tables = (*(kind.outcomes for kind in rules.kinds), rules.outcomes, ("abandoned",))
        return dict.fromkeys(outcome for table in (*tables, spec_choices) for outcome in table).keys()
    return spec_choices


def step_in_english(step: object, rules: RuleSet | None) -> object:
    if not isinstance(step, Mapping):
        return step
    table = cast("Mapping[Any, Any]", step)
    if "do" not in table:
        table = in_english(table, {"do": _OF_A_STEP["do"]}, rules)
    known, word = COMMANDS if rules is None else rules.vocabulary, table.get("do")
    if not isinstance(word, str) or (do := lexicon_of(rules).english("do", word, known)) is None:
        return table
    return in_english(table, _step_fields(known[do], rules), rules) | {"do": do}


@lru_cache(maxsize=4096)
def _step_fields(command: type[Written], rules: RuleSet | None) -> Fields:
    return {**all_fields(command, rules), **_OF_A_STEP}


@lru_cache(maxsize=4096)
def any_field(rules: RuleSet | None) -> Fields:
    known = COMMANDS if rules is None else rules.vocabulary
    return {name: spec for one in reversed(known.values()) for name, spec in all_fields(one, rules).items()}


def in_english(
    table: Mapping[Any, Any], fields: Fields, rules: RuleSet | None, path: Path = ()
) -> dict[Any, Any]:
    english: dict[Any, Any] = {}
    for key, value in table.items():
        if key not in fields and isinstance(key, str):
            key = lexicon_of(rules).english("field", key, fields) or key
        if key in english:
            refusal = Malformed("key-twice", name=key)
            if path:
                refusal.at(".".join(str(part)[:MAX_NAME] for part in path))
            raise refusal
        english[key] = _value(value, fields[key], rules, (*path, key)) if key in fields else value
    return english


def _value(value: Any, spec: Spec, rules: RuleSet | None, path: Path) -> Any:
    if len(path) > _DEEPEST:
        return value
    if spec.shape == "list" and spec.inner is not None:
        if isinstance(value, list | tuple):
            entries = enumerate(cast("list[object]", value), 1)
            return [_value(one, spec.inner, rules, (*path, place)) for place, one in entries]
        return _value(value, spec.inner, rules, path)
    if isinstance(value, str):
        return value if spec.shape == "text" and spec.refers != "field" else _word(value, spec, rules)
    if not isinstance(value, Mapping):
        return value
    table = cast("Mapping[Any, Any]", value)
    if spec.model is not None:
        return in_english(table, all_fields(spec.model, rules), rules, path)
    if spec.refers == "field":
        return in_english(table, any_field(rules), rules, path)
    if spec.refers == "outcome":
        named = {_word(key, spec, rules) if isinstance(key, str) else key: one for key, one in table.items()}
        return named if len(named) == len(table) else table
    return (
        table
        if spec.inner is None
        else {key: _value(one, spec.inner, rules, (*path, key)) for key, one in table.items()}
    )


def _word(word: str, spec: Spec, rules: RuleSet | None) -> str:
    if spec.refers in ("card", "drawn"):
        return card_code(word) or word
    if spec.refers == "field":
        field, dot, rest = word.partition(".")
        return (lexicon_of(rules).english("field", field, any_field(rules)) or field) + dot + rest
    known = keywords_of(spec.choices, spec.refers, rules)
    if not known or keyword(word) in known:
        return word
    return lexicon_of(rules).english("word", word, known) or word
