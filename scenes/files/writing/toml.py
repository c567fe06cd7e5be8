"""A scene file's table as TOML that is easy to read."""

import json
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    from tomlkit.items import Item

_WIDTH = 100


def toml_text(table: Mapping[str, Any], remarks: Iterable[object]) -> str:
    """The text of a scene file, which opens with some remarks as a comment."""
    printable = ("".join(char if char.isprintable() else " " for char in str(one)) for one in remarks)
    wrapped = (
        textwrap.wrap(one, _WIDTH, break_long_words=False, break_on_hyphens=False) for one in printable
    )
    comment = "".join(f"# {line}\n" for lines in wrapped for line in lines)
    return "\n".join([comment, *_sections(table, ())])


def _sections(table: Mapping[str, Any], path: tuple[str, ...], header: str = "") -> Iterator[str]:
    """A table's own lines under its header, and then each table in it that is too long for one line."""
    lines, later = list[str](), list[str]()
    for key, value in table.items():
        if value is None:
            continue
        inner = (*path, _key(key))
        name = ".".join(inner)
        if inner in (("step",), ("step", "carried")):
            later += (section for one in value for section in _sections(one, inner, f"[[{name}]]\n"))
            continue
        line = f"{inner[-1]} = {_item(value).as_string()}"
        is_long = len(line) > _WIDTH
        # The order of a cast or of abilities matters, so no table goes on a line above one before it.
        stands_apart = is_long or later or path in ((), ("cast",)) or key == "expect"
        if isinstance(value, dict) and stands_apart:
            later += _sections(cast("dict[str, Any]", value), inner, f"[{name}]\n")
        elif is_long and isinstance(value, list):
            lines.append(f"{inner[-1]} = [\n{_rows(cast('list[object]', value))}]\n")
        else:
            lines.append(f"{line}\n")
    if lines or not later or header.startswith("[["):
        yield header + "".join(lines)
    yield from later


def _rows(values: list[object]) -> str:
    """The entries of a long list: numbers side by side, and anything else one to a line."""
    rows = [f"{_item(one).as_string()}," for one in values if one is not None]
    if all(isinstance(one, int) for one in values):
        rows = textwrap.wrap(" ".join(rows), _WIDTH, break_on_hyphens=False)
    return "".join(f"    {row}\n" for row in rows)


def _key(key: str) -> str:
    import tomlkit  # Playing a scene file does not pay for it.

    return tomlkit.key(key).as_string() if key.isprintable() else f'"{_escaped(key)}"'


def _escaped(text: str) -> str:
    """A string with only the escapes of TOML 1.0. tomlkit knows later ones, which `tomllib` may refuse."""
    escaped = json.dumps(text, ensure_ascii=False)[1:-1]
    return "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in escaped)


def _item(value: object) -> "Item":
    """A value on one line. TOML has no null, so a field that is None is left to its default."""
    import tomlkit
    from tomlkit.items import String, StringType, Trivia

    if isinstance(value, dict):
        table = tomlkit.inline_table()
        for key, one in cast("dict[str, object]", value).items():
            if one is not None:
                table[key] = _item(one)
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        cast("list[Item]", array).extend(_item(one) for one in cast("list[object]", value) if one is not None)
        return array
    if isinstance(value, str):
        return String(StringType.SLB, value, _escaped(value), Trivia())
    return tomlkit.item(cast("int", value))
