"""Playing a whole scene many times.

A run's dice follow from the seed and the run's number alone (`run_dice`). So the answer is the same on any
number of cores, whether the rules play the runs (`playing`) or NumPy does (`lanes`).
"""

from .comparison import Comparison, Difference, Variant
from .facts import Fact
from .forecast import Forecast, Member, Spread
from .script import NoForecast, Tactics
from .simulation import Simulation
from .solution import Solution, Trial
from .troops import Troop
from .tuning import Changes, Tuning

__all__ = [
    "Changes", "Comparison", "Difference", "Fact", "Forecast", "Member", "NoForecast", "Simulation",
    "Solution", "Spread", "Tactics", "Trial", "Troop", "Tuning", "Variant",
]  # fmt: skip
