"""What reading in another language costs: whole runs of the command line, by the processor's time."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from harness import Row, processor_seconds
from scenelog.scenes import Campaign

_STEPS = 3000


def _played(log: Path, steps: int) -> Path:
    with Campaign(log) as campaign, campaign.batch():
        scene = campaign.start(title="Long", rules="d20", cast={"Ana": {"attributes": {"DEX": 3}}}, seed=1)
        for _ in range(steps):
            scene.do("test", who="Ana", attribute="DEX", nd=12)
    return log


def rows() -> Iterator[Row]:
    """One run differs from the next by more than a language does, so each is set against its neighbour."""
    works = (("start and tell one step", 1, 13), (f"replay {_STEPS:,} steps", _STEPS, 5))
    with TemporaryDirectory() as folder:
        for work, steps, rounds in works:
            log = _played(Path(folder, f"{steps}.db"), steps)
            turns = [
                [processor_seconds("--lang", one, "replay", log) for one in ("pt", "en", "fr")]
                for _ in range(rounds)
            ]
            portuguese, english, french = zip(*turns, strict=True)
            for name, times in (("Portuguese", portuguese), ("French", french)):
                ratio = median(ours / plain for ours, plain in zip(times, english, strict=True))
                peer = f"English, {median(english):.2f} s"
                yield Row(f"{work} in {name}", f"{median(times):.2f} s", peer, ratio, at_most=1.1)
