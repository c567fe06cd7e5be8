"""Scene files: reading one, and playing it."""

from .checking import CheckedFile, Unmet, check_file
from .expectations import ABSENT, NULL, DeadEnd, as_written, changed_paths, shown, value_at
from .rewriting import rewritten
from .runner import SkippedStep, bundled_scenes, run_file
from .scene_file import SceneFile, planned, read_scene_file
from .writing import cut_step, scene_source

__all__ = [
    "ABSENT", "NULL", "CheckedFile", "DeadEnd", "SceneFile", "SkippedStep", "Unmet", "as_written",
    "bundled_scenes", "changed_paths", "check_file", "cut_step", "planned", "read_scene_file", "rewritten",
    "run_file", "scene_source", "shown", "value_at",
]  # fmt: skip
