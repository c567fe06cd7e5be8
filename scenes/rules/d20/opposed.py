"""D2: an `opposed` test between two or more."""

from ....events import Standing
from ....projections import Challenge
from ..kind import Kind, Progress, Rolls, heard_from
from ..table import Table, known


def leaders(participants: tuple[str, ...], rolls: Rolls) -> list[str]:
    """Whoever has the only natural 20, or else all who have the highest total."""
    totals = {who: known(rolls[who].total) for who in participants}
    naturals = [who for who in participants if rolls[who].critical == "high"]
    best = max(totals.values())
    return naturals if len(naturals) == 1 else [who for who in participants if totals[who] == best]


class Opposed(Kind):
    name = "opposed"
    outcomes = ("won", "tie")
    fewest = 2
    has_nd = False

    def advance(
        self, table: Table, challenge: Challenge, standing: Standing, who: str, rolls: Rolls
    ) -> Progress:
        standing = heard_from(standing, who)
        if standing.waiting:
            return Progress(standing)
        ahead = leaders(challenge.terms.who, rolls)
        return Progress(standing, "won", ahead[0]) if len(ahead) == 1 else Progress(standing, "tie")
