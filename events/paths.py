"""Naming a field of an event, or a field of one of the tables that it holds, such as `command.nd`."""

from typing import Any

_TABLES = ("event", "command", "standing", "extra", "methods")
"""Only these are entered, so that any other name may have a dot in it."""


def home_of(table: dict[str, Any], path: str) -> tuple[dict[str, Any], str]:
    """The table that holds a field, within an event as JSON gives it, and the field's key there."""
    for name in _TABLES:
        if path.startswith(f"{name}."):
            table, path = table[name], path.removeprefix(f"{name}.")
    return table, path
