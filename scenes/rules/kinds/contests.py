"""K11 and D5: challenges in which characters roll against each other, each in their own way."""

from collections.abc import Iterable
from typing import ClassVar, TypeVar

from ....events import Opened, Standing
from ....text.names import spelling_of
from ...fields.types import AttributeName, ByCharacter, SkillName, Written
from ..common.bonuses import attribute_of, skills_in_cast
from ..engine.kind import Contribution, Kind, Outcomes, Progress, Rolls, heard_from
from ..engine.method import Method
from ..engine.shapes import Label
from ..engine.stage import Stage, distinct, known, sheet_of


class _Way(Written):
    attribute: AttributeName | None = None
    skill: SkillName | None = None


class Methods(Written):
    methods: ByCharacter[_Way] | None = None


M = TypeVar("M", bound=Methods)


class Opposing(Kind[M, Standing]):
    """A base for kinds with no ND that take `methods`."""

    fewest = 2
    judged = False

    def check(self, stage: Stage, terms: Opened, settings: M) -> M:
        distinct(settings.methods or ())
        methods: dict[str, _Way] = {}
        for name, way in (settings.methods or {}).items():
            character = stage.state.cast[stage.participant(name, terms.challenge, terms.who)]
            skills = (*(skill.name for skill in sheet_of(character).skills), *skills_in_cast(stage.state))
            attribute = attribute_of(character, way.attribute)
            skill = way.skill and (spelling_of(way.skill, skills) or way.skill)
            methods[character.name] = _Way(attribute=attribute and attribute.name, skill=skill)
        return settings.model_copy(update={"methods": methods or None})

    def named(self, terms: Opened, who: str) -> Method:
        if (way := (self.settings_of(terms).methods or {}).get(who)) is None:
            return super().named(terms, who)
        return Method(way.attribute or terms.attribute, way.skill or terms.skill)

    def describe(self, settings: M) -> Iterable[Label]:
        for who, way in (settings.methods or {}).items():
            yield f"{who}: {' + '.join(filter(None, (way.attribute, way.skill)))}"


class HighestWins(Opposing[Methods]):
    """One roll each. The best wins, and a shared best is a tie."""

    name = "opposed"
    outcomes: ClassVar[Outcomes] = {"won": 1, "tie": 0}
    compares_rolls = True
    win_is_a_hit = True

    @staticmethod
    def leaders(rolls: Rolls) -> list[str]:
        best = max(known(roll.rank) for roll in rolls.values())
        return [who for who, roll in rolls.items() if roll.rank == best]

    def advance(self, standing: Standing, made: Contribution[Methods]) -> Progress[Standing]:
        standing = heard_from(standing, made.who)
        if standing.waiting:
            return Progress(standing)
        ahead = self.leaders(made.rolls)
        return Progress(standing, "won", ahead[0]) if len(ahead) == 1 else Progress(standing, "tie")
