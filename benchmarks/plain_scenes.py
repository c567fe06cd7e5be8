"""Work on scenes that have no abilities. `plain_scenes.py NAME` prints the least processor time of one.

Each function prepares its work and returns it. Nothing here may need a scenelog newer than abilities.
"""

import sys
import time
from collections.abc import Callable
from functools import partial

from bench_simulation import SHEETS, STEPS, encounter, move_by_move, weakest_foe

from harness import processor_seconds
from scenelog.scenes import Campaign
from scenelog.scenes.files.runner import run_file
from scenelog.scenes.simulation import Simulation
from workload import played

Work = Callable[[], object]


def commands() -> Work:
    """500 commands of every sort"""
    return lambda: played(Campaign(), 500)


def attacks() -> Work:
    """5 fights, a command for each move"""
    return lambda: [move_by_move(encounter("d20"), seed) for seed in range(5)]


def fights() -> Work:
    """10 fights, each one `fight`"""
    return lambda: [run_file(encounter("d20"), seed=seed) for seed in range(10)]


def tactics() -> Work:
    """20 runs on the general path, with own tactics"""
    return partial(Simulation(encounter("d20"), seed=1, tactics=weakest_foe).run, 20)


def replay() -> Work:
    """10 replays of 500 commands and a long fight"""
    sturdy = {who: sheet | {"resources": {"PV": 200}} for who, sheet in SHEETS.items()}
    fight = Campaign().start(title="Fight", rules="d20", cast=sturdy, seed=1)
    for step in STEPS:
        fight.do(step)
    return partial(lambda *scenes: [scene.replay() for scene in scenes * 10], played(Campaign(), 500), fight)


def start_up() -> Work:
    """one whole `scenelog do`"""
    with Campaign("game.db") as campaign:
        played(campaign, 10)
    return partial(processor_seconds, "do", "game.db", "test who=Ada nd=12 attribute=Might")


WORK = {work.__name__: work for work in (commands, attacks, fights, tactics, replay, start_up)}


def _seconds(work: Work) -> float:
    """The processor time of some work, which is what it returns if another process did it."""
    start = time.process_time()
    result = work()
    return result if isinstance(result, float) else time.process_time() - start


if __name__ == "__main__":
    chosen = WORK[sys.argv[1]]()
    print(min(_seconds(chosen) for _ in range(5)))
