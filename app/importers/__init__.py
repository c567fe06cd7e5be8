"""Importing logs of what was played elsewhere. The names exported here are public."""

from .buffer import Skipped
from .common import ImportFailed
from .importing import Imported, import_log

__all__ = ["ImportFailed", "Imported", "Skipped", "import_log"]
