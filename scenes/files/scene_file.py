"""Reading a scene file: TOML, or the same structure as JSON."""

import io
import json
import re
import tomllib
from pathlib import Path
from typing import Any, NamedTuple, cast

from ...events.store.connection import application_of
from ..commands.setup import Setup
from ..fields.pairs import store
from ..refusals import Malformed, misspelt
from ..rules import RuleSet
from ..rules.engine.translating import step_in_english
from ..rules.installed import setup_in_english

MAX_MEGABYTES = 20
MAX_STEPS = 200_000
_A_FILE = Malformed.words("a-scene-file")

# tomllib needs time and memory that grow with the square of a dotted key's length.
_KEY = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_LONG_KEY = re.compile(rf"(?:^|[{{,\[])[ \t]*+(?:{_KEY}[ \t]*+\.[ \t]*+){{40}}", re.MULTILINE)
# TOML wants quotes around a key such as perícia. Strings and comments are matched only to be passed over.
_ACCENTED_KEY = re.compile(
    r""" "{3}(?:[^"\\]|\\.|"(?!""))*+"{0,5} | '{3}(?:[^']|'(?!''))*+'{0,5} | "(?:[^"\\\n]|\\.)*+"?
       | '[^'\n]*+'? | \#[^\n]*+ | ([\w\u0300-\u036f-]++)([ \t]*+[=.\]])? """,
    re.VERBOSE | re.DOTALL,
)


class SceneFile(NamedTuple):
    setup: Setup
    steps: list[object]
    """The steps, in English. Each is checked when its turn comes, so that a bad one can be skipped."""


def read_scene_file(path: Path) -> SceneFile:
    document = _parse(_text(path), "JSON" if path.suffix.lower() == ".json" else "TOML")
    if not isinstance(document, dict):
        raise Malformed("file-needs-table")
    table, rules = setup_in_english(cast("dict[str, object]", document), "step")
    known = (*Setup.model_fields, "step")
    for key in table:
        if key not in known:
            raise Malformed("unknown-key", where=_A_FILE, **misspelt(key, known, "field"))
    written = table.pop("step", None)
    lone = [] if written is None else [written]
    steps = cast("list[object]", written) if isinstance(written, list) else lone
    if len(steps) > MAX_STEPS:
        raise Malformed("too-many", field="step", limit=MAX_STEPS)
    return SceneFile(Setup.read({"title": path.stem, **table}, _A_FILE), [_step(one, rules) for one in steps])


def _step(written: object, rules: RuleSet | None) -> object:
    try:
        return step_in_english(written, rules)
    except Malformed:  # It is refused again when its turn comes, with its place in the file.
        return written


def _text(path: Path) -> str:
    limit = MAX_MEGABYTES * 2**20
    try:
        if application_of(path) is not None:  # A look at a campaign's bytes would drop its locks.
            raise Malformed("not-a-scene-file")
        with path.open("rb") as file:
            data = file.read(limit + 1)
        if data.startswith(b"SQLite format 3"):
            raise Malformed("not-a-scene-file")
        if len(data) > limit:
            raise Malformed("file-too-big", limit=MAX_MEGABYTES)
        return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read()
    except OSError as error:
        raise Malformed("unreadable-file", cause=error.strerror) from None
    except UnicodeDecodeError as error:
        raise Malformed("not-utf-8", line=error.object.count(b"\n", 0, error.start) + 1) from None


def _parse(text: str, language: str) -> object:
    try:
        if language == "JSON":
            return json.loads(text, object_pairs_hook=_without_repeats)
        if _LONG_KEY.search(text):
            raise Malformed("too-deep")
        return tomllib.loads(text if text.isascii() else _ACCENTED_KEY.sub(_quoted_key, text))
    except ValueError as error:
        raise Malformed("bad-syntax", language=language, cause=error) from None
    except RecursionError:
        raise Malformed("too-deep") from None


def _quoted_key(found: re.Match[str]) -> str:
    return f'"{found[1]}"{found[2]}' if found[2] and not found[1].isascii() else found[0]


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        store(table, [key], value)
    return table
