"""A move, and the blanks that are left to fill in before it is a command. They follow from field specs."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, Literal, NamedTuple, cast

from msgspec import Struct
from msgspec.structs import replace

from ...events.turns import Allowance
from ..commands import Command, is_built_in
from ..commands.base import Shareable
from ..commands.challenges import Terms
from ..fields.pairs import value_of
from ..fields.specs import Spec, Subject, specs_of
from ..fields.types import Written, listed
from ..rules.engine.rule_set import RuleSet
from ..rules.engine.translating import in_english
from ..rules.kinds.extended import ExtendedSettings
from .outlines import spec_of_tree
from .permissions import TYPED_IN, Role

Shape = Literal[
    "name", "text", "number", "difficulty", "flag", "one", "many", "each", "list", "table", "cards", "nested"
]  # fmt: skip

YES_OR_NO = ("true", "false")
"""The choices for a flag that means a third thing when it is left out."""


EMPTY = ("",)
"""What a `Case` holds for a blank that is left empty, or a flag that is off."""

Remarks = tuple[tuple[str, str], ...]
"""Choices, each with the code of what there is to say about it."""


class Case(Struct, frozen=True, omit_defaults=True):
    """How a blank narrows while another field, `on`, `holds` one of these values, or with None any value."""

    on: str
    holds: tuple[str, ...] | None = None
    only: tuple[str, ...] | None = None
    """The choices that are left. With none left, the blank must stay empty, whatever its shape."""
    required: bool = False
    most: int | None = None
    why: str | None = None
    """The code of the reason, if the choices that go should be shown as `barred`."""

    def applies(self, value: object) -> bool:
        given = [] if value in (None, False, "") else [str(one) for one in listed(value)]
        return bool(given) if self.holds is None else not set(self.holds).isdisjoint(given or EMPTY)


class Blank(Struct, frozen=True, omit_defaults=True):
    """A field of a command. `one` and `many` pick from `choices`, and `cards` from the hand of `who`.

    `each` is a list with one choice for each of its `parts`. `nested` is a tree, such as an ability or a list
    of consequences, whose fields `outline_of` gives.
    """

    name: str
    shape: Shape
    required: bool = False
    choices: tuple[str, ...] | None = None
    """What can be picked, or a `table`'s keys. With None, the sheet of `who` has what it `refers` to."""
    default: bool | int | str | None = None
    """What a form starts with or suggests. Send it for a `flag`, or for a blank that is `required`."""
    of: str | None = None
    """The character in the `tests` of a `finish` whose field this is."""
    refers: Subject | None = None
    entry: tuple["Blank", ...] = ()
    """What each entry of a `table` or a `list` holds. A blank with no name is the entry's whole value."""
    led: bool = False
    """True if the first one picked in a `many` is the protagonist."""
    most: int | None = None
    """The most that a `many` or `cards` may pick, or the highest that a `number` may be."""
    parts: tuple[str, ...] = ()
    usual: tuple[tuple[str, int | str | None], ...] = ()
    """The entries that the game gives a `table`, a `list` or a `many`, each with its value if it has one."""
    cases: tuple[Case, ...] = ()
    other_than: str | None = None
    """The field whose value this one cannot share."""
    barred: Remarks = ()
    """What someone would look for among the choices, and why it is not there."""
    unlikely: Remarks = ()
    """The choices that are allowed but seldom meant, which a form must never start with."""
    seldom: bool = False
    """True for a skill that is allowed but not expected, so that a quick roll need not ask for it."""

    def narrowed_by(self, *cases: Case) -> "Blank":
        """The blank with further cases. One that holds for no value is dropped."""
        return replace(self, cases=(*self.cases, *(case for case in cases if case.holds != ())))

    def given(self, command: Mapping[str, object]) -> "Blank":
        """The blank as it stands beside the fields that a command has so far."""
        choices, required, most = self.choices, self.required, self.most
        for case in (case for case in self.cases if case.applies(command.get(case.on))):
            if case.only is not None:
                choices = case.only if choices is None else tuple(one for one in choices if one in case.only)
            required, most = required or case.required, case.most or most
        if choices and self.other_than:
            choices = tuple(one for one in choices if one != command.get(self.other_than))
        return replace(self, choices=choices, required=required, most=most, cases=())

    def with_default(self, value: object) -> "Blank":
        """The blank with what a game gives its field. A tree, such as an ability, is too long to show."""
        if isinstance(value, int | str):
            return replace(self, default=str(value).lower() if self.choices == YES_OR_NO else value)
        if isinstance(value, list) and self.shape in ("list", "many"):
            return replace(self, usual=tuple((name, None) for name in cast("list[str]", value)))
        entries = cast("dict[str, object]", value if isinstance(value, dict) else {}).items()
        return replace(
            self, usual=tuple((key, one) for key, one in entries if isinstance(one, int | str | None))
        )

    @property
    def unfillable(self) -> bool:
        return self.required and self.choices == ()


