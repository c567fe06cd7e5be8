"""The sheets of a scene file's cast, each made whole so that it needs nothing else of that scene."""

from collections.abc import Callable, Generator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, cast

from ...text.messages import Catalogue
from ...text.names import spelling_of
from ..commands import Setup, Sheet
from ..commands.characters import FROM
from ..fields.types import LISTS_OF_CONSEQUENCES, Named, Written, as_integer
from ..games import find_game, setup_with_game
from ..refusals import Malformed, Refused, misspelt
from ..rules.common.abilities import words as ability_words
from ..rules.common.sheets import Fields, merged
from ..rules.common.writing import at_path
from ..rules.engine.rule_set import RuleSet

words = Catalogue("sheet_files")


class Entry(NamedTuple):
    """One of the sheets that a file lists."""

    name: str
    like: str
    """What a `like` must say to get this sheet, even if another has the same name."""
    rating: str | None = None
    """A creature's challenge rating, such as `1/4`."""


def names_a_file(sheet: object) -> bool:
    """True for a written sheet, with English keys, that has a `from`."""
    return isinstance(sheet, Mapping) and cast("Mapping[object, object]", sheet).get(FROM) is not None


@contextmanager
def under(path: str) -> Generator[None]:
    """A refusal inside the block is told with this path in front of its own."""
    try:
        yield
    except Refused as refusal:
        refusal.path = ".".join(filter(None, (path, refusal.path)))
        raise


class _Listed(Written):
    cast: Named[Named[Any]]


class Cast:
    """The cast of a scene file. Only the sheet that is asked for is read, with those that it is `like`."""

    def __init__(
        self, table: Fields, folder: Path | None, from_file: Callable[[str, Fields, RuleSet], Fields]
    ) -> None:
        """`from_file` makes whole a sheet that has a `from` of its own."""
        table, self._game = setup_with_game(table, folder, "step")
        if not table.get("cast"):
            raise Malformed(words("no-sheets"))
        if self._game is None and "rules" in table:
            self._game = find_game(str(table["rules"]), None)
        self._sheets, self._from_file = _Listed.read({"cast": table["cast"]}, "cast").cast, from_file
        shared = {key: table.get(key) for key in ("abilities", "conditions")}
        self._setup = Setup.read({"title": "-", "rules": "-", **shared}, Malformed.words("a-scene-file"))

    def entries(self) -> list[Entry]:
        return [Entry(name, name) for name in self._sheets]

    def sheet(self, name: str, rules: RuleSet) -> Fields:
        game = self._game or rules
        who = self._spelling(name, list(self._sheets))
        sheet = self._written(who, game)
        library = merged(game.abilities, self._setup.abilities or {})
        known: Fields = {}
        for ability in sheet.pop("knows", ()):
            if (spelling := spelling_of(ability, library)) is None:
                with at_path(f"cast.{who}.knows"):
                    raise Malformed(ability_words("undefined-ability", **misspelt(ability, library)))
            known[spelling] = library[spelling]
        if abilities := sheet.get("abilities", {}) | known:
            declared = self._conditions_to_bring(game, rules)
            sheet["abilities"] = {name: _with_terms(one, declared) for name, one in abilities.items()}
        return sheet

    def _conditions_to_bring(self, game: RuleSet, rules: RuleSet) -> Fields:
        """The conditions that the file declares, and those of its `game` that the other `rules` lack."""
        lacking = {
            name: one for name, one in game.conditions.items() if not spelling_of(name, rules.conditions)
        }
        return merged(lacking, self._setup.conditions or {})

    def _spelling(self, name: str, among: list[str]) -> str:
        """The entry that has a name, or that has a `count` which makes someone of that name."""
        if (spelling := spelling_of(name, among)) is not None:
            return spelling
        stem, _, last = name.rpartition(" ")
        if (spelling := spelling_of(stem, among)) is not None and (number := as_integer(last)) is not None:
            sheet = Sheet.read(self._sheets[spelling] | {FROM: None}, f"cast.{spelling}")
            if 0 <= number - sheet.numbered_from < (sheet.count or 0):
                return spelling
        raise Malformed(words("not-in-file", **misspelt(name, among)))

    def _written(self, who: str, game: RuleSet) -> Fields:
        """A sheet over the one that it is `like`, or else over its game's defaults."""
        written = self._sheets[who]
        if names_a_file(written):
            own = self._from_file(who, written, game)
        else:
            with under(f"cast.{who}"):
                own = Sheet.read(written, who).given()
        own = {key: value for key, value in own.items() if key not in ("count", "numbered_from")}
        if (like := own.pop("like", None)) is None:
            return merged(game.sheet_defaults, own)
        earlier = list(self._sheets)[: list(self._sheets).index(who)]
        with at_path(f"cast.{who}.like"):
            model = self._spelling(like, earlier)
        return merged({key: one for key, one in self._written(model, game).items() if key != "player"}, own)


def _with_terms(written: Fields, declared: Fields) -> Fields:
    """An ability or a consequence in which each declared condition that it gives is written out."""
    if (name := spelling_of(written.get("condition", ""), declared)) is not None:
        written = declared[name] | written
        declared = {other: one for other, one in declared.items() if other != name}  # It may give itself.
    lists = (key for key in LISTS_OF_CONSEQUENCES if key in written)
    return written | {key: [_with_terms(one, declared) for one in written[key]] for key in lists}
