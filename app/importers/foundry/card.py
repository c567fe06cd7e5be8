"""A Foundry message's HTML: its words, its inline rolls, and the rolls that it draws."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from msgspec.structs import replace
from selectolax.lexbor import LexborHTMLParser, LexborNode

from ..errors import Unreadable
from ..markup import Markup, Words, classes_of, plain_words, text_of
from ..rolls import Results
from .references import Rows
from .rolls import NAMES_A_DIE, Found, read_roll

_DIE_CLASS = re.compile("d([0-9]{1,15})")
_UNNUMBERED = {"fatedie": "dF", "coin": "coin"}


class Drawn(NamedTuple):
    """A roll as a card draws it. Most are copies of one that the message also stores."""

    found: Found
    discarded: bool
    faults: list[Unreadable]


class Attached(NamedTuple):
    """JSON that a module keeps in an attribute of its own, and that holds rolls."""

    place: str
    """The attribute's name. For a button it includes the action, as several may hold one roll."""
    data: str
    secret: bool


class Card(NamedTuple):
    words: Words
    inline: tuple[Found, ...] = ()
    drawn: tuple[Drawn, ...] = ()
    attached: tuple[Attached, ...] = ()


def read_card(html: object, faults: list[Unreadable]) -> Card:
    text = "" if html is None else str(html)
    if words := plain_words(text):
        return Card(words)
    if (body := LexborHTMLParser(text).body) is None:
        return Card(Words("", ""))
    markup, rows = Markup(body), Rows()
    inline, drawn = tuple(_inline(body, markup, rows, faults)), _all_drawn(body, markup, rows)
    return Card(markup.words(), inline, drawn, tuple(_attached(markup)))


def _inline(body: LexborNode, markup: Markup, rows: Rows, faults: list[Unreadable]) -> Iterator[Found]:
    """Read the inline rolls, passing over the bare formulas that some buttons keep in `data-roll`."""
    for node in body.css(":is([data-roll], .inline-result)"):
        data = _unescaped(node.attributes.get("data-roll") or "")
        was_rolled = data.startswith("{") or "inline-result" in classes_of(node)
        if was_rolled and (found := read_roll(data, faults)) and (found.roll.faces or found.roll.uncounted):
            secret = markup.is_secret(node)
            found.roll, found.in_public_words = replace(found.roll, secret=secret), not secret
            found.roller, found.repeats = rows.roller_of(node)
            yield found


def _attached(markup: Markup) -> Iterator[Attached]:
    for node in markup.elements():
        attributes = node.attributes
        for name, value in attributes.items():
            if name != "data-roll" and value and "terms" in value:
                action = f"{attributes.get('data-action')} {text_of(node)}" if node.tag == "button" else ""
                yield Attached(f"content.{name} {action}".strip(), _unescaped(value), markup.is_secret(node))


def _unescaped(data: str) -> str:
    """Decode an attribute, which Foundry wrote with `escape()` at first and later `encodeURIComponent()`."""
    data = data.replace("%u", "\\u")
    try:
        return unquote(data, errors="strict")
    except UnicodeDecodeError:
        return unquote(data, "latin-1")


def _all_drawn(body: LexborNode, markup: Markup, rows: Rows) -> tuple[Drawn, ...]:
    """Read the rolls that a card draws. Dice that are drawn outside any roll count as one roll."""
    blocks = defaultdict[int, list[LexborNode]](list)
    for node in body.css(":is(li.roll, .dice-formula, .dice-total, .dice-tooltip)"):
        blocks[markup.roll_around(node)].append(node)
    found: list[Drawn] = []
    for parts in blocks.values():
        dice = [die for die in _of_class(parts, "roll") if _size(die)]
        formulas = [node for node in _of_class(parts, "dice-formula") if NAMES_A_DIE.search(text_of(node))]
        totals = _of_class(parts, "dice-total")
        if dice or formulas:
            found.append(_drawn(dice, formulas, totals, markup, rows))
            for part in (*dice, *formulas, *_of_class(parts, "dice-tooltip"), *totals[:1]):
                markup.leave_out(part)
    return tuple(found)


def _of_class(nodes: list[LexborNode], name: str) -> list[LexborNode]:
    return [node for node in nodes if name in classes_of(node)]


def _size(die: LexborNode) -> str | None:
    return next((found[1] for name in sorted(classes_of(die)) if (found := _DIE_CLASS.fullmatch(name))), None)


def _drawn(
    dice: list[LexborNode], formulas: list[LexborNode], totals: list[LexborNode], markup: Markup, rows: Rows
) -> Drawn:
    faults: list[Unreadable] = []
    results, workings = Results(faults), [*dice, *formulas]
    for die in dice:
        classes = classes_of(die)
        kept = classes.isdisjoint(("discarded", "rerolled"))
        if other := next((name for mark, name in _UNNUMBERED.items() if mark in classes), None):
            results.other(other, text_of(die), kept=kept)
        else:
            results.face(int(_size(die) or 0), text_of(die), kept=kept)
    formula, total = (text_of(nodes[0]) if nodes else None for nodes in (formulas, totals))
    veiled = any(map(markup.is_secret, workings))
    secret = markup.is_secret(totals[0]) if totals else veiled
    roll = replace(results.roll(formula, total), secret=secret, veiled=veiled and not secret)
    roller, repeats = rows.roller_of(workings[0])
    return Drawn(Found(roll, roller=roller, repeats=repeats), markup.is_discarded(workings[0]), faults)
