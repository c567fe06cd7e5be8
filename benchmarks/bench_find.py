"""Searching a million events, beside a bare FTS5 query: whole runs of the command, by processor time."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import Row, processor_seconds, race
from scenelog.app.narration.looking_back import story_of
from scenelog.scenes import Campaign
from scenelog.scenes.looking_back.finding import find
from workload import SETUP, TEST, played

_EVENTS = 1_000_000
_ROUNDS = 3
_BARE = "SELECT scene, step FROM words JOIN entries ON id = words.rowid WHERE words MATCH ?"


def _a_year_of_play(log: Path) -> int:
    """One night, stored again and again. Gives the number of events."""
    night = played(Campaign(), 4000)
    night.do("note", text="the ferryman's debt")
    each = sum(1 for _ in night.events())
    with Campaign(log) as campaign, campaign.batch():
        for _ in range(nights := -(-_EVENTS // each)):
            campaign.adopt(night)
    return nights * each


def _bare(index: Path, word: str) -> list[object]:
    with closing(sqlite3.connect(index)) as connection:
        return connection.execute(_BARE, (word,)).fetchall()


def rows() -> Iterator[Row]:
    with TemporaryDirectory(dir=".", prefix=".bench-") as folder:
        log, index, small = (Path(folder, name) for name in ("year.db", "year.db.index", "small.db"))
        events = _a_year_of_play(log)
        with Campaign(log) as campaign, Campaign(small) as other:
            began = time.process_time()
            find(campaign.scenes(), "ferryman", story=story_of)
            taken, size = time.process_time() - began, index.stat().st_size / log.stat().st_size
            yield Row(f"index {events:,} events, once", f"{taken:.1f} s; {size:.0%} of the campaign's size")
            other.start(**SETUP)
        for word, flags in (("ferryman", ["--json"]), ("ferryman", ["--as", "ana"]), ("climb", ["--json"])):
            [query] = race(partial(_bare, index, word))
            turns = [
                (processor_seconds("find", log, word, *flags), processor_seconds("list", small))
                for _ in range(_ROUNDS)
            ]
            ours, start_up = map(min, zip(*turns, strict=True))
            yield Row(
                f"`find {word} {' '.join(flags)}`, {len(_bare(index, word)):,} matches",
                f"{ours:.2f} s",
                f"bare FTS5, {query:.4f} s, plus start-up, {start_up:.2f} s",
                ours / (query + start_up),
                at_most=3,
            )
        yield _steps_beside_an_index(Path(folder))


def _steps_beside_an_index(folder: Path) -> Row:
    def play(campaign: Campaign) -> None:
        scene = campaign.scene()
        for _ in range(100):
            scene.do(TEST)

    with Campaign(folder / "searched.db") as searched, Campaign(folder / "plain.db") as plain:
        find([played(searched, 500)], "climb")
        played(plain, 500)
        ours, theirs = race(partial(play, searched), partial(play, plain), rounds=9)
    return Row(
        "a step, with an index",
        f"{ours * 10:.2f} ms",
        f"with none, {theirs * 10:.2f} ms",
        ours / theirs,
        at_most=1.1,
    )
