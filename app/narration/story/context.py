"""The context that every teller gets, and the phrases that they share."""

from collections.abc import Sequence
from typing import NamedTuple, cast

from ....events import Attack, Damaged, Harmed, Opened, RollEvent, Waiting
from ....projections import State
from ....scenes import Step
from ....scenes.rules import RuleSet, narration_rules
from ....text import Catalogue
from ..lines import Line, LineMaker, Span, joined, name
from .links import Links, Payment

words = Catalogue("story")
say = LineMaker(words)

_MOST_NAMES = 8


class StepContext(NamedTuple):
    step: Step
    state: State
    """The state that the step left."""
    rules: RuleSet
    links: Links
    place: int = 0
    """Where in the step the event that is being told stands."""

    @classmethod
    def of(cls, step: Step, state: State) -> "StepContext":
        return cls(step, state, narration_rules(state.started), Links(step.events))

    @property
    def cause(self) -> RollEvent | None:
        """The roll behind the harm that is being told. Flat harm has none."""
        at = self.links.causes.get(self.place)
        return None if at is None else cast("RollEvent", self.step.events[at])

    @property
    def payment(self) -> Payment | None:
        """The event that paid the actions for the deed that is being told."""
        at = self.links.payments.get(self.place)
        return None if at is None else cast("Payment", self.step.events[at])


def damage_type(harm: Harmed, cause: RollEvent | None) -> object:
    """The type of the damage behind a harm, or `?` if that is sealed."""
    if isinstance(cause, Damaged):
        return cause.damage_type or "?"
    return harm.damage_type or words("this-damage")


def names(who: Sequence[str]) -> Line:
    """A list of names such as `Ana, Bo and Cy`, cut short for a crowd."""
    if len(who) > _MOST_NAMES:
        return say("and-others", some=joined(map(name, who[:6])), count=len(who) - 6)
    if len(who) < 2:
        return joined(map(name, who))
    return say("and", some=joined(map(name, who[:-1])), last=name(who[-1]))


def method(one: Attack | Opened | RollEvent | Waiting) -> str:
    """The attribute and skill that are used, such as `Might + Climb`."""
    return " + ".join(filter(None, (one.attribute, one.skill)))


def outcome(word: str, rules: RuleSet) -> Span:
    """The outcome of a roll or of a challenge, in the tone of its worth."""
    tables = (rules.outcomes, *(kind.outcomes for kind in rules.kinds))
    worth = next((table[word] for table in tables if word in table), 0)
    return Span(str(rules.called("outcome", word)), "good" if worth > 0 else "bad" if worth < 0 else "notice")
