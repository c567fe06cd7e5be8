"""Why a question has no answer, and what to ask instead."""

from ...text.messages import Catalogue
from ..refusals import Malformed


class NoOdds(Malformed):
    """The question cannot be answered as it was put, though the rules would take its steps."""

    words = Catalogue("odds")

    @property
    def can_be_simulated(self) -> bool:
        return self.code in ("too-large", "card-ties")
