"""The context that every teller gets, and the phrases that they share."""

from collections.abc import Sequence
from typing import NamedTuple

from ....events import Attack, Damaged, Opened, RollEvent, Waiting
from ....projections import State
from ....scenes import Step
from ....scenes.rules import RuleSet
from ....text import Catalogue
from ..lines import Line, LineMaker, Span, joined, name

words = Catalogue("story")
say = LineMaker(words)

_MOST_NAMES = 8


class StepContext(NamedTuple):
    step: Step
    state: State
    """The state that the step left."""
    rules: RuleSet
    cause: RollEvent | None = None
    """The roll behind the harm that is being told. Flat harm has none."""


def damage_type(cause: RollEvent | None) -> object:
    """The type of the damage that a roll did, or `?` if it is sealed. Only a damage roll records one."""
    return cause.damage_type or "?" if isinstance(cause, Damaged) else words("this-damage")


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
