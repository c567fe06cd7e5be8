"""Playing a scene file from its first step to its last."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

from ..campaign import Campaign
from ..refusals import Malformed, Refused
from ..scene import Scene
from ..storage.supplies import supplying
from .scene_file import FileStep, SceneFile, planned


def bundled_scenes() -> dict[str, Path]:
    """The example scene files that ship with scenelog, by name."""
    return {file.stem: file for file in sorted(Path(__file__).parents[1].joinpath("bundled").glob("*.toml"))}


class SkippedStep(NamedTuple):
    place: int
    """The step's place in its file, from 1."""
    refusal: Refused


Fate = Literal["taken", "refused", "not-due"]
"""What became of a file's step."""


class Run(NamedTuple):
    scene: Scene
    skipped: list[SkippedStep]


def run_file(
    file: SceneFile,
    *,
    seed: str | int | None = None,
    keep_going: bool = False,
    after: Campaign | None = None,
    follows: str | None = None,
    watch: Callable[[FileStep, Fate, Scene], object] = lambda _step, _fate, _scene: None,
) -> Run:
    """Play a scene file in memory, stopping at the first bad step unless told to keep going.

    A `carry` takes from the campaign that it comes `after`, and by default from the scene it `follows`.
    `watch` is called after each step that had its turn.
    """
    campaign = Campaign(reads_files=False) if after is None else after.draft(follows=follows)
    with supplying(file.supplies):
        scene = campaign.start(**dict(file.setup), seed=seed)
    steps = planned(file.steps, scene.rule_set)
    malformed = [SkippedStep(place, one) for place, one, *_ in steps if isinstance(one, Malformed)]
    if malformed and not keep_going:  # Before any die is drawn.
        return Run(scene, malformed[:1])
    skipped: list[SkippedStep] = []
    for step in steps:
        if step.when and not step.is_due(scene.state):
            watch(step, "not-due", scene)
            continue
        try:
            if isinstance(step.command, Refused):
                raise step.command
            with supplying(step.supplies):
                scene.do(step.command)
        except Refused as refusal:
            skipped.append(SkippedStep(step.place, refusal.with_traceback(None)))
            watch(step, "refused", scene)
            if not keep_going:
                break
        else:
            watch(step, "taken", scene)
    return Run(scene, skipped)
