"""The chances of a step that has not been taken. The names exported here are public.

`choosing` turns a question into a *model*, which is either solved in fractions or sampled. `models/` has the
general ones, and `kinds/` a faster one for each built-in kind of challenge.
"""

from .answers import Estimate, Odds
from .budget import NoOdds
from .estimate import simulate
from .exact import odds_of, odds_of_formula

__all__ = ["Estimate", "NoOdds", "Odds", "odds_of", "odds_of_formula", "simulate"]
