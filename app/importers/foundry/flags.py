"""The dice that game systems and modules keep under a Foundry message's `system` and `flags`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple, cast

import msgspec
from msgspec.structs import replace

from ..common import DECODE_ERRORS, BadEntry, as_whole
from ..markup import SYSTEMS, hints_at_secret, words_in
from .card import AttachedData
from .rolls import NAMES_A_DIE, FoundRoll, Node, read_roll, rollers_in

_SIGNS_OF_DICE = re.compile(
    rb'(?:[rR](?:oll|esult)|[dD](?:ic?e|[0-9])|[tT]otal|[nN]atural|[fF]ace|[sS]ides)\w{0,30}\\*"\s*:'
)
"""Matches the keys that any JSON with dice has, whether or not its shape is known."""

_LISTS = {"roll", "rolls", "rolled", "result", "results", "dice", "faces"}
"""The last words of the keys under which a list of numbers is taken for faces."""
_SINGLES = {"roll", "rolled", "natural"}
_OUTCOMES = {"result", "total", "face"}
_VALUES = {"value", "values"}
_SIZES = ("faces", "sides")
_KEY_IS_A_DIE = re.compile("[0-9]*d[0-9]+", re.IGNORECASE)
_LONGEST_FORMULA = 200

_SIDES = re.compile("[0-9]*d([0-9]{1,15})")
_INDEX_OR_ID = re.compile(r"[0-9]+|\w*(?=[A-Za-z]*[0-9]|(?:[a-z]*[A-Z]){5})[A-Za-z0-9]{16}")


class _Where(NamedTuple):
    place: str
    secret: bool = False
    holder: Node | None = None
    """The table that holds the value, perhaps in a list."""


class EmbeddedRolls:
    """The rolls and the summaries of faces in a message's data, by place: `system.damage.parts.roll`.

    Places ignore lists, and keys that are numbers or ids, as where a table has a row for each token.
    """

    def __init__(self, faults: list[BadEntry], *, whispered: bool) -> None:
        self.rolls = defaultdict[str, list[FoundRoll]](list)
        self.summaries = defaultdict[str, list[FoundRoll]](list)
        self.marked_secret = False
        """True if the data hides a roll, which the card's markup may then show all the same."""
        self._unread: list[tuple[str, set[int]]] = []
        self._faults, self._whispered, self._taken = faults, whispered, 0

    def search_field(self, name: str, text: msgspec.Raw) -> None:
        try:
            if may_hold_dice(text):
                self._search(msgspec.json.decode(text), _Where(name))
        except DECODE_ERRORS:
            self._faults.append(BadEntry("stray-dice", field=name))

    def search_attached(self, attached: Iterable[AttachedData]) -> None:
        for place, data, secret in attached:
            marked = self.marked_secret
            try:
                self._search(data, _Where(place, secret))
            except DECODE_ERRORS:
                self._faults.append(BadEntry("stray-dice", field=place[:100]))
            if secret:  # The markup hides its total already.
                self.marked_secret = marked

    def report_unread(self, read: set[int | None]) -> None:
        """Report what looks like dice in an unknown shape, unless it only repeats numbers that were read."""
        places = (place for place, numbers in self._unread if not numbers <= read)
        self._faults += (BadEntry("stray-dice", field=place[:100]) for place in dict.fromkeys(places))

    def _search(self, value: Any, where: _Where) -> None:
        if isinstance(value, str) and value.startswith(("{", "[")):
            with suppress(msgspec.DecodeError):
                value = msgspec.json.decode(value)
        if isinstance(value, list):
            for item in cast("list[Any]", value):
                self._search(item, where)
        elif isinstance(value, dict):
            self._look_into(cast("Node", value), where)

    def _look_into(self, node: Node, where: _Where) -> None:
        if any(self._asks_for_secrecy(key, value) for key, value in node.items()):
            where = where._replace(secret=True)
        if isinstance(node.get("terms", node.get("dice") if "class" in node else None), list):
            self._take(self.rolls, node, where)
        elif (results := _results(node)) and (sides := _sides(node)):
            die = {"class": node.get("class"), "faces": sides, "results": results}
            summary = {"terms": [die], "formula": node.get("formula"), "total": node.get("total")}
            self._take(self.summaries, summary, where)
        else:
            taken = self._taken
            for key, value in node.items():
                if isinstance(value, str | list | dict):
                    place = where.place if _INDEX_OR_ID.fullmatch(key[-40:]) else f"{where.place}.{key}"
                    self._search(value, _Where(place, where.secret or hints_at_secret(key), node))
            if numbers := _unread_faces(node, where.place, holds_rolls=self._taken > taken):
                self._unread.append((where.place, numbers))

    def _take(self, found: dict[str, list[FoundRoll]], node: Node, where: _Where) -> None:
        self._taken += 1
        if (one := read_roll(node, self._faults)) and (one.roll.faces or one.roll.uncounted):
            one.roll = replace(one.roll, secret=where.secret)
            if not one.repeats and where.holder and "target" not in where.place.lower():
                one.roller = rollers_in(where.holder.items())
            self.marked_secret |= where.secret
            found[_under(where.place, SYSTEMS.distinct_rolls) or where.place].append(one)

    def _asks_for_secrecy(self, key: str, value: object) -> bool:
        """True for `"hidden": true` or `"rollMode": "blindroll"`. A whisper's own mode is ignored."""
        if not isinstance(value, str):
            return value is True and hints_at_secret(key)
        endings = ("visibility",) if self._whispered else ("mode", "visibility")
        return key.lower().endswith(endings) and hints_at_secret(value)


