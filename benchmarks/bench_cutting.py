"""Cutting a step out of a long scene, and writing all of it as a file, beside its replay."""

import time
import tomllib
from collections.abc import Iterator
from functools import partial

from harness import Row, race
from scenelog.scenes import Campaign
from scenelog.scenes.files import cut_step, scene_source
from workload import played

_STEPS = 5000
_CUTS = {
    "test": "a test",
    "react": "a reaction",
    "end-turn": "the end of a turn",
    "void": "a void",
}


def rows() -> Iterator[Row]:
    scene = played(Campaign(), _STEPS)
    latest = {step.command["do"]: step.number for step in scene.steps()}
    for do, what in _CUTS.items():
        cut = partial(cut_step, scene, latest[do])
        ours, replay = race(cut, scene.replay, rounds=3, clock=time.process_time)
        size = len(tomllib.loads(cut())["step"])
        work = f"cut {what} from {_STEPS:,} steps, leaving {size}"
        yield Row(work, f"{ours:.2f} s", f"a replay, {replay:.3f} s", ours / replay, at_most=20)
    [ours] = race(partial(scene_source, scene), rounds=1, clock=time.process_time)
    yield Row(f"write {_STEPS:,} steps as a scene file, and check it", f"{ours:.1f} s")
