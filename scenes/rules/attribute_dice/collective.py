"""A9: a `collective` test, in which everyone moves one shared balance."""

from ....events import Opened, Standing
from ....projections import Challenge
from ...refusals import Refused
from ..kind import Kind, Method, Progress, Rolls, heard_from, succeeded
from ..table import Table


class Collective(Kind):
    name = "collective"
    outcomes = ("absolute-success", "success", "failure", "grave-failure")
    fewest = 2
    takes_abstaining = True
    same_nd_for_all = True

    def start(self, table: Table, terms: Opened) -> Standing:
        return Standing(terms.who, balance=0)

    def method(self, challenge: Challenge, who: str, asked: Method) -> Method:
        if not (challenge.terms.skill or challenge.terms.attribute or asked.approach):
            raise Refused("approach-needed", rule="A9")
        return super().method(challenge, who, asked)

    def advance(
        self, table: Table, challenge: Challenge, standing: Standing, who: str, rolls: Rolls
    ) -> Progress:
        success = who in rolls and succeeded(rolls[who])
        successes, failures = standing.successes + success, standing.failures + (not success)
        waiting, balance = heard_from(standing, who).waiting, successes - failures
        outcome = None if waiting else verdict(balance, len(challenge.terms.who))
        return Progress(Standing(waiting, successes, failures, balance), outcome)


def verdict(balance: int, participants: int) -> str:
    if balance == participants:
        return "absolute-success"
    if balance < 0:
        return "grave-failure"
    return "success" if 2 * balance >= participants else "failure"
