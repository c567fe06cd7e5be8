"""Simulated fights, beside plain Python loops, beside loops of `Scene.do`, and beside older code.

For the last, set `SCENELOG_BEFORE_LANES` to the Python of an environment that has commit 133ce0f. Each side
then runs this file in a process of its own, so nothing at its top level may need a newer scenelog.
"""

import os
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from math import sqrt
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import plain_loops
from plain_loops import PLAIN_CAST, Totals

from harness import Row, race
from scenelog.projections import State
from scenelog.scenes import Campaign
from scenelog.scenes.commands.record import Setup
from scenelog.scenes.files.runner import run_file
from scenelog.scenes.files.scene_file import SceneFile
from scenelog.scenes.simulation import Simulation

Loop = Callable[[int, int], Totals]

RUNS, LOOP_RUNS = 250_000, 50_000
"""For each core. A loop's pace is even, but the simulator's time includes all that precedes its first run."""
CORES = os.cpu_count() or 1

SHEETS = {
    name: {
        "side": ("players", "foes")[side],
        "attributes": {"Might": bonus},
        "resources": {"PV": health},
        "defence": defence,
        "attacks": {"Hit": {"attribute": "Might", "damage": f"{dice}d{sides}+{plus}"}},
    }
    for name, side, health, defence, bonus, dice, sides, plus in PLAIN_CAST
}
STEPS: list[Any] = [
    {"do": "open", "id": "order", "kind": "initiative", "attribute": "Might", "actions": 1},
    {"do": "finish", "challenge": "order"},
    {"do": "fight"},
]


def encounter(rules: str) -> SceneFile:
    return SceneFile(Setup.read({"title": "Bench", "rules": rules, "cast": SHEETS}, "the fight"), STEPS)


def rows() -> Iterator[Row]:
    for work, scene, loop, target in (
        ("three against three", Path(__file__).with_name("skirmish.toml"), plain_loops.skirmish, 2),
        ("four heroes and a dragon", Path(__file__).with_name("dragon.toml"), plain_loops.dragon, 2),
        ("plain four against four", encounter("d20"), plain_loops.plain, 5),
        ("four against four with cards", encounter("luck-cards"), plain_loops.cards, 2),
    ):
        simulation = Simulation(scene, seed=1)
        check_same_fight(simulation, loop, LOOP_RUNS)
        yield from _beside_loop(work, simulation, loop, target)
        yield _memory(work, simulation)
    yield _beside_older_code()
    yield from _general("own tactics", "d20", Simulation(encounter("d20"), seed=1, tactics=weakest_foe), 100)


def check_same_fight(simulation: Simulation, loop: Loop, runs: int) -> None:
    """Assert that a loop agrees with the simulator, within four standard errors of their difference."""
    forecast, totals = simulation.run(runs, cores=CORES), loop(LOOP_RUNS, 1)
    assert forecast.rounds is not None and not forecast.skipped and not forecast.undecided
    tallies = {"wins": (forecast.sides["players"], totals.wins)}
    tallies |= {f"{who} down": (forecast.down[who], count) for who, count in totals.down.items()}
    spreads = {name: ({1: ours, 0: runs - ours}, theirs) for name, (ours, theirs) in tallies.items()}
    for name, (counts, total) in (spreads | {"rounds": (forecast.rounds.counts, totals.rounds)}).items():
        mean = sum(value * count for value, count in counts.items()) / runs
        variance = sum((value - mean) ** 2 * count for value, count in counts.items()) / runs
        error = sqrt(variance / runs + variance / LOOP_RUNS)
        assert abs(mean - total / LOOP_RUNS) < 4 * error, (
            f"{name}: {mean}, but {total / LOOP_RUNS} in the loop"
        )


