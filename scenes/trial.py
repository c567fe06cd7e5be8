"""Asking the rules about a command without taking the step."""

from collections.abc import Sequence
from typing import NoReturn

from ..events import Origin
from ..projections import State
from .commands import Command
from .dice.algorithm import ALGORITHMS
from .refusals import Refused
from .rules.decide import decide, rules_of
from .rules.table import Table, Withheld


class _WouldDraw(Exception):
    """T8: a rule draws only after its last check, so the command has passed."""


class _NoDice:
    origin: Origin = "typed-in"

    def roll(self, dice: Sequence[int]) -> NoReturn:
        raise _WouldDraw

    def shuffle(self, cards: Sequence[str]) -> NoReturn:
        raise _WouldDraw


def trial_table(state: State) -> Table | None:
    """A table on which nothing can be rolled. None for a scene that cannot be played on."""
    rules = rules_of(state.started)
    return (
        None if rules is None or state.started.algorithm not in ALGORITHMS else Table(state, rules, _NoDice())
    )


def objection(table: Table, command: Command) -> Refused | None:
    """Why the rules would refuse a command. In a player's state, only reasons that they can see count."""
    try:
        next(decide(table, command))  # The event is never applied, so the state stays as it is.
    except Refused as refusal:
        return refusal
    except (_WouldDraw, Withheld):
        pass
    return None
