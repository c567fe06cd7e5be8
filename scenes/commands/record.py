"""Commands that start a scene, end it and keep its record, without playing the game."""

from typing import Annotated, Any, Self, cast

from pydantic import BeforeValidator, model_validator

from ..dice.inline import inline_rolls
from ..fields.specs import Spec
from ..fields.types import ChallengeId, Flag, Name, Named, Text, Who, Written, as_text
from ..refusals import Malformed
from .base import Command, Shareable
from .characters import Sheet
from .consequences import Abilities, Conditions
from .turns import Reaction


class Note(Shareable):
    """Write something down."""

    do = "note"
    main = ("text",)
    for_players = ("text", "secret", "to", "verbatim")
    text: Text
    verbatim: Flag = False

    @property
    def has_rolls(self) -> bool:
        """True if the text has something in double brackets that is meant to be rolled (K15)."""
        return not self.verbatim and any(inline_rolls(self.text))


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


def _name_or_table(value: object) -> object:
    return cast("object", value) if isinstance(value, dict) else as_text(value)


NameOrGame = Annotated[str | dict[str, Any], BeforeValidator(_name_or_table), Spec("name", "game")]


class Setup(Written):
    """Start a scene."""

    title: Name
    rules: NameOrGame
    """A game's name or the path of its file, or the game itself (G1)."""
    options: Named[Any] | None = None
    cast: Named[Sheet] | None = None
    reactions: Named[Reaction] | None = None
    abilities: Abilities | None = None
    conditions: Conditions | None = None
