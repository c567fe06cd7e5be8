"""Keeping a faulty rule set from harming a log."""

from collections import Counter
from collections.abc import Generator, Iterable, Mapping
from contextlib import contextmanager
from typing import Any

from ...events import Event
from ...events.errors import SceneLogError
from ...events.store.codec import decode, encode
from ...text.messages import Catalogue
from ..commands import Command
from ..commands.challenges import YIELDING_TERMS, Terms
from ..fields.types import Written, keyword
from ..refusals import Refused
from .engine.kind import Kind
from .engine.rule_set import RuleSet


def is_third_party(rules: RuleSet) -> bool:
    return not rules.built_in


@contextmanager
def wrap_plugin_errors(rules: RuleSet, *expected: type[Exception]) -> Generator[None]:
    """Turn a crash in a third-party game into a refusal that names it, with the crash as `__cause__`."""
    try:
        yield
    except (SceneLogError, *expected):
        raise
    except Exception as error:
        if not is_third_party(rules):
            raise
        raise Refused("rules-failed", rules=rules.name, cause=f"{type(error).__name__}: {error}") from error


def check_readable(events: Iterable[Event]) -> None:
    """Raise if an event could not be read back. Once stored, it would make its scene unreadable."""
    for event in events:
        decode(encode(event))


def check_declared(name: str, rules: Any) -> None:
    """Raise for a mistake in what a game declares, so that it is named on loading, and not in play."""
    if not rules.name == name == keyword(name):
        raise ValueError(f"the entry point {name!r} and the name {rules.name!r} must be one lower-case-word")
    if not rules.versions:
        raise ValueError("it declares no version")
    if not (_derives(rules.options, Written) and _derives(rules.sheet, Written)):
        raise TypeError("its options and its sheet must be subclasses of Written")
    if any(field.is_required() for field in rules.sheet.model_fields.values()):
        raise ValueError("each field of its sheet needs a default")
    if not all(_derives(command, Command) and hasattr(command, "do") for command in rules.commands):
        raise TypeError("each key of its commands must be a subclass of Command, with a `do`")
    if not all(isinstance(kind, Kind) for kind in rules.kinds):
        raise TypeError("each of its kinds must be an instance of a Kind")
    if not all(isinstance(command.for_players, tuple | None) for command in rules.commands):
        raise TypeError("`for_players` must be a tuple of the fields that a player may give, or None")
    if twice := [name for name, count in Counter(kind.name for kind in rules.kinds).items() if count > 1]:
        raise ValueError(f"it lists two kinds that are both named {twice[0]!r}")
    for kind in rules.kinds:
        if shared := sorted(
            kind.settings_type.model_fields.keys() & Terms.model_fields.keys() - YIELDING_TERMS
        ):
            raise ValueError(f"every challenge has {shared[0]!r}, so {kind.name} cannot declare it")
    if not all(isinstance(one.outcomes, Mapping) for one in (rules, *rules.kinds)):
        raise TypeError("outcomes must map each name to its worth")
    if not isinstance(rules.words, Catalogue):
        raise TypeError("its words must be a Catalogue")


def check_needs(rules: RuleSet) -> None:
    """Raise if a game lists a kind whose needs it does not meet."""
    for kind in rules.kinds:
        if lacking := rules.lacks_for(kind):
            raise ValueError(
                f"its kinds include {kind.name}, which needs what it lacks: {', '.join(lacking)}"
            )


def _derives(declared: object, base: type) -> bool:
    return isinstance(declared, type) and issubclass(declared, base)
