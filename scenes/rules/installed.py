"""Finding a game: among the entry points, among the built-in files, or in the scene that stores it."""

from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.metadata import EntryPoint, distributions, entry_points
from importlib.metadata import version as release_of
from typing import Any, NamedTuple

from msgspec import DecodeError, json

from ...events import SceneStarted
from ..dice.algorithm import ALGORITHMS
from ..fields.types import keyword
from ..refusals import Malformed, Refused, misspelt
from .common.writing import at_path
from .engine.rule_set import COMMON_VERSION, RuleSet
from .game_files.fields import GameFields
from .game_files.game import built_in_fields, built_in_files, card_game, check_kinds, dice_game
from .game_files.lines import words
from .guard import check_declared, check_needs

GROUP = "scenelog.rules"
MAX_GAME_KILOBYTES = 256
"""The most that a whole game may take as JSON."""


class Installed(NamedTuple):
    name: str
    source: str
    """The name and version of the package that the rule set comes from."""
    rules: RuleSet | None
    """The newest version of the rule set, or None if it is broken."""
    fault: str | None = None


class _Unknown(RuleSet):
    """Stands in for a rule set that is not installed, so that its scenes can still be narrated."""

    name = ""


_UNKNOWN = _Unknown()
_UNKNOWN.built_in = True
_at_common_version = lru_cache(maxsize=128)(RuleSet.at_common_version)


def _is_built_in(entry: EntryPoint) -> bool:
    return entry.value.startswith("scenelog.")


@cache
def _entries() -> dict[str, list[EntryPoint]]:
    """The entry points under each name, with a built-in one first. None of them is imported."""
    found: dict[str, list[EntryPoint]] = {}
    for entry in sorted(entry_points(group=GROUP), key=lambda one: (not _is_built_in(one), one.value)):
        found.setdefault(entry.name, []).append(entry)
    return found


@cache
def _built_in() -> dict[str, EntryPoint]:
    own = (entry for one in distributions(name="scenelog") for entry in one.entry_points.select(group=GROUP))
    return {entry.name: entry for entry in own}


def _entry(name: str) -> EntryPoint | None:
    """The entry point that has a name. A built-in one is found without reading every installed package."""
    return _built_in().get(name) or next(iter(_entries().get(name, ())), None)


@lru_cache(maxsize=1024)
def _versions(source: EntryPoint) -> dict[int, RuleSet] | str:
    """Each version of the rule set that a source gives, or else what is wrong with it."""
    try:
        declared = source.load()
        if not issubclass(declared, RuleSet):
            raise TypeError(f"{declared.__name__} is no RuleSet")
        check_declared(source.name, declared)
        if not _is_built_in(source):  # The built-in catalogues are tested, and are read only when needed.
            declared.words.check()
        versions = {version: declared(version) for version in sorted(declared.versions)}
        for rules in versions.values():
            check_needs(rules)
            rules.built_in = _is_built_in(source)
        return versions
    except (Exception, SystemExit) as error:  # Someone else's code can fail in any way.
        return f"{type(error).__name__}: {error}"


def game_of(table: Mapping[str, Any]) -> RuleSet:
    """The game that a whole table describes. The table has been read, and is based on no other."""
    return _game_in(json.encode(table).decode())


@lru_cache(maxsize=64)
def _game_in(source: str) -> RuleSet:
    if len(source) > MAX_GAME_KILOBYTES * 1024:
        raise Malformed(words("game-too-big", limit=MAX_GAME_KILOBYTES))
    fields = GameFields.read(json.decode(source), words("a-game"))
    if fields.based_on is not None:  # A log never leads to a file.
        raise Malformed(words("not-whole"))
    declared = (
        dice_game(fields, source)
        if fields.cards is None
        else card_game(fields, source, _dealer(fields.cards))
    )
    check_kinds(rules := declared())
    rules.built_in = True
    return rules


def _dealer(name: str) -> type[RuleSet]:
    """The built-in game whose cards a file plays with."""
    if name in _built_in() and (rules := newest_rules(name)) is not None and rules.cards:
        return type(rules)
    with at_path("cards"):
        raise Malformed(words("no-such-cards", name=name))


