"""Appending and replaying, beside eventsourcing and a bare loop, on the events of a real scene."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from harness import Row, race
from scenelog.events import Event
from scenelog.scenes import Campaign
from stores import Bare, Recorder, SceneLog, Store, UsualStore
from workload import played

STORES = (SceneLog, Store, Recorder, UsualStore, Bare)
PEERS = (
    "eventsourcing's event store",
    "its recorder alone",
    "its store with UUIDs",
    "bare sqlite3 + msgspec",
)
BATCH = 1000
ROUNDS = 21


def rows() -> Iterator[Row]:
    events = list(played(Campaign(), 15_000).events())
    # Not the system's temporary folder, which may be in memory.
    with TemporaryDirectory(dir=".", prefix=".bench-") as folder:

        def stores(use: str) -> list[Any]:
            return [store(Path(folder, f"{use}-{store.__name__}.db")) for store in STORES]

        times = race(*(partial(_append, store, events[:500], 1) for store in stores("single")), rounds=ROUNDS)
        yield from _rows("one durable append", 500, times, (1.1, 1, None, 0.85))
        times = race(
            *(partial(_append, store, events[:20_000], BATCH) for store in stores("batched")), rounds=ROUNDS
        )
        yield from _rows("batched append", 20_000, times, (1.2, 1, None, 0.85))
        filled = stores("replayed")
        for store in filled:
            _append(store, events, BATCH)
        times = race(*(store.replay for store in filled), rounds=ROUNDS)
        yield from _rows("replay", len(events), times, (3.5, None, None, 0.5))


def _append(store: Any, events: Sequence[Event], size: int) -> None:
    for start in range(0, len(events), size):
        store.append(events[start : start + size])


def _rows(work: str, events: int, times: list[float], targets: Sequence[float | None]) -> Iterator[Row]:
    ours, *theirs = times
    for peer, time, target in zip(PEERS, theirs, targets, strict=True):
        yield Row(
            work, f"{events / ours:,.0f} events/s", f"{peer}: {events / time:,.0f}", time / ours, target
        )
