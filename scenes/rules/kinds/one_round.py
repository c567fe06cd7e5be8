"""`single`: one character, one roll."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from ....events import Opened, RollEvent, Standing
from ....projections import Challenge
from .. import (
    Balance,
    Binding,
    Contribution,
    Figures,
    Kind,
    NoFields,
    Progress,
    Refused,
    known,
    stop_waiting_for,
)
from ..engine.kind import Contribution, Kind, NoFields, Progress, tallied
from ..games.luck_cards.cards import CardOptions, beats, words


class Single(Kind[NoFields, Standing]):
    name = "single"
    most = 1

    def advance(self, standing: Standing, made: Contribution[NoFields]) -> Progress[Standing]:
        return Progress(tallied(standing, success=made.succeeded), "success" if made.succeeded else "failure")


class Collective(Kind[NoFields, Standing]):
    name = "collective"
    rule = "A9"
    outcomes = {"absolute-success": 2, "success": 1, "failure": -1, "grave-failure": -2}
    fewest = 2
    takes_abstaining = True
    same_nd_for_all = True

    def start(self, terms: Opened, settings: NoFields) -> Standing:
        return Standing(terms.who, balance=0)

    def binding(self, challenge: Challenge, who: str) -> Binding:
        if challenge.terms.skill or challenge.terms.attribute:
            return super().binding(challenge, who)
        return Binding(approach="needed", rule="A9")

    def advance(self, standing: Standing, made: Contribution[NoFields]) -> Progress[Standing]:
        successes, failures = standing.successes + made.succeeded, standing.failures + (not made.succeeded)
        waiting, balance = stop_waiting_for(standing, made.who).waiting, successes - failures
        outcome = None if waiting else verdict(balance, len(made.participants))
        return Progress(Standing(waiting, successes, failures, balance), outcome)

    def show(self, standing: Standing, settings: NoFields) -> Iterator[Balance]:
        yield Balance(standing.successes, standing.failures, len(standing.waiting))


def verdict(balance: int, participants: int) -> str:
    if balance == participants:
        return "absolute-success"
    if balance < 0:
        return "grave-failure"
    return "success" if 2 * balance >= participants else "failure"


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
        standing = stop_waiting_for(standing, made.who)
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
