"""A9: a `collective` test, in which everyone moves one shared balance."""

from collections.abc import Iterator

from ....events import Opened, Standing
from ....projections import Challenge
from .. import Balance, Binding, Contribution, Kind, NoFields, Progress, heard_from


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
        waiting, balance = heard_from(standing, made.who).waiting, successes - failures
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
