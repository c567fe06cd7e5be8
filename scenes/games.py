"""Finding the game that someone asks for: by its name, in a file, or as a table (G1 and G2)."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from os import PathLike, fspath
from pathlib import Path
from typing import Any, cast

from msgspec.structs import replace

from ..events import AbilitiesDefined, Ability, Event, SceneStarted
from ..projections.fold import begin
from ..text.names import spelling_of
from .commands import Join, Open
from .commands.record import Setup
from .dice.sources import AllOnes
from .documents import parse_document, read_table
from .fields.specs import Spec, specs_of
from .fields.types import keyword
from .refusals import Malformed, Refused, in_file, misspelt
from .rules.common.sheets import build_sheet, library_for, merged
from .rules.common.writing import Checker, at_path
from .rules.decide import opening_commands, play
from .rules.engine.reading import read_command, settings_of, stored_options
from .rules.engine.rule_set import RuleSet, Table
from .rules.engine.translating import in_english
from .rules.game_files.fields import GameFields
from .rules.game_files.game import built_in_fields, built_in_files
from .rules.game_files.lines import words
from .rules.installed import game_of, newest_rules, rules_named

__all__ = [
    "DROPPABLE",
    "OF_NAMES",
    "Game",
    "GameFields",
    "declared_by",
    "find_game",
    "is_game_file",
    "setup_with_game",
    "uploaded_game",
    "whole_game",
]

MAX_MEGABYTES = 1
MAX_BASES = 10
"""The most files that may be based one on another."""

_UNNAMED = "house-rules"
OF_NAMES = ("skills", "abilities", "conditions", "reactions", "boosts")
DROPPABLE = (*OF_NAMES, "sheet", "initiative", "sustaining", "dying", "help")
"""The keys that a file sets to false so as not to inherit them. In those `OF_NAMES`, an entry can be too."""

Game = str | PathLike[str] | Mapping[str, Any]
"""A game's name, the path of its file, or what such a file holds."""


def is_game_file(written: object) -> bool:
    return isinstance(written, PathLike) or (
        isinstance(written, str) and written.strip().lower().endswith(".toml")
    )


def find_game(written: Game, folder: Path | None) -> RuleSet:
    """The rules that someone asks for. A path is taken from `folder`, and with None no file may be read."""
    game = whole_game(written, folder)
    return rules_named(game) if isinstance(game, str) else game_of(game)


def whole_game(written: Game, folder: Path | None) -> str | dict[str, Any]:
    """A name as it is, or else a game as one checked table, which leads to no file any more."""
    if isinstance(written, Mapping):
        return _whole(written, folder, _UNNAMED, ())
    return _from_file(fspath(written), folder, ()) if is_game_file(written) else cast("str", written)


def uploaded_game(text: str, file_name: str | None = None) -> dict[str, Any]:
    """The whole game that the text of a file describes. No file is read: `file_name` only names the game."""
    table = cast("dict[str, Any]", parse_document(text.removeprefix("\ufeff"), "TOML"))
    return _whole(table, None, Path(file_name or _UNNAMED).stem, ())


def _from_file(written: str, folder: Path | None, within: tuple[Path, ...]) -> dict[str, Any]:
    if folder is None:
        raise Malformed(words("no-files-here", name=written[:200]))
    path = folder / written.strip()
    with in_file(written[:200]):
        table = read_table(path, MAX_MEGABYTES)
        if path.resolve() in within:
            raise Malformed(words("based-on-itself"))
        if len(within) == MAX_BASES:
            raise Malformed(words("too-many-bases", limit=MAX_BASES))
        return _whole(table, path.parent, path.stem, (*within, path.resolve()))


def _whole(
    table: Mapping[str, Any], folder: Path | None, name: str, within: tuple[Path, ...]
) -> dict[str, Any]:
    table, dropped = _without_falses(in_english(table, specs_of(GameFields), None))
    own = GameFields.read(table, words("a-game")).given()
    base = {} if (based_on := own.pop("based_on", None)) is None else _base(based_on, folder, within)
    whole = merged(_inherited(_without(base, dropped), own), {"name": keyword(name), **own})
    _rehearse(game_of(whole))
    return whole


def _without_falses(table: Mapping[str, Any]) -> tuple[dict[str, Any], list[tuple[str, str | None]]]:
    """A file's table less what it sets to false so as not to inherit it, and the keys of those."""
    kept, dropped = dict(table), list[tuple[str, str | None]]()
    for key in filter(table.__contains__, DROPPABLE):
        if table[key] is False:
            dropped.append((key, None))
            del kept[key]
        elif key in OF_NAMES and isinstance(table[key], Mapping):
            entries: Mapping[str, Any] = table[key]
            dropped += ((key, name) for name, one in entries.items() if one is False)
            kept[key] = {name: one for name, one in entries.items() if one is not False}
    return kept, dropped


