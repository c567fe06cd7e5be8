"""Steps: a command with the events that it caused, and the receipt that pins them."""

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple, Self

from msgspec import Struct

from ..events import Event, SceneStarted, Seal, StepTaken
from ..events.errors import Broken
from ..events.store.seals import unseal
from ..events.store.source import Record, Source
from .refusals import Malformed

RECEIPT_DIGITS = 32


class Receipt(NamedTuple):
    """A step and 128 bits of its chain hash. Whoever keeps one can tell if anything up to it was changed."""

    scene: str
    step: int
    hash: str

    def __str__(self) -> str:
        return f"{self.scene}/{self.step}/{self.hash[:RECEIPT_DIGITS]}"

    @classmethod
    def parse(cls, text: str) -> Self:
        found = re.fullmatch(
            r"([^/]{1,300})/([0-9]{1,12})/([0-9a-f]{32})", text.strip(" \t\r\n`'\".").lower()
        )
        if found is None:
            raise Malformed("bad-receipt", receipt=text[:80])
        return cls(found[1], int(found[2]), found[3])


class Step(Struct, frozen=True):
    """One accepted command. Step 0 is the start of the scene."""

    number: int
    at: int
    """Milliseconds since 1970."""
    command: dict[str, Any]
    events: tuple[Event, ...]
    """The first is `StepTaken`, or `SceneStarted` in step 0."""
    receipt: str
    ran_on: tuple[str, ...] = ()
    """As `Scene.do` returns a correction: the receipts of the steps that it caused in later scenes."""


def now() -> int:
    return time.time_ns() // 1_000_000


def check_step(step: int | None, last: int) -> None:
    """Refuse a step that someone asked for and the scene lacks."""
    if step is not None and not 0 <= step <= last:
        raise Malformed("no-such-step", step=step, last=last)


def make_step(scene: str, events: Sequence[Event], link: str) -> Step | None:
    """None if the events do not begin as a step does."""
    match events[0]:
        case StepTaken(step=number, at=at, command=command) if number and isinstance(command.get("do"), str):
            return Step(number, at, command, tuple(events), str(Receipt(scene, number, link)))
        case SceneStarted(at=at):
            return Step(0, at, {"do": "start"}, tuple(events), str(Receipt(scene, 0, link)))
        case _:
            return None


def read_steps(
    records: Iterable[Record], scene: str, place: str, first: int = 0
) -> Iterator[tuple[Step, list[Record]]]:
    """Group records into steps, which must be numbered from `first` with no gap."""
    for expected, (number, group) in enumerate(groupby(records, itemgetter(0)), first):
        stored = list(group)
        events = [unseal(body, sealed, place=place, step=expected) for _, body, _, sealed in stored]
        step = make_step(scene, events, stored[-1][2])
        openers = sum(isinstance(event, StepTaken | SceneStarted) for event in events)
        if step is None or openers != 1 or not step.number == number == expected:
            raise Broken("out-of-order", place=place, step=expected)
        yield step, stored


def check_whole(source: Source) -> None:
    """Raise unless the chain holds and every step can be read with its secrets. It runs no rules."""
    for step in steps_of(source, source.checked_records()):
        if source.viewer is None and any(event.seals for event in step.events):
            raise Broken("secret-missing", place=source.place, step=step.number)


def steps_of(source: Source, records: Iterable[Record], first: int = 0) -> Iterator[Step]:
    """The steps in some of a source's records."""
    with source.newer_only_if_intact():
        for step, _ in read_steps(records, source.name, source.place, first):
            yield step


def seals_in(records: Iterable[Record], place: str) -> list[Seal]:
    """All of them, whether or not their parts are there to open them."""
    public = (unseal(body, None, place=place, step=step) for step, body, _, sealed in records if sealed)
    return [seal for event in public for seal in event.seals]
