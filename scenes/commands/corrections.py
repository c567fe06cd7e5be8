"""Commands that take a step back, correct one, or ask for a correction (K8 and K14)."""

from collections.abc import Mapping
from typing import Annotated, Any, Self, cast

from pydantic import AfterValidator, model_validator

from ...text.messages import Catalogue
from ..fields.specs import Spec
from ..fields.types import (
    MAX_NUMBER,
    Count,
    Flag,
    Many,
    Name,
    Named,
    Number,
    Text,
    Who,
    Written,
    as_integer,
    field_name,
    tidy_keys,
)
from ..refusals import Malformed
from .base import Command
from .consequences import MAX_NESTING

words = Catalogue("corrections")

_DEEPEST = 6 + 2 * MAX_NESTING

StepNumber = Annotated[Count, Spec("number", "step")]


def _storable(value: object, depth: int = 0) -> object:
    """Check that the log can store a value. Only the corrected step can check it any further."""
    if depth > _DEEPEST:
        raise Malformed("too-deep")
    if isinstance(value, Written):
        return value.model_dump(exclude_defaults=True)
    if isinstance(value, Mapping):
        table = cast("Mapping[object, object]", value)
        return {str(key): _storable(inner, depth + 1) for key, inner in table.items()}
    if isinstance(value, list | tuple):
        return [_storable(inner, depth + 1) for inner in cast("list[object]", value)]
    if value is None or isinstance(value, str | bool):
        return value
    if (number := as_integer(value)) is None or abs(number) > MAX_NUMBER:
        raise Malformed(words("unfit-value", limit=MAX_NUMBER))
    return number


def _path(text: str) -> str:
    field, dot, key = text.partition(".")
    return field_name(field) + dot + key


Fields = Annotated[
    Named[Any],
    AfterValidator(lambda table: _storable(tidy_keys(table))),
    Spec("table", "field", inner=Spec("any")),
]
FieldPath = Annotated[Name, AfterValidator(_path), Spec("name", "field")]
"""A field, or one entry of it, such as `modifiers.fog`."""


class CorrectionFields(Command):
    """The fields that say what an earlier step's command should have been."""

    step: StepNumber
    reason: Text
    set: Fields | None = None
    unset: Many[FieldPath] | None = None

    @model_validator(mode="after")
    def _each_field_once(self) -> Self:
        names = [*(self.set or ()), *(self.unset or ())]
        if "do" in names:
            raise Malformed(words("same-command"))
        # A table that is unset and set again is replaced whole, where `set` alone would merge into it.
        plain = {name for name, value in (self.set or {}).items() if not isinstance(value, dict)}
        if twice := next((name for name in self.unset or () if name in plain), None):
            raise Malformed("key-twice", name=twice)
        return self


class Correct(CorrectionFields):
    """Change fields of an earlier step. What followed it is decided again, with the same dice."""

    do = "correct"
    drop: Many[StepNumber] | None = None
    alone: Flag = False
    roll_missing: Flag = False
    missing_faces: Many[Number] | None = None
    pass_turns: Flag = False


class Void(Command):
    """Take back the latest step, or an older one. It stays on record."""

    do = "void"
    reason: Text
    step: StepNumber | None = None
    drop: Many[StepNumber] | None = None
    alone: Flag = False
    roll_missing: Flag = False
    missing_faces: Many[Number] | None = None
    pass_turns: Flag = False

    @model_validator(mode="after")
    def _drops_after_a_step(self) -> Self:
        if self.drop and self.step is None:
            raise Malformed(words("drop-needs-step"))
        if fills_gaps(self) and self.step is None:
            raise Malformed(words("gaps-need-step"))
        return self


def fills_gaps(command: Correct | Void) -> bool:
    """True for a correction that may add dice or pass turns, and so do what its steps' commands do not."""
    return command.roll_missing or command.missing_faces is not None or command.pass_turns


class Appeal(CorrectionFields):
    """Ask the game master to correct a step of your own."""

    do = "appeal"
    for_players = ("step", "reason", "set", "unset")
    who: Who


class Dismiss(Command):
    """Turn down an appeal."""

    do = "dismiss"
    step: StepNumber
    reason: Text
