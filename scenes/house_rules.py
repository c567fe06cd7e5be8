"""The parts of a game that tables often change, found in its file, and the game that such changes make."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from typing import Any, Literal, NamedTuple, get_args

from ..events.rolls import faces_of
from .dice.expressions import Node, parse_expression
from .fields.specs import specs_of
from .fields.types import MAX_NUMBER, as_integer
from .games import GameFields, find_game, whole_game
from .refusals import Malformed, Refused, misspelt
from .rules.engine.rule_set import RuleSet
from .rules.game_files.file_game import FileGame
from .rules.game_files.lines import words
from .rules.game_files.rolls import BY_THE_ND, OF_THE_TERMS, ROLLED
from .rules.game_files.sources import game_table
from .rules.kinds.initiative import Rounds

__all__ = ["SIGNS", "HouseRules", "Node", "Setting", "Threshold", "settings_of", "tree_of"]

Sign = Literal[">=", ">", "==", "<=", "<"]
SIGNS: tuple[Sign, ...] = get_args(Sign)
Table = dict[str, Any]
Keys = tuple[str | int, ...]

_LEAST: Mapping[str | int, int] = {"actions": 0, "damage_dice": 1, "successes": 1, "failures": 1}
_THRESHOLD = re.compile(
    r"""(?P<before>(?:^|\(|\b(?:and|or|not|if|else)\b)\s*)
        (?P<subject>total|dice|count\(\d+\))\s*(?P<sign>[<>=]=|[<>])\s*
        (?:(?P<anchor>nd|bonus|skill|attribute|sides\(1\))(?:\s*(?P<offset>[-+]\s*\d+))?|(?P<number>-?\d+))
        (?=\s*(?:$|\)|(?:and|or|if|else)\b))""",
    re.VERBOSE,
)


class Threshold(NamedTuple):
    """A comparison in an expression, such as `dice >= 19` or `total > nd + 2`."""

    subject: str
    sign: str
    anchor: str | None
    """What the `number` is added to, if anything."""
    number: int

    @classmethod
    def found(cls, match: re.Match[str]) -> "Threshold":
        number = "".join((match["number"] or match["offset"] or "0").split())
        return cls(match["subject"], match["sign"], match["anchor"], int(number))

    def __str__(self) -> str:
        offset = f" {'-' if self.number < 0 else '+'} {abs(self.number)}" if self.number else ""
        return f"{self.subject} {self.sign} {self.anchor + offset if self.anchor else self.number}"


class Setting(NamedTuple):
    """One thing to change in a game: the value at some `keys` of its table, or a `threshold` within that."""

    name: str
    shape: Literal["formula", "number", "choice", "threshold"]
    keys: Keys
    value: Any
    """The present value, in the form that a change takes. A threshold's has a `sign` and a `number`."""
    choices: tuple[str, ...] = ()
    threshold: Threshold | None = None


def tree_of(expression: str) -> Node:
    """The tree of one of a game's expressions about a test."""
    return parse_expression(expression, (*OF_THE_TERMS, *ROLLED, "nd", "die")).tree


def settings_of(rules: RuleSet) -> list[Setting]:
    """What a form can change in a game. One that is written in Python, or plays cards, has nothing."""
    if (table := game_table(rules)) is None or not isinstance(rules, FileGame):
        return []
    return list(_settings(rules, table))


def _settings(rules: FileGame, table: Table) -> Iterator[Setting]:
    def at(*keys: str | int, default: object = None, choices: tuple[str, ...] = ()) -> Iterator[Setting]:
        if (value := _value_at(table, keys, default)) is not None:
            shape = "choice" if choices else "number" if isinstance(value, int) else "formula"
            yield Setting(_dotted(keys), shape, keys, value, choices)

    for place in range(len(table["dice"])):
        yield from at("dice", place, "roll")
    conditions: list[Keys] = [("outcomes", place, "when") for place in range(len(rules.outcomes))]
    for keys in (*conditions, ("criticals", "high"), ("criticals", "low")):
        yield from _thresholds(rules, keys, _value_at(_with_outcomes(table), keys, ""))
    if rules.rolls.high and not rules.rolls.damage:
        yield from at("criticals", "damage_dice", default=1)
    yield from at("better", default="higher", choices=specs_of(GameFields)["better"].choices)
    if "opposed" in rules.kind_named:
        ways = specs_of(GameFields)["opposed"].choices
        possible = tuple(way for way in ways if rules.rolls.high or way != "sole-critical")
        yield from at("opposed", default="highest", choices=possible)
    yield from at("initiative", "ties", default="reroll", choices=specs_of(Rounds)["ties"].choices)
    yield from at("initiative", "actions", default=Rounds().actions)
    if rules.dying:
        yield from at("dying", "save", "nd")
        yield from at("dying", "successes", default=rules.dying.successes)
        yield from at("dying", "failures", default=rules.dying.failures)
    for boost in table.get("boosts", ()):
        yield from at("boosts", boost, "amount")


def _thresholds(rules: FileGame, keys: Keys, expression: str) -> Iterator[Setting]:
    """A setting for each comparison in an expression. One that is written twice changes in both places."""
    for place, one in enumerate(dict.fromkeys(map(Threshold.found, _THRESHOLD.finditer(expression))), 1):
        value = {"sign": _open_ended(rules, one), "number": one.number}
        yield Setting(f"{_dotted(keys)}.{place}", "threshold", keys, value, SIGNS, one)


