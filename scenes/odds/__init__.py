"""The chances of a step that has not been taken.

`choosing` turns a question into a *model*, which is either solved in fractions or sampled. `models/` has the
general ones, and `kinds/` a faster one for each built-in kind of challenge. A step that sets off
consequences has no model: `consequences/` plays it by the real rules.
"""

from .answers import Estimate, Fate, Odds
from .budget import NoOdds
from .drafts import (
    AbilityOdds,
    Comparison,
    ConditionOdds,
    PriceOdds,
    odds_of_ability,
    odds_of_condition,
    odds_of_price,
    sandbox,
    success_of,
)
from .estimate import fresh_seed, simulate
from .exact import chart_of, odds_of, odds_of_formula, walked_odds
from .plain_test import PlainTest, outcome_chances, source_of_bonus, verdict_chances
from .question import drawn_steps

__all__ = [
    "AbilityOdds", "Comparison", "ConditionOdds", "Estimate", "Fate", "NoOdds", "Odds", "PlainTest",
    "PriceOdds", "chart_of", "drawn_steps", "fresh_seed", "odds_of", "odds_of_ability", "odds_of_condition",
    "odds_of_formula", "odds_of_price", "outcome_chances", "sandbox", "simulate", "source_of_bonus",
    "success_of", "verdict_chances", "walked_odds",
]  # fmt: skip
