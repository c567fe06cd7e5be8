"""Deciding stored steps again with the dice that they had: corrections, their previews and what-ifs."""

from .changes import Change, step_changes

__all__ = ["Change", "step_changes"]
