"""Commands that set, change and end challenges."""

from typing import Annotated

from ..fields.specs import Spec
from ..fields.types import (
    AttributeName,
    ByCharacter,
    ChallengeId,
    Count,
    Difficulties,
    Extensible,
    Flag,
    Many,
    Name,
    Number,
    Positive,
    SkillName,
    Stakes,
    Text,
    Who,
)
from .base import Command, Faces
from .consequences import Consequences
from .rolls import Tactic


class Terms(Extensible):
    """The fields that a challenge of any kind has."""

    id: Name
    kind: Annotated[Name, Spec("name", "kind")]
    who: Many[Who] | None = None
    nd: Difficulties | None = None
    hidden: Flag = False
    attribute: AttributeName | None = None
    skill: SkillName | None = None
    technical: Flag = False
    helpers: Count | None = None
    stakes: Stakes | None = None
    each: Consequences | None = None
    then: Consequences | None = None
    cost: Count | None = None
    retry_of: ChallengeId | None = None
    reason: Text | None = None


YIELDING_TERMS = frozenset({"each", "then", "cost"})
"""A kind may declare a setting with one of these names, which then takes the term's place."""


class Open(Command, Terms):
    """Set a challenge. Any field beyond the `Terms` is a setting, which its kind declares and checks."""

    do = "open"
    main = ("id", "kind", "who", "nd", "attribute", "skill", "form")
    # The settings that the `Opened` event has fields for. A kind's other settings arrive as extras.
    ranked: Flag = False
    form: Name | None = None
    successes: Positive | None = None
    failures: Positive | None = None
    reuse: Flag = False
    tolerated: Count | None = None
    interval: Positive | None = None
    deadline: Positive | None = None
    unit: Name | None = None
    actions: Count | None = None
    rounds: Positive | None = None


class Abstain(Command, Faces):
    """Stay out of a collective or joint challenge."""

    do = "abstain"
    main = ("who", "challenge", "reason")
    for_players = ("challenge", "reason", "faces", "damage_faces")
    who: Who
    challenge: ChallengeId
    reason: Text | None = None


class Raise(Command):
    """Change a challenge's ND."""

    do = "raise"
    main = ("challenge", "by", "reason")
    challenge: ChallengeId
    reason: Text
    by: Number = 5
    hidden: Flag = False


class Tick(Command, Faces):
    """Fill segments of a clock, or empty some, with no roll."""

    do = "tick"
    main = ("challenge", "by", "reason")
    challenge: ChallengeId
    by: Number = 1
    reason: Text | None = None


class Abandon(Command):
    """Give up an open challenge."""

    do = "abandon"
    challenge: ChallengeId


class Ruling(Command):
    """Set a challenge's outcome as the game master."""

    do = "ruling"
    challenge: ChallengeId
    outcome: Annotated[Name, Spec("name", "outcome")]
    reason: Text
    winner: Who | None = None


class Finish(Command):
    """Roll for everyone until a challenge ends."""

    do = "finish"
    challenge: ChallengeId
    tests: ByCharacter[Tactic] | None = None
