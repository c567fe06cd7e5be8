"""Putting a whole sheet in the place of each `from`, before a step or a setup is checked and stored."""

from collections.abc import Mapping
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Protocol, cast

from ...text.names import name_key
from ..commands import Join, Sheet
from ..commands.characters import FROM
from ..documents import parse_named, read_document
from ..fields.types import tidy_keys
from ..refusals import Malformed, in_file, misspelt
from ..rules.common.sheets import Fields, build_sheet, merged
from ..rules.engine.reading import read_command
from ..rules.engine.rule_set import RuleSet
from ..rules.engine.translating import step_in_english
from .casts import Cast, Entry, names_a_file, under, words

MAX_MEGABYTES = 20
MAX_CHAIN = 20
"""The most files that may take one sheet from one another."""

_OF_THE_JOINING = ("who", "count", "numbered_from")


class _Source(Protocol):
    def entries(self) -> list[Entry]:
        """Every sheet that a file lists, in its order."""
        ...

    def sheet(self, name: str, rules: RuleSet) -> Fields:
        """The sheet that has this name in a file, as `join` takes it in a game."""
        ...


class SheetFiles:
    """The files that `from` may name: those in a `folder`, or the `uploads`, or by default none.

    Each is parsed once for as long as this object is kept.
    """

    def __init__(self, folder: Path | None = None, *, uploads: Mapping[str, str] | None = None) -> None:
        self._folder, self._uploads = folder, uploads or {}
        self._sources: dict[str, _Source] = {}
        self._chain: list[tuple[str, str]] = []
        """The files that are being read, each with the name that it was asked for."""

    def whole_setup(self, setup: Mapping[str, Any], rules: RuleSet | None) -> Fields:
        """A setup in English, whose cast leads to no file any more. `rules` is None for an unknown game."""
        if not isinstance(written := setup.get("cast"), Mapping):
            return dict(setup)
        sheets = dict(cast("Mapping[Any, Any]", written))
        for who, sheet in sheets.items():
            if names_a_file(sheet):  # An unknown game is refused later, and that is the better cause to give.
                sheets[who] = {} if rules is None else self._whole(str(who), sheet, rules, self._folder)
        return {**setup, "cast": sheets}

    def whole_step(self, step: Fields, rules: RuleSet) -> Fields:
        """A written step as it is, unless it is a `join` from a file, which gets the sheet."""
        if isinstance(do := step.get("do"), str) and do != Join.do and do in rules.vocabulary:
            return step
        fields = cast("Fields", step_in_english(step, rules))
        if fields.get("do") != Join.do or not names_a_file(fields):
            return step
        fields = {key: value for key, value in fields.items() if key != "do"}
        who = Join.read(fields | {FROM: None}, Join.do).who
        return {"do": Join.do, **self._whole(who, fields, rules, self._folder)}

    def entries(self, file: str) -> list[Entry]:
        """Every sheet that a file lists. None of them has been checked."""
        with in_file(file[-200:]):
            return self._opened(_file_name(file), self._folder).entries()

    def _whole(self, who: str, written: Mapping[str, Any], rules: RuleSet, folder: Path | None) -> Fields:
        """The file's sheet with the written fields over it. As with `like`, a copy gets no player."""
        fields = tidy_keys(written)
        file, own = _file_name(fields.pop(FROM)), Sheet.read(fields, who).given()
        like = own.pop("like", who)
        read_command(rules, {"do": Join.do, **own, "who": who})
        with in_file(file[-200:]):
            sheet = self._sheet(file, like, rules, folder)
            if "count" in own or name_key(like) != name_key(who):
                sheet.pop("player", None)
            whole = merged(sheet, own)
            if not self._chain:
                _check(like, whole, rules)
        return whole

    def _sheet(self, file: str, name: str, rules: RuleSet, folder: Path | None) -> Fields:
        key = _key_of(file, folder)
        if (key, name_key(name)) in self._chain or len(self._chain) == MAX_CHAIN:
            raise Malformed(words("from-itself", name=name, limit=MAX_CHAIN))
        self._chain.append((key, name_key(name)))
        try:
            return self._opened(file, folder).sheet(name, rules)
        except RecursionError:
            raise Malformed("too-deep") from None
        finally:
            self._chain.pop()

    def _opened(self, file: str, folder: Path | None) -> _Source:
        if (key := _key_of(file, folder)) not in self._sources:
            path = None if folder is None else Path(key)
            self._sources[key] = self._source(self._document(file, path), path and path.parent)
        return self._sources[key]

    def _document(self, file: str, path: Path | None) -> object:
        if path is not None:
            return read_document(path, MAX_MEGABYTES)
        if not self._uploads:
            raise Malformed(words("not-read-here"))
        if file not in self._uploads:
            raise Malformed(words("not-uploaded", **misspelt(file, self._uploads)))
        return parse_named(self._uploads[file].removeprefix("\ufeff"), file)

    def _source(self, document: object, folder: Path | None) -> _Source:
        if isinstance(document, dict) and "hit_points" not in (table := cast("Fields", document)):
            return Cast(table, folder, lambda who, sheet, rules: self._whole(who, sheet, rules, folder))
        from .creatures.bestiary import Bestiary  # Its patterns take a while to compile.

        return Bestiary(cast("object", document))


def _key_of(file: str, folder: Path | None) -> str:
    """A file's whole path, or the name of an upload."""
    return file if folder is None else str((folder / file).resolve())


def _file_name(written: object) -> str:
    name = fspath(cast("PathLike[str]", written)) if isinstance(written, PathLike) else written
    if not isinstance(name, str) or not name.strip() or not name.isprintable() or len(name) > 1000:
        raise Malformed(words("needs-file-name"))
    return name.strip()


def _check(name: str, whole: Fields, rules: RuleSet) -> None:
    """Refuse now, with the file's name, a sheet that `join` would refuse for what it holds."""
    with under(name):
        checked = read_command(rules, {**whole, "do": Join.do, "who": name}).recorded()
        fields = {key: value for key, value in checked.items() if key not in ("do", *_OF_THE_JOINING)}
        if "knows" not in fields:  # Only the scene has what that names.
            build_sheet(rules, name, merged(rules.sheet_defaults, fields))
