"""The `key=value` part of a typed line: quotes, lists and tables, read and written."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, cast

from ...text.keywords import SHARED
from ..refusals import Malformed
from .specs import Spec

MAX_DEPTH = 20
"""The most keys on the way to a value. The deepest lawful consequence has fewer."""
ANY = Spec("any")

_LEADING = {
    key: place for place, key in enumerate(("id", "kind", "who", "step", "name", "helps", "challenge", "nd"))
}
_IN_GUILLEMETS = " \u00a0\u202f"

# An apostrophe inside a word, as in D'Arcy, opens no quote.
_QUOTED = r""""(?:[^"\\]|\\.)*+"|(?<!\w)'[^']*+'|“[^”]*+”|«[^»]*+»"""
_PIECE = re.compile(rf"""{_QUOTED}|[^"“«]""", re.DOTALL)
# A formula can hold a sign of equality too, as in `d10=10` and `2d6 ro=1`.
PAIR = re.compile(
    r"(?![dD](?:[0-9%]|[fF](?![a-jl-qs-z]))|(?i:r[or]|f)=)"
    rf"([^\W\d][\w\u0300-\u036f-]*+(?:\.(?:{_QUOTED}|[^=])*+)?|{_QUOTED})=(.*)",
    re.DOTALL,
)
WHOLLY_QUOTED = re.compile(_QUOTED, re.DOTALL)


def item_spec(spec: Spec) -> Spec:
    """The spec of one item of a list, or of the field itself if it is no list."""
    return spec.inner if spec.shape == "list" and spec.inner is not None else spec


def holds_tables(spec: Spec) -> bool:
    return item_spec(spec).shape in ("table", "group")


def inside(spec: Spec, key: str) -> Spec:
    if spec.shape == "table":
        return spec.inner or ANY
    fields = item_spec(spec).fields
    return fields.get(SHARED.english("field", key, fields) or "", ANY)


def format_line(command: Mapping[str, Any], *, ordered: bool = False) -> str:
    """A line that `parse_line` reads back as the same command. If `ordered`, its fields keep their order."""
    fields = command if ordered else in_reading_order(command)
    words = (word for key, value in fields.items() if key != "do" for word in _words(key, value))
    return " ".join([str(command["do"]), *words])


def in_reading_order(command: Mapping[str, Any]) -> dict[str, Any]:
    keys = sorted(command.keys() - {"do"}, key=lambda key: (_LEADING.get(key, len(_LEADING)), key))
    return {key: command[key] for key in keys}


def _words(key: str, value: object) -> Iterator[str]:
    if isinstance(value, Mapping):
        table = cast("Mapping[str, object]", value)
        for name, inner in table.items():
            yield from _words(f"{key}.{quoted(name)}", inner)
        if not table:
            yield f"{key}={{}}"
    elif isinstance(value, list) and not any(isinstance(one, Mapping) for one in cast("list[object]", value)):
        yield f"{key}={','.join(map(quoted, cast('list[object]', value)))}"
    else:
        yield f"{key}={format_value(cast('object', value))}"


def format_value(value: object) -> str:
    """A value as `value_of` reads it, such as `[{when:[failure], damage:1d6}]`."""
    if isinstance(value, Mapping):
        entries = cast("Mapping[str, object]", value).items()
        return "{" + ", ".join(f"{quoted(key)}:{format_value(one)}" for key, one in entries) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(format_value, cast("list[object]", value))) + "]"
    return quoted(value)


def quoted(value: object) -> str:
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return text if re.fullmatch(r"[\w+♥♦♠♣-]+", text) else '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'


def value_of(spec: Spec, text: str, path: list[str]) -> object:
    text = text.strip()
    if len(path) > MAX_DEPTH:
        raise Malformed("too-deep")
    if spec.shape in ("table", "group") or (spec.refers == "outcome" and text.startswith("{")):
        return _table(spec, text.removeprefix("{").removesuffix("}"), path)
    if spec.shape == "list" and (not spec.usually_one or _names_several(text) or text.startswith("[")):
        return _list(spec, text, path)
    if spec.shape == "name" and _names_several(text):
        raise Malformed("one-name", field=path[-1][:60], value=text[:60])
    return unquote(text)


def _names_several(text: str) -> bool:
    # A comma with a space after it was quoted, though a shell may have taken the quotes off.
    return re.search(r",\S", text) is not None and not WHOLLY_QUOTED.fullmatch(text)


def _list(spec: Spec, text: str, path: list[str]) -> list[object]:
    items = filter(None, split(text.removeprefix("[").removesuffix("]"), ","))
    if not holds_tables(spec):
        return list(map(unquote, items))
    if text and not text.startswith(("[", "{")):  # One table may go without its braces.
        return [_table(item_spec(spec), text, path)]
    return [_braced_table(item_spec(spec), item, path) for item in items]


def _braced_table(spec: Spec, text: str, path: list[str]) -> dict[str, Any]:
    if not (text.startswith("{") and text.endswith("}")):
        raise Malformed("needs-table", field=".".join(path)[:200], value=text[:60])
    return _table(spec, text[1:-1], path)


def _table(spec: Spec, text: str, path: list[str]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for entry in filter(None, split(text, ",")):
        key, *value = split(entry, ":=")
        if len(value) != 1:
            raise Malformed("bad-line", near=entry[:60])
        key = unquote(key)
        store(table, [key], value_of(inside(spec, key), value[0], [*path, key]))
    return table


def store(table: dict[str, Any], path: list[str], value: object) -> None:
    for key in path[:-1]:
        inner: object = table.setdefault(key, {})
        if not isinstance(inner, dict):
            raise Malformed("key-twice", name=key[:200])
        table = cast("dict[str, Any]", inner)
    if path[-1] in table:
        raise Malformed("key-twice", name=path[-1][:200])
    table[path[-1]] = value


def split(text: str, separators: str) -> Iterator[str]:
    """Split at the separators that are outside quotes and brackets."""
    start = at = depth = 0
    while at < len(text):
        if (piece := _PIECE.match(text, at)) is None:
            raise Malformed("bad-line", near=text[at : at + 60])
        if piece[0] in ("[", "{"):
            depth += 1
        elif piece[0] in ("]", "}"):
            depth = max(0, depth - 1)
        elif not depth and len(piece[0]) == 1 and piece[0] in separators:
            yield text[start:at].strip()
            start = piece.end()
        at = piece.end()
    if depth:
        raise Malformed("bad-line", near=text[start : start + 60])
    yield text[start:].strip()


def unquote(text: str) -> str:
    if not WHOLLY_QUOTED.fullmatch(text):
        return text
    if text[0] == '"':
        return re.sub(r'\\(["\\])', r"\1", text[1:-1])
    return text[1:-1].strip(_IN_GUILLEMETS) if text[0] == "«" else text[1:-1]
