"""Indexing steps for search: by their story, the words that people wrote, their characters and their kind.

A token is a run of letters and digits, or else begins with `§`. So no text can be taken for a character or a
kind, or for the syntax of a query.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any, cast

from msgspec import Struct

from ...events import (
    Corrected,
    Event,
    Joined,
    Posted,
    Restated,
    RolledElsewhere,
    RollEvent,
    SceneStarted,
    StepTaken,
    Term,
    Used,
    Voided,
)
from ...events.reveals import Reveals
from ...events.store.seals import unseal
from ...events.store.source import Head, Record, Source
from ...events.store.view import record_seen_by, reveals_in
from ...projections.revisions.step_index import restated_in, without_key
from ...text.names import loose_key, name_key, unaccented
from ..rules import RuleSet
from ..steps import Step, make_step, seals_in
from ..storage.search_index import EVERYONE, GAME_MASTER, IndexEntry, Revised

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
"""Scripts that leave no gap between words. Each of their letters is a token."""
_WORD = re.compile(rf"[^\W_{_UNSPACED}]+|[{_UNSPACED}]")
_SIGN = re.compile(r"[^\w\s]|_")
_NOT_WRITTEN = frozenset(
    (
        *("do", "kind", "form", "outcome", "overrules", "origin", "keep", "critical", "source", "response"),
        *("cause", "standing", "gifts", "effects", "changed", "unset", "fates", "message"),
        *("agenda", "command", "site", "purpose", "awaits", "when", "until", "moment", "auto", "rolls"),
        *("attackers", "ranged_attackers", "against", "allowance", "ties"),
        *("seals", "salts", "marks", "commitment", "key", "nonce", "seen", "uid", "receipt"),
    )
)
"""Fields that hold the engine's keywords and hashes, which are the same in every language and story."""
_IMPORTED_AS: dict[type[Event], str] = {Posted: "note", RolledElsewhere: "roll"}

_REVISING = frozenset((Voided, Corrected))

Story = Callable[[Step, SceneStarted], str]
"""Tells a step from its own events alone, in the reader's language."""
_Tokeniser = Callable[[Sequence[Event]], str]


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
    return f"§{group}{loose_key(name).encode(errors='replace').hex()}"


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
            if isinstance(event, RollEvent | Posted | Joined | Used) and "start" not in kinds:
                actors.add(event.who)
            if type(event) in _IMPORTED_AS:
                kinds.add(_IMPORTED_AS[type(event)])
    tags = [tag("who", who) for who in actors if isinstance(who, str)] + [tag("kind", do) for do in kinds]
    return " ".join(sorted([*map(text_tokens, texts), *tags]))


def tokeniser(started: SceneStarted, story: Story | None) -> _Tokeniser:
    """A function that gives the tokens of a step's events and, with `story`, those of their telling."""
    if story is None:
        return step_tokens

    def tokens(events: Sequence[Event]) -> str:
        step = make_step("", events, "")
        told = "" if step is None else story(step, started)
        return " ".join([step_tokens(events), *_WORD.findall(unaccented(told))])

    return tokens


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


def index_entries(
    source: Source, known: Head, end: Head, tokens: _Tokeniser, advance: Callable[[int], None]
) -> Iterator[IndexEntry | Revised]:
    """The index entries of the steps after `known`, through `end`. `advance` gets counts of events read.

    A step has an entry for each different reading of it, made through the one boundary that removes secrets.
    A reveal or a correction only ever adds entries.
    """
    reveals, place = reveals_in(source, end.step), source.place
    if any(step > known.step for step in reveals.latest.values()) and known.position:
        yield from _newly_revealed(source, known.step, reveals, tokens)
    with source.newer_only_if_intact():
        for step, group in groupby(source.checked_records(end.step, after=known), itemgetter(0)):
            records = list(group)
            events = _events(records, place)
            last = without_key(events)[-1]
            if any(map(itemgetter(3), records)):
                yield from _readings(records, reveals, place, tokens)
            elif type(last) in _REVISING:
                yield from (
                    IndexEntry(at, EVERYONE, text)
                    for at, text in _tokens_by_step(step, events, tokens).items()
                )
            else:
                yield IndexEntry(step, EVERYONE, tokens(events))
            if isinstance(last, Voided):
                yield Revised(last.step, step)
            elif isinstance(last, Corrected):
                yield from (Revised(number, step) for number in (*restated_in(events), *last.dropped))
            advance(len(records))


def with_translations(
    entries: Iterable[IndexEntry | Revised], rules: RuleSet
) -> Iterator[IndexEntry | Revised]:
    """Let a step that has one of a game's names or texts be found by its translations too (G8)."""
    texts = (key.removeprefix("text.") for key in rules.words.keys() if key.startswith("text."))  # noqa: SIM118
    known = [(set(text_tokens(text).split()), " ".join(rules.translations(text).values())) for text in texts]
    for entry in entries:
        if known and isinstance(entry, IndexEntry):
            tokens = set(entry.tokens.split())
            more = (
                text_tokens(translations) for english, translations in known if english and english <= tokens
            )
            yield entry._replace(tokens=" ".join([entry.tokens, *more]))
        else:
            yield entry


def _newly_revealed(
    source: Source, through: int, reveals: Reveals, tokens: _Tokeniser
) -> Iterator[IndexEntry]:
    before, place = reveals_in(source, through), source.place
    for step, group in groupby(source.records(through), itemgetter(0)):
        records = list(group)
        if any(
            reveals.opened(step, seal.who, seal.challenge) != before.opened(step, seal.who, seal.challenge)
            for seal in seals_in(records, place)
        ):
            yield from (
                one for one in _readings(records, reveals, place, tokens) if one.reader != GAME_MASTER
            )


def _readings(
    records: Sequence[Record], reveals: Reveals, place: str, tokens: _Tokeniser
) -> Iterator[IndexEntry]:
    """A step's entry for everyone, and then one for each reader who sees more of it."""
    step = records[0][0]

    def seen_by(player: str) -> dict[int, str]:
        return _tokens_by_step(
            step, _events([record_seen_by(player, reveals, one, place) for one in records], place), tokens
        )

    public = seen_by(EVERYONE)
    yield from (IndexEntry(at, EVERYONE, text) for at, text in public.items())
    confided = {name_key(player) for seal in seals_in(records, place) for player in seal.players}
    others = {player: seen_by(player) for player in confided}
    others[GAME_MASTER] = _tokens_by_step(step, _events(records, place), tokens)
    for reader, reading in others.items():
        yield from (IndexEntry(at, reader, text) for at, text in reading.items() if text != public.get(at))


def _tokens_by_step(step: int, events: Sequence[Event], tokens: _Tokeniser) -> dict[int, str]:
    """The tokens of a step and of the steps that it restates, by step number."""
    own = [event for event in events if not isinstance(event, Restated)]
    return {at: tokens(version) for at, version in (restated_in(events) | {step: own}).items()}


def _events(records: Sequence[Record], place: str) -> list[Event]:
    return [unseal(body, sealed, place=place, step=step) for step, body, _, sealed in records]
