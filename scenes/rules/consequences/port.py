"""All that abilities and consequences need of the world that they happen in.

At a table, a `Number` is an integer, a `Mask` is a truth, and each write is an event. In a simulation both
can be NumPy columns, with one lane for each run. So code that is written against the port never branches on
either one. It does arithmetic, calls `choose`, and hands each write the mask of the lanes where it holds.

What is not a number, such as an outcome, comes as *cases*: each value with the lanes that have it.
"""

from collections.abc import Generator, Iterable, Sequence
from typing import Protocol, TypeVar

from msgspec import Struct

from ....events import Ability, ConditionStarted, ConditionTerms, Event, Joined, Resource
from ....events.abilities import Auto
from ....events.abilities import Check as CheckTerms
from ....events.agenda import Aftermath, Aim, Job, JobTask
from ....events.rolls import Critical
from ..engine.rule_set import RuleSet
from ..engine.stage import Events

T = TypeVar("T")

Number = int
Mask = bool
Cases = Iterable[tuple[T, Mask]]
Told = Generator[Event, None, T]
"""Events, and then a value."""


class Check(Struct, gc=False):
    """A test or a save for someone to make."""

    job: Job
    name: str | None
    """The ability, or the part of one, that calls for it."""
    who: str
    terms: CheckTerms
    site: str | None
    target: str | None = None
    """Whose defence, or whose roll, a test is against. A save has no target."""
    is_save: bool = True


class Result(Struct, gc=False):
    outcome: str | None
    critical: Critical | None
    """The critical that counts for damage."""
    rolled: Number | None = None
    """What the dice came to."""


class Throw(Struct, gc=False):
    """A formula with dice, to roll for a consequence."""

    job: Job
    name: str | None
    purpose: str
    formula: int | str
    site: str | None
    target: str | None
    damage_type: str | None = None
    critical: Critical | None = None
    shared_as: str | None = None
    """If the total serves every target, a key by which later ones find it."""


class Total(Struct, gc=False):
    amount: Number
    cause: int | None = None
    """The place of the roll among those of its step."""


class World(Protocol):
    rules: RuleSet

    # What is the same in every lane.

    def job(self, number: int) -> Job: ...

    def sheet(self, who: str) -> Joined: ...

    def is_hidden(self, who: str) -> bool: ...

    def declared(self, condition: str) -> tuple[str, ConditionTerms]:
        """The spelling and the terms of a condition. One that was never declared has no terms."""
        ...

    def reactions(self, who: str) -> Sequence[tuple[Ability, Auto]]:
        """A character's reactions to a hit, each with when it is made without asking."""
        ...

    # Masks.

    def any(self, where: Mask) -> bool: ...

    def choose(self, where: Mask, then: T, otherwise: T) -> T: ...

    # Reading.

    def resource(self, who: str, name: str | None) -> Resource | None:
        """A resource, or with no name the character's health. Its `current` is a `Number`."""
        ...

    def temporary(self, who: str) -> Number: ...

    def conditions(self, who: str, where: Mask) -> Cases[Sequence[ConditionStarted]]: ...

    def standing(self, who: str, where: Mask) -> Mask: ...

    def can_react(self, who: str, reaction: Ability, attacker: str, where: Mask) -> Mask: ...

    def would_miss(self, attacker: str, more_defence: int, where: Mask) -> Mask:
        """Where the attacker's hit would be a miss against so much more defence."""
        ...

    # Rolling. A site gives a lane the same dice, whichever lanes are asked for.

    def check(self, check: Check, where: Mask) -> Told[Cases[Result]]: ...

    def judge_again(self, attacker: str, where: Mask) -> Told[Cases[Result]]:
        """The attacker's hit against the defence as it now is. Lanes where it is cancelled have no case."""
        ...

    def total(self, throw: Throw, where: Mask) -> Told[Total]: ...

    # Writing.

    def written(self, event: Event, where: Mask) -> Event:
        """Make a change, and return it for the caller to yield. The event's numbers are `Number`s."""
        ...

    def fall_or_rise(self, who: str, where: Mask) -> Events:
        """What follows from a change of health (P5, E8)."""
        ...

    def after_harm(self, aim: Aim | None, harm: Aftermath, where: Mask) -> None:
        """Queue what the game has follow from damage, behind all that the `aim` leads to (G11, G12)."""
        ...

    def release(self, who: str, where: Mask) -> Events:
        """End what a character sustains (E8)."""
        ...

    def ask(self, who: str, job: Job, answers: str, choices: Sequence[Ability]) -> Ability | None:
        """Someone's choice of a reaction, or None if they pass. A table stops the step to get it."""
        ...

    def react(self, who: str, reaction: Ability, answers: str, attacker: str, where: Mask) -> Events:
        """Pay for a reaction to a hit, and put it on the agenda."""
        ...

    def later(self, task: JobTask, where: Mask) -> None:
        """Put a task on the agenda. The last to be put there is done first."""
        ...
