"""What a game has, in a few lines."""

from collections.abc import Iterator, Mapping
from typing import Any

from ...scenes.rules import RuleSet, game_table, game_warnings, house_rules
from ...text import Catalogue
from .abilities import titled
from .lines import (
    Line,
    LineMaker,
    as_line,
    column_width,
    detail,
    faint,
    figure,
    joined,
    line,
    padded,
    strong,
)
from .story.context import outcome

words = Catalogue("games")
_say = LineMaker(words)


def game_title(rules: RuleSet) -> str:
    return str(rules.say(f"game.{rules.name}") or rules.name)


def house_rule_notice(rules: RuleSet) -> Iterator[Line]:
    """A line for a game that has the name of a built-in one, but other rules."""
    if keys := house_rules(rules):
        yield _say("differs-from-built-in", name=rules.name, keys=keys)


def game_summary(rules: RuleSet) -> list[Line]:
    """A game's name, and under it a row for each thing that it has."""
    rows = [
        (str(words(f"has.{key}")), lines)
        for key, lines in _rows(rules, game_table(rules) or {})
        if any(lines)
    ]
    width, title = column_width(heading for heading, _ in rows), game_title(rules)
    lines = [
        line(strong(title), faint(f"  {rules.name}") if title != rules.name else ""),
        *map(detail, house_rule_notice(rules)),
    ]
    for heading, told in rows:
        lines += (
            detail(line(padded(faint("" if at else heading), width), "  ", one))
            for at, one in enumerate(told)
        )
    return lines + [detail(as_line(warning, "notice")) for warning in game_warnings(rules)]


def _rows(rules: RuleSet, table: Mapping[str, Any]) -> Iterator[tuple[str, list[Line]]]:
    """The rows of a summary. A game in Python has no `table`, and so no lines of a file to show."""
    yield "dice", [_when(line(strong(one["roll"])), one.get("when")) for one in table.get("dice", ())]
    if "dice" in table:
        better = line(", ", _say("lower-is-better")) if table.get("better") == "lower" else []
        yield "total", [line(table.get("total", "dice + bonus"), better)]
    yield "criticals", [line(f"{key} = {one}") for key, one in table.get("criticals", {}).items()]
    whens = {one["name"]: one.get("when") for one in table.get("outcomes", ())}
    yield "outcomes", [_when(_with_worth(name, rules), whens.get(name)) for name in rules.outcomes]
    yield "kinds", [joined(line(rules.lexicon.spoken("word", kind)) for kind in rules.kind_named)]
    yield "health", [line(rules.health or "")]
    for key in ("conditions", "abilities", "reactions"):
        yield key, [joined(titled(name, rules) for name in getattr(rules, key))]
    yield "boosts", [joined(titled(one.name, rules) for one in rules.boosts)]
    also = [
        key for key in ("sheet", "initiative", "sustaining", "dying", "help") if table.get(key) is not None
    ]
    yield "also", [joined(_say(f"also.{key}") for key in also)]
    yield "words", [line(", ".join(table.get("words", ())))]


def _with_worth(name: str, rules: RuleSet) -> Line:
    return line(outcome(name, rules), faint(f" ({words('worth', worth=figure(rules.outcomes[name]))})"))


def _when(what: Line, condition: str | None) -> Line:
    return what if condition is None else _say("when", what=what, condition=condition)
