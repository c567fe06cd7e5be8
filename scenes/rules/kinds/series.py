"""A `series` of opposed exchanges, counted from the protagonist's side (D3, K11)."""

from collections.abc import Iterator

from ....events import Opened, Standing
from ....projections import Challenge
from ...fields.types import Count, Positive
from ..engine.kind import Contribution, Progress, Track, stop_waiting_for, tallied
from ..engine.method import Binding, method_of
from .contests import Methods, Opposing, SoleCriticalWins


class Exchanges(Methods):
    successes: Positive
    tolerated: Count


class Series(Opposing[Exchanges]):
    name = "series"
    rule = "D3"
    has_protagonist = True

    def binding(self, challenge: Challenge, who: str) -> Binding:
        binding, previous = super().binding(challenge, who), challenge.latest.get(who)
        return binding if previous is None else binding._replace(usual=lambda: method_of(previous))

    def advance(self, standing: Standing, made: Contribution[Exchanges]) -> Progress[Standing]:
        protagonist = made.participants[0]
        if made.who == protagonist and made.roll.critical == "low":
            return Progress(tallied(standing, success=False), "failure")
        standing = stop_waiting_for(standing, made.who)
        if standing.waiting:
            return Progress(standing)
        successes, failures, rolls = standing.successes, standing.failures, made.rolls
        if (ahead := SoleCriticalWins.leaders(rolls)) == [protagonist]:
            successes += 2 if rolls[protagonist].critical == "high" else 1
        elif protagonist not in ahead:
            failures += 1
        standing = Standing(made.participants, successes, failures)
        if successes >= made.settings.successes:
            return Progress(standing, "success")
        return Progress(standing, "failure" if failures > made.settings.tolerated else None)

    def show(self, standing: Standing, settings: Exchanges) -> Iterator[Track]:
        yield Track("successes", standing.successes, settings.successes)
        yield Track("failures", standing.failures, settings.tolerated + 1, good=False)

    def has_moved(self, standing: Standing, terms: Opened) -> bool:
        """Only the last roll of an exchange moves the tracks."""
        return len(standing.waiting) in (0, len(terms.who))


class ForgetfulSeries(Series):
    """The series of version 1 of `d20`, in which each roll names its attribute and skill anew."""

    def binding(self, challenge: Challenge, who: str) -> Binding:
        return super().binding(challenge, who)._replace(usual=None)
