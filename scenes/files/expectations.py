"""A step's `expect`: dotted paths into the JSON state, and the values that they must lead to."""

import difflib
import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeGuard, cast

from ...text.messages import Catalogue
from ...text.names import name_key
from ..refusals import Malformed, misspelt

words = Catalogue("expectations")

NULL = "(null)"
"""How a file expects null, which TOML cannot write."""
ABSENT = "(absent)"
"""How a file expects that a path leads nowhere."""

_DEEPEST = 30
_LONGEST_PATH = 1000

Expected = Mapping[str, object]
"""The value that each dotted path must lead to."""


def read_expected(written: object) -> dict[str, object]:
    """Read an `expect`. A table inside it goes on with the path, unless it is empty."""
    if not _is_table(written):
        raise Malformed(words("expect-needs-table"))
    expected: dict[str, object] = {}
    for keys, value in _leaves(written):
        path = ".".join(keys)
        if len(path) > _LONGEST_PATH:
            raise Malformed("too-deep")
        if path in expected:
            raise Malformed("key-twice", name=path)
        if not _is_json(value, _DEEPEST):
            raise Malformed(words("expect-bad-value", name=path))
        expected[path] = value
    return expected


def _leaves(table: Mapping[str, Any], keys: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], object]]:
    """Each value in a nest of tables, with the keys that lead to it."""
    if len(keys) > _DEEPEST:
        raise Malformed("too-deep")
    for key, value in table.items():
        if _is_table(value) and value:
            yield from _leaves(value, (*keys, str(key)))
        else:
            yield (*keys, str(key)), value


def _is_json(value: object, depth: int) -> bool:
    if _is_table(value) or _is_list(value):
        inner = value.values() if _is_table(value) else cast("Sequence[object]", value)
        return depth > 0 and all(_is_json(one, depth - 1) for one in inner)
    if isinstance(value, float):
        return math.isfinite(value)
    return value is None or isinstance(value, str) or (isinstance(value, int) and value.bit_length() < 256)


class DeadEnd(NamedTuple):
    """Where a path leaves the state."""

    reached: tuple[str, ...]
    """The parts of the path that are there."""
    rest: tuple[str, ...]
    holder: object
    """The value that `reached` leads to."""

    @property
    def is_slip(self) -> bool:
        """True if the path looks mistyped, and not like one to something that may come and go."""
        missing, *further = self.rest
        if not _is_table(self.holder):
            return self.holder is not None and not (_is_list(self.holder) and _is_index(missing))
        if not self.reached or (len(self.reached) == 1 and further):
            return True  # A key of the state is always there, and so is someone whose fields are asked for.
        word = _without_digits(missing)
        return bool(difflib.get_close_matches(word, {*map(_without_digits, self.holder)} - {word}, 1, 0.8))

    def why(self) -> Malformed:
        """What is missing, with a hint."""
        place = ".".join(self.reached) or "state"
        if _is_table(self.holder):
            return Malformed(words("no-such-key", place=place, **misspelt(self.rest[0], self.holder)))
        if not _is_list(self.holder):
            return Malformed(words("nothing-inside", place=place, value=shown(self.holder)))
        if not (count := len(self.holder)):
            return Malformed(words("empty-list", place=place))
        return Malformed(words("no-such-index", place=place, count=count, last=count - 1))


def _without_digits(key: str) -> str:
    return re.sub(r"\d", "", name_key(key))


def shown(value: object) -> str:
    """A value on one line, for a sentence."""
    return json.dumps(value, ensure_ascii=False)


def value_at(state: Mapping[str, Any], path: str) -> object:
    """The value at a dotted path of a JSON state, or else a `DeadEnd`.

    An index of a list may be negative. A name may hold dots, and its case does not matter.
    """
    return _follow(state, (), tuple(path.split(".")))


def _follow(holder: object, reached: tuple[str, ...], rest: tuple[str, ...]) -> object:
    if not rest:
        return holder
    furthest = DeadEnd(reached, rest, holder)
    for taken, inner in _ways_on(holder, rest):
        found = _follow(inner, reached + rest[:taken], rest[taken:])
        if not isinstance(found, DeadEnd):
            return found
        furthest = min(furthest, found, key=lambda end: len(end.rest))
    return furthest


def _ways_on(holder: object, parts: tuple[str, ...]) -> Iterator[tuple[int, object]]:
    """Each value that the first parts of a path can name, with how many parts that takes."""
    if _is_table(holder):
        names = {taken: ".".join(parts[:taken]) for taken in range(len(parts), 0, -1)}
        yield from ((taken, holder[name]) for taken, name in names.items() if name in holder)
        spellings = {name_key(key): key for key in holder}
        for taken, name in names.items():
            if name not in holder and name_key(name) in spellings:
                yield taken, holder[spellings[name_key(name)]]
    elif _is_list(holder) and _is_index(parts[0]) and -len(holder) <= int(parts[0]) < len(holder):
        yield 1, holder[int(parts[0])]


def _is_index(part: str) -> bool:
    return part.isascii() and part.removeprefix("-").isdigit()


def matches(expected: object, found: object) -> bool:
    """True if a written value is the one found. Unlike in Python, `true` is not 1."""
    if isinstance(found, DeadEnd):
        return expected == ABSENT and not (found.is_slip and (found.rest[1:] or not found.reached))
    if found is None:
        return expected in (None, NULL)
    if _is_table(expected) and _is_table(found):
        return expected.keys() == found.keys() and all(matches(expected[key], found[key]) for key in found)
    if _is_list(expected) and _is_list(found):
        return len(expected) == len(found) and all(map(matches, expected, found))
    return expected == found and isinstance(expected, bool) == isinstance(found, bool)


def as_written(value: object) -> Any:
    """A value of the state as an `expect` gives it, with `NULL` for each null."""
    if _is_table(value):
        return {key: as_written(one) for key, one in value.items()}
    if _is_list(value):
        return list(map(as_written, value))
    return NULL if value is None else value


def changed_paths(before: Mapping[str, Any], after: Mapping[str, Any]) -> dict[str, Any]:
    """The paths at which two JSON states differ, with the later values: an `expect` that `after` meets.

    A list of tables is entered by indexes from its start, as in `rolls.0.total`, so that an attack keeps its
    path if its damage vanishes. Any other list is one value.
    """
    return dict(_changes(before, after, ""))


def _changes(before: object, after: object, path: str) -> Iterator[tuple[str, Any]]:
    if before is not _NOTHING and before == after:
        return
    stem = f"{path}." if path else ""
    if _is_table(after) and after:
        old: Mapping[str, Any] = before if _is_table(before) else {}
        yield from ((stem + key, ABSENT) for key in old if key not in after)
        for key, value in after.items():
            yield from _changes(old.get(key, _NOTHING), value, stem + key)
    elif _is_list(after) and after and all(map(_is_table, after)):
        earlier: Sequence[Any] = before if _is_list(before) else ()
        if len(earlier) > len(after):
            yield f"{stem}{len(after)}", ABSENT
        for index, value in enumerate(after):
            was = earlier[index] if index < len(earlier) else _NOTHING
            yield from _changes(was, value, f"{stem}{index}")
    else:
        yield path, as_written(after)


_NOTHING = object()


def _is_table(value: object) -> TypeGuard[Mapping[str, Any]]:
    return isinstance(value, Mapping)


def _is_list(value: object) -> TypeGuard[Sequence[Any]]:
    return isinstance(value, Sequence) and not isinstance(value, str | bytes)
