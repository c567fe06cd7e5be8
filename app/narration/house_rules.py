"""A game's settings and the house rules that change them, in plain words."""

import json
import re
from collections.abc import Iterator
from itertools import pairwise

from ...scenes.house_rules import HouseRules, Node, Setting, Threshold, tree_of
from ...scenes.rules import RuleSet, game_table
from ...text import Catalogue, capitalised
from .abilities import translated
from .lines import figure

words = Catalogue("house_rules")

_SIGNS = {">=": "at-least", ">": "over", "==": "exactly", "!=": "other-than", "<=": "at-most", "<": "under"}
_QUOTED_EXPRESSION = re.compile(
    r'(?P<key>^total|^criticals\.(?:high|low)|[{,] when) = (?P<expression>"[^"]*")'
)
_TRUTHS = ("high", "low", "attack", "save")
_ARITHMETIC = {"+": "+", "-": "−", "*": "×", "//": "÷"}
_TIGHTNESS = {"if": 0, "or": 1, "and": 2, "chain": 2, "+": 4, "-": 4, "*": 5, "//": 5} | dict.fromkeys(
    _SIGNS, 3
)


def expression_words(expression: str) -> str:
    """An expression of a game as a phrase, such as `the total is at least the ND + 3`."""
    return _phrase(tree_of(expression))


def quote_in_words(quote: str) -> str:
    """A line that an explanation quotes from a game's file, for someone who has seen only its forms."""
    if (found := _QUOTED_EXPRESSION.search(quote)) is None:
        return str(words("quote.otherwise" if quote.startswith("{ name = ") else "quote.rule"))
    tree = tree_of(json.loads(found["expression"]))
    if found["key"] == "total" or tree.sign == "if":
        return _phrase(tree)
    return str(words("quote.when", condition=_phrase(tree)))


def _phrase(node: Node, within: int = 0) -> str:
    """A part of an expression, in brackets if it binds less tightly than the part that it is `within`."""
    tightness = _TIGHTNESS.get(node.sign, 6)
    text = _bare_phrase(node, tightness)
    return f"({text})" if tightness < within else text


def _bare_phrase(node: Node, tightness: int) -> str:
    match node:
        case Node("if", (condition, then, otherwise)):
            said = {"condition": condition, "then": then, "otherwise": otherwise}
            return str(words("phrase.if", **{name: _phrase(one, 1) for name, one in said.items()}))
        case Node("and" | "or" as sign, operands):
            one, other = (_phrase(part, 0 if part.sign == sign else 3) for part in operands)
            return str(words(f"phrase.{sign}", one=one, other=other))
        case Node("not", (Node(name),)) if name in _TRUTHS:
            return str(words(f"not.{name}"))
        case Node("not", (denied,)):
            return str(words("phrase.not", phrase=_phrase(denied, 3)))
        case Node("chain", parts):
            links = [
                Node(sign.sign, pair) for sign, pair in zip(parts[1::2], pairwise(parts[::2]), strict=True)
            ]
            return _phrase(Node("and", (links[0], Node("chain", parts[2:]) if links[2:] else links[1])))
        case Node(sign, (one, other)) if sign in _SIGNS:
            subject = words("phrase.is", subject=_phrase(one, 4))
            return f"{subject} {sign_words(sign)} {_phrase(other, 4)}"
        case Node("-", (Node("0"), negated)):
            return f"−{_phrase(negated, 6)}"
        case Node(sign, (one, other)) if sign in _ARITHMETIC:
            return f"{_phrase(one, tightness)} {_ARITHMETIC[sign]} {_phrase(other, tightness + 1)}"
        case Node("sides", (Node("1"),)):
            return str(words("name.highest-face"))
        case Node(name, operands):
            of = ", ".join(map(_phrase, operands))
            return name if name.isdecimal() else str(words(f"name.{name}", of=of))


def sign_words(sign: str) -> str:
    return str(words(f"sign.{_SIGNS[sign]}"))


def threshold_words(threshold: Threshold) -> tuple[str, str | None]:
    """What stands before a threshold's sign, and between that and its number."""
    subject = str(words("phrase.is", subject=expression_words(threshold.subject)))
    return subject, threshold.anchor and f"{expression_words(threshold.anchor)} +"


def setting_label(setting: Setting, rules: RuleSet) -> str:
    match setting.keys:
        case ("dice", int(place), _):
            if when := (game_table(rules) or {})["dice"][place].get("when"):
                return str(words("label.dice-when", condition=expression_words(when)))
            return str(words("label.dice-otherwise" if place else "label.dice"))
        case ("outcomes", int(place), _):
            return capitalised(str(rules.called("outcome", list(rules.outcomes)[place])))
        case ("boosts", str(name), _):
            return str(words("label.boost", name=translated(name, rules)))
        case keys:
            return str(words(f"label.{keys[-1]}"))


def choice_words(setting: Setting, choice: str) -> str:
    return sign_words(choice) if setting.threshold else str(words(f"choice.{choice}"))


def house_rule_sentences(house: HouseRules) -> Iterator[str]:
    """A sentence for each line of the game that the house rules change."""
    for setting in {house.settings[name].keys: house.settings[name] for name in house.changes}.values():
        label, written = setting_label(setting, house.base), house.written(setting)
        if setting.threshold:
            yield str(words("rule.when", label=label, condition=expression_words(written)))
        else:
            new, old = (_value_words(setting, one) for one in (written, setting.value))
            yield str(words("rule.instead", label=label, new=new, old=old))


def _value_words(setting: Setting, value: int | str) -> str:
    if isinstance(value, int):
        return figure(value)
    return choice_words(setting, value) if setting.choices else value
