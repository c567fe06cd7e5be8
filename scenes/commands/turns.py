"""Commands for rounds, turns, actions and reactions."""

from typing import Annotated, Self

from pydantic import model_validator

from ..fields.specs import Spec
from ..fields.types import ByCharacter, Count, Flag, Name, Number, Positive, Who
from ..refusals import Malformed
from .base import Command, Faces
from .consequences import Ability
from .rolls import ATTEMPTING, Attempting, FightTactic


class Act(Command, Faces):
    """Spend actions on your turn."""

    do = "act"
    for_players = ("name", "cost", "spend", "target", "bonus_action", "faces", "damage_faces")
    who: Who
    name: Name
    cost: Count = 1
    spend: Positive | None = None
    target: Who | None = None
    bonus_action: Flag = False


class Continue(Command, Attempting):
    """Go on with a long action."""

    do = "continue"
    for_players = ("spend", *ATTEMPTING)
    who: Who
    spend: Positive | None = None


class React(Command, Attempting):
    """Answer a hit, an action, a reaction or a trigger."""

    do = "react"
    for_players = ("name", "target", *ATTEMPTING)
    who: Who
    name: Annotated[Name, Spec("name", "reaction")]
    target: Who | None = None


class Pass(Command, Faces):
    """Take a hit without reacting to it."""

    do = "pass"
    for_players = ("faces", "damage_faces")

    who: Who | None = None
    timed_out: Flag = False


class Trigger(Command, Faces):
    """Make something happen that characters may react to."""

    do = "trigger"
    name: Name
    target: Who | None = None


class Effect(Command):
    """Start an effect that lasts for some rounds."""

    do = "effect"
    who: Who
    name: Name
    target: Who | None = None
    actions: Number = 0
    rounds: Positive = 1


class EndTurn(Command, Faces):
    """Pass to the next character."""

    do = "end-turn"
    for_players = ("next", "faces", "damage_faces")
    who: Who | None = None
    next: Who | None = None


class Delay(Command, Faces):
    """Put your turn off until after someone else's."""

    do = "delay"
    for_players = ("after", "faces", "damage_faces")
    who: Who
    after: Who


class Reorder(Command):
    """Move a character in the turn order."""

    do = "reorder"
    who: Who
    before: Who | None = None
    after: Who | None = None

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if (self.before is None) == (self.after is None):
            raise Malformed("before-or-after")
        return self


class Fight(Command):
    """Play everyone's plan or attack, turn by turn, until one side is left standing."""

    do = "fight"
    tactics: ByCharacter[FightTactic] | None = None


class EndRounds(Command):
    """Stop taking turns."""

    do = "end-rounds"


class Reaction(Ability):
    """A reaction that is open to everyone. It needs `on` or a `moment`."""


class Declare(Command, Reaction):
    """Add a reaction to the scene."""

    do = "declare"
    main = ("name", "on")
    name: Name