def _beside_loop(work: str, simulation: Simulation, loop: Loop, target: float) -> Iterator[Row]:
    ours, theirs = race(lambda: simulation.run(RUNS), lambda: loop(LOOP_RUNS, 1), rounds=3)
    yield _row(f"{work}, one core", RUNS / ours, "plain loop", LOOP_RUNS / theirs, target)
    runs = RUNS * CORES
    ours, theirs = race(lambda: simulation.run(runs, cores=CORES), lambda: _on_all_cores(loop), rounds=1)
    yield _row(
        f"{work}, {CORES} cores",
        runs / ours,
        f"plain loop on {CORES} cores",
        LOOP_RUNS * CORES / theirs,
        None,
    )


def _on_all_cores(loop: Loop) -> int:
    with ProcessPoolExecutor(CORES) as pool:
        return sum(totals.wins for totals in pool.map(loop, [LOOP_RUNS] * CORES, range(CORES)))


def _memory(work: str, simulation: Simulation) -> Row:
    """Only what a simulation allocates counts, arrays included, so Python's own size hides no growth."""
    peaks = []
    for runs in (RUNS, 3 * RUNS):
        tracemalloc.start()
        simulation.run(runs)
        peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
        tracemalloc.stop()
    few, many = peaks
    work = f"{work}, peak memory in {3 * RUNS:,} runs"
    return Row(work, f"{many:.1f} MB", f"in {RUNS:,} runs: {few:.1f} MB", many / few, at_most=1.1)


def _beside_older_code() -> Row:
    work = "plain four against four, one core"
    if (before := os.environ.get("SCENELOG_BEFORE_LANES")) is None:
        return Row(work, "not measured", "set SCENELOG_BEFORE_LANES to an older Python")
    rates = [[_plain_rate_under(python) for python in (sys.executable, before)] for _ in range(3)]
    now, then = map(max, zip(*rates, strict=True))
    return _row(work, now, "before the lanes", then, 0.9)


def _plain_rate_under(python: str) -> float:
    with TemporaryDirectory() as folder:
        return float(subprocess.run([python, __file__], cwd=folder, check=True, capture_output=True).stdout)


def _plain_rate() -> float:
    """Plain fights in a second of processor time."""
    simulation = Simulation(encounter("d20"), seed=1)
    (best,) = race(lambda: simulation.run(RUNS), rounds=3, clock=time.process_time)
    return RUNS / best


def _general(work: str, rules: str, simulation: Simulation, runs: int) -> Iterator[Row]:
    """The loops are seeded too, or their best round would be the one with the shortest fights."""
    file, seeds = encounter(rules), range(runs // 5)
    ours, by_move, by_fight = race(
        lambda: simulation.run(runs),
        lambda: [move_by_move(file, seed) for seed in seeds],
        lambda: [run_file(file, seed=seed) for seed in seeds],
        rounds=3,
    )
    work = f"general path, {work}, one core"
    yield _row(work, runs / ours, "`Scene.do` for each move", len(seeds) / by_move, 5)
    yield _row(work, runs / ours, "`Scene.do` with one `fight`", len(seeds) / by_fight, None)


def _row(work: str, ours: float, peer: str, theirs: float, target: float | None) -> Row:
    return Row(work, f"{ours:,.0f} runs/s", f"{peer}: {theirs:,.0f}", ours / theirs, target)


def weakest_foe(state: State, who: str) -> dict[str, Any]:
    turns, cast = state.turns, state.cast
    if not turns.actions[who]:
        return {"do": "end-turn"}
    side = cast[who].sheet.side
    foes = [one for one in map(cast.get, turns.order) if one.sheet.side != side and not one.down]
    target = min(foes, key=lambda one: one.health.current)
    return {"do": "attack", "who": who, "name": "Hit", "target": target.name}


def move_by_move(file: SceneFile, seed: int) -> None:
    """The loop that a user would write with no simulator, in a campaign in memory."""
    scene = Campaign().start(title="Bench", rules=file.setup.rules, cast=file.setup.cast, seed=seed)
    for step in STEPS[:2]:
        scene.do(step)
    state = scene.state
    while len({one.sheet.side for one in state.present if not one.down}) > 1:
        scene.do(weakest_foe(state, state.turns.current))


if __name__ == "__main__":
    print(_plain_rate())
