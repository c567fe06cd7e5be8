"""A Foundry message's HTML: its text, its inline and drawn rolls, and who is said to have made them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from msgspec.structs import replace
from selectolax.lexbor import LexborHTMLParser, LexborNode

from ..common import BadEntry, RollBuilder
from ..markup import SYSTEMS, Markup, VisibleText, classes_of, plain_words, squeezed, text_of
from .rolls import LONGEST_NAME, MOST_IDS, NAMES_A_DIE, FoundRoll, read_roll, rollers_in

_DIE_CLASS = re.compile("d([0-9]{1,15})")
_UNNUMBERED = {"fatedie": "dF", "coin": "coin"}


class CardRows:
    """The rows of a card's lists and tables, each of which may hold a roll and name who made it."""

    def __init__(self) -> None:
        self._names: dict[int, tuple[str, ...]] = {}

    def roller_of(self, roll: LexborNode) -> tuple[tuple[str, ...], bool]:
        """The names in a roll's row, and whether that row is in a list that is known to repeat rolls."""
        around = list(_ancestors(roll))
        ends = (at for at, node in enumerate(around) if not SYSTEMS.repeating.isdisjoint(classes_of(node)))
        end = next(ends, None)
        known = end is not None
        for node in around[:end]:
            is_row = node.tag in ("li", "tr")
            if known or is_row:
                if node.mem_id not in self._names:
                    self._names[node.mem_id] = _names_in(node, known=known)
                if self._names[node.mem_id] or is_row:
                    return self._names[node.mem_id], known
        return (), known


class DrawnRoll(NamedTuple):
    """A roll as a card draws it. Most are copies of one that the message also stores."""

    found: FoundRoll
    discarded: bool
    faults: list[BadEntry]


class AttachedData(NamedTuple):
    """JSON that a module keeps in an attribute of its own, and that holds rolls."""

    place: str
    """The attribute's name. For a button it includes the action, as several may hold one roll."""
    data: str
    secret: bool


class ChatCard(NamedTuple):
    words: VisibleText
    inline: tuple[FoundRoll, ...] = ()
    drawn: tuple[DrawnRoll, ...] = ()
    attached: tuple[AttachedData, ...] = ()


def read_card(html: object, faults: list[BadEntry]) -> ChatCard:
    text = "" if html is None else str(html)
    if words := plain_words(text):
        return ChatCard(words)
    if (body := LexborHTMLParser(text).body) is None:
        return ChatCard(VisibleText("", ""))
    markup, rows = Markup(body), CardRows()
    inline, drawn = tuple(_inline(body, markup, rows, faults)), _all_drawn(body, markup, rows)
    return ChatCard(markup.words(), inline, drawn, tuple(_attached(markup)))


def _inline(body: LexborNode, markup: Markup, rows: CardRows, faults: list[BadEntry]) -> Iterator[FoundRoll]:
    """Read the inline rolls, passing over the bare formulas that some buttons keep in `data-roll`."""
    for node in body.css(":is([data-roll], .inline-result)"):
        data = _unescaped(node.attributes.get("data-roll") or "")
        was_rolled = data.startswith("{") or "inline-result" in classes_of(node)
        if was_rolled and (found := read_roll(data, faults)) and (found.roll.faces or found.roll.uncounted):
            secret = markup.is_secret(node)
            found.roll, found.in_public_words = replace(found.roll, secret=secret), not secret
            found.roller, found.repeats = rows.roller_of(node)
            yield found


def _attached(markup: Markup) -> Iterator[AttachedData]:
    for node in (node for node in markup.nodes if node.is_element_node):
        attributes = node.attributes
        for name, value in attributes.items():
            if name != "data-roll" and value and "terms" in value:
                action = f"{attributes.get('data-action')} {text_of(node)}" if node.tag == "button" else ""
                place = f"content.{name} {action}".strip()
                yield AttachedData(place, _unescaped(value), markup.is_secret(node))


def _unescaped(data: str) -> str:
    """Decode an attribute, which Foundry wrote with `escape()` at first and later `encodeURIComponent()`."""
    data = data.replace("%u", "\\u")
    try:
        return unquote(data, errors="strict")
    except UnicodeDecodeError:
        return unquote(data, "latin-1")


def _all_drawn(body: LexborNode, markup: Markup, rows: CardRows) -> tuple[DrawnRoll, ...]:
    """Read the rolls that a card draws. Dice that are drawn outside any roll count as one roll."""
    blocks = defaultdict[int, list[LexborNode]](list)
    for node in body.css(":is(li.roll, .dice-formula, .dice-total, .dice-tooltip)"):
        blocks[markup.scope(node).roll].append(node)
    found: list[DrawnRoll] = []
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
    dice: list[LexborNode],
    formulas: list[LexborNode],
    totals: list[LexborNode],
    markup: Markup,
    rows: CardRows,
) -> DrawnRoll:
    faults: list[BadEntry] = []
    results, workings = RollBuilder(faults), [*dice, *formulas]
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
    found = FoundRoll(roll, roller=roller, repeats=repeats)
    return DrawnRoll(found, markup.scope(workings[0]).discarded, faults)


def _ancestors(node: LexborNode) -> Iterator[LexborNode]:
    while (parent := node.parent) is not None and parent.is_element_node:
        yield (node := parent)


def _names_in(row: LexborNode, *, known: bool) -> tuple[str, ...]:
    """The ids in a row. In a list that is `known` to repeat rolls, targets and plain names count too."""
    nodes = list(row.traverse(include_text=True))
    fields = (
        ("" if known else f"{name} {node.attributes.get('class')}", value)
        for node in nodes
        if node.is_element_node
        for name, value in node.attributes.items()
        if name == "id" or name.startswith("data-")
    )
    ids = rollers_in(fields)
    if not known or not (ids or row.tag in ("li", "tr")):
        return ids
    texts = filter(None, (squeezed(node.text_content or "")[:LONGEST_NAME] for node in nodes))
    return (*ids, *islice(texts, MOST_IDS))
