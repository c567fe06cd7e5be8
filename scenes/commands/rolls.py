"""Commands that roll dice or play cards, and those that change a roll which is held open."""

from typing import Annotated, Self

from pydantic import model_validator

from ..fields.specs import Spec
from ..fields.types import (
    AttributeName,
    ByCharacter,
    CardName,
    ChallengeId,
    Difficulty,
    DrawnCard,
    Flag,
    Many,
    Name,
    Named,
    Number,
    Positive,
    Several,
    SkillName,
    Stakes,
    Text,
    Times,
    Who,
    Written,
    one_of,
)
from ..refusals import Malformed
from .base import Command, DamageFormula, Faces, Formula, Shareable
from .consequences import Consequences
from .plans import Aim, Plan

EFFECTS = ("cancel-situation", "situation", "skill", "luck")

_TRAITS = ("attribute", "skill")
_DIE = ("situation", "advantage", "disadvantage", "faces")
_OPTIONS = ("target", "modifiers", "approach", "hold", "secret", "technical", "stakes", "label")


class _Traits(Written):
    attribute: AttributeName | None = None
    skill: SkillName | None = None


class _Modifiers(Written):
    modifiers: Named[Number] | None = None


class _Die(Written):
    situation: Number | None = None
    advantage: Flag = False
    disadvantage: Flag = False


class _RollOptions(Command, _Modifiers):
    who: Who
    approach: Text | None = None
    hold: Flag = False
    secret: Flag = False
    hidden: Flag = False
    technical: Flag = False
    stakes: Stakes | None = None
    label: Name | None = None


class CheckFields(_RollOptions, _Traits, Faces):
    """The fields that `test` and `play` share."""

    challenge: ChallengeId | None = None
    nd: Difficulty | None = None
    target: Who | None = None
    then: Consequences | None = None
    save: Flag = False

    @model_validator(mode="after")
    def _one_aim(self) -> Self:
        if sum(aim is not None for aim in (self.challenge, self.nd, self.target)) > 1:
            raise Malformed("challenge-or-nd", do=self.do)
        for field in ("challenge", "target", "hold") if self.save else ():
            if getattr(self, field):
                raise Malformed("not-with-save", field=field)
        for field in ("hidden", "technical", "stakes", "then"):
            if self.challenge is not None and getattr(self, field):
                raise Malformed("belongs-to-challenge", field=field)
        return self


class Test(_Die, CheckFields):
    """Roll in a challenge, against an ND, or against a target's defence."""

    __test__ = False  # Keeps pytest from collecting it where users import it.
    do = "test"
    for_players = ("challenge", "nd", "save", *_TRAITS, *_DIE, "damage_faces", *_OPTIONS)


class Play(CheckFields):
    """Play cards in a challenge, against an ND, or against a target's defence."""

    do = "play"
    for_players = ("challenge", "nd", "save", "cards", "draws", "faces", "damage_faces", *_TRAITS, *_OPTIONS)
    cards: Many[CardName] | None = None
    draws: Many[DrawnCard] | None = None


class Attack(_Die, _RollOptions, Faces):
    """Make one of a character's attacks, and deal its damage if it hits."""

    do = "attack"
    for_players = ("name", "spend", "damage_faces", "cards", "draws", *_DIE, *_OPTIONS)
    name: Annotated[Name, Spec("name", "attack")]
    target: Who
    spend: Positive | None = None
    cards: Many[CardName] | None = None
    draws: Many[DrawnCard] | None = None


class Manner(_Die, _Modifiers):
    """How a test or a save is rolled."""


class Attempting(Manner, Faces):
    """The fields of a command that may make the test of an ability."""

    cards: Many[CardName] | None = None
    draws: Many[DrawnCard] | None = None


ATTEMPTING = ("modifiers", *_DIE, "damage_faces", "cards", "draws")


class Use(Command, Attempting):
    """Use one of a character's abilities, with all its rolls and consequences."""

    do = "use"
    main = ("who", "name", "target", "cards")
    for_players = ("name", "target", "spend", *ATTEMPTING)

    who: Who | None = None
    name: Annotated[Name, Spec("name", "ability")]
    target: Many[Who] | None = None
    spend: Positive | None = None
    saves: ByCharacter[Manner] | None = None
    aim: Aim | None = None


class Deal(Command):
    """Type in a character's hand from a physical deck."""

    do = "deal"
    for_players = ("draws",)
    who: Who
    draws: Many[DrawnCard]


class Discard(Command):
    """Throw cards away, and draw as many."""

    do = "discard"
    for_players = ("cards", "draws")
    who: Who
    cards: Many[CardName]
    draws: Many[DrawnCard] | None = None


class Help(Command, _Die, _Modifiers, _Traits):
    """Roll to help another character's next roll."""

    do = "help"
    usual = ("challenge",)
    for_players = ("helps", "challenge", "nd", "effects", "modifiers", *_TRAITS, *_DIE)
    who: Who
    helps: Who
    challenge: ChallengeId | None = None
    nd: Difficulty | None = None
    effects: Many[Annotated[str, one_of(*EFFECTS)]] | None = None
    faces: Many[Number] | None = None


class Adjust(Command):
    """Add a modifier to a held roll."""

    do = "adjust"
    who: Who
    amount: Number
    reason: Text


class Reroll(Command):
    """Roll a held roll's dice again."""

    do = "reroll"
    who: Who
    reason: Text
    faces: Many[Number] | None = None


class Boost(Command):
    """Pay for one of the game's ways to better a held roll."""

    do = "boost"
    main = ("who", "name", "reason")
    for_players = ("name", "reason", "faces")
    who: Who
    name: Annotated[Name, Spec("name", "boost")]
    reason: Text
    faces: Many[Number] | None = None


class Settle(Command, Faces):
    """Count a held roll as it stands."""

    do = "settle"
    for_players = ("faces", "damage_faces")
    who: Who


class Damage(Command, Faces):
    """Roll the damage of a test that hit, or of a fall or a trap."""

    do = "damage"
    main = ("who", "dice", "type", "target")
    for_players = ("dice", "faces", "target", "type", "label")
    who: Who | None = None
    dice: DamageFormula | None = None
    target: Several | None = None
    type: Annotated[Name, Spec("name", "damage-type")] | None = None
    label: Name | None = None


class Roll(Shareable):
    """Roll any dice, such as 4d6kh3."""

    do = "roll"
    for_players = ("dice", "faces", "secret", "to", "times", "label")
    main = ("who", "dice", "label")
    dice: Formula
    times: Times = 1
    faces: Many[Number] | None = None
    label: Name | None = None


class Tactic(_Die, _Modifiers, _Traits):
    """How one character rolls during a `finish`."""

    approach: Text | None = None
    secret: Flag = False


class FightTactic(_Die, _Modifiers):
    """How one character fights during a `fight`."""

    attack: Annotated[Name, Spec("name", "attack")] | None = None
    target: Who | None = None
    plan: Plan | None = None
