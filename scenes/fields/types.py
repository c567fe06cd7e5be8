"""The types of the fields that people fill in, with their limits and their tolerance for spelling."""

import re
import reprlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Any, Self, TypeVar, cast

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    GetCoreSchemaHandler,
    Tag,
    ValidationError,
    model_validator,
)
from pydantic_core import CoreSchema, PydanticCustomError, core_schema

from ...text.keywords import SHARED
from ...text.names import name_key
from ..refusals import Malformed, misspelt
from .specs import LateSpec, Spec

MAX_NAME = 200
MAX_TEXT = 10_000
MAX_NUMBER = 1_000_000
MAX_ENTRIES = 1000
MAX_TIMES = 100

LISTS_OF_CONSEQUENCES = ("then", "each", "each_turn")
_LISTS_OF_TABLES = (*LISTS_OF_CONSEQUENCES, "outcomes", "dice", "plan")

_LADDER = "easy common moderate challenging complex singular extreme epic mythic legendary"
RUNGS = {word: 5 * height for height, word in enumerate(_LADDER.split(), 1)}
"""The named difficulties (T3)."""

WHOLLY = "wholly"
"""The `hidden` of a character whom players do not even know of (P11)."""

_FLAGS = {"true": True, "false": False}
_DIGITS = re.compile(r"[-+]?[0-9]{1,18}")
_SURROGATE = re.compile("[\ud800-\udfff]")

T = TypeVar("T")


def problem(code: Any, **params: object) -> PydanticCustomError:
    return PydanticCustomError(code, "{code}", {"code": code, **params})


def wrong_type(code: str, value: object) -> PydanticCustomError:
    huge = isinstance(value, int) and abs(value) > 10**18  # Python refuses to print the largest.
    return problem(code, value="…" if huge else reprlib.repr(value))


def _text(limit: int, *, strip: bool = True) -> Callable[[object], str]:
    def check(value: object) -> str:
        if not isinstance(value, str) or _SURROGATE.search(value):
            raise wrong_type("needs-text", value)
        if not (stripped := value.strip()):
            raise problem("blank")
        if len(stripped) > limit:
            raise problem("too-long", limit=limit)
        return stripped if strip else value

    return check


def as_integer(value: object) -> int | None:
    """Read 3, 3.0 or "3" as 3. Anything else is None, and so is `true`."""
    if type(value) is int or (isinstance(value, float) and value.is_integer()):
        return int(value)
    if isinstance(value, str) and _DIGITS.fullmatch(digits := name_key(value[:40]).replace("−", "-")):
        return int(digits)
    return None


def _number(low: int, high: int = MAX_NUMBER) -> Callable[[object], int]:
    def check(value: object) -> int:
        if (number := as_integer(value)) is None:
            raise wrong_type("needs-number", value)
        if not low <= number <= high:
            raise problem("out-of-range", low=low, high=high)
        return number

    return check


as_number = _number(-MAX_NUMBER)
as_text = _text(MAX_TEXT)


def is_rung(word: str) -> bool:
    return SHARED.english("word", word, RUNGS) is not None


def as_difficulty(value: object) -> int:
    if isinstance(value, str) and as_integer(value) is None:
        if (rung := SHARED.english("word", value, RUNGS)) is None:
            # No likeness of spelling is offered: “difficile” is nearest to “fácil”, which is its opposite.
            raise problem("unknown-difficulty", name=value[:MAX_NAME], words=", ".join(RUNGS))
        return RUNGS[rung]
    return as_number(value)


def _rating(value: object) -> object:
    """Check a rating: a number, or text such as "d8+3" that the rule set will read."""
    if not isinstance(value, str) or as_integer(value) is not None:
        return as_number(value)
    if len(value) > MAX_NAME:
        raise problem("too-long", limit=MAX_NAME)
    return value


def _flag(value: object) -> bool:
    flag = _FLAGS.get(SHARED.english("word", value, _FLAGS) or "") if isinstance(value, str) else value
    if not isinstance(flag, bool):
        raise wrong_type("needs-flag", value)
    return flag


def _hiding(value: object) -> bool | str:
    if isinstance(value, str) and SHARED.english("word", value, (WHOLLY,)):
        return WHOLLY
    try:
        return _flag(value)
    except PydanticCustomError:
        raise wrong_type("needs-hiding", value) from None


def _many(value: Any) -> list[object]:
    values = list(cast("list[object]", value)) if isinstance(value, list | tuple) else [value]
    if len(values) > MAX_ENTRIES:
        raise problem("too-many", limit=MAX_ENTRIES)
    return values


def _one_or_many(item: Callable[[object], T]) -> BeforeValidator:
    """A list of one is read as that one, so that a command is stored alike whichever way it was written."""

    def check(value: object) -> T | list[T]:
        if not (values := list(map(item, _many(value)))):
            raise problem("blank")
        return values if values[1:] else values[0]

    return BeforeValidator(check)


def listed(value: T | list[T] | None) -> list[T]:
    """The entries of a field that takes one thing or several."""
    return [] if value is None else cast("list[T]", value) if isinstance(value, list) else [value]


def _table(value: object) -> object:
    if not isinstance(value, Mapping):
        raise wrong_type("needs-table", value)
    table = cast("Mapping[object, object]", value)
    if len(table) > MAX_ENTRIES:
        raise problem("too-many", limit=MAX_ENTRIES)
    return table


def keyword(text: str) -> str:
    """Normalise a keyword: `End_Turn` and `end turn` become `end-turn`."""
    return name_key(text[:MAX_NAME]).replace("_", "-").replace(" ", "-")


