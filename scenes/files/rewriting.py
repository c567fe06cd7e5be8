"""Putting new values in a scene file's expectations, while every other character of it stays."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING, Any, cast

from ...text.keywords import SHARED
from ..documents import ACCENTED_KEY
from ..refusals import Malformed
from .expectations import shown, words

if TYPE_CHECKING:
    from tomlkit.container import Container
    from tomlkit.items import Item

_MARK = "\U0010fffd"
"""Stands inside the quotes that are lent to a bare key such as perícia, which tomlkit would refuse."""
_LENT_QUOTES = re.compile(f'"{_MARK}([^"]*)"')
_BEFORE_A_STEP = re.compile(r"^(?=[ \t]*\[\[[ \t]*[^\W\d]+[ \t]*\]\])", re.MULTILINE)
"""Each `[[step]]` is parsed alone, since tomlkit would move together those that other tables part."""

_Place = tuple["Container", int]
"""Where an entry is in the body of a table."""


def rewritten(text: str, values: Mapping[tuple[int, str], object]) -> str:
    """A scene file's TOML with new expected `values`, each given by its step's place and its path."""
    plain = text.removeprefix("\ufeff")
    pieces = list(map(_parsed, _BEFORE_A_STEP.split(plain)))
    places = dict(_expectations(pieces))
    if not values.keys() <= places.keys():
        raise Malformed(words("cannot-rewrite"))
    for expectation, value in values.items():
        _put(places[expectation], value)
    return text.removesuffix(plain) + "".join(map(_as_text, pieces))


def _parsed(piece: str) -> "Container":
    import tomlkit  # Only accepting needs it.
    from tomlkit.exceptions import TOMLKitError

    with suppress(TOMLKitError):
        if _as_text(document := tomlkit.parse(ACCENTED_KEY.sub(_with_quotes, piece))) == piece:
            return document
    raise Malformed(words("cannot-rewrite"))


def _as_text(document: "Container") -> str:
    return _LENT_QUOTES.sub(r"\1", document.as_string())


def _with_quotes(found: re.Match[str]) -> str:
    return f'"{_MARK}{found[1]}"{found[2]}' if found[2] and not found[1].isascii() else found[0]


def _entries(table: "Container") -> Iterator[tuple[str, "Item", _Place]]:
    """A table's entries as they are written. Its own lookups would merge and move those of dotted keys."""
    for at, (key, item) in enumerate(table.body):
        if key is not None:
            yield key.key.removeprefix(_MARK), item, (table, at)


def _expectations(pieces: Iterable["Container"]) -> Iterator[tuple[tuple[int, str], _Place]]:
    from tomlkit.items import AbstractTable, AoT, Array

    listed = 0
    for key, steps, _ in chain.from_iterable(map(_entries, pieces)):
        if SHARED.english("field", key, ("step",)):
            # A lone step may come in several pieces, if it is written with dotted keys.
            many = cast("list[object]", steps) if isinstance(steps, AoT | Array) else []
            for place, step in enumerate(many, listed + 1) if many else [(1, steps)]:
                for name, item, entry in _entries(step.value) if isinstance(step, AbstractTable) else ():
                    if SHARED.english("field", name, ("expect",)):
                        yield from (((place, ".".join(keys)), at) for keys, at in _leaves(item, entry, ()))
            listed += len(many)


def _leaves(item: "Item", place: _Place, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], _Place]]:
    from tomlkit.items import AbstractTable, AoT, Table

    if isinstance(item, AbstractTable) and (entries := list(_entries(item.value))):
        for key, inner, entry in entries:
            yield from _leaves(inner, entry, (*keys, key))
    elif not isinstance(item, Table | AoT):  # A value cannot take the place of a heading.
        yield keys, place


def _put(place: _Place, value: object) -> None:
    table, at = place
    key, old = table.body[at]
    new = _on_one_line(value)
    for part in ("indent", "comment_ws", "comment", "trail"):
        setattr(new.trivia, part, getattr(old.trivia, part))
    table.body[at] = key, new


def _on_one_line(value: Any) -> "Item":
    import tomlkit

    if isinstance(value, dict):
        table = tomlkit.inline_table()
        for key, one in cast("dict[str, object]", value).items():
            table[key] = _on_one_line(one)
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        cast("list[Item]", array).extend(map(_on_one_line, cast("list[object]", value)))
        return array
    if isinstance(value, str):  # tomlkit's own escapes include one that Python's reader of TOML refuses.
        return tomlkit.value(shown(value).replace("\x7f", "\\u007f"))
    return tomlkit.item(cast("int", value))
