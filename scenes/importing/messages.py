"""Storing another program's messages as scenes, one for each game night."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import chain, groupby, islice
from typing import Literal

from msgspec.structs import replace

from ...events import Event
from ...events.imports import message_label
from ...events.store.log import Log, Stream
from ...events.store.source import Source
from ..campaign import Campaign, log_of
from ..fairness import FaceTally
from ..scene import Recording, source_of
from ..steps import now
from ..storage.streams import scene_name
from .nights import ChatMessage, NightWriter, start_night
from .repair import MessageDiff, repair

NIGHT_GAP = 6 * 60 * 60 * 1000
"""A longer silence than this, in milliseconds, ends a game night."""

OnMistakes = Literal["ignore", "report", "repair"]

_LOOK_AHEAD = 1000
"""The number of a night's first messages that are searched for a known one, before it gets a new scene."""
_OWN_ID = re.compile("scenelog:([0-9a-f]{16}):([0-9]{1,12})-[0-9]+")


@dataclass
class Added(FaceTally):
    """The rolls, steps and scenes that an import added to a campaign."""

    rolls_without_faces: int = 0
    """How many of `rolls` have only a total. Those count only if their source never shows faces."""
    steps: int = 0
    known: int = 0
    """The number of steps that the campaign had already."""
    scenes: list[str] = field(default_factory=list[str])
    """The scenes that were started or extended."""


@dataclass
class Mistakes:
    """The mistakes of an earlier import, in the messages that were read again."""

    doubled: int = 0
    """The number of rolls that only repeat the dice of another."""
    exposed: int = 0
    """The number of messages of which players can read something secret."""
    scenes: list[str] = field(default_factory=list[str])
    retired: list[str] = field(default_factory=list[str])
    """The names under which the old versions of repaired scenes are kept."""


def add_messages(
    campaign: Campaign,
    messages: Iterable[ChatMessage],
    source: str,
    on_mistakes: OnMistakes,
    *,
    count_totals: bool = False,
) -> tuple[Added, Mistakes]:
    """Store what is new in messages that come oldest first, all or nothing.

    `source` titles the scenes. With `count_totals`, a roll with no faces is counted among those added.
    """
    with campaign.batch():
        nights = _NightStore(log_of(campaign), source, on_mistakes, count_totals)
        for _, night in groupby(messages, _night_counter()):
            nights.add(night)
        if nights.wrong:
            nights.mistakes.retired = repair(log_of(campaign), nights.wrong)
    return nights.added, nights.mistakes


def _night_counter() -> Callable[[ChatMessage], int]:
    number = last = 0

    def night_of(message: ChatMessage) -> int:
        nonlocal number, last
        if message.at is not None:
            number, last = number + (message.at - last > NIGHT_GAP), message.at
        return number

    return night_of


def own_id_prefix(recording: Recording) -> str:
    """The start of the id that a scene's rolls get in a sheet, so that they are known if imported again."""
    return f"scenelog:{_hash_prefix(source_of(recording))}:"


def _hash_prefix(source: Source) -> str:
    """The start of the first chain hash. A uid would not do: all scenes from one seed share theirs."""
    return next((link[:16] for _, _, link, _ in source.records(0)), "")


class _NightStore:
    """Stores nights of messages. A night that is partly stored goes on in its scene; others start one."""

    def __init__(self, log: Log, source: str, on_mistakes: OnMistakes, count_totals: bool) -> None:
        self._count_totals = count_totals
        self._log, self._source, self._on_mistakes, self._now = log, source, on_mistakes, now()
        self._streams = {stream.number: stream for stream in log.streams()}
        self._last_steps = {_hash_prefix(stream): stream.head().step for stream in self._streams.values()}
        self._night: NightWriter | None = None
        self.wrong = defaultdict[Stream, dict[str, MessageDiff]](dict)
        """The messages that are to be repaired, by scene and id."""
        self.added, self.mistakes = Added(), Mistakes()

    def add(self, night: Iterator[ChatMessage]) -> None:
        opening = list(islice(night, _LOOK_AHEAD))
        self._switch_to(next((stream for message in opening for stream in self._stored(message)[0]), None))
        for message in chain(opening, night):
            if (new := self._new_part(message)) is None:
                self.added.known += 1
            else:
                self._store(new)
        self._switch_to(None)

    def _new_part(self, message: ChatMessage) -> ChatMessage | None:
        if self._was_played_here(message):
            return None
        stored, retired = self._stored(message)
        if not stored:
            return message
        self._switch_to(next(reversed(stored)))
        if message.formerly and message.readers is None:  # Such an id says what was rolled.
            return None
        diff = MessageDiff(message, list(chain.from_iterable(stored.values())))
        if self._on_mistakes != "ignore":
            for stream, events in stored.items():
                self._note_mistakes(stream, diff if len(stored) == 1 else MessageDiff(message, events))
        new = diff.gained
        if new and retired:  # A sheet that was exported before a repair must not bring its doubles back.
            new = min(new, MessageDiff(message, retired).gained, key=len)
        return replace(message, text="", full_text="", rolls=new) if new else None

    def _note_mistakes(self, stream: Stream, diff: MessageDiff) -> None:
        doubled, exposed = diff.doubled, diff.exposed
        if doubled or exposed:
            self.mistakes.doubled += doubled
            self.mistakes.exposed += exposed
            if stream.name not in self.mistakes.scenes:
                self.mistakes.scenes.append(stream.name)
            if self._on_mistakes == "repair":
                self.wrong[stream][diff.message.id] = diff

    def _store(self, message: ChatMessage) -> None:
        at = self._now if message.at is None else message.at
        self._night = night = self._night or self._start(at, dated=message.at is not None)
        if not night.extended and night.stream.name not in self.added.scenes:
            self.added.scenes.append(night.stream.name)
        self.added.steps += 1
        for roll in night.add(message, at):
            self.added.add(roll)
            if self._count_totals and not roll.faces:
                self.added.rolls += 1
                self.added.secret_rolls += roll.secret
                self.added.rolls_without_faces += 1

    def _was_played_here(self, message: ChatMessage) -> bool:
        found = _OWN_ID.fullmatch(message.id)
        return found is not None and int(found[2]) <= self._last_steps.get(found[1], 0)

    def _stored(self, message: ChatMessage) -> tuple[dict[Stream, list[Event]], list[Event]]:
        """The events that earlier imports stored for a message: by scene, and those in retired scenes.

        A player's copy lacks secrets, so it does not count.
        """
        stored: dict[Stream, list[Event]] = {}
        retired: list[Event] = []
        for known_as in (*message.formerly, message.id) if self._streams else ():
            for number, event in self._log.labelled(message_label(known_as)):
                if (stream := self._streams.get(number)) is None:
                    retired.append(event)
                elif stream.viewer is None:
                    stored.setdefault(stream, []).append(event)
        return stored, retired

    def _switch_to(self, stream: Stream | None) -> None:
        if self._night is not None and self._night.stream is not stream:
            self._night.flush()
            self._night = None
        if self._night is None and stream is not None:
            self._night = NightWriter(stream)

    def _start(self, at: int, *, dated: bool) -> NightWriter:
        day = datetime(1970, 1, 1) + timedelta(milliseconds=at)
        title = f"{self._source}, {day:%Y-%m-%d}" if dated else self._source
        return start_night(self._log, scene_name(title), title, at)
