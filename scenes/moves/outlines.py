"""What a `nested` blank can hold, for a form that builds one. It follows from the field specs."""

from collections.abc import Iterable, Mapping
from typing import Any

from msgspec import Struct
from pydantic import BaseModel

from ...events import CONSEQUENCE_KINDS, every_consequence
from ...projections import State
from ...projections.report import plain
from ..commands import Condition, Declare, Open, command_named
from ..commands.consequences import Ability, AbilitySave, AbilityTest, ConditionFields, Consequence
from ..commands.plans import PlanEntry
from ..fields.specs import Shape, Spec, Subject, specs_of
from ..refusals import Malformed, misspelt
from ..rules.common.abilities import abilities_on
from ..rules.common.writing import FIELDS_OF, resources_on
from ..rules.engine.kind import Outcomes
from ..rules.engine.rule_set import RuleSet

_MODELS: Mapping[type[BaseModel], str] = {
    Ability: "ability",
    AbilityTest: "test",
    AbilitySave: "save",
    ConditionFields: "condition",
    Consequence: "consequence",
    PlanEntry: "plan",
}
_WHOLE_COMMANDS: Mapping[type[BaseModel], type[BaseModel]] = {Declare: Ability, Condition: ConditionFields}
"""The commands whose own fields are those of an ability or a condition."""
_SUGGESTED: Mapping[str, Subject] = {
    "uses": "resource",
    "parts": "ability",
    "on": "ability",
    "condition": "declared-condition",
    "clear": "declared-condition",
    "type": "damage-type",
    "resists": "damage-type",
}
"""What some fields usually name. Their specs leave it out, since they also take names that are new."""


class FieldOutline(Struct, frozen=True, omit_defaults=True):
    """A field's spec as data. A `group` names its `model`, since a model can hold itself."""

    shape: Shape
    refers: Subject | None = None
    choices: tuple[str, ...] = ()
    inner: "FieldOutline | None" = None
    model: str | None = None


class Outline(Struct, frozen=True):
    root: FieldOutline
    models: dict[str, dict[str, FieldOutline]]
    kinds: dict[str, tuple[str, ...]]
    """Each kind of consequence, with the further fields that it takes."""
    outcomes: dict[str, int]
    """The outcomes of a test or a save, each with its worth."""
    endings: dict[str, int]
    """The outcomes that the field's own consequences go by, if it is a list of them."""
    names: dict[str, tuple[str, ...]]
    """The scene's names, by what a field `refers` to."""
    conditions: dict[str, dict[str, Any]]
    """The terms of each declared condition."""
    nd: int | None
    """A middling ND to start from, in a game that has NDs. Fate dice centre on 0."""


def outline_of(state: State, rules: RuleSet, do: str, field: str | None, kind: str | None) -> Outline:
    """The outline of a command's field, or of one entry if it is a table. An `open` needs its `kind`."""
    models: dict[str, dict[str, FieldOutline]] = {}
    root = _outlined(rules, field or "", spec_of_tree(rules, do, field, kind), models)
    return Outline(
        root,
        models,
        {one: tuple(FIELDS_OF.get(one, ())) for one in CONSEQUENCE_KINDS},
        dict(rules.outcomes),
        dict(endings_of(rules, do, field, kind)),
        _names_in(state),
        {one.name: plain(one.terms) for one in state.conditions.values()},
        max(rules.sides, 0) // 2 + 2 if rules.takes_nd else None,
    )


def spec_of_tree(rules: RuleSet, do: str, field: str | None, kind: str | None) -> Spec:
    """The spec of a `nested` blank. With no `field`, the whole command is an ability or a condition."""
    command = command_named(do, rules.vocabulary)
    if field is None:
        if command not in _WHOLE_COMMANDS:
            raise Malformed("missing-key", where=do, field="field")
        return Spec("group", model=_WHOLE_COMMANDS[command])
    specs = dict(rules.fields_of(command))
    if command is Open and kind in rules.kind_named:
        specs |= specs_of(rules.kind_named[kind].settings_type)
    trees = {name: spec for name, spec in specs.items() if (spec.inner or spec).model is not None}
    if (spec := trees.get(field)) is None:
        raise Malformed("unknown-key", where=do, field=do, **misspelt(field, trees, "field"))
    return spec.inner or spec if spec.shape == "table" else spec


def endings_of(rules: RuleSet, do: str, field: str | None, kind: str | None) -> Outcomes:
    """The outcomes that a price goes by: a challenge's own for its `then`, and otherwise a roll's (E12)."""
    is_of_challenge = (do, field) == (Open.do, "then")
    return rules.kind_named[kind].outcomes if is_of_challenge and kind in rules.kind_named else rules.outcomes


def _outlined(
    rules: RuleSet, name: str, spec: Spec, models: dict[str, dict[str, FieldOutline]]
) -> FieldOutline:
    """Outline one field, and add each model that it leads to."""
    key = None
    if (model := spec.model) is not None:
        key = _MODELS.get(model, f"{model.__module__}.{model.__qualname__}")
        if key not in models:
            fields = models[key] = {}
            unused = ("nd", "against") if model in _MODELS and not rules.takes_nd else ()
            for field, one in spec.fields.items():
                if field not in unused:
                    fields[field] = _outlined(rules, field, one, models)
    inner = spec.inner and _outlined(rules, name if spec.shape == "list" else "", spec.inner, models)
    return FieldOutline(spec.shape, spec.refers or _SUGGESTED.get(name), spec.choices, inner, key)


def _names_in(state: State) -> dict[str, tuple[str, ...]]:
    sheets = [character.sheet for character in state.present]
    abilities = [*state.declared_abilities, *(one for sheet in sheets for one in abilities_on(sheet))]
    consequences = [one for ability in abilities for one in every_consequence(ability.then)]
    resisted = (name for sheet in sheets for name in (*sheet.resists, *sheet.vulnerable, *sheet.immune))
    names: Mapping[Subject, Iterable[str | None]] = {
        "character": (sheet.who for sheet in sheets),
        "attribute": (one.name for sheet in sheets for one in sheet.attributes),
        "skill": (one.name for sheet in sheets for one in sheet.skills),
        "resource": (name for sheet in sheets for name in resources_on(sheet)),
        "ability": (one.name for one in abilities if not one.is_reaction),
        "declared-condition": (
            *(one.name for one in state.conditions.values()),
            *(one.condition for one in consequences),
        ),
        "damage-type": (*(one.type for one in consequences), *resisted),
    }
    return {subject: tuple(dict.fromkeys(filter(None, some))) for subject, some in names.items()}