@dataclass(frozen=True, slots=True)
class _OneOf(Spec):
    def __get_pydantic_core_schema__(self, source: object, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_before_validator_function(self._check, handler(source))

    def _check(self, value: object) -> str:
        if not isinstance(value, str):
            raise wrong_type("needs-text", value)
        if keyword(value) not in self.choices:
            raise problem("unknown-word", **misspelt(value, self.choices, "word"))
        return keyword(value)


def one_of(*words: str) -> Spec:
    """The spec of a field that takes one of a few words: `Annotated[str, one_of("sum", "best")]`."""
    return _OneOf("word", choices=words)


Name = Annotated[str, BeforeValidator(_text(MAX_NAME)), Spec("name")]
Text = Annotated[str, BeforeValidator(as_text), Spec("text")]
Number = Annotated[int, BeforeValidator(as_number)]
Count = Annotated[int, BeforeValidator(_number(0))]
Positive = Annotated[int, BeforeValidator(_number(1))]
Times = Annotated[int, BeforeValidator(_number(1, MAX_TIMES))]
Difficulty = Annotated[int, BeforeValidator(as_difficulty), Spec("difficulty")]
Difficulties = Annotated[
    int | list[int],
    _one_or_many(as_difficulty),
    BeforeValidator(lambda value: value.split(",") if isinstance(value, str) else value),
    Spec("difficulty"),
]
"""One ND, or a list of them."""
Rating = Annotated[int | str, BeforeValidator(_rating), Spec("rating")]
Flag = Annotated[bool, BeforeValidator(_flag)]
Hiding = Annotated[bool | str, BeforeValidator(_hiding), Spec("flag", besides=(WHOLLY,))]
Who = Annotated[Name, Spec("name", "character")]
Several = Annotated[
    str | list[str],
    _one_or_many(_text(MAX_NAME)),
    Spec("list", "character", inner=Spec("name", "character"), usually_one=True),
]
"""One character, or a list of them."""
ChallengeId = Annotated[Name, Spec("name", "challenge")]
AttributeName = Annotated[Name, Spec("name", "attribute")]
SkillName = Annotated[Name, Spec("name", "skill")]
CardName = Annotated[Name, Spec("name", "card")]
DrawnCard = Annotated[Name, Spec("name", "drawn")]
Many = Annotated[list[T], BeforeValidator(_many)]
# Keys keep their spaces here, so that "fog" and "fog " stay two entries and are refused as a repeat.
_Key = Annotated[str, BeforeValidator(_text(MAX_NAME, strip=False))]
Named = Annotated[dict[_Key, T], BeforeValidator(_table)]
ByCharacter = Annotated[dict[Annotated[_Key, Spec("name", "character")], T], BeforeValidator(_table)]
Stakes = Annotated[
    Annotated[Text, Tag("")] | Annotated[Named[Text], Tag("[key]")],
    Discriminator(lambda value: "[key]" if isinstance(value, Mapping) else ""),
    Spec("text", "outcome"),
]
"""A text, or one for each outcome. The tags are those that `Written.read` leaves out of a field's path."""


def field_name(key: object) -> str:
    return keyword(str(key)).replace("-", "_")


def tidy_keys(table: Mapping[Any, T]) -> dict[str, T]:
    tidy: dict[str, T] = {}
    for key, value in table.items():
        if (name := field_name(key)) in tidy:
            raise Malformed("key-twice", name=name)
        tidy[name] = value
    return tidy


def _path(parts: Sequence[int | str]) -> str:
    """The dotted path of a field. An entry of a list of tables is named by its place, from 1."""
    named = (
        str(part + 1) if isinstance(part, int) else part[:MAX_NAME]
        for before, part in pairwise(("", *parts))
        if part not in ("", "[key]") and (isinstance(part, str) or before in _LISTS_OF_TABLES)
    )
    return ".".join(named)


class Written(BaseModel):
    """A table that a person wrote. Keys match in any letter case, and an unknown one is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, value: object) -> object:
        if isinstance(value, cls):
            return value
        table, known = cast("Mapping[str, object]", _table(value)), cls.__pydantic_fields__
        if not table.keys() <= known.keys():
            table = tidy_keys(table)
            for key in table:
                if key not in known and cls.model_config.get("extra") == "forbid":
                    raise problem("unknown-key", **misspelt(key, known, "field"))
        return {key: given for key, given in table.items() if given is not None}

    @classmethod
    def read(cls, value: object, where: object) -> Self:
        """Validate, raising `Malformed` for the first problem. `where` names the table in messages."""
        try:
            return cls.model_validate(value)
        except ValidationError as error:
            first = error.errors(include_url=False, include_input=False)[0]
        path = _path(first["loc"])
        params = dict(first.get("ctx", {}))
        if isinstance(refusal := params.get("refusal"), Malformed):
            if "." in path:
                refusal.at(path)
            raise refusal
        if "code" in params:
            raise Malformed(params.pop("code"), field=path or where, where=path or where, **params)
        if first["type"] == "missing":
            parent, _, field = path.rpartition(".")
            raise Malformed("missing-key", where=parent or where, field=field)
        raise Malformed("bad-value", field=path or where, cause=first["msg"])


@dataclass(frozen=True, slots=True)
class Nested(LateSpec):
    """Marks a field that is checked by a `Written` model, and kept as a plain table of what was given.

    The model is built only when the field is used, so a command that seldom has one starts no slower.
    """

    def __get_pydantic_core_schema__(self, _source: object, _handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_plain_validator_function(self._check)

    def _check(self, value: object) -> dict[str, Any]:
        return self.model().model_validate(value).model_dump(exclude_none=True)


class Extensible(Written):
    """A table to which a rule set adds fields. It reads them, with `RuleSet.read`, and refuses the rest."""

    model_config = ConfigDict(extra="allow")
