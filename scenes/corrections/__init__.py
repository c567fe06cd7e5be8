"""Deciding stored steps again with the dice that they had: corrections, their previews and what-ifs."""

from .changes import Change, step_changes
from .event_changes import EventChange, changed_events

__all__ = [
    "Change", "EventChange", "changed_events", "step_changes",
]  # fmt: skip
