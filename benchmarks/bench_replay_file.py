"""What a player's replay file of 10,000 steps costs to write, and how large it is.

`replay --html` takes turns with a plain `replay` of the same view. Each is a whole run of the command line,
and its best processor time counts. The writer words a repeated roll only once, so a second scene has no two
rolls alike. The sizes are compared with those of the files that commit d88c3fe wrote, uncompressed.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from harness import Row, processor_seconds
from workload import write_cliff

STEPS, PLAYERS, ROUNDS = 10_000, 6, 2
SCENES = (("", False, 12.1), (", with no two rolls alike", True, 27.9))
"""Each scene's description, whether its rolls all differ, and the megabytes of its uncompressed file."""


def rows():
    for about, unlike, before in SCENES:
        with TemporaryDirectory() as folder:
            log, file = (
                write_cliff(Path(folder, "game.db"), PLAYERS, STEPS, unlike=unlike),
                Path(folder, "p0.html"),
            )
            replay = ("replay", log, "--as", "p0")
            times = [
                (processor_seconds(*replay, "--html", file), processor_seconds(*replay))
                for _ in range(ROUNDS)
            ]
            size = file.stat().st_size / 1e6
        written, told = map(min, zip(*times, strict=True))
        work = f"a replay file of {STEPS:,} steps{about}"
        yield Row(f"writing {work}", f"{written:.1f} s", f"replay: {told:.1f} s", written / told, at_most=5)
        yield Row(
            f"the size of {work}", f"{size:.1f} MB", f"before: {before} MB", size / before, at_most=0.33
        )
