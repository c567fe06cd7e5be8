"""Challenges that end once each participant has rolled: `single`, `collective` and `joint`."""

from collections.abc import Iterator

from msgspec.structs import replace

from ....events import Opened, Standing
from ....projections import Challenge
from ...refusals import Refused
from ..engine.kind import (
    WORDS,
    Balance,
    Contribution,
    Figures,
    Kind,
    NoFields,
    Progress,
    stop_waiting_for,
    tallied,
)
from ..engine.method import Binding
from ..engine.stage import known


class Single(Kind[NoFields, Standing]):
    name = "single"
    most = 1

    def advance(self, standing: Standing, made: Contribution[NoFields]) -> Progress[Standing]:
        return Progress(tallied(standing, success=made.succeeded), "success" if made.succeeded else "failure")


class Collective(Kind[NoFields, Standing]):
    """Everyone rolls once, and each roll moves one shared balance (A9)."""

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
        outcome = None if waiting else collective_outcome(balance, len(made.participants))
        return Progress(Standing(waiting, successes, failures, balance), outcome)

    def show(self, standing: Standing, settings: NoFields) -> Iterator[Balance]:
        yield Balance(standing.successes, standing.failures, len(standing.waiting))


def collective_outcome(balance: int, participants: int) -> str:
    if balance == participants:
        return "absolute-success"
    if balance < 0:
        return "grave-failure"
    return "success" if 2 * balance >= participants else "failure"


class Joint(Kind[NoFields, Standing]):
    """Everyone plays one card, and the best of those counts (C6)."""

    name = "joint"
    rule = "C6"
    needs = ("cards", "nd", "options.meet_nd", "options.joint_bonus")
    fewest = 2
    takes_abstaining = True
    same_nd_for_all = True
    compares_rolls = True

    def judges_each_roll(self, standing: Standing) -> bool:
        return False

    def check_cards(self, count: int) -> None:
        if count != 1:
            raise Refused(WORDS("one-card"))

    def advance(self, standing: Standing, made: Contribution[NoFields]) -> Progress[Standing]:
        standing = stop_waiting_for(standing, made.who)
        if standing.waiting:
            return Progress(standing)
        if not (plays := list(made.rolls.values())):
            return Progress(standing, "failure")
        bonuses = [known(play.total) - known(play.kept) for play in plays]
        bonus = sum(bonuses) if made.options.joint_bonus == "sum" else max(bonuses)
        total, nd = max(known(play.kept) for play in plays) + bonus, known(made.nd)
        succeeded = total >= nd if made.options.meet_nd else total > nd
        return Progress(replace(standing, total=total), "success" if succeeded else "failure")

    def show(self, standing: Standing, settings: NoFields) -> Iterator[Figures]:
        if standing.total is not None:
            yield Figures((("joint-total", standing.total),))
