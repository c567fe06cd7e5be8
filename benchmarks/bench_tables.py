"""Exporting a campaign as SQL tables and as CSV: ten times the steps, by processor time."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import Row, race
from scenelog.app.spreadsheets import rolls_csv
from scenelog.app.tables import write_tables
from scenelog.scenes import Campaign, Recording
from workload import played

_STEPS = 1500


def _csv(scenes: list[Recording]) -> None:
    "".join(rolls_csv(scenes))


def rows() -> Iterator[Row]:
    short, long = (played(Campaign(), steps) for steps in (_STEPS, 10 * _STEPS))
    year, night = Campaign(), played(Campaign(), 150)
    for _ in range(100):
        year.adopt(night)
    with TemporaryDirectory(dir=".", prefix=".bench-") as folder:
        tables = partial(write_tables, path=Path(folder, "tables.db"))
        for work, write, small, large in (
            (f"the tables of {10 * _STEPS:,} steps", tables, [short], [long]),
            ("a player's tables of them", tables, [short.seen_by("ana")], [long.seen_by("ana")]),
            ("the tables of 100 scenes", tables, year.scenes()[:10], year.scenes()),
            (f"the CSV of {10 * _STEPS:,} steps", _csv, [short], [long]),
        ):
            tenth, whole = race(
                partial(write, small), partial(write, large), rounds=3, clock=time.process_time
            )
            yield Row(work, f"{whole:.2f} s", f"a tenth as much, {tenth:.2f} s", whole / tenth, at_most=13)
