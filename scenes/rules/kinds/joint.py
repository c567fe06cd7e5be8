"""C6: a `joint` test: one card each, of which the best counts."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from ....events import RollEvent, Standing
from .. import Contribution, Figures, Kind, NoFields, Progress, Refused, heard_from, known
from ..games.luck_cards.cards import beats
from ..games.luck_cards.options import CardOptions
from ..games.luck_cards.words import words


class Joint(Kind[NoFields, Standing]):
    name = "joint"
    rule = "C6"
    fewest = 2
    takes_abstaining = True
    same_nd_for_all = True
    compares_rolls = True

    def judges_each_roll(self, standing: Standing) -> bool:
        return False

    def check_cards(self, count: int) -> None:
        if count != 1:
            raise Refused(words("one-card"))

    def advance(self, standing: Standing, made: Contribution[NoFields]) -> Progress[Standing]:
        standing = heard_from(standing, made.who)
        if standing.waiting:
            return Progress(standing)
        if not (plays := list(made.rolls.values())):
            return Progress(standing, "failure")
        total = _joint_total(plays, made.options)
        outcome = "success" if beats(total, known(made.nd), made.options) else "failure"
        return Progress(replace(standing, total=total), outcome)

    def show(self, standing: Standing, settings: NoFields) -> Iterator[Figures]:
        if standing.total is not None:
            yield Figures((("joint-total", standing.total),))


def _joint_total(plays: Sequence[RollEvent], options: CardOptions) -> int:
    bonuses = [known(play.total) - known(play.kept) for play in plays]
    return max(known(play.kept) for play in plays) + (
        sum(bonuses) if options.joint_bonus == "sum" else max(bonuses)
    )
