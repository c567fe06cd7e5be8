"""How a Foundry message points at another message, or at whoever made a roll that it shows."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from ..markup import classes_of, squeezed
from ..systems import KNOWN

_ID = re.compile(r"(?<![A-Za-z0-9])[A-Za-z0-9]{16}(?![A-Za-z0-9])")
_ACTOR_OF_A_TOKEN = re.compile(r"(Token\.\w{16})\.Actor\.\w{16}")
_MOST_IDS = 200
_LONGEST_NAME = 200


def ids_in(*texts: str) -> tuple[str, ...]:
    """Find what looks like a document's id. A token's actor is left out, as many tokens share one."""
    plain = (_ACTOR_OF_A_TOKEN.sub(r"\1", text) for text in texts)
    return tuple(islice(dict.fromkeys(found for text in plain for found in _ID.findall(text)), _MOST_IDS))


def rollers_in(fields: Iterable[tuple[str, object]]) -> tuple[str, ...]:
    """Find the ids of possible rollers in the fields beside a roll, leaving out its target."""
    texts = (value for name, value in fields if isinstance(value, str) and "target" not in name.lower())
    return ids_in(*(text for text in texts if len(text) <= _LONGEST_NAME))


class Rows:
    """The rows of a card's lists and tables, each of which may hold a roll and name who made it."""

    def __init__(self) -> None:
        self._names: dict[int, tuple[str, ...]] = {}

    def roller_of(self, roll: LexborNode) -> tuple[tuple[str, ...], bool]:
        """The names in a roll's row, and whether that row is in a list that is known to repeat rolls."""
        around = list(_ancestors(roll))
        ends = (at for at, node in enumerate(around) if not KNOWN.repeating.isdisjoint(classes_of(node)))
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
    texts = filter(None, (squeezed(node.text_content or "")[:_LONGEST_NAME] for node in nodes))
    return (*ids, *islice(texts, _MOST_IDS))
