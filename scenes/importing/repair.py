"""Repairing a scene in which an earlier import counted dice twice, or left a secret public.

Stored events never change, so the scene is written again from its own steps and the old one is retired. The
file that is being imported only says what is wrong, so nothing that it lacks is lost.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace

from ...events import Event, Joined, Posted, RolledElsewhere, StepTaken
from ...events.errors import Broken
from ...events.store.chain import Record
from ...events.store.log import Log, Stream
from ...events.store.seals import keep_parts, unseal
from ..storage.staging import Staging
from ..storage.streams import start_of
from .comparison import Comparison
from .nights import IMPORTED, ChatMessage, start_night


class _Stored(NamedTuple):
    whole: Event
    public: Event
    """The event without its sealed parts. Its `seals` say whom each part is for."""
    for_readers: Event
    """The event without the parts that are for the game master alone."""


def repair(log: Log, wrong: Mapping[Stream, Mapping[str, Comparison]]) -> list[str]:
    """Replace scenes inside a transaction, given each one's wrong messages by id. Returns the retired names.

    A new scene would be the one that commands mean, so a table that is in play is told to keep its own.
    """
    live = Staging(log).live
    retired = [_rewrite(log, old, messages) for old, messages in wrong.items()]
    stage = Staging(log)
    if live is not None and stage.live != live:
        scene = stage.find(live)
        if stage.is_busy or start_of(scene).rules != IMPORTED:
            stage.put_on_table(scene)
    return retired


def _rewrite(log: Log, old: Stream, wrong: Mapping[str, Comparison]) -> str:
    """Write a scene again under its own name and step numbers, and return the retired one's name."""
    started, retired = start_of(old), Staging(log).retire(old.name)
    night = start_night(log, old.name, started.title, started.at)
    rolls_before = Counter[str]()
    for step, events in _steps(old):
        message, at = _as_message(events, old, step)
        if comparison := wrong.get(message.id):
            first = rolls_before[message.id]
            rolls_before[message.id] += len(message.rolls)
            message = _put_right(message, comparison, first)
        night.add(message, at, [one.whole.player for one in events if isinstance(one.whole, Joined)])
    night.flush()
    return retired


def _steps(stream: Stream) -> Iterator[tuple[int, list[_Stored]]]:
    """Read a scene's steps. The chain is checked, so that a damaged scene does not come out sound."""
    for step, records in groupby(stream.checked_records(), lambda record: record[0]):
        if step:
            yield step, [_opened(record, stream.place) for record in records]


def _opened(record: Record, place: str) -> _Stored:
    step, body, _, sealed = record
    whole = unseal(body, sealed, place=place, step=step)
    if sealed is None:
        return _Stored(whole, whole, whole)
    for_readers = keep_parts(body, sealed, lambda seal: bool(seal.players))
    return _Stored(whole, *(unseal(body, parts, place=place, step=step) for parts in (None, for_readers)))


def _as_message(events: list[_Stored], stream: Stream, step: int) -> tuple[ChatMessage, int]:
    """The message that a step stores, and the step's time."""
    taken, content = events[0].whole, [one for one in events[1:] if not isinstance(one.whole, Joined)]
    said = [one.whole for one in content if isinstance(one.whole, Posted | RolledElsewhere)]
    if not isinstance(taken, StepTaken) or not said or len(said) != len(content):
        raise Broken("senseless", place=stream.place, step=step)
    first = said[0]
    message = ChatMessage(first.message, taken.at, first.who, first.player)
    readers = tuple(dict.fromkeys(name for one in content for seal in one.public.seals for name in seal.players))
    if isinstance(first, Posted):
        message.text, message.full_text = first.text or "", first.full_text or ""
        message.readers = readers if first.secret else None
    elif readers or first.who != getattr(content[0].public, "who", None):
        message.readers = readers
    message.rolls = tuple(
        replace(roll, secret=seen.withheld)
        for roll, _, seen in content
        if isinstance(roll, RolledElsewhere) and isinstance(seen, RolledElsewhere)
    )
    return message, taken.at


def _put_right(stored: ChatMessage, comparison: Comparison, first: int) -> ChatMessage:
    """Repair one step of a wrong message. `first` is the number of rolls in its earlier steps."""
    rolls = (right for at, roll in enumerate(stored.rolls, first) for right in comparison.put_right(at, roll))
    message, today = replace(stored, rolls=tuple(rolls)), comparison.message
    if comparison.tells_a_secret(stored.text):
        message.text, message.full_text = today.text, stored.full_text or stored.text
    if stored.readers is None:
        message.readers = today.readers
    return message
