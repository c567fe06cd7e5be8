"""Finding rule sets. The built-in games come through the same entry points as anyone else's."""

from collections.abc import Mapping
from copy import copy
from functools import cache, lru_cache
from importlib.metadata import EntryPoint, distributions, entry_points
from typing import Any, NamedTuple

from ...events import SceneStarted
from ..commands.setup import Setup
from ..dice.algorithm import ALGORITHMS
from ..fields.specs import Spec, specs_of
from ..fields.types import keyword
from ..refusals import Malformed, Refused, misspelt
from .engine.rule_set import COMMON_VERSION, RuleSet
from .engine.translating import in_english
from .guard import check_declared

GROUP = "scenelog.rules"


class Installed(NamedTuple):
    name: str
    source: str
    """The package that it comes from, and that package's version."""
    rules: RuleSet | None
    """Its newest version, or None if it is broken."""
    fault: str | None = None


class _Unknown(RuleSet):
    """Stands in for a rule set that is not installed, so that its scenes can still be told."""

    name = ""


_UNKNOWN = _Unknown()


@cache
def _entries() -> dict[str, list[EntryPoint]]:
    """Nothing is imported until a rule set is asked for. A built-in one keeps its name against a stranger."""
    found: dict[str, list[EntryPoint]] = {}
    for entry in sorted(
        entry_points(group=GROUP), key=lambda one: (not one.value.startswith("scenelog."), one.value)
    ):
        found.setdefault(entry.name, []).append(entry)
    return found


@cache
def _built_in() -> dict[str, EntryPoint]:
    own = (entry for one in distributions(name="scenelog") for entry in one.entry_points.select(group=GROUP))
    return {entry.name: entry for entry in own}


def _entry(name: str) -> EntryPoint | None:
    """A built-in game is found without reading every other installed package."""
    return _built_in().get(name) or next(iter(_entries().get(name, ())), None)


@lru_cache(maxsize=1024)
def _versions(name: str) -> dict[int, RuleSet] | str:
    """Each version of a rule set, or else what is wrong with it. One that is not installed has none."""
    if (entry := _entry(name)) is None:
        return {}
    try:
        declared = entry.load()
        if not issubclass(declared, RuleSet):
            raise TypeError(f"{declared.__name__} is no RuleSet")
        check_declared(name, declared)
        return {version: declared(version) for version in sorted(declared.versions)}
    except (Exception, SystemExit) as error:  # Someone else's code can fail in any way.
        return f"{type(error).__name__}: {error}"


def rule_set_names() -> list[str]:
    return sorted(_entries())


def installed_rules() -> list[Installed]:
    """Every entry point, broken ones too."""
    listed: list[Installed] = []
    for name in rule_set_names():
        first, *others = _entries()[name]
        versions = _versions(name)
        listed.append(
            Installed(
                name, _source(first), newest_rules(name), versions if isinstance(versions, str) else None
            )
        )
        taken = str(Refused.words("rules-name-taken", source=_source(first)))
        listed += (Installed(name, _source(other), None, taken) for other in others)
    return listed


def _source(entry: EntryPoint) -> str:
    return entry.value if entry.dist is None else f"{entry.dist.name} {entry.dist.version}"


def _working(name: str) -> dict[int, RuleSet]:
    versions = _versions(name)
    return {} if isinstance(versions, str) else versions


def newest_rules(name: str) -> RuleSet | None:
    return next(reversed(_working(name).values()), None)


def rules_named(written: str) -> RuleSet:
    if (rules := newest_rules(name := keyword(written))) is not None:
        return rules
    if entry := _entry(name):
        raise Malformed("broken-rules", name=name, source=_source(entry), cause=_versions(name))
    raise Malformed("unknown-rules", **misspelt(written, rule_set_names()))


def rules_of(started: SceneStarted) -> RuleSet | None:
    """The rules that a scene was played under, if they are installed."""
    rules = None if started.algorithm is None else _working(started.rules).get(started.rules_version)
    return rules and for_scene(rules, started) if started.common_version <= COMMON_VERSION else None


def for_scene(rules: RuleSet, started: SceneStarted) -> RuleSet:
    """A game, over the version of the common rules that a scene began under."""
    return rules if rules.common_version == started.common_version else _over(rules, started.common_version)


@cache
def _over(rules: RuleSet, common_version: int) -> RuleSet:
    older = copy(rules)
    older.common_version = common_version
    return older


def telling_rules(started: SceneStarted) -> RuleSet:
    """For words and drawings, which any scene must have, even one whose options were tampered with."""
    rules = rules_of(started) or _UNKNOWN
    try:
        rules.options_at(started)
    except Refused:
        return _UNKNOWN
    return rules


def playable_rules(started: SceneStarted) -> RuleSet | None:
    """The scene's rules, if this release has its dice too."""
    return rules_of(started) if started.algorithm in ALGORITHMS else None


def needed_rules(started: SceneStarted, *, to_play: bool = False) -> RuleSet:
    """The scene's rules, or a refusal that says why not. `to_play`, its dice are needed too."""
    if (rules := playable_rules(started) if to_play else rules_of(started)) is None:
        raise unplayable(started)
    return rules


def is_newer(started: SceneStarted) -> bool:
    """Whether its rules are installed, but only in older versions."""
    newest = max(_working(started.rules), default=started.rules_version)
    return started.rules_version > newest or started.common_version > COMMON_VERSION


def unplayable(started: SceneStarted) -> Refused:
    """Why a scene whose rules or dice are missing takes no step."""
    if started.algorithm is None:
        return Refused("imported-scene")
    newer = is_newer(started) or started.algorithm not in ALGORITHMS
    cause = Refused.words("rules-newer" if newer else "rules-missing")
    return Refused("cannot-play-on", rules=started.rules, version=started.rules_version, cause=cause)


def setup_in_english(table: Mapping[str, Any], *also: str) -> tuple[dict[str, Any], RuleSet | None]:
    """With the rules that it names, which know their own options and sheets. `also` names further keys."""
    extra = dict.fromkeys(also, Spec("any"))
    table = in_english(table, dict.fromkeys(Setup.model_fields, Spec("any")) | extra, None)
    rules = newest_rules(keyword(named)) if isinstance(named := table.get("rules"), str) else None
    options = {} if rules is None else {"options": Spec("group", model=rules.options)}
    return in_english(table, {**specs_of(Setup), **options}, rules), rules