def _without(base: Mapping[str, Any], dropped: Sequence[tuple[str, str | None]]) -> dict[str, Any]:
    left = dict(base)
    for key, name in dropped:
        if name is None:
            left.pop(key, None)
        elif (spelling := spelling_of(str(name), entries := left.get(key, {}))) is not None:
            left[key] = {other: one for other, one in entries.items() if other != spelling}
        else:
            with at_path(key):
                raise Malformed(words("nothing-to-drop", **misspelt(str(name), entries)))
    return left


def _base(written: str, folder: Path | None, within: tuple[Path, ...]) -> dict[str, Any]:
    if is_game_file(written):
        return _from_file(written, folder, within)
    if (name := keyword(written)) not in built_in_files():
        with at_path("based_on"):
            key = "not-a-base" if newest_rules(name) else "unknown-base"
            raise Malformed(words(key, **misspelt(written, built_in_files())))
    return built_in_fields(name).given()


def _inherited(base: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    """A game as the base of another. Its title stays behind, and so does what fits the other no more."""
    names = [{one["name"] for one in game.get("outcomes", ())} for game in (base, {**base, **own})]
    gone, inherited = {"game", *(f"outcome.{name}" for name in names[0] - names[1])}, dict(base)
    if "words" in base:
        inherited["words"] = {
            language: {key: text for key, text in texts.items() if keyword(key) not in gone}
            for language, texts in base["words"].items()
        }
    if own.get("nd") is False:
        inherited.pop("help", None)
    return inherited


def empty_table(rules: RuleSet, options: Mapping[str, Any] | None = None) -> Table:
    """A scene of a game in which nothing has happened, for asking its rules about the game alone."""
    started = SceneStarted("", 0, rules.name, rules.name, 1, common_version=rules.common_version)
    if options:
        started = replace(started, options=stored_options(rules, options))
    return Table(begin(started), rules, AllOnes())


def _begun(rules: RuleSet) -> tuple[Table, list[Event]]:
    """A scene that has only what its game gives it, and the events that declared that."""
    table = empty_table(rules)
    commands = opening_commands(Setup(title=rules.name, rules=rules.name), rules)
    return table, [event for command in commands for event in play(table, command)]


@lru_cache(maxsize=64)
def declared_by(rules: RuleSet) -> tuple[Ability | Event, ...]:
    """What each scene of a game begins with: its abilities, and the events of its other declarations."""
    if not (rules.conditions or rules.abilities or rules.reactions):
        return ()
    try:
        _, events = _begun(rules)
    except Refused:  # A stored game was never rehearsed here, and one in Python may need its options.
        return ()
    return tuple(
        one
        for event in events
        for one in (event.abilities if isinstance(event, AbilitiesDefined) else [event])
    )


def _rehearse(rules: RuleSet) -> None:
    """Refuse what every scene of a game would be refused for, by beginning one."""
    table, _ = _begun(rules)
    with at_path("sheet"):
        read_command(rules, Join.read({**rules.sheet_defaults, "who": rules.name}, "sheet"))
        build_sheet(rules, "sheet", rules.sheet_defaults, library_for(table.state))
    checker = Checker(rules, has_owner=False)
    if rules.sustaining and rules.sustaining.save:
        checker.ability(Ability("", save=rules.sustaining.save(1)), "sustaining")
    if rules.dying:
        checker.ability(Ability("", save=rules.dying.save), "dying")
    with at_path("initiative"):
        settings_of(rules, Open.read({**rules.initiative, "id": "-", "kind": "initiative"}, "initiative"))


def setup_in_english(table: Mapping[str, Any], *also: str) -> dict[str, Any]:
    """A scene's setup with English keys. `also` lists further keys. No game file is read."""
    table = _keys_in_english(table, also)
    rules = newest_rules(keyword(named)) if isinstance(named := table.get("rules"), str) else None
    return _values_in_english(table, rules)


def setup_with_game(
    table: Mapping[str, Any], folder: Path | None, *also: str
) -> tuple[dict[str, Any], RuleSet | None]:
    """A setup in English whose `rules` lead to no file any more, and those rules unless they are unknown."""
    table, rules = _keys_in_english(table, also), None
    if isinstance(written := table.get("rules"), str | PathLike | Mapping):
        table["rules"] = game = whole_game(cast("Game", written), folder)
        rules = newest_rules(keyword(game)) if isinstance(game, str) else game_of(game)
    return _values_in_english(table, rules), rules


def _keys_in_english(table: Mapping[str, Any], also: Sequence[str]) -> dict[str, Any]:
    return in_english(table, dict.fromkeys((*Setup.model_fields, *also), Spec("any")), None)


def _values_in_english(table: Mapping[str, Any], rules: RuleSet | None) -> dict[str, Any]:
    options = {} if rules is None else {"options": Spec("group", model=rules.all_options)}
    return in_english(table, {**specs_of(Setup), **options}, rules)
