"""The text of a piece of chat HTML, and which parts of it are for the game master alone.

A virtual tabletop sends a whole card to everyone, and hides parts of it in the browser.
"""

import re
from functools import lru_cache
from html import unescape
from pathlib import Path
from typing import NamedTuple

import msgspec
from selectolax.lexbor import LexborHTMLParser, LexborNode


class System(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How a game system marks up its chat cards. A mark is a class or the name of an attribute."""

    audiences: frozenset[str] = frozenset()
    """Patterns for a word that names fewer readers than everyone."""
    hiding: frozenset[str] = frozenset()
    """Patterns for a word that speaks of hiding. A mark with either kind of word is taken for secret."""
    secret: frozenset[str] = frozenset()
    """Marks of what players are not shown."""
    harmless: frozenset[str] = frozenset()
    """Marks that only look secret. Several in one entry are harmless only together."""
    collapsed: frozenset[str] = frozenset()
    """Marks of what is styled as hidden until anyone clicks it."""
    for_players: frozenset[str] = frozenset()
    """Marks of what players are shown in place of a secret, and the game master is not."""
    stand_ins: frozenset[str] = frozenset()
    """Attributes whose value players are shown in place of the element."""
    difficulties: frozenset[str] = frozenset()
    """Attributes that hold a number which is secret wherever the element's text repeats it."""
    secret_numbers: frozenset[str] = frozenset()
    """Patterns for a secret number in plain text. Their one group is what comes before it."""
    breakdown_options: frozenset[str] = frozenset()
    """Options of a roll that, if false, show players only its total."""
    discarded: frozenset[str] = frozenset()
    """Marks of a drawn roll that a reroll replaced."""
    shown_rolls: frozenset[str] = frozenset()
    """Places in a message whose rolls the system shows to everyone."""
    distinct_rolls: frozenset[str] = frozenset()
    """Places in a message under which no roll is stored twice."""
    repeating: frozenset[str] = frozenset()
    """Classes of a list whose rows repeat rolls that were posted in other messages."""
    repeating_options: frozenset[str] = frozenset()
    """Options that mark a stored roll as such a repeat, each as a module, a key and its value."""


def _all_systems() -> System:
    text = Path(__file__).with_name("systems.toml").read_bytes()
    systems = map(msgspec.structs.astuple, msgspec.toml.decode(text, type=dict[str, System]).values())
    return System(*(frozenset[str]().union(*sets) for sets in zip(*systems, strict=True)))


SYSTEMS = _all_systems()

_AUDIENCE = re.compile("|".join(SYSTEMS.audiences), re.IGNORECASE)
_DOUBTFUL = re.compile("|".join(SYSTEMS.audiences | SYSTEMS.hiding), re.IGNORECASE)
_WORD = re.compile("[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_BETWEEN_WORDS = re.compile(r"[-_\s,]+")


@lru_cache(maxsize=4096)
def words_in(name: str) -> tuple[str, ...]:
    """Split a name into words: `hiddenRoll` and `hidden-roll` both give `hidden` and `roll`."""
    return tuple(word.lower() for word in _WORD.findall(name))


@lru_cache(maxsize=4096)
def hints_at_secret(name: str) -> bool:
    """True for a name such as `gm-only`, `hiddenRoll` or `GMOnly`."""
    return name in SYSTEMS.secret or any(map(_DOUBTFUL.fullmatch, words_in(name)))


def names_an_audience(value: str) -> bool:
    """True for a value such as `gm`. A value may be a random id, so it is not split at its capitals."""
    return len(value) < 16 and any(map(_AUDIENCE.fullmatch, _BETWEEN_WORDS.split(value)))


_PLAIN_TAG = re.compile(r"(</?[a-zA-Z][^<>]*>)")
_LONGEST_REMEMBERED = 2000
_SIGNS = ("&", "script", "style", "template", "visib", "roll", "dice", "terms", "inline-result")
_MARKS = SYSTEMS.secret | SYSTEMS.for_players | SYSTEMS.stand_ins | SYSTEMS.difficulties
_NEEDS_PARSING = re.compile(
    "|".join([*_SIGNS, *SYSTEMS.audiences, *SYSTEMS.hiding, *(re.escape(mark.lower()) for mark in _MARKS)])
)
_HARMLESS = [frozenset(entry.split()) for entry in SYSTEMS.harmless]
_TO_EVERYONE = ("all", "public", "everyone", "visible", "true")
_STYLED_AWAY = re.compile(r"display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)", re.IGNORECASE)
_SECRET_NUMBERS = [re.compile(pattern) for pattern in SYSTEMS.secret_numbers]


class VisibleText(NamedTuple):
    public: str
    full: str
    """The text as the game master sees it."""


class Scope(NamedTuple):
    """The properties that an element passes on to everything inside it."""

    secret: bool = False
    for_players: bool = False
    discarded: bool = False
    difficulty: str | None = None
    roll: int = 0
    """An id of the innermost drawn roll, which all the parts of that roll share."""


def squeezed(text: str) -> str:
    return " ".join(text.split())


def classes_of(node: LexborNode) -> set[str]:
    return set((node.attributes.get("class") or "").split())


def text_of(node: LexborNode | None) -> str:
    return "" if node is None else squeezed(node.text(separator=" "))


def plain_words(html: str) -> VisibleText | None:
    """Read HTML without parsing it, which is slow. None if the markup may hold secrets or dice."""
    parts = _PLAIN_TAG.split(html)
    bare, tags = " ".join(parts[::2]), "".join(parts[1::2])
    if "<" in bare or (tags and (">" in bare or len(tags) > _LONGEST_REMEMBERED or _needs_parsing(tags))):
        return None
    text = squeezed(unescape(bare))
    return VisibleText(_without_secret_numbers(text) if "[" in text else text, text)


@lru_cache(maxsize=1024)
def _needs_parsing(tags: str) -> bool:
    return _NEEDS_PARSING.search(tags.lower()) is not None


def words_of(html: str) -> VisibleText:
    return plain_words(html) or Markup(LexborHTMLParser(html).body).words()


def _without_secret_numbers(text: str) -> str:
    for pattern in _SECRET_NUMBERS:
        text = pattern.sub(r"\1?", text)
    return text


class Markup:
    """The contents of one HTML element, and which parts of them are secret."""

    def __init__(self, root: LexborNode | None) -> None:
        self.nodes = list(root.traverse(include_text=True))[1:] if root else []
        self._scopes: dict[int, Scope] = {}
        self._left_out: set[int] = set()
        for node in self.nodes:
            outer = self.scope(node.parent)
            self._scopes[node.mem_id] = _within(node, outer) if node.is_element_node else outer
            if node.tag in ("script", "style"):
                self.leave_out(node)

    def scope(self, node: LexborNode | None) -> Scope:
        return self._scopes.get(node.mem_id, Scope()) if node else Scope()

    def is_secret(self, node: LexborNode | None) -> bool:
        return self.scope(node).secret

    def leave_out(self, node: LexborNode) -> None:
        """Leave a node and all that is inside it out of the text."""
        if node.mem_id not in self._left_out:
            self._left_out.update(inner.mem_id for inner in node.traverse(include_text=True))

    def words(self) -> VisibleText:
        public: list[str] = []
        full: list[str] = []
        for node in (node for node in self.nodes if node.mem_id not in self._left_out):
            scope = self.scope(node)
            if (text := node.text_content) is not None:
                full.append("" if scope.for_players else text)
                if not scope.secret:
                    public.append(re.sub(rf"\b{scope.difficulty}\b", "?", text) if scope.difficulty else text)
            elif scope.secret and not self.is_secret(node.parent) and not _is_secret(node):
                stand_ins = (node.attributes.get(name) or "" for name in SYSTEMS.stand_ins)
                public += (words.public for words in map(plain_words, stand_ins) if words)
        return VisibleText(_without_secret_numbers(squeezed(" ".join(public))), squeezed(" ".join(full)))


def _within(element: LexborNode, outer: Scope) -> Scope:
    attributes, classes = element.attributes, classes_of(element)
    numbers = (attributes.get(name) or "" for name in SYSTEMS.difficulties)
    return Scope(
        outer.secret or _is_secret(element) or not SYSTEMS.stand_ins.isdisjoint(attributes),
        outer.for_players or not SYSTEMS.for_players.isdisjoint(classes),
        outer.discarded or not SYSTEMS.discarded.isdisjoint(classes),
        next(filter(str.isdecimal, numbers), outer.difficulty),
        element.mem_id if "dice-roll" in classes else outer.roll,
    )


def _is_secret(element: LexborNode) -> bool:
    attributes = {name: (value or "").strip().lower() for name, value in element.attributes.items()}
    classes = classes_of(element)
    marks = {element.tag or "", *classes, *(name for name, value in attributes.items() if value != "false")}
    marks -= SYSTEMS.stand_ins.union(*(entry for entry in _HARMLESS if entry <= marks))
    styled_away = SYSTEMS.collapsed.isdisjoint(classes) and _STYLED_AWAY.search(attributes.get("style", ""))
    narrowed = any(_narrows_audience(name, value) for name, value in attributes.items())
    return bool(styled_away) or narrowed or any(map(hints_at_secret, marks))


def _narrows_audience(attribute: str, value: str) -> bool:
    if "visib" in attribute:
        return value not in _TO_EVERYONE
    return (attribute == "id" or attribute.startswith("data-")) and names_an_audience(value)
