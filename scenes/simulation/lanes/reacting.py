"""Whether a character can make a reaction in each lane, and what it takes from their turn."""

from collections.abc import Sequence

from msgspec.structs import replace

from ....events import (
    Ability,
    Joined,
)
from ....events.abilities import Auto
from ....projections import Character
from ....text.names import find_named
from ...refusals import Refused
from ...rules.common.turns import check_able
from ...rules.consequences.paying import aims_of_reaction, check_can_make, reactions_of
from ...rules.consequences.table_world import TableWorld
from ...rules.engine.rule_set import Table
from ...rules.engine.stage import known
from .columns import NOWHERE, Where, both, some
from .selection import Price, Selection, price_for


def can_react(lanes: Selection, who: str, reaction: Ability, attacker: str, where: Where) -> Where:
    """Where `check_can_react` would let someone make a reaction, and it could be aimed (R6)."""
    runs, setting, cells, able = lanes.runs, lanes.setting, lanes.cells(who), NOWHERE
    allowances = known(setting.state.turns).allowances
    if "reactions" not in allowances:
        where = both(where, runs.has_begun.take(cells) & (runs.actions.take(cells) >= reaction.cost))
    elif reaction.cost:
        where = both(where, runs.spent["reactions"].take(cells) < allowances["reactions"])
    for price, own in lanes.cases(_price_of_reacting, who, where, reaction.name):
        if price is not None:
            able = able | lanes.can_pay(who, price, own)
    if not some(able):
        return NOWHERE
    rows, others = lanes.rows(who), lanes.rows(attacker)

    def can_aim(at: int) -> int:
        return _can_aim(setting.table, setting.names[rows[at]], reaction.name, setting.names[others[at]])

    return able & (setting.lookups[_can_aim, reaction.name](can_aim, rows, others, sizes=[runs.rows] * 2) > 0)


def spend_on(lanes: Selection, who: str, reaction: Ability) -> None:
    if reaction.cost and "reactions" in known(lanes.setting.state.turns).allowances:
        lanes.runs.spent["reactions"][lanes.cells(who)] += 1
    elif reaction.cost:
        lanes.runs.actions[lanes.cells(who)] -= reaction.cost


def reactions_to_a_hit(
    table: Table, character: Character
) -> tuple[Sequence[tuple[Ability, Auto]], Joined | None]:
    """A character's reactions, and their sheet: a job's source must have the same one in every lane."""
    if not (own := TableWorld(table).reactions_to_a_hit(character.name)):
        return (), None
    return own, replace(character.sheet, who="")


def _price_of_reacting(table: Table, character: Character, name: str) -> Price | None:
    """What a reaction uses, or None if the character could not make it whatever they had left."""
    if (reaction := find_named(name, reactions_of(table.state, character))) is None:
        return None
    try:
        check_able(table, character)
        check_can_make(table, character, reaction)
        return price_for(character, reaction)
    except Refused:
        return None


def _can_aim(table: Table, who: str, name: str, target: str) -> bool:
    character = table.state.cast[who]
    try:
        reaction = find_named(name, reactions_of(table.state, character))
        return reaction is not None and bool(aims_of_reaction(table, character, reaction, target))
    except Refused:
        return False
