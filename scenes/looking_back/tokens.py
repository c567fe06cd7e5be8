"""Indexing steps for search, by the words that people wrote in them, their characters and their kind.

A token is a run of letters and digits, or else begins with `§`. So no text can be taken for a character or a
kind, or for the syntax of a query.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from operator import attrgetter
from typing import Any, cast

from msgspec import Struct

from ...events import Event, Joined, Posted, RolledElsewhere, RollEvent, SceneStarted, StepTaken, Term
from ...text.keywords import loosely, unaccented

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
"""Scripts that leave no gap between words. Each of their letters is a token."""
_WORD = re.compile(rf"[^\W_{_UNSPACED}]+|[{_UNSPACED}]")
_SIGN = re.compile(r"[^\w\s]|_")
_NOT_WRITTEN = frozenset(
    (
        *("do", "kind", "form", "outcome", "overrules", "origin", "keep", "critical", "source", "response"),
        *("cause", "standing", "gifts", "effects", "changed", "unset", "fates", "message"),
        *("seals", "salts", "marks", "commitment", "key", "nonce", "seen", "uid", "receipt"),
    )
)
"""Fields that hold the engine's keywords and hashes, which are the same in every language and story."""
_IMPORTED_AS: dict[type[Event], str] = {Posted: "note", RolledElsewhere: "roll"}


def query_tokens(text: str) -> list[str]:
    """Split a query into tokens. Signs count only alone, so `"door"` finds a door, and `*` a star."""
    pieces = unaccented(text).split()
    return list(dict.fromkeys(token for one in pieces for token in _WORD.findall(one) or _signs(one)))


@lru_cache(maxsize=16384)
def text_tokens(text: str) -> str:
    """The tokens of a text, with spaces between them."""
    return " ".join([*_WORD.findall(bare := unaccented(text)), *_signs(bare)])


def _signs(text: str) -> list[str]:
    return [f"§{ord(sign):x}" for sign in _SIGN.findall(text)]


@lru_cache(maxsize=4096)
def tag(group: str, name: str) -> str:
    """The one token for a `who` or a `kind`."""
    return f"§{group}{loosely(name).encode(errors='replace').hex()}"


def step_tokens(events: Sequence[Event]) -> str:
    """The tokens of a step's events. They are sorted, so that equal readings compare equal."""
    texts: set[str] = set()
    actors: set[object] = set()
    kinds: set[str] = set()
    for event in events:
        if isinstance(event, StepTaken):
            _gather_command(event.command, texts)
            who = event.command.get("who")
            actors.update(cast("list[str]", who) if isinstance(who, list) else [str(who)] if who else ())
            kinds.add(str(event.command.get("do")))
        elif isinstance(event, SceneStarted):
            texts.add(event.title)
            kinds.add("start")
        else:
            _gather(_written_in(type(event))(event), texts)
            if isinstance(event, RollEvent | Posted | Joined) and "start" not in kinds:
                actors.add(event.who)
            if type(event) in _IMPORTED_AS:
                kinds.add(_IMPORTED_AS[type(event)])
    tags = [tag("who", who) for who in actors if isinstance(who, str)] + [tag("kind", do) for do in kinds]
    return " ".join(sorted([*map(text_tokens, texts), *tags]))


def _gather_command(fields: dict[str, Any], texts: set[str]) -> None:
    _gather([value for name, value in fields.items() if name not in _NOT_WRITTEN], texts)
    if isinstance(modifiers := fields.get("set", fields), dict):
        _gather(cast("dict[str, Any]", modifiers).get("modifiers") or (), texts)


def _gather(values: Iterable[Any], texts: set[str]) -> None:
    for value in filter(None, values):
        kind = cast("type[Any]", type(value))
        if kind is str:
            texts.add(value)
        elif kind is tuple or kind is list:
            _gather(value, texts)
        elif kind is Term:
            texts.add(value.name)
        elif kind is dict:
            _gather(value.values(), texts)
        elif kind is not int and isinstance(value, Struct):
            _gather(_written_in(kind)(value), texts)


@cache
def _written_in(struct: type[Struct]) -> Callable[[Any], Iterable[Any]]:
    names = [name for name in struct.__struct_fields__ if name not in _NOT_WRITTEN]
    # Of a single name, attrgetter would give the value and not a tuple.
    return attrgetter(names[0], *names) if names else lambda _: ()