@lru_cache(maxsize=64)
def _stored_game(source: str) -> RuleSet | None:
    """The game that a scene stores, unless this release cannot read it."""
    try:
        return _game_in(source)
    except (Refused, DecodeError, RecursionError):
        return None


@cache
def _built_in_file(name: str) -> RuleSet:
    return game_of(built_in_fields(name).given())


def rule_set_names() -> list[str]:
    return sorted({*_entries(), *built_in_files()})


def installed_rules() -> list[Installed]:
    """Every game that has a name here, broken ones too."""
    listed: list[Installed] = []
    for name in rule_set_names():
        if name not in _entries():
            listed.append(Installed(name, f"scenelog {release_of('scenelog')}", _built_in_file(name)))
            continue
        first, *others = _entries()[name]
        fault = versions if isinstance(versions := _versions(first), str) else None
        listed.append(Installed(name, _source(first), newest_rules(name), fault))
        taken = str(Refused.words("rules-name-taken", source=_source(first)))
        listed += (Installed(name, _source(other), None, taken) for other in others)
    return listed


def _source(entry: EntryPoint) -> str:
    return entry.value if entry.dist is None else f"{entry.dist.name} {entry.dist.version}"


def _working(name: str) -> dict[int, RuleSet]:
    versions = {} if (entry := _entry(name)) is None else _versions(entry)
    return {} if isinstance(versions, str) else versions


def newest_rules(name: str) -> RuleSet | None:
    """The game of a name. A package that has the name of a built-in file comes before that."""
    if _entry(name) is None and name in built_in_files():
        return _built_in_file(name)
    return next(reversed(_working(name).values()), None)


def rules_named(written: str) -> RuleSet:
    if (rules := newest_rules(name := keyword(written))) is not None:
        return rules
    if entry := _entry(name):
        raise Malformed("broken-rules", name=name, source=_source(entry), cause=_versions(entry))
    raise Malformed("unknown-rules", **misspelt(written, rule_set_names()))


def rules_of(started: SceneStarted) -> RuleSet | None:
    """The rules that a scene was played under, if it stores them or they are installed."""
    if started.game is not None:
        rules = _stored_game(started.game)
    else:
        rules = None if started.algorithm is None else _working(started.rules).get(started.rules_version)
    return rules and for_scene(rules, started) if started.common_version <= COMMON_VERSION else None


def for_scene(rules: RuleSet, started: SceneStarted) -> RuleSet:
    """A game, with the version of the common rules that a scene began under."""
    version = started.common_version
    return rules if rules.common_version == version else _at_common_version(rules, version)


def narration_rules(started: SceneStarted) -> RuleSet:
    """The rules to narrate a scene with. A stand-in serves if they are missing, or refuse its options."""
    rules = rules_of(started) or _UNKNOWN
    try:
        rules.options_at(started)
    except Refused:
        return _UNKNOWN
    return rules


def playable_rules(started: SceneStarted) -> RuleSet | None:
    """The scene's rules, if this release has its dice too."""
    return rules_of(started) if started.algorithm in ALGORITHMS else None


def require_rules(started: SceneStarted, *, to_play: bool = False) -> RuleSet:
    """The scene's rules, or a refusal that says why not. With `to_play`, its dice are needed too."""
    if (rules := playable_rules(started) if to_play else rules_of(started)) is None:
        raise unplayable_refusal(started)
    return rules


def is_newer(started: SceneStarted) -> bool:
    """True if a scene's rules are installed only in older versions, or it stores some that cannot be read."""
    if started.game is not None:
        return started.common_version > COMMON_VERSION or _stored_game(started.game) is None
    newest = max(_working(started.rules), default=started.rules_version)
    return started.rules_version > newest or started.common_version > COMMON_VERSION


def unplayable_refusal(started: SceneStarted) -> Refused:
    """The refusal of a step in a scene whose rules or dice are missing."""
    if started.algorithm is None:
        return Refused("imported-scene")
    newer = is_newer(started) or started.algorithm not in ALGORITHMS
    cause = Refused.words("rules-newer" if newer else "rules-missing")
    return Refused("cannot-play-on", rules=started.rules, version=started.rules_version, cause=cause)
