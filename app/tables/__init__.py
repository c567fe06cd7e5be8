"""A campaign as rows, for SQLite and for a spreadsheet. The names exported here are public."""

from .database import write_tables

__all__ = ["write_tables"]
