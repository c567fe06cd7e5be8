"""The built-in kinds of challenge. Any game may list one whose `needs` it meets."""

from .contests import Competitive, Duel, HighestWins, SoleCriticalWins
from .extended import Extended
from .initiative import Initiative
from .one_round import Collective, Joint, Single
from .series import Series
from .timed import Timed

__all__ = [
    "Collective", "Competitive", "Duel", "Extended", "HighestWins", "Initiative", "Joint", "Series", "Single",
    "SoleCriticalWins", "Timed",
]  # fmt: skip
