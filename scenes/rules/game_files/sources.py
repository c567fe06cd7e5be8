"""A game written out as a file, and what tells a house rule from the built-in game of its name."""

from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any, cast

from msgspec import json

from ..engine.rule_set import RuleSet
from .file_game import FileGame
from .game import built_in_fields, built_in_files, built_in_source

if TYPE_CHECKING:
    from tomlkit.items import Item, Table

_SECTIONS_INSIDE = ("abilities", "reactions", "words")
"""The tables whose entries are long enough for a heading each."""


def game_table(rules: RuleSet) -> dict[str, Any] | None:
    """All that a game's file says, or None if the game, or this version of it, is written in Python."""
    if rules.source is not None:
        return json.decode(rules.source)
    is_the_file = rules.built_in and rules.name in built_in_files() and rules.version == max(rules.versions)
    return _built_in_table(rules.name) if is_the_file else None


def reads_of(rules: RuleSet) -> set[str]:
    """The names that a game's file reads to make a test."""
    return rules.rolls.reads | rules.rolls.dice_read if isinstance(rules, FileGame) else set()


@lru_cache(maxsize=64)
def house_rules(rules: RuleSet) -> tuple[str, ...]:
    """The keys in which a game differs from the built-in one whose name it has, if it has such a name."""
    if rules.source is None or rules.name not in built_in_files():
        return ()
    own, usual = (_untitled(table) for table in (json.decode(rules.source), _built_in_table(rules.name)))
    return tuple(key for key in own | usual if own.get(key) != usual.get(key))


def _built_in_table(name: str) -> dict[str, Any]:
    """A built-in game as a scene would store it."""
    return json.decode(json.encode(built_in_fields(name).given()))


def _untitled(table: Mapping[str, Any]) -> dict[str, Any]:
    """A game without its title, which is no rule, and which a file does not inherit."""
    languages = table.get("words", {}).items()
    words = {
        (language, key): text for language, its in languages for key, text in its.items() if key != "game"
    }
    return {**table, "words": words}


def game_text(rules: RuleSet) -> str | None:
    """A game as a file that stands alone, or None if it is Python. A built-in one has its comments."""
    if (table := game_table(rules)) is None:
        return None
    if rules.name in built_in_files() and table == _built_in_table(rules.name):
        return built_in_source(rules.name)
    import tomlkit  # Only this needs it.

    if (dice := table.get("dice")) and len(dice) == 1 and "when" not in dice[0]:
        table["dice"] = dice[0]["roll"]
    document = tomlkit.document()
    for key, value in sorted(table.items(), key=lambda entry: isinstance(entry[1], dict)):
        document[key] = (
            _section(value, 1 + (key in _SECTIONS_INSIDE)) if isinstance(value, dict) else _value(value)
        )
    return document.as_string()


def _section(table: Any, depth: int) -> "Table":
    import tomlkit

    section = tomlkit.table(is_super_table=depth > 1 and bool(table))
    for key, value in table.items():
        if value is not None:
            section[key] = _section(value, depth - 1) if depth > 1 else _value(value)
    return section


def _value(value: object, *, is_inside: bool = False) -> "Item":
    """A value on one line. A list of tables that has a key to itself gets a line for each."""
    import tomlkit

    if isinstance(value, Mapping):
        table, entries = tomlkit.inline_table(), cast("Mapping[str, object]", value).items()
        for key, one in entries:
            if one is not None:
                table[key] = _value(one, is_inside=True)
        return table
    if isinstance(value, list):
        array, listed = tomlkit.array(), cast("list[object]", value)
        cast("list[Item]", array).extend(_value(one, is_inside=True) for one in listed)
        return array.multiline(not is_inside and any(isinstance(one, Mapping) for one in listed))
    return tomlkit.item(cast("str", value))
