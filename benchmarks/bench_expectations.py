"""A scene file with an expectation on every step, beside the same file with none."""

import time
from collections.abc import Iterator
from functools import partial

from harness import Row, race
from scenelog.scenes.commands.record import Setup
from scenelog.scenes.files import SceneFile, check_file

_SETUP = Setup.read({"title": "Night", "rules": "d20", "cast": {"Ana": {"attributes": {"Wits": 2}}}}, "setup")
_TEST = {"do": "test", "who": "Ana", "attribute": "Wits", "nd": 10, "faces": 12}
_EXPECTING = _TEST | {"expect": {"rolls.-1.total": 14}}


def rows() -> Iterator[Row]:
    files = (
        SceneFile(_SETUP, [step] * count)
        for step, count in ((_EXPECTING, 2000), (_TEST, 2000), (_EXPECTING, 200))
    )
    ours, bare, short = race(
        *(partial(check_file, file) for file in files), rounds=3, clock=time.process_time
    )
    work, taken = "2,000 steps, each with an `expect`", f"{ours:.2f} s"
    yield Row(work, taken, f"with none, {bare:.2f} s", ours / bare, at_most=2)
    yield Row(work, taken, f"200 such steps, {short:.3f} s", ours / short, at_most=13)
