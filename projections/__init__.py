"""Folds from events to state, with no I/O, clock or dice."""

from .fold import begin, fold, refold
from .report import ability_report, report, roll_report, sheet_report
from .revisions.step_index import Revision, as_seen, command_of
from .state import FACE_DOWN, Act, Card, Challenge, Character, Roll, State, Turns
from .state.challenges import UNSEEN, approach_key

__all__ = [
    "FACE_DOWN", "UNSEEN", "Act", "Card", "Challenge", "Character", "Revision", "Roll", "State", "Turns",
    "ability_report", "approach_key", "as_seen", "begin", "command_of", "fold", "refold", "report",
    "roll_report", "sheet_report",
]  # fmt: skip