def _open_ended(rules: FileGame, threshold: Threshold) -> str:
    """The sign to offer. On a d20, `dice == 20` is offered as `>=`, so changing it to 19 keeps the 20."""
    if threshold[:2] != ("dice", "=="):
        return threshold.sign
    with suppress(Refused):
        templates = [line.template for line in rules.rolls.dice]
        formulas = [one.filled([size] * len(one.expressions)) for one in templates for size in (2, 9)]
        if not any(group.explode or group.reroll for one in formulas for group in one.groups):
            ends = [one.roll(draw).total for one in formulas for draw in (_lowest_faces, _highest_faces)]
            if threshold.anchor is None:
                return {max(ends): ">=", min(ends): "<="}.get(threshold.number, "==")
            if threshold[2:] == ("sides(1)", 0) and all(len(one.dice) == 1 for one in formulas):
                return ">="
    return threshold.sign


def _lowest_faces(dice: Sequence[int]) -> list[int]:
    return [faces_of(sides)[0] for sides in dice]


def _highest_faces(dice: Sequence[int]) -> list[int]:
    return [faces_of(sides)[-1] for sides in dice]


class HouseRules:
    """A game with some of its settings changed, by their names. A change that is wrong is left out."""

    def __init__(self, base: RuleSet, changes: Mapping[str, Any]) -> None:
        self.base, self.settings = base, {one.name: one for one in settings_of(base)}
        self.rules = base
        self.table = game_table(base)
        """The whole game as it has been changed, or None if it is written in Python."""
        self.changes: dict[str, Any] = {}
        """The changes that were made, and that differ from the base."""
        self.faults: dict[str, Refused] = {}
        for name, value in changes.items():
            if name not in self.settings:
                raise Malformed("unknown-word", field="changes", **misspelt(name, self.settings))
            try:
                self._change(self.settings[name], value)
            except Refused as refusal:
                refusal.path = None  # The fault is told beside its setting.
                self.faults[name] = refusal

    @classmethod
    def between(cls, base: RuleSet, other: RuleSet) -> "HouseRules | None":
        """The changes that make one game of another, if its settings alone can."""
        names = {one.name for one in settings_of(base)}
        found = cls(base, {one.name: one.value for one in settings_of(other) if one.name in names})
        return found if found.table == game_table(other) else None

    def written(self, setting: Setting) -> Any:
        """What the changed game has at a setting's keys. For a threshold, that is the whole expression."""
        return _value_at(_with_outcomes(self.table or {}), setting.keys, setting.value)

    def _change(self, setting: Setting, written: object) -> None:
        if (value := _read(setting, written)) != setting.value:
            changes = self.changes | {setting.name: value}
            table = whole_game(self._table_with(changes), None)
            self.rules, self.changes = find_game(table, None), changes
            self.table = game_table(self.rules)

    def _table_with(self, changes: Mapping[str, Any]) -> Table:
        table = deepcopy(game_table(self.base) or {})
        has_new_dice = any(self.settings[name].keys[0] == "dice" for name in changes)
        new: dict[Keys, dict[Threshold, Threshold]] = {}
        for name, setting in self.settings.items():
            value = changes.get(name, setting.value)
            if (old := setting.threshold) is None:
                if name in changes:
                    _put(table, setting.keys, value)
            # With other dice, a sign that was only offered no longer means the same as the written one.
            elif name in changes or (has_new_dice and value["sign"] != old.sign):
                new.setdefault(setting.keys, {})[old] = old._replace(**value)
        for keys, thresholds in new.items():
            table = _with_outcomes(table) if keys[0] == "outcomes" else table
            _put(table, keys, _rewritten(_value_at(table, keys, ""), thresholds))
        return table


def _read(setting: Setting, written: Any) -> Any:
    """A change in the form of its setting's value. The game that it makes checks the rest."""
    match setting.shape, written:
        case "threshold", {"sign": sign, "number": number, **rest} if sign in SIGNS and not rest:
            return {"sign": sign, "number": whole_number(number)}
        case "number", _:
            return whole_number(written, _LEAST.get(setting.keys[-1], -MAX_NUMBER))
        case "formula" | "choice", str() if written.strip():
            return written.strip()
        case _:
            raise Malformed(words(f"needs-a-{setting.shape}"))


def whole_number(written: object, least: int = -MAX_NUMBER) -> int:
    """A number that was typed in a form. The refusal names no field, as it stands beside one."""
    if (number := as_integer(written)) is None or abs(number) > MAX_NUMBER:
        raise Malformed(words("needs-a-number", limit=MAX_NUMBER))
    if number < least:
        raise Malformed(words("needs-at-least", least=least))
    return number


def _rewritten(expression: str, thresholds: Mapping[Threshold, Threshold]) -> str:
    def rewrite(match: re.Match[str]) -> str:
        new = thresholds.get(Threshold.found(match))
        return match[0] if new is None else f"{match['before']}{new}"

    return _THRESHOLD.sub(rewrite, expression)


def _with_outcomes(table: Table) -> Table:
    """A game with the default outcomes written out, if it lists none."""
    return {"outcomes": [one.model_dump(exclude_none=True) for one in BY_THE_ND], **table}


def _dotted(keys: Keys) -> str:
    return ".".join(str(key + 1) if isinstance(key, int) else key for key in keys)


def _value_at(holder: Any, keys: Keys, default: Any) -> Any:
    for key in keys:
        if (holder := holder[key] if isinstance(key, int) else holder.get(key)) is None:
            return default
    return holder


def _put(holder: Any, keys: Keys, value: object) -> None:
    for key in keys[:-1]:
        holder = holder[key] if isinstance(key, int) else holder.setdefault(key, {})
    holder[keys[-1]] = value
