"""What the benchmarks share: timing rivals in turn, and the rows of the printed table."""

import gc
import os
import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple


class Row(NamedTuple):
    work: str
    ours: str
    peer: str = ""
    ratio: float | None = None
    at_least: float | None = None
    at_most: float | None = None

    @property
    def target(self) -> str:
        if self.ratio is None or (self.at_least is None and self.at_most is None):
            return ""
        if self.at_least is not None:
            return f"≥ {self.at_least:g}: {'met' if self.ratio >= self.at_least else 'MISSED'}"
        return f"≤ {self.at_most:g}: {'met' if self.ratio <= (self.at_most or 0) else 'MISSED'}"


Clock = Callable[[], float]


def seconds(work: Callable[[], object], clock: Clock = time.perf_counter) -> float:
    gc.collect()
    start = clock()
    work()
    return clock() - start


def processor_seconds(*arguments: object) -> float:
    """The processor time of one whole run of the command line."""
    command = [sys.executable, "-m", "scenelog.app.cli", *map(str, arguments)]
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    assert child.returncode == 0
    return usage.ru_utime + usage.ru_stime


def race(*rivals: Callable[[], object], rounds: int = 5, clock: Clock = time.perf_counter) -> list[float]:
    """Each rival's best time. They take turns, so that a busy moment does not fall on one alone."""
    times = [[seconds(rival, clock) for rival in rivals] for _ in range(rounds)]
    return [min(column) for column in zip(*times, strict=True)]
