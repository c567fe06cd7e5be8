"""Importing logs of what was played elsewhere. The names exported here are public."""

from .errors import ImportFailed
from .importing import Imported, import_log
from .spool import Skipped

__all__ = ["ImportFailed", "Imported", "Skipped", "import_log"]
