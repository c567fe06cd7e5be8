"""A description of each field, read from its type, for forms, completion, typed lines and OpenAPI."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, cast, get_args, get_origin

from pydantic import BaseModel

Shape = Literal[
    "name",
    "text",
    "number",
    "difficulty",
    "rating",
    "formula",
    "flag",
    "word",
    "list",
    "table",
    "group",
    "any",
]
Subject = Literal[
    "character", "challenge", "attribute", "skill", "card", "kind", "outcome", "reaction", "attack",
    "ability", "resource", "condition", "declared-condition", "damage-type", "scene", "step", "drawn",
    "field", "boost", "game",
]  # fmt: skip


@dataclass(frozen=True, slots=True)
class Spec:
    """The description of a field. Put one in the field's `Annotated`, where the last one counts."""

    shape: Shape
    refers: Subject | None = None
    """The kind of thing in the scene that the field names. In a table, its keys name it."""
    choices: tuple[str, ...] = ()
    inner: "Spec | None" = None
    """The spec of each entry of a `list` or a `table`."""
    model: type[BaseModel] | None = None
    """The fields of a `group`."""
    required: bool = False
    default: Any = None
    besides: tuple[str, ...] = ()
    """The words that a `flag` takes beside true and false."""
    usually_one: bool = False
    """True for a `list` that is stored as its entry when it has only one."""
    number_or_dice: bool = False
    """True for a `number` that may be a formula, or a `formula` that may be a number."""

    @property
    def fields(self) -> Mapping[str, "Spec"]:
        return {} if self.model is None else specs_of(self.model)


@dataclass(frozen=True, slots=True)
class LateSpec:
    """Stands for the spec of a group whose model may not exist yet, since it can hold the field itself."""

    model: Callable[[], type[BaseModel]]


_PLAIN: dict[object, Shape] = {bool: "flag", int: "number", str: "text"}


@cache
def specs_of(model: type[BaseModel]) -> Mapping[str, Spec]:
    return {
        name: replace(
            _spec(field.annotation, field.metadata),
            required=field.is_required(),
            default=None if field.is_required() else field.default,
        )
        for name, field in model.model_fields.items()
    }


def _spec(annotation: Any, marks: Sequence[object] = ()) -> Spec:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if declared := [mark for mark in marks if isinstance(mark, Spec | LateSpec)]:
        last = declared[-1]
        return last if isinstance(last, Spec) else Spec("group", model=last.model())
    if origin is Annotated:
        return _spec(arguments[0], arguments[1:])
    if origin in (Union, UnionType):  # Of a text or a table, the table says more.
        return _spec([one for one in arguments if one is not NoneType][-1])
    if origin is list:
        return Spec("list", inner=_spec(arguments[0]))
    if origin is dict:
        return Spec("table", _spec(arguments[0]).refers, inner=_spec(arguments[1]))
    if origin is Literal:
        return Spec("word", choices=arguments)
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return Spec("group", model=annotation)
    return Spec(_PLAIN.get(origin or cast("object", annotation), "any"))
