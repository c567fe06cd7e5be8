"""The game that the start page offers first, which is the one that was last played."""

from typing import Any, NamedTuple

from ...events import SceneStarted
from ...scenes.house_rules import HouseRules
from ...scenes.rules import game_table, rule_set_names, rules_named, rules_of
from ..narration.games import game_title


class LastGame(NamedTuple):
    """A listed game's `name` with `changes` to its settings, or else the `table` and `title` of another."""

    name: str | None
    options: dict[str, Any]
    changes: dict[str, Any] = {}
    table: dict[str, Any] | None = None
    title: str | None = None


def last_game(started: SceneStarted) -> LastGame | None:
    """The game of a scene, if a new one can be played under it."""
    if (rules := rules_of(started)) is None:
        return None
    options = dict(started.options)
    if started.game is None:
        return LastGame(rules.name, options)
    if rules.name in rule_set_names() and (house := HouseRules.between(rules_named(rules.name), rules)):
        return LastGame(rules.name, options, house.changes)
    return LastGame(None, options, table=game_table(rules), title=game_title(rules))
