"""Importing Fantasy Grounds logs, pasted Roll20 chat and workbooks: how the time grows with their size.

The files are generated from a seed, with 500 rolls to a session. The time is the processor's.
"""

import random
import tempfile
import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from openpyxl import Workbook

from harness import Row, race
from scenelog.app.importers import import_log
from scenelog.scenes import Campaign

SHORT, LONG = 2_000, 20_000
_IN_A_SESSION = 500

Session = tuple[datetime, list[tuple[str, int]]]


def _sessions(count: int) -> Iterator[Session]:
    dice = random.Random(25)
    for week in range(count // _IN_A_SESSION):
        rolls = [(dice.choice(["Ana", "Bo", "Cy"]), dice.randint(1, 20)) for _ in range(_IN_A_SESSION)]
        yield datetime(2024, 3, 1, 19, 30) + timedelta(weeks=week), rolls


def _fantasy_grounds(path: Path, count: int) -> None:
    with path.open("w", encoding="utf-8") as file:
        for start, rolls in _sessions(count):
            file.write(f"<b>Session started at {start:%Y-%m-%d / %H:%M}</b>\n")
            for who, face in rolls:
                file.write(f'<font color="#660066">{who}: [SKILL] Lore</font> [d20+4 = {face + 4}]<br />\n')


def _roll20(path: Path, count: int) -> None:
    with path.open("w", encoding="utf-8") as file:
        for start, rolls in _sessions(count):
            file.write(f"{start:%B %d, %Y %I:%M%p}\n")
            file.writelines(f"{who}:rolling 1d20+4\n(\n{face}\n)+4\n={face + 4}\n" for who, face in rolls)


def _workbook(path: Path, count: int) -> None:
    book = Workbook()
    for start, rolls in _sessions(count):
        sheet = book.create_sheet(f"{start:%Y-%m-%d}")
        sheet.append(["Date", "Character", "Dice", "Faces"])
        for who, face in rolls:
            sheet.append([start, who, "1d20+4", face])
    book.save(path)


def _import(path: Path, count: int) -> None:
    with Campaign() as campaign:
        assert import_log(path, campaign).added.rolls == count


def rows() -> Iterator[Row]:
    writers = {"Fantasy Grounds": _fantasy_grounds, "pasted Roll20 chat": _roll20, "a workbook": _workbook}
    for name, write in writers.items():
        with tempfile.TemporaryDirectory() as folder:
            files = {count: Path(folder, str(count)) for count in (SHORT, LONG)}
            for count, path in files.items():
                write(path, count)
            imports = (partial(_import, path, count) for count, path in files.items())
            short, long = race(*imports, rounds=3, clock=time.process_time)
        work = f"Import {name}, {LONG:,} rolls (linear is 10)"
        yield Row(work, f"{long:.2f} s", f"a tenth as many: {short:.2f} s", long / short, at_most=13)
