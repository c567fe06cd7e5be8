"""Playing a whole scene many times. The names exported here are public.

A run's dice follow from the seed and the run's number alone (`run_dice`). So the answer is the same however
the runs are shared out, whether the rules play them (`playing`) or NumPy does (`arrays`), and any run can be
played again as a log.
"""

from .comparison import Comparison, Difference, Variant
from .facts import Fact
from .forecast import Forecast, Spread
from .script import NoForecast, Tactics
from .simulation import Simulation

__all__ = [
    "Comparison",
    "Difference",
    "Fact",
    "Forecast",
    "NoForecast",
    "Simulation",
    "Spread",
    "Tactics",
    "Variant",
]
