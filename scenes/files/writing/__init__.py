"""Writing scene files from the log: a whole scene, or one step cut out of it."""

from .cutting import cut_step
from .source import scene_source

__all__ = ["cut_step", "scene_source"]
