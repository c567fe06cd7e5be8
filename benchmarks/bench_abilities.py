"""What abilities cost: a `use` on six targets beside an attack, and scenes without them beside older code.

For the second, set `SCENELOG_BEFORE` to the Python of an environment that has the older scenelog. Each side
then plays `plain_scenes.py` in a process of its own, and its processor time counts.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from plain_scenes import WORK

from harness import Row, race
from scenelog.scenes import Campaign, Scene

STEPS, ROUNDS = 200, 5
ORCS = [f"Orc {number}" for number in range(1, 7)]
SHEET = {"attributes": {"Might": 3}, "resources": {"PV": 1_000_000}, "defence": 11}
CASTER = SHEET | {
    "attacks": {"Axe": {"attribute": "Might", "damage": "1d8+3"}},
    "abilities": {
        "Blast": {
            "targets": 6,
            "save": {"attribute": "Might", "nd": 14},
            "then": [{"damage": "8d6", "type": "fire", "half": True}],
        }
    },
}
ATTACK = {"do": "attack", "who": "Sibyl", "name": "Axe", "target": ORCS[0]}
USE = {"do": "use", "who": "Sibyl", "name": "Blast", "target": ORCS}


def battle() -> Scene:
    """The scene is in memory, so that the wait for the disk hides nothing."""
    return Campaign().start(title="Blast", rules="d20", cast={"Sibyl": CASTER, "Orc": SHEET | {"count": 6}})


def repeat(scene: Scene, command: dict[str, object]) -> None:
    for _ in range(STEPS):
        scene.do(command)


def rows() -> Iterator[Row]:
    use, attack = (
        best / STEPS * 1000 for best in race(*(partial(repeat, battle(), one) for one in (USE, ATTACK)))
    )
    peer = f"a plain attack: {attack:.2f} ms"
    yield Row("`use` with a save for each of six targets", f"{use:.2f} ms", peer, use / attack, at_most=6)
    if (before := os.environ.get("SCENELOG_BEFORE")) is None:
        yield Row("scenes with no abilities", "not measured", "set SCENELOG_BEFORE to an older Python")
        return
    for name, work in WORK.items():
        times = [[_seconds(python, name) for python in (sys.executable, before)] for _ in range(ROUNDS)]
        now, then = (min(column) * 1000 for column in zip(*times, strict=True))
        yield Row(
            f"no abilities: {work.__doc__}",
            f"{now:.0f} ms",
            f"before: {then:.0f} ms",
            now / then,
            at_most=1.1,
        )


def _seconds(python: str, name: str) -> float:
    with TemporaryDirectory() as folder:
        command = [python, str(Path(__file__).with_name("plain_scenes.py")), name]
        return float(subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout)
