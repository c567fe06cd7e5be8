"""Checking that a `carry` step holds what its source scene had, and still has after corrections (P10)."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from ...events import Carried, Corrected, Event, Joined, Offstage, Voided, unwrapped
from ...events.errors import LogError
from ...events.store.log import Log, Stream
from ...events.store.seals import unseal
from ...events.store.source import Source
from ...events.store.view import PlayerView
from ...projections import State, fold
from ...projections.revisions.step_index import StepEvents
from ...text.names import name_key
from ..refusals import Refused
from ..rules.common.carrying import copy_in, is_copy
from ..steps import Receipt
from ..storage.carry_sources import CarrySources, corrected_copy, holds
from ..storage.staging import Staging
from .findings import Findings, words


class CarryCheck:
    """Compares each `carry` with its source, as `viewer` may see it. An export has no `sources`."""

    def __init__(self, found: Findings, sources: CarrySources | None, viewer: str | None) -> None:
        self._found, self._sources, self._viewer = found, sources, viewer
        self._compared: dict[int, Source] = {}
        """The source of each step whose copy was found to be true."""

    def check(self, step: int, version: StepEvents, state: State) -> None:
        """Compare a step, as first taken or as a correction restates it, with its source at that time."""
        if not isinstance(carried := version[:2][-1], Carried):
            return
        self._compared.pop(step, None)
        found, sources, recorded = self._found, self._sources, copy_in(version)
        unseen = self._viewer is not None and any(isinstance(event, Offstage) for event in recorded)
        if sources is None or unseen or any(event.seals for event in recorded):
            found.unchecked("carried", scene=carried.scene)
            return
        if not sources.copies_of(carried):
            found.unchecked("carry-source-missing", receipt=carried.receipt)
            return
        known = Receipt.parse(carried.corrected or carried.receipt)
        if (stream := sources.source_of(carried)) is None or not holds(stream, known):
            found.problem("rules", "wrong-carry", receipt=carried.receipt)
            return
        try:
            source = self._readable(stream)
            expected = source and _copy_from(source, known.step, version, state)
        except LogError:  # The audit of that scene says what is wrong with it.
            found.unchecked("carry-source-damaged", scene=stream.name)
            return
        if source is None or expected is None:
            found.unchecked("carried", scene=carried.scene)
        elif is_copy(recorded, expected):
            self._compared[step] = source
        else:
            found.problem("rules", "wrong-carry", receipt=carried.receipt)

    def check_still_true(self, state: State) -> None:
        """At the scene's end: report each copy that a correction of its source has left behind."""
        sources, index = self._sources, state.undo.index
        if sources is None or (sources.asker and Staging(sources.log).is_unseen(sources.asker)):
            return  # A prepared scene takes the party afresh when it goes on the table.
        for step, source in self._compared.items():
            version = index.indexed().latest(step)
            if not index.stands(step) or not isinstance(carried := version[1], Carried):
                continue
            with suppress(LogError):
                since = source.head_before(Receipt.parse(carried.receipt).step + 1).position
                later = (
                    unseal(body, None, place=source.place, step=at)
                    for at, body, *_ in source.records(after=since)
                )
                if not any(isinstance(event, Voided | Corrected) for event in later):
                    continue
                now, held = _copy_from(source, None, version, state), copy_in(version)
                if now is not None and not is_copy(held, now):
                    self._found.step = step
                    differences = list(_differences(held, now)) or words("carry-otherwise")
                    self._found.unchecked("carry-outdated", scene=source.name, what=differences)

    def _readable(self, stream: Stream) -> Source | None:
        if self._viewer is None:
            return stream
        may_open = Staging(Log(stream.database)).may_open(self._viewer, stream)
        return PlayerView(stream, self._viewer) if may_open else None


def _copy_from(source: Source, known: int | None, version: StepEvents, state: State) -> list[Event] | None:
    """What the step would take, given the source through step `known`. None if the reader cannot tell."""
    try:
        copy = corrected_copy(fold(source.events(known), place=source.place), version, state.started)
    except Refused as refusal:
        return None if refusal.code == "carry-withheld" else []
    return None if any(event.seals for event in copy) else copy


def _differences(held: Sequence[Event], now: Sequence[Event]) -> Iterator[object]:
    """Each resource that a character came with, and would now come with another amount of."""
    amounts = {
        (name_key(sheet.who), one.name): one.current
        for sheet in map(unwrapped, now)
        if isinstance(sheet, Joined)
        for one in sheet.resources
    }
    for sheet in (event for event in map(unwrapped, held) if isinstance(event, Joined)):
        for one in sheet.resources:
            if (amount := amounts.get((name_key(sheet.who), one.name), one.current)) != one.current:
                yield words("carry-amount", who=sheet.who, name=one.name, held=one.current, now=amount)
