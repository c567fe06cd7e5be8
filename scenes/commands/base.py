"""The base class of commands, and the fields that several kinds of command share."""

from functools import lru_cache
from typing import Any, ClassVar, Self, cast

from msgspec import json

from ..fields.types import Written


class Command(Written):
    """Something to do in a scene."""

    do: ClassVar[str]
    for_players: ClassVar[tuple[str, ...] | None] = None
    """The fields that a player may give beside `who`. None keeps the command for the game master."""
    main: ClassVar[tuple[str, ...] | None] = None
    """The fields that a typed line's bare words fill, in order. With None, they follow from their types."""

    def recorded(self) -> dict[str, Any]:
        """The command in the form that the log keeps."""
        return {"do": self.do, **self.model_dump(exclude_defaults=True)}

    @classmethod
    def made(cls, **fields: object) -> Self:
        """Build a command for a rule's own use. It is cached, as a fight makes the same few many times."""
        return cast("Self", _made(cls, json.encode(fields)))


@lru_cache(maxsize=4096)
def _made(command: type[Command], fields: bytes) -> Command:
    return command.model_validate(json.decode(fields))
