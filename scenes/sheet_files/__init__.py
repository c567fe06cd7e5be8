"""Sheets from a file: the cast of a scene file, or a JSON list of creatures."""

from .reader import SheetFiles

__all__ = ["SheetFiles"]
