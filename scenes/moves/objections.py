"""Asking the rules about a command without taking the step."""

from ...projections import State
from ..commands import Command
from ..dice.sources import NoDice, WouldDraw
from ..refusals import Refused
from ..rules.decide import decide
from ..rules.engine.rule_set import Table
from ..rules.engine.stage import Withheld
from ..rules.guard import wrap_plugin_errors
from ..rules.installed import playable_rules


def trial_table(state: State) -> Table | None:
    """A table on which nothing can be rolled, or None for a scene that cannot be played on."""
    rules = playable_rules(state.started)
    return None if rules is None else Table(state, rules, NoDice(WouldDraw))


def why_refused(table: Table, command: Command) -> Refused | None:
    """Why the rules would refuse a command. In a player's state, only reasons that they can see count."""
    try:
        with wrap_plugin_errors(table.rules, WouldDraw, Withheld):
            next(decide(table, command), None)  # The event is never applied, so the state stays as it is.
    except Refused as refusal:
        return refusal
    except (WouldDraw, Withheld):
        pass
    return None
