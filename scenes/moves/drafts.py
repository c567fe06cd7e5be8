"""An ability, a condition or a price that is still being written, checked by itself.

The rest of its command may be unfinished, and its owner may not have joined yet. The path of each refusal
starts at the draft.
"""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple, cast

import msgspec
from msgspec.structs import replace

from ...events import Ability, Consequence, Joined
from ...text.names import name_key, spelling_of
from .. import commands
from ..commands import consequences as written
from ..fields.types import Flag, Name, Named, Written
from ..refusals import Malformed, Refused
from ..rules.common.abilities import abilities_on, words
from ..rules.common.foreseeing import check_price
from ..rules.common.sheets import build_sheet, library_for, merged, written_sheet
from ..rules.common.writing import (
    Checker,
    at_path,
    check_parts,
    check_resources_exist,
    stored_ability,
    stored_consequences,
)
from ..rules.engine.rule_set import Table
from .outlines import endings_of, spec_of_tree

UNNAMED = "…"
_BESIDE_A_SHEET = ("do", "who", "like", "count", "numbered_from", "from", "rename", "remove", "reason")


class Draft(Written):
    """A `command` as far as it is written, and the place in it of what is being built."""

    command: Named[Any]
    field: Name | None = None
    """None for a `declare` or a `condition`, whose own fields are the draft."""
    name: Name | None = None
    """The entry of the field, if that is a table."""
    new: Flag = False
    """True to refuse a name that is taken."""
    merges: Flag = False
    """True if an `edit` gives only the keys of an ability that change."""

    def text(self, field: str) -> str | None:
        """A field of the command, if it is a text."""
        return value if isinstance(value := self.command.get(field), str) and value.strip() else None


class AbilityDraft(NamedTuple):
    ability: Ability
    sheet: Joined | Refused | None
    """The owner's sheet with the ability on it, or why there is none yet. None if it has no one owner."""


class ConditionDraft(NamedTuple):
    given: Consequence
    """The condition, as a consequence that gives it."""
    is_definition: bool
    """True if it takes nothing from a declared condition of its name."""


class PriceDraft(NamedTuple):
    consequences: tuple[Consequence, ...]
    command: dict[str, Any]


Checked = AbilityDraft | ConditionDraft | PriceDraft


class _Price(Written):
    then: written.Consequences


def check_draft(table: Table, draft: Draft) -> Checked | None:
    """Read a draft, and refuse it as its command would. Any other tree, such as a plan, gives None."""
    do, field, kind = draft.text("do") or "", draft.field, draft.text("kind")
    spec = spec_of_tree(table.rules, do, field, kind)
    model = cast("type[Written]", (spec.inner or spec).model)
    if field is None:
        value: Any = {key: one for key, one in draft.command.items() if key in spec.fields}
    else:
        value = draft.command.get(field, [] if spec.shape == "list" else {})
        if draft.name is not None and isinstance(value, dict):
            value = cast("dict[str, Any]", value).get(draft.name, {})
    name = draft.name or draft.text("name") or UNNAMED
    if model is written.Consequence:
        consequences = stored_consequences(_Price.read({"then": value}, do).then)
        check_price(table, consequences, "then", endings_of(table.rules, do, field, kind), ())
        return PriceDraft(consequences, draft.command)
    if model is written.Ability:
        return _ability(table, draft, name, model.read(value, name).model_dump(exclude_none=True))
    if model is written.ConditionFields:
        return _condition(table, draft, name, model.read(value, name).model_dump(exclude_none=True))
    return None


def _condition(table: Table, draft: Draft, name: str, terms: Mapping[str, Any]) -> ConditionDraft:
    given = msgspec.convert({"condition": name, **terms}, Consequence)
    Checker(table.rules, has_owner=False).condition(given, "")
    check_resources_exist(table.state, [("each_turn", given.each_turn or ())])
    if draft.new and draft.field is not None:
        _check_name_is_free(name, [one.name for one in table.state.conditions.values()])
    return ConditionDraft(given, is_definition=draft.field is not None)


def _ability(table: Table, draft: Draft, name: str, fields: Mapping[str, Any]) -> AbilityDraft:
    state, do = table.state, draft.text("do")
    sheet: Joined | Refused | None = None
    if do in (commands.Join.do, commands.Edit.do):
        base = _starting_sheet(table, draft)
        if draft.merges and (old := spelling_of(name, base.get("abilities", {}))) is not None:
            fields = merged(base["abilities"][old], fields)
        try:
            sheet = _owner(table, draft, base)
        except Refused as refusal:
            sheet = refusal
    ability, owner = stored_ability(name, fields), sheet if isinstance(sheet, Joined) else None
    if do == commands.Declare.do and not ability.is_reaction:
        raise Malformed(words("on-or-moment"))
    Checker(table.rules, owner).ability(ability, "")
    if owner is None:
        taken = state.reactions.values() if do == commands.Declare.do else library_for(state)
        _check_name_is_free(name, [one.name for one in taken if draft.new])
    else:
        others = (*owner.attacks, *(one for one in owner.abilities if draft.new or one.known))
        _check_name_is_free(name, [one.name for one in others])
        sheet = owner = with_ability(owner, ability)
        try:
            check_parts(list(abilities_on(owner)))
        except Refused as refusal:
            if refusal.path == f"abilities.{ability.name}.parts":
                refusal.path = "parts"
                raise
    if owner is None or do == commands.Edit.do:  # A newcomer may bring the resource with them.
        check_resources_exist(state, [("then", ability.then)])
    return AbilityDraft(ability, sheet)


def with_ability(sheet: Joined, ability: Ability) -> Joined:
    """A sheet with an ability, in place of any that had its name."""
    others = (one for one in sheet.abilities if name_key(one.name) != name_key(ability.name))
    return replace(sheet, abilities=(*others, ability))


def _check_name_is_free(name: str, taken: list[str]) -> None:
    if name != UNNAMED and spelling_of(name, taken) is not None:
        with at_path("name"):
            raise Refused("name-taken", name=name)


def _starting_sheet(table: Table, draft: Draft) -> Mapping[str, Any]:
    """The fields that a `join` or an `edit` starts from."""
    model = draft.text("who" if draft.text("do") == commands.Edit.do else "like")
    if model is None or (who := table.state.spellings.get(name_key(model))) is None:
        return table.rules.sheet_defaults
    return written_sheet(table.state, table.state.cast[who])


def _owner(table: Table, draft: Draft, base: Mapping[str, Any]) -> Joined:
    """The sheet as the command has it so far. Its other abilities are left to be checked in their turn."""
    given = {key: one for key, one in draft.command.items() if key not in _BESIDE_A_SHEET}
    abilities, changed = dict(base.get("abilities", {})), given.pop("abilities", None)
    for name, one in cast("dict[str, Any]", changed if isinstance(changed, dict) else {}).items():
        with suppress(Refused):
            if name != draft.name:
                abilities[name] = written.Ability.read(one, name).model_dump(exclude_none=True)
    fields = merged(base, given) | {"abilities": None, "plan": None}
    who = draft.text("who") or UNNAMED
    known = table.state.cast.get(table.state.spellings.get(name_key(draft.text("like") or who), ""))
    sheet = build_sheet(table.rules, who, fields, library_for(table.state, known and known.sheet))
    own = tuple(stored_ability(name, one) for name, one in abilities.items())
    return replace(sheet, abilities=(*own, *sheet.abilities))
