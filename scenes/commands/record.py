"""Commands that start a scene, end it and keep its record, without playing the game."""

from typing import Any, Self

from pydantic import model_validator

from ..fields.types import ChallengeId, Name, Named, Text, Who, Written
from ..refusals import Malformed
from .base import Command, Shareable
from .characters import Sheet
from .consequences import Abilities, Conditions
from .turns import Reaction


class Note(Shareable):
    """Write something down."""

    do = "note"
    main = ("text",)
    for_players = ("text", "secret", "to")
    text: Text


class Reveal(Command):
    """Open the secrets of a challenge, of a character, or all of them."""

    do = "reveal"
    challenge: ChallengeId | None = None
    who: Who | None = None

    @model_validator(mode="after")
    def _one_subject(self) -> Self:
        if self.challenge is not None and self.who is not None:
            raise Malformed("challenge-or-who")
        return self


class Rekey(Command):
    """Commit to a new dice key, when the old one is lost or may be known."""

    do = "rekey"
    reason: Text


class Close(Command):
    """End the scene."""

    do = "close"


class Reopen(Command):
    """Let a closed scene go on."""

    do = "reopen"
    reason: Text


class Setup(Written):
    """Start a scene."""

    title: Name
    rules: Name
    options: Named[Any] | None = None
    cast: Named[Sheet] | None = None
    reactions: Named[Reaction] | None = None
    abilities: Abilities | None = None
    conditions: Conditions | None = None
