"""Scene files: reading one, and playing it."""

from .runner import SkippedStep, bundled_scenes, run_file
from .scene_file import SceneFile, planned, read_scene_file

__all__ = ["SceneFile", "SkippedStep", "bundled_scenes", "planned", "read_scene_file", "run_file"]
