"""Declaring reactions, abilities and conditions for a whole scene (R6, E1 and E7)."""

from collections.abc import Iterable, Sequence

import msgspec
from msgspec.structs import replace

from ....events import (
    AbilitiesDefined,
    Ability,
    ConditionDefined,
    ConditionTerms,
    Consequence,
    ReactionDeclared,
)
from ....projections import State
from ....text.names import name_key
from ...commands import Declare, Define
from ...refusals import Malformed, Refused
from ..engine.rule_set import RuleSet, Table
from ..engine.stage import Events, distinct
from .abilities import words
from .sheets import library_for
from .writing import Checker, at_path, check_parts, check_resources_exist, consequences_of, stored_ability


def declare(table: Table, command: Declare) -> Events:
    if name_key(command.name) in table.state.reactions:
        raise Refused("name-taken", name=command.name)
    reaction = stored_ability(command.name, command.model_dump(exclude_none=True))
    with at_path(path := f"reactions.{reaction.name}"):
        if not reaction.is_reaction:
            raise Malformed(words("on-or-moment"))
        if reaction.parts:
            raise Refused(words("parts-need-sheet"))
    Checker(table.rules).ability(reaction, path)
    bare = Ability(reaction.name, reaction.cost, on=reaction.on, targeted=reaction.targeted)
    yield ReactionDeclared(
        bare.name, bare.on, bare.targeted, bare.cost, None if reaction == bare else reaction
    )
    if table.state.step:  # Step 0 is checked once all have joined.
        check_resources_exist(table.state, consequences_of([reaction], "reactions"))


def define(table: Table, command: Define) -> Events:
    state, written = table.state, command.conditions or {}
    abilities = [stored_ability(name, one) for name, one in (command.abilities or {}).items()]
    conditions = [
        ConditionDefined(name.strip(), msgspec.convert(one, ConditionTerms)) for name, one in written.items()
    ]
    if not (abilities or conditions):
        raise Malformed(words("nothing-to-define"))
    distinct(one.name for one in (*state.conditions.values(), *conditions))
    for condition in conditions:
        Checker(table.rules, has_owner=False).condition(condition.terms, f"conditions.{condition.name}")
    if abilities:
        library = [*library_for(state), *abilities]
        distinct(one.name for one in library)
        for ability in abilities:
            Checker(table.rules).ability(ability, f"abilities.{ability.name}")
        check_parts(library, all_here=False)  # A part may be an attack of the sheet that knows the ability.
    yield from conditions
    if abilities:
        yield AbilitiesDefined(tuple(abilities))
    if state.step:  # Step 0 is checked once all have joined.
        check_resources_exist(state, _ticks_of(conditions) + consequences_of(abilities))


def _ticks_of(conditions: Iterable[ConditionDefined]) -> list[tuple[str, Sequence[Consequence]]]:
    return [(f"conditions.{one.name}.each_turn", one.terms.each_turn or ()) for one in conditions]


def check_opening(state: State, game: RuleSet) -> None:
    """Refuse a resource that a new scene names and nobody in it has. A game's own lists may name any."""
    lists = consequences_of(
        (one.whole for one in state.reactions.values() if one.name not in game.reactions), "reactions"
    )
    lists += consequences_of(one for one in library_for(state) if one.name not in game.abilities)
    for character in state.cast.values():
        written = (one for one in character.sheet.abilities if not (one.known and one.name in game.abilities))
        lists += consequences_of(written, f"cast.{character.name}.abilities")
    own = (one for one in state.conditions.values() if one.name not in game.conditions)
    check_resources_exist(replace(state, backstage=True), lists + _ticks_of(own))
