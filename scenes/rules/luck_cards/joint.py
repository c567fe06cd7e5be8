"""C6: a `joint` test: one card each, of which the best counts."""

from collections.abc import Sequence

from msgspec.structs import replace

from ....events import RollEvent, Standing
from ....projections import Challenge
from ...refusals import Refused
from ..kind import Kind, Progress, Rolls, heard_from
from ..table import Table, known
from .cards import beats
from .options import CardOptions, options_of


class Joint(Kind):
    name = "joint"
    fewest = 2
    takes_abstaining = True
    same_nd_for_all = True

    def judges_each_roll(self, standing: Standing) -> bool:
        return False

    def check_cards(self, count: int) -> None:
        if count != 1:
            raise Refused("one-card")

    def advance(
        self, table: Table, challenge: Challenge, standing: Standing, who: str, rolls: Rolls
    ) -> Progress:
        standing, options = heard_from(standing, who), options_of(table.state)
        if standing.waiting:
            return Progress(standing)
        if not rolls:
            return Progress(standing, "failure")
        total = joint_total(list(rolls.values()), options)
        outcome = "success" if beats(total, known(challenge.nd), options) else "failure"
        return Progress(replace(standing, total=total), outcome)


def joint_total(plays: Sequence[RollEvent], options: CardOptions) -> int:
    bonuses = [known(play.total) - known(play.kept) for play in plays]
    return max(known(play.kept) for play in plays) + (
        sum(bonuses) if options.joint_bonus == "sum" else max(bonuses)
    )
