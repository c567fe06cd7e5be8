"""Why a scene cannot be simulated as it was asked."""

from ...text.messages import Catalogue
from ..refusals import Malformed


class NoForecast(Malformed):
    """The simulation cannot be run as it was put. A step that the rules refuse is counted instead."""

    words = Catalogue("simulation")
