"""Sheets from a file: the cast of a scene file, or a JSON list of creatures."""

from .listing import ListedSheet, listed_sheets
from .reader import SheetFiles

__all__ = ["ListedSheet", "SheetFiles", "listed_sheets"]
