"""Challenges in which characters roll against each other: `opposed` in three forms, and `competitive`."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, TypeVar

from msgspec.structs import replace

from ....events import Opened, RollEvent, Standing
from ....projections import Challenge
from ....text.names import spelling_of
from ...fields.types import AttributeName, ByCharacter, Flag, SkillName, Written
from ..common.bonuses import attribute_of, skills_in_cast
from ..engine.kind import Contribution, Kind, Label, Outcomes, Progress, Rolls, stop_waiting_for, tallied
from ..engine.method import Binding, Fixed, Method, terms_of
from ..engine.stage import Stage, distinct, in_clear, known, sheet_of


class _WrittenMethod(Written):
    attribute: AttributeName | None = None
    skill: SkillName | None = None


class Methods(Written):
    methods: ByCharacter[_WrittenMethod] | None = None


M = TypeVar("M", bound=Methods)


class Opposing(Kind[M, Standing]):
    """A base for kinds with no ND, in which `methods` can give each their own attribute and skill (K11)."""

    fewest = 2
    judged = False

    def check(self, stage: Stage, terms: Opened, settings: M) -> M:
        distinct(settings.methods or ())
        methods: dict[str, _WrittenMethod] = {}
        for name, way in (settings.methods or {}).items():
            character = stage.state.cast[stage.participant(name, terms.challenge, terms.who)]
            skills = (*(skill.name for skill in sheet_of(character).skills), *skills_in_cast(stage.state))
            attribute = attribute_of(character, way.attribute)
            skill = way.skill and (spelling_of(way.skill, skills) or way.skill)
            methods[character.name] = _WrittenMethod(attribute=attribute and attribute.name, skill=skill)
        return settings.model_copy(update={"methods": methods or None})

    def named(self, terms: Opened, who: str) -> Method:
        if (way := (self.settings_of(terms).methods or {}).get(who)) is None:
            return super().named(terms, who)
        return Method(way.attribute or terms.attribute, way.skill or terms.skill)

    def describe(self, settings: M) -> Iterable[Label]:
        for who, way in (settings.methods or {}).items():
            yield f"{who}: {' + '.join(filter(None, (way.attribute, way.skill)))}"


class HighestWins(Opposing[Methods]):
    """Everyone rolls once. The best roll wins, and a shared best is a tie."""

    name = "opposed"
    outcomes: ClassVar[Outcomes] = {"won": 1, "tie": 0}
    compares_rolls = True
    win_is_a_hit = True

    @staticmethod
    def leaders(rolls: Rolls) -> list[str]:
        best = max(known(roll.rank) for roll in rolls.values())
        return [who for who, roll in rolls.items() if roll.rank == best]

    def advance(self, standing: Standing, made: Contribution[Methods]) -> Progress[Standing]:
        standing = stop_waiting_for(standing, made.who)
        if standing.waiting:
            return Progress(standing)
        ahead = self.leaders(made.rolls)
        return Progress(standing, "won", ahead[0]) if len(ahead) == 1 else Progress(standing, "tie")


class SoleCriticalWins(HighestWins):
    """Everyone rolls once. The only high critical wins, or else the best roll does (D2)."""

    rule = "D2"
    subject = "kind.sole-critical"
    needs = ("criticals",)

    @staticmethod
    def leaders(rolls: Rolls) -> list[str]:
        highest = HighestWins.leaders(rolls)
        criticals = [who for who, roll in rolls.items() if roll.critical == "high"]
        return criticals if len(criticals) == 1 else highest


def rank_with_terms(roll: RollEvent) -> tuple[int, int, int]:
    amounts = {term.source: term.amount for term in terms_of(roll)}
    return known(roll.rank), amounts.get("skill", 0), amounts.get("attribute", 0)


def _best_rank_wins(
    standing: Standing, made: Contribution[Any], contenders: Sequence[str] = ()
) -> Progress[Standing]:
    """Once all have rolled, name the winner, or have everyone who shares the best rank roll again.

    If there are `contenders`, nobody else is ranked.
    """
    if standing.waiting:
        return Progress(standing)
    rolls = made.rolls
    ranks = {
        who: rank_with_terms(rolls[who])
        for who in (standing.tiers[0] if standing.tiers else contenders or made.participants)
    }
    best = max(ranks.values())
    leaders = tuple(who for who in ranks if ranks[who] == best)
    if len(leaders) == 1:
        return Progress(standing, "won", leaders[0])
    return Progress(replace(standing, waiting=leaders, tiers=(leaders,)))


class Duel(Opposing[Methods]):
    """Two characters roll. Ties go to the higher skill, then the higher attribute, then a new roll (A4)."""

    name = "opposed"
    rule = "A4"
    subject = "kind.duel"
    outcomes = {"won": 1}
    most = 2
    compares_rolls = True
    win_is_a_hit = True

    def advance(self, standing: Standing, made: Contribution[Methods]) -> Progress[Standing]:
        return _best_rank_wins(stop_waiting_for(standing, made.who), made)


class Ranking(Written):
    ranked: Flag = False


class Competitive(Kind[Ranking, Standing]):
    """Everyone attempts the same test, and is ranked as in a duel (A5)."""

    name = "competitive"
    rule = "A5"
    outcomes = {"won": 1, "failure": -1}
    fewest = 2
    same_nd_for_all = True
    compares_rolls = True

    def binding(self, challenge: Challenge, who: str) -> Binding:
        return super().binding(challenge, who)._replace(skill=Fixed(challenge.terms.skill, "A5"))

    def advance(self, standing: Standing, made: Contribution[Ranking]) -> Progress[Standing]:
        standing = stop_waiting_for(standing, made.who)
        if not standing.tiers:
            standing = tallied(standing, success=made.succeeded)
        if not (standing.waiting or standing.successes or made.settings.ranked):
            return Progress(standing, "failure")
        if standing.waiting or self.common_version < 3:
            return _best_rank_wins(standing, made)
        rolls = made.rolls  # In some games a roll can fail with a better total than one that succeeds.
        succeeded = [who for who in made.participants if self.is_success(in_clear(rolls[who]).outcome)]
        return _best_rank_wins(standing, made, succeeded)