class Move(Struct, frozen=True):
    """`command` with its blanks filled in can be sent. It is `due` if the table is waiting for it."""

    command: dict[str, Any]
    blanks: tuple[Blank, ...] = ()
    due: bool = False
    cost: int | None = None
    """The actions that the move costs, where the move itself fixes that."""
    allowance: Allowance | None = None
    """What the move takes one of, in place of actions (G9)."""

    def asked(self, command: Mapping[str, object]) -> list[Blank]:
        """The blanks that can be filled in beside the fields that a command has so far."""
        blanks = (blank.given(command) for blank in self.blanks)
        return [blank for blank in blanks if blank.choices != ()]


Names = Mapping[Subject, tuple[str, ...]]
"""What there is to choose from in a scene."""

_LEADING = ("id", "who", "name", "helps", "target", "nd", "attribute", "skill", "approach", "cards", "dice")
_OF_A_SHEET = ("attribute", "skill", "attack", "resource", "condition", "reaction")
_SHAPES_KEPT: Mapping[str, Shape] = {
    "text": "text",
    "number": "number",
    "difficulty": "difficulty",
    "flag": "flag",
}
_NOT_IN_A_CHALLENGE = Case("challenge", only=())
_OF_A_LONE_TEST = {
    **dict.fromkeys(("hidden", "technical", "stakes", "then", "save"), (_NOT_IN_A_CHALLENGE,)),
    "target": (_NOT_IN_A_CHALLENGE, Case("save", only=())),
    "hold": (Case("save", only=()),),
    "nd": (_NOT_IN_A_CHALLENGE, Case("target", only=())),
}
_PAIRINGS: Mapping[str, dict[str, tuple[Case, ...]]] = {
    "test": _OF_A_LONE_TEST,
    "play": _OF_A_LONE_TEST,
    "open": {"reason": (Case("retry_of", required=True),)},
    "reveal": {"who": (Case("challenge", only=()),)},
    "reorder": {"after": (Case("before", only=()), Case("before", EMPTY, required=True))},
    "declare": {
        "on": (Case("moment", only=()), Case("moment", EMPTY, required=True)),
        "melee": (Case("moment", ("", "hurt"), only=()),),
        "auto": (Case("moment", ("", "hurt"), only=("always", "never")),),
    },
}
_OF_AN_EXTENDED_TEST = {
    "who": (Case("form", ("", "fixed-skill"), most=1),),
    "attribute": (Case("form", ("free",), only=()),),
    "skill": (
        Case("form", ("free",), only=()),
        Case("form", ("", "fixed-skill", "main-skill"), required=True),
    ),
    "unit": (Case("interval", EMPTY, only=()),),
}


class Sender(NamedTuple):
    """All that a move's blanks depend on. It seldom changes from one step to the next."""

    rules: RuleSet
    role: Role
    theirs: tuple[str, ...]
    cast: tuple[str, ...]
    challenges: tuple[str, ...]
    physical: bool
    """True if cards are typed in."""


@lru_cache(maxsize=1024)
def blanks_for(
    sender: Sender,
    command: type[Command],
    given: tuple[Blank, ...],
    left_out: tuple[str, ...],
    settings: type[Written] | None = None,
) -> tuple[Blank, ...] | None:
    """A blank for each field, unless one is `given`. An `open` also asks for its kind's `settings`.

    Returns None if the sender may not send the command, or if a needed blank has nothing to choose from.
    """
    rules, role = sender.rules, sender.role
    if not (rules.takes(command) and role.may(command)):
        return None
    specs = rules.fields_of(command) if settings is None else {**specs_of(settings), **specs_of(Terms)}
    names: Names = {"character": sender.cast, "challenge": sender.challenges}
    asked = {
        name: blank(rules, name, spec, names)
        for name, spec in specs.items()
        if (spec.required or len(spec.choices) != 1)
        and name not in left_out
        and (sender.physical or name != "draws")
    }
    if "who" in asked and (asked["who"].shape == "one" or role.player is not None):
        asked["who"] = one("who", sender.theirs, required=asked["who"].required or role.player is not None)
    asked |= {field.name: field for field in given if field.of is None}
    for name, cases in _pairings(command, settings).items():
        if name in asked:
            usable = (case for case in cases if case.on in asked and asked[case.on].choices != ())
            asked[name] = asked[name].narrowed_by(*usable)
    fields = [*asked.values(), *(field for field in given if field.of)]
    if any(field.unfillable for field in fields):
        return None
    return tuple(
        sorted(
            (field for field in fields if field.choices != () and role.may(command, field.name)),
            key=_sort_order,
        )
    )