def may_hold_dice(*fields: msgspec.Raw) -> bool:
    """A quick test that spares most fields from being decoded."""
    return any(map(_SIGNS_OF_DICE.search, fields))


def is_shown(place: str) -> bool:
    """True if the game system is known to show everyone the rolls in this place."""
    return _under(place, SYSTEMS.shown_rolls) is not None


def _under(place: str, homes: frozenset[str]) -> str | None:
    return next((home for home in homes if f"{place}.".startswith(f"{home}.")), None)


def _results(node: Node) -> list[Any]:
    """The faces that a summary lists, in the form that Foundry's own dice have."""
    match node:
        case {"results": [{"result": int()}, *_]}:
            return node["results"]
        case {"results": [int(), *_]}:
            return [{"result": face} for face in node["results"]]
        case {"result": int(face), "faces": int()} | {"result": int(face), "sides": int()}:
            return [{"result": face}]
        case _:
            return []


def _sides(node: Node) -> object:
    names = (str(node.get(key)) for key in ("dice", "die", "denomination", "formula"))
    named = next((found[1] for name in names if (found := _SIDES.fullmatch(name))), None)
    return node.get("faces") or node.get("sides") or named


def _unread_faces(node: Node, place: str, *, holds_rolls: bool) -> set[int]:
    """Find the numbers directly in a table that look like faces, but would be a guess to read as such.

    If it `holds_rolls` that were read, its own result is taken to come from them.
    """
    found: set[int] = set()
    for key, value in node.items():
        if numbers := set(_numbers(value)):
            word = "".join(words_in(key)[-1:])
            named = _KEY_IS_A_DIE.fullmatch(key) or word in (_LISTS if isinstance(value, list) else _SINGLES)
            if named or (not holds_rolls and _is_an_outcome(word, node, place)):
                found |= numbers
    return found


def _is_an_outcome(word: str, node: Node, place: str) -> bool:
    """True if a key seems to hold a roll's result. A value with a `max` is a resource instead."""
    if word not in _OUTCOMES and (word not in _VALUES or "max" in node):
        return False
    if not _LISTS.isdisjoint(words_in(place.rpartition(".")[2])) or any(size in node for size in _SIZES):
        return True
    texts = (value for value in node.values() if isinstance(value, str) and len(value) <= _LONGEST_FORMULA)
    return any(map(NAMES_A_DIE.search if word in _OUTCOMES else _KEY_IS_A_DIE.fullmatch, texts))


def _numbers(value: object) -> Iterator[int]:
    """The numbers that a die could show, alone or in lists."""
    if isinstance(value, list):
        for item in cast("list[Any]", value):
            yield from _numbers(item)
    elif (number := as_whole(value)) is not None and number > 0:
        yield number
