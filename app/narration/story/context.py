"""The context that every teller gets, and the phrases that they share."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from ....events import (
    Ability,
    Attack,
    ConditionDefined,
    Damaged,
    Event,
    Harmed,
    Opened,
    ReactionDeclared,
    RollEvent,
    Waiting,
    sender_of,
)
from ....projections import State
from ....scenes import Step
from ....scenes.games import declared_by
from ....scenes.rules import RuleSet, narration_rules
from ....text import Catalogue
from ..abilities import titled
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

    def at(self, place: int) -> "StepContext":
        """The context for the event at a place in the step."""
        return StepContext(self.step, self.state, self.rules, self.links, place)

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

    def roller(self, roll: RollEvent) -> Span:
        """Whoever made a roll. One for no character is its sender's, or else the game master's."""
        return name(roll.who or (sender_of(self.step.events) if self.step.command["do"] == "roll" else None))

    def is_the_games(self, declared: Ability | Event) -> bool:
        """True for what every scene of the game begins with, unless this scene has changed it."""
        return self.step.number == 0 and declared in declared_by(self.rules)


def games_own(group: str, listed: Sequence[str], rules: RuleSet) -> Line:
    """One line for all of a game's own abilities, conditions or reactions."""
    return say(f"games-own.{group}", "faint", names=_listed([titled(one, rules) for one in listed]))


def games_own_once(
    group: str, event: ConditionDefined | ReactionDeclared, context: StepContext
) -> Iterator[Line]:
    """The line of `games_own`, where the first of the events that it stands for is told."""
    alike = (one for one in context.step.events if isinstance(one, type(event)))
    if next(own := filter(context.is_the_games, alike)) is event:
        yield games_own(group, [event.name, *(one.name for one in own)], context.rules)


def damage_type(harm: Harmed, cause: RollEvent | None) -> object:
    """The type of the damage behind a harm, or `?` if that is sealed."""
    if isinstance(cause, Damaged):
        return cause.damage_type or "?"
    return harm.damage_type or words("this-damage")


def names(who: Sequence[str]) -> Line:
    """A list of names such as `Ana, Bo and Cy`, cut short for a crowd."""
    return _listed([name(one) for one in who])


def _listed(spans: Sequence[Span]) -> Line:
    if len(spans) > _MOST_NAMES:
        return say("and-others", some=joined(spans[:6]), count=len(spans) - 6)
    return joined(spans) if len(spans) < 2 else say("and", some=joined(spans[:-1]), last=spans[-1])


def method(one: Attack | Opened | RollEvent | Waiting) -> str:
    """The attribute and skill that are used, such as `Might + Climb`."""
    return " + ".join(filter(None, (one.attribute, one.skill)))


def outcome(word: str, rules: RuleSet) -> Span:
    """The outcome of a roll or of a challenge, in the tone of its worth."""
    tables = (rules.outcomes, *(kind.outcomes for kind in rules.kinds))
    worth = next((table[word] for table in tables if word in table), 0)
    return Span(str(rules.called("outcome", word)), "good" if worth > 0 else "bad" if worth < 0 else "notice")