def _pairings(command: type[Command], settings: type[Written] | None) -> Mapping[str, tuple[Case, ...]]:
    """The fields that need another field or cannot go with it, whatever the state of the scene."""
    if not is_built_in(command):
        return {}
    if issubclass(command, Shareable):
        return {"to": (Case("secret", EMPTY, only=()),)}
    own = _PAIRINGS.get(command.do, {}) | (_OF_AN_EXTENDED_TEST if settings is ExtendedSettings else {})
    return own | {"draws": (Case("cards", required=True),)}


def _sort_order(field: Blank) -> int:
    if field.of is not None:
        return 101
    if field.name in TYPED_IN and not field.required:
        return 100
    return _LEADING.index(field.name) if field.name in _LEADING else 99 - field.required


def blank(rules: RuleSet, name: str, spec: Spec, names: Names) -> Blank:
    inner = spec.inner or spec
    if inner.model is not None and spec.shape != "table":
        return Blank(name, "nested", spec.required)
    refers = spec.refers or (inner.refers if spec.shape == "list" else None)
    choices = (
        inner.choices if spec.shape != "table" and inner.choices else names.get(refers) if refers else None
    )
    picked = choices is not None or refers in _OF_A_SHEET
    entry: tuple[Blank, ...] = ()
    if spec.shape == "table":
        shape = "table"
        entry = tuple(blank(rules, field, one, names) for field, one in _entry_fields(rules, inner).items())
    elif spec.shape == "list":
        shape = "cards" if refers == "card" else "many" if picked else "list"
        entry = (blank(rules, "", inner, names),) if shape == "list" else ()
    else:
        shape = _SHAPES_KEPT.get(spec.shape) or ("one" if picked else "name")
    default = spec.default if type(spec.default) in (int, str) else None
    return Blank(name, shape, spec.required, choices, default, refers=refers, entry=entry)


def _entry_fields(rules: RuleSet, entry: Spec) -> Mapping[str, Spec]:
    """The fields of a table's entry. A plain value, or a tree, is one field with no name."""
    is_tree = any((one.inner or one).model for one in entry.fields.values())
    if entry.model is None or is_tree or not issubclass(entry.model, Written):
        return {"": entry}
    return rules.fields_of(entry.model)


def read_nested(rules: RuleSet, do: str, field: str, text: str) -> object:
    """The value of a `nested` blank, checked, and with its keys as the log spells them."""
    spec = spec_of_tree(rules, do, field, None)
    model = cast("type[Written]", (spec.inner or spec).model)
    value = in_english({field: value_of(spec, text, [field])}, {field: spec}, rules)[field]
    if spec.shape != "list":
        return model.read(value, field).model_dump(exclude_unset=True)
    return [
        model.read(one, f"{field}.{at}").model_dump(exclude_unset=True)
        for at, one in enumerate(listed(value), 1)
    ]


def one(name: str, choices: Iterable[str], *, required: bool = True, refers: Subject = "character") -> Blank:
    return Blank(name, "one", required, tuple(choices), refers=refers)


def many(name: str, characters: Iterable[str], *, required: bool = True, most: int | None = None) -> Blank:
    return Blank(name, "many", required, tuple(characters), refers="character", most=most)


def depending(blank: Blank, on: str, choices: Mapping[str, Iterable[str]]) -> Blank:
    """A blank whose choices depend on another field. It has a case only where they differ from the whole."""
    groups: dict[tuple[str, ...], list[str]] = {}
    for value, each in choices.items():
        groups.setdefault(tuple(each), []).append(value)
    whole = tuple(dict.fromkeys(choice for each in groups for choice in each))
    cases = (Case(on, tuple(values), only=each) for each, values in groups.items() if len(each) < len(whole))
    return replace(blank, choices=whole).narrowed_by(*cases)
