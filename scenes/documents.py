"""Reading a file that people write, such as a scene or a game: TOML, or the same structure as JSON."""

import io
import json
import re
import tomllib
from pathlib import Path
from typing import Any, Literal, cast

from ..events.store.connection import application_id_of
from ..text.messages import Catalogue
from .fields.pairs import store
from .refusals import Malformed

# tomllib needs time and memory that grow with the square of a dotted key's length.
_KEY = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_LONG_KEY = re.compile(rf"(?:^|[{{,\[])[ \t]*+(?:{_KEY}[ \t]*+\.[ \t]*+){{40}}", re.MULTILINE)
# TOML wants quotes around a key such as perícia. Strings and comments are matched only to be passed over.
ACCENTED_KEY = re.compile(
    r""" "{3}(?:[^"\\]|\\.|"(?!""))*+"{0,5} | '{3}(?:[^']|'(?!''))*+'{0,5} | "(?:[^"\\\n]|\\.)*+"?
       | '[^'\n]*+'? | \#[^\n]*+ | ([\w\u0300-\u036f-]++)([ \t]*+[=.\]])? """,
    re.VERBOSE | re.DOTALL,
)
_INVALID_VALUE = re.compile(r"Invalid value \(at line (\d+), column (\d+)\)")
_SHOWN = 40
_GAME_WORDS = Catalogue("games")


def read_document(path: Path, megabytes: int) -> object:
    """What a file of at most so many megabytes holds. Its suffix says whether it is JSON."""
    return parse_named(_text(path, megabytes), path.name)


def parse_named(text: str, name: str) -> object:
    return parse_document(text, "JSON" if name.lower().endswith(".json") else "TOML")


def read_table(path: Path, megabytes: int) -> dict[str, Any]:
    if not isinstance(document := read_document(path, megabytes), dict):
        raise Malformed("file-needs-table")
    return cast("dict[str, Any]", document)


def _text(path: Path, megabytes: int) -> str:
    limit = megabytes * 2**20
    try:
        if application_id_of(path) is not None:  # A look at a campaign's bytes would drop its locks.
            raise Malformed("not-a-scene-file")
        with path.open("rb") as file:
            data = file.read(limit + 1)
        if data.startswith(b"SQLite format 3"):
            raise Malformed("not-a-scene-file")
        if len(data) > limit:
            raise Malformed("file-too-big", limit=megabytes)
        return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read()
    except OSError as error:
        raise Malformed("unreadable-file", cause=error.strerror) from None
    except UnicodeDecodeError as error:
        raise Malformed("not-utf-8", line=error.object.count(b"\n", 0, error.start) + 1) from None


def parse_document(text: str, language: Literal["TOML", "JSON"]) -> object:
    try:
        if language == "JSON":
            return json.loads(text, object_pairs_hook=_without_repeats)
        if _LONG_KEY.search(text):
            raise Malformed("too-deep")
        return tomllib.loads(text if text.isascii() else ACCENTED_KEY.sub(_quoted_key, text))
    except ValueError as error:
        raise _bad_syntax(text, language, error) from None
    except RecursionError:
        raise Malformed("too-deep") from None


def _bad_syntax(text: str, language: str, error: ValueError) -> Malformed:
    """The refusal of a text. A value that TOML cannot read is marked, as it has mostly lost its quotes."""
    if found := _INVALID_VALUE.fullmatch(str(error)):
        row, at = text.split("\n")[int(found[1]) - 1], int(found[2]) - 1
        if not any(key[2] and not key[1].isascii() for key in ACCENTED_KEY.finditer(row)):
            marked = f"{row[:at][-_SHOWN:]}▸{row[at:][:_SHOWN]}".strip()
            return Malformed(_GAME_WORDS("bad-syntax", language=language, cause=error, marked=marked))
    return Malformed("bad-syntax", language=language, cause=error)


def _quoted_key(found: re.Match[str]) -> str:
    return f'"{found[1]}"{found[2]}' if found[2] and not found[1].isascii() else found[0]


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        store(table, [key], value)
    return table
