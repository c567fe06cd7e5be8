"""Scene files: reading one, and playing it."""

from .expectations import ABSENT, NULL, DeadEnd, changed_paths, value_at
from .runner import SkippedStep, bundled_scenes, run_file
from .scene_file import SceneFile, planned, read_scene_file

__all__ = [
    "ABSENT", "NULL", "DeadEnd", "SceneFile", "SkippedStep", "bundled_scenes", "changed_paths", "planned",
    "read_scene_file", "run_file", "value_at",
]  # fmt: skip
