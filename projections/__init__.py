"""Folds from events to state, with no I/O, clock or dice. The names exported here are public."""

from .challenges import Challenge
from .fold import fold
from .report import report
from .rolls import Roll
from .state import State
from .turns import Act, Turns

__all__ = ["Act", "Challenge", "Roll", "State", "Turns", "fold", "report"]
