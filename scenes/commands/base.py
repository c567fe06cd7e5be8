"""The base class of commands, and the fields that several kinds of command share."""

import re
from functools import lru_cache
from typing import Annotated, Any, ClassVar, Self, cast

from msgspec import json
from pydantic import AfterValidator, BeforeValidator, model_validator

from ..dice.amounts import check_amount
from ..dice.formula import parse_formula
from ..fields.specs import Spec
from ..fields.types import (
    Flag,
    Many,
    Number,
    Text,
    Who,
    Written,
    as_integer,
    as_number,
    as_text,
    problem,
    wrong_type,
)
from ..refusals import Malformed


class Command(Written):
    """Something to do in a scene."""

    do: ClassVar[str]
    for_players: ClassVar[tuple[str, ...] | None] = None
    """The fields that a player may give beside `who`. None keeps the command for the game master."""
    main: ClassVar[tuple[str, ...] | None] = None
    """The fields that a typed line's bare words fill, in order. With None, they follow from their types."""
    usual: ClassVar[tuple[str, ...]] = ()
    """The optional fields that take a bare word before any other that it fits, as a required one would."""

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


def _readable(formula: str) -> str:
    parse_formula(formula)
    return formula


Formula = Annotated[Text, AfterValidator(_readable), Spec("formula")]


def _checked_amount(formula: str) -> str:
    try:
        return check_amount(formula)
    except Malformed as refusal:
        if typed := re.fullmatch(r"[-+0-9d ]*[0-9] +([^\W\d_]{3,})", formula):
            raise problem("word-after-formula", name=typed[1]) from None
        raise problem("refused", refusal=refusal) from None  # So that it is told with its path.


def _numeral_as_text(value: object) -> object:
    return value if (number := as_integer(value)) is None else str(number)


DamageFormula = Annotated[
    Text,
    BeforeValidator(_numeral_as_text),
    AfterValidator(_checked_amount),
    Spec("formula", number_or_dice=True),
]
"""A formula that may be a bare number, and may name attributes and skills (N5)."""


def _amount(value: object) -> int | str:
    if isinstance(value, str) and as_integer(value) is None:
        return _checked_amount(as_text(value))
    if as_integer(value) is None:
        raise wrong_type("needs-amount", value)
    return as_number(value)


Amount = Annotated[int | str, BeforeValidator(_amount), Spec("formula", number_or_dice=True)]
"""A number, or a formula that may name attributes and skills (N5)."""


def _number_or_dice(value: object) -> int | str:
    if isinstance(value, str) and re.search(r"d\s?[0-9%f]", value, re.IGNORECASE):
        return _readable(as_text(value))
    return as_number(value)


NumberOrDice = Annotated[int | str, BeforeValidator(_number_or_dice), Spec("number", number_or_dice=True)]


class Faces(Written):
    """Real dice, for the tests and saves of a step and for its consequences (E5)."""

    faces: Many[Number] | None = None
    damage_faces: Many[Number] | None = None


class Shareable(Command):
    """The fields of something that may be secret, and shared with a few."""

    who: Who | None = None
    secret: Flag = False
    to: Many[Who] | None = None

    @model_validator(mode="after")
    def _secret_if_shared(self) -> Self:
        if self.to and not self.secret:
            raise Malformed("to-needs-secret")
        return self
