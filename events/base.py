"""What every event has in common."""

import re
from typing import Any

from msgspec import Struct


class Value(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """An immutable part of the stored format."""


class Seal(Value, frozen=True):
    """A commitment to fields that are left out of an event, and who may see them."""

    hash: str
    players: tuple[str, ...] = ()
    who: str | None = None
    """The character whose `reveal` opens the seal. One who is offstage goes by an alias, such as `#4.1`."""
    challenge: int | None = None
    """The challenge whose `reveal` opens the seal, as the step that opened it, because `void` frees ids."""


def _tag(class_name: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "-", class_name).lower()


class Event(Value, frozen=True, kw_only=True, tag_field="type", tag=_tag):
    """Something that happened in a scene. It is stored under its class name in kebab case."""

    seals: tuple[Seal, ...] = ()
    """The seals that the reader cannot open. The fields behind them have their defaults."""

    def label(self) -> str | None:
        """A word under which the log indexes this event, for finding it without a replay."""
        return None


_TABLES = ("event", "command", "standing", "extra", "methods")
"""The fields that a path such as `command.nd` can lead into. Any other name may have a dot in it."""


def locate_field(table: dict[str, Any], path: str) -> tuple[dict[str, Any], str]:
    """The table that holds a field, within an event as JSON gives it, and the field's key there."""
    for name in _TABLES:
        if path.startswith(f"{name}."):
            table, path = table[name], path.removeprefix(f"{name}.")
    return table, path
