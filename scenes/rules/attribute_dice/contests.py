"""A4 and A5: `opposed` and `competitive` tests, which find their winner in the same way."""

from collections.abc import Mapping
from typing import ClassVar

from msgspec.structs import replace

from ....events import RollEvent, Standing
from ....projections import Challenge
from ..kind import Kind, Method, Progress, Rolls, heard_from, only, succeeded, tallied
from ..table import Table, known


def rank(roll: RollEvent) -> tuple[int, int, int]:
    return known(roll.total), roll.amount("skill"), roll.amount("attribute")


def _decided(challenge: Challenge, standing: Standing, rolls: Rolls) -> Progress:
    """The best rank wins. Those who share it roll again."""
    if standing.waiting:
        return Progress(standing)
    ranks = {who: rank(rolls[who]) for who in (standing.tiers[0] if standing.tiers else challenge.terms.who)}
    best = max(ranks.values())
    leaders = tuple(who for who in ranks if ranks[who] == best)
    if len(leaders) == 1:
        return Progress(standing, "won", leaders[0])
    return Progress(replace(standing, waiting=leaders, tiers=(leaders,)))


class Opposed(Kind):
    name = "opposed"
    outcomes = ("won",)
    fewest = 2
    most = 2
    has_nd = False

    def advance(
        self, table: Table, challenge: Challenge, standing: Standing, who: str, rolls: Rolls
    ) -> Progress:
        return _decided(challenge, heard_from(standing, who), rolls)


class Competitive(Kind):
    name = "competitive"
    outcomes = ("won", "failure")
    fewest = 2
    same_nd_for_all = True
    settings: ClassVar[Mapping[str, object]] = {"ranked": False}

    def method(self, challenge: Challenge, who: str, asked: Method) -> Method:
        skill = only("skill", challenge.terms.skill, asked.skill, "A5")
        return super().method(challenge, who, asked._replace(skill=skill))

    def advance(
        self, table: Table, challenge: Challenge, standing: Standing, who: str, rolls: Rolls
    ) -> Progress:
        standing = heard_from(standing, who)
        if not standing.tiers:
            standing = tallied(standing, success=succeeded(rolls[who]))
        if not (standing.waiting or standing.successes or challenge.terms.ranked):
            return Progress(standing, "failure")
        return _decided(challenge, standing, rolls)
