"""`boost`: paying for one of the game's ways to better a held roll (G13)."""

from ....events import Ability, Used
from ....text.names import find_named
from ...commands import Adjust, Boost, Reroll
from ...refusals import Refused, misspelt
from ..common import held
from ..common.abilities import words
from ..common.turns import fall_or_rise
from ..engine.rule_set import Table
from ..engine.stage import Events
from .paying import price_of


def boost(table: Table, command: Boost) -> Events:
    character, boosts = table.character(command.who), table.rules.boosts
    if (chosen := find_named(command.name, boosts)) is None:
        raise Refused(words("unknown-boost", **misspelt(command.name, (one.name for one in boosts))))
    who, spent = character.name, price_of(character, Ability(chosen.name, uses=chosen.uses))
    if chosen.amount is None:
        events = held.reroll(table, Reroll(who=who, reason=command.reason, faces=command.faces))
    elif command.faces is None:
        events = held.adjust(table, Adjust(who=who, amount=chosen.amount, reason=command.reason))
    else:
        raise Refused(words("boost-rolls-nothing", name=chosen.name))
    change = next(events)  # Its checks come before the payment.
    yield Used(who, chosen.name, (who,), table.state.hides(character), spent)
    yield change
    yield from fall_or_rise(table, character)  # Health can be spent too.
