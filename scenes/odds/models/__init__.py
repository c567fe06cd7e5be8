"""The parts from which a rule set can build the models that it offers in `fast_odds`.

No rule set needs them: without a model, the odds walk its decisions over every face.
"""

from ...rules.common.finish import MAX_ROLLS
from ..answers import AT_THE_LIMIT, Ending
from ..budget import Budget
from ..faces import Falls, merged, rising
from ..finishing import Finishing, rehearsal, stopped, turn_from
from ..kinds.contest import best_rank, initiative
from ..kinds.opposed import NOBODY, joined, met, one_each
from ..sampler import Sampler
from .model import Batch, Chain, Fork, Model, Move, Solution, slow_sizes
from .walk import Race, race

__all__ = [
    "AT_THE_LIMIT",
    "MAX_ROLLS",
    "NOBODY",
    "Batch",
    "Budget",
    "Chain",
    "Ending",
    "Falls",
    "Finishing",
    "Fork",
    "Model",
    "Move",
    "Race",
    "Sampler",
    "Solution",
    "best_rank",
    "initiative",
    "joined",
    "merged",
    "met",
    "one_each",
    "race",
    "rehearsal",
    "rising",
    "slow_sizes",
    "stopped",
    "turn_from",
]  # fmt: skip
