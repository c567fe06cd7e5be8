"""The chances of a step that has not been taken. The names exported here are public.

A question becomes a *model* (see `models`), which is either solved in fractions or sampled. What a roll
means, and where it leads, is always asked of the rules themselves.
"""

from .answers import Estimate, Odds
from .budget import NoOdds
from .estimate import simulate
from .exact import odds_of, odds_of_formula

__all__ = ["Estimate", "NoOdds", "Odds", "odds_of", "odds_of_formula", "simulate"]
