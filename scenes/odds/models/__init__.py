"""The parts from which a game can build the models that it names in `fast_odds`."""

from ..answers import Ending
from ..budget import Budget
from ..finishing import Finishing
from ..sampler import Sampler
from .model import Batch, Chain, Fork, Model, Solution

__all__ = ["Batch", "Budget", "Chain", "Ending", "Finishing", "Fork", "Model", "Sampler", "Solution"]
