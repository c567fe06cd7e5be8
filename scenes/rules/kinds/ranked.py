"""A4 and A5: `opposed` and `competitive` tests, which find their winner in the same way."""

from typing import Any

from msgspec.structs import replace

from ....events import RollEvent, Standing
from ....projections import Challenge
from .. import (
    Binding,
    Contribution,
    Fixed,
    Flag,
    Kind,
    Methods,
    Opposing,
    Progress,
    Written,
    heard_from,
    known,
    tallied,
    terms_of,
)


def rank(roll: RollEvent) -> tuple[int, int, int]:
    amounts = {term.source: term.amount for term in terms_of(roll)}
    return known(roll.total), amounts.get("skill", 0), amounts.get("attribute", 0)


def _decided(standing: Standing, made: Contribution[Any]) -> Progress[Standing]:
    """The best rank wins. Those who share it roll again."""
    if standing.waiting:
        return Progress(standing)
    rolls = made.rolls
    ranks = {who: rank(rolls[who]) for who in (standing.tiers[0] if standing.tiers else made.participants)}
    best = max(ranks.values())
    leaders = tuple(who for who in ranks if ranks[who] == best)
    if len(leaders) == 1:
        return Progress(standing, "won", leaders[0])
    return Progress(replace(standing, waiting=leaders, tiers=(leaders,)))


class Opposed(Opposing[Methods]):
    name = "opposed"
    rule = "A4"
    outcomes = {"won": 1}
    most = 2
    compares_rolls = True
    win_is_a_hit = True

    def advance(self, standing: Standing, made: Contribution[Methods]) -> Progress[Standing]:
        return _decided(heard_from(standing, made.who), made)


class Ranking(Written):
    ranked: Flag = False


class Competitive(Kind[Ranking, Standing]):
    name = "competitive"
    rule = "A5"
    outcomes = {"won": 1, "failure": -1}
    fewest = 2
    same_nd_for_all = True
    compares_rolls = True

    def binding(self, challenge: Challenge, who: str) -> Binding:
        return super().binding(challenge, who)._replace(skill=Fixed(challenge.terms.skill, "A5"))

    def advance(self, standing: Standing, made: Contribution[Ranking]) -> Progress[Standing]:
        standing = heard_from(standing, made.who)
        if not standing.tiers:
            standing = tallied(standing, success=made.succeeded)
        if not (standing.waiting or standing.successes or made.settings.ranked):
            return Progress(standing, "failure")
        return _decided(standing, made)
