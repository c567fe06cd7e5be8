"""What the search index is told of a scene: each step once for every different reading of it.

A reader is matched only against text that they may see, which comes through the one boundary that removes
secrets. A reveal or a correction only ever adds entries.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from ...events import Corrected, Event, Restated, Voided
from ...events.reveals import Reveals
from ...events.store.chain import Head, Record
from ...events.store.seals import unseal
from ...events.store.source import Source
from ...events.store.view import record_seen_by, reveals_in
from ...projections.revisions.step_index import restated_in
from ...text.names import name_key
from ..steps import seals_in
from ..storage.search_index import EVERYONE, GAME_MASTER, Entry, Revised
from .tokens import step_tokens

_REVISING = frozenset((Voided, Corrected))


def entries(
    source: Source, known: Head, end: Head, advance: Callable[[int], None]
) -> Iterator[Entry | Revised]:
    """The index entries of the steps after `known`, through `end`. `advance` gets counts of events read.

    A step has an entry for each different reading of it, made through the one boundary that removes secrets.
    A reveal or a correction only ever adds entries.
    """
    reveals, place = reveals_in(source, end.step), source.place
    if any(step > known.step for step in reveals.latest.values()) and known.position:
        yield from _newly_revealed(source, known.step, reveals)
    with source.newer_only_if_intact():
        for step, group in groupby(source.checked_records(end.step, after=known), itemgetter(0)):
            records = list(group)
            events = _events(records, place)
            if any(map(itemgetter(3), records)):
                yield from _readings(records, reveals, place)
            elif type(events[-1]) in _REVISING:
                yield from (Entry(at, EVERYONE, text) for at, text in _tokens_by_step(step, events).items())
            else:
                yield Entry(step, EVERYONE, step_tokens(events))
            if isinstance(last := events[-1], Voided):
                yield Revised(last.step, step, voids=True)
            elif isinstance(last, Corrected):
                yield from (Revised(number, step, voids=False) for number in restated_in(events))
                yield from (Revised(number, step, voids=True) for number in last.dropped)
            advance(len(records))


def _newly_revealed(source: Source, through: int, reveals: Reveals) -> Iterator[Entry]:
    before, place = reveals_in(source, through), source.place
    for step, group in groupby(source.records(through), itemgetter(0)):
        records = list(group)
        if any(
            reveals.opened(step, seal.who, seal.challenge) != before.opened(step, seal.who, seal.challenge)
            for seal in seals_in(records, place)
        ):
            yield from (one for one in _readings(records, reveals, place) if one.reader != GAME_MASTER)


def _readings(records: Sequence[Record], reveals: Reveals, place: str) -> Iterator[Entry]:
    """A step's entry for everyone, and then one for each reader who sees more of it."""
    step = records[0][0]

    def seen_by(player: str) -> dict[int, str]:
        return _tokens_by_step(step, _events([record_seen_by(player, reveals, one, place) for one in records], place))

    public = seen_by(EVERYONE)
    yield from (Entry(at, EVERYONE, text) for at, text in public.items())
    confided = {name_key(player) for seal in seals_in(records, place) for player in seal.players}
    others = {player: seen_by(player) for player in confided}
    others[GAME_MASTER] = _tokens_by_step(step, _events(records, place))
    for reader, reading in others.items():
        yield from (Entry(at, reader, text) for at, text in reading.items() if text != public.get(at))


def _tokens_by_step(step: int, events: Sequence[Event]) -> dict[int, str]:
    """The tokens of a step and of the steps that it restates, by step number."""
    own = [event for event in events if not isinstance(event, Restated)]
    return {at: step_tokens(version) for at, version in (restated_in(events) | {step: own}).items()}


def _events(records: Sequence[Record], place: str) -> list[Event]:
    return [unseal(body, sealed, place=place, step=step) for step, body, _, sealed in records]
