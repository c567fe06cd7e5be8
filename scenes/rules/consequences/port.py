"""All that abilities and consequences need of the world that they happen in.

At a table, a `Number` is an integer, a `Mask` is a truth, a `Who` is a name, and each write is an event. In a
simulation all three are NumPy columns, with one lane for each run. So code that is written against the port
never branches on them. It does arithmetic, and hands each write the mask of the lanes where it holds.

What is not a number, such as an outcome, comes as *cases*: each value with the lanes that have it. That is
also how a sheet and its conditions are read. A *question* is a plain function of a table and one character,
and the world says which lanes get which answer.
"""

from collections.abc import Callable, Generator, Hashable, Iterable, Sequence
from typing import Protocol, TypeVar

from msgspec import Struct

from ....events import Ability, ConditionTerms, Event, Joined, Resource
from ....events.abilities import Auto
from ....events.abilities import Check as CheckTerms
from ....events.agenda import Aftermath, Aim, Job, JobTask
from ....events.rolls import Critical
from ..engine.rule_set import RuleSet
from ..engine.stage import Events

T = TypeVar("T")

Number = int
Mask = bool
Who = str
Cases = Iterable[tuple[T, Mask]]
Told = Generator[Event, None, T]
"""Events, and then a value."""
Question = Callable[..., T]
"""A function of a table, a character and further arguments. Its answer must not go by the character's name,
by what they have left of a resource, or by how long a condition has yet to last."""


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
    rolled: int | None = None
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

    def sheet(self, who: Who) -> Joined:
        """The sheet of a job's source."""
        ...

    def is_hidden(self, who: Who) -> bool: ...

    def declared(self, condition: str) -> tuple[str, ConditionTerms]:
        """The spelling and the terms of a condition. One that was never declared has no terms."""
        ...

    # Arithmetic.

    def any(self, where: Mask) -> bool: ...

    def larger(self, one: Number, other: Number, /) -> Number: ...

    def smaller(self, one: Number, other: Number, /) -> Number: ...

    def scaled(self, damage: int, critical: Critical) -> Number:
        """What a critical makes of damage that has no dice. In lanes, a `Critical` too is a column."""
        ...

    def other_than(self, who: Who, other: Who | None, where: Mask) -> Who | None:
        """`other` in the lanes `where`, unless that is `who`. Everywhere else it is nobody."""
        ...

    # Reading.

    def cases(self, question: Question[T], who: Who, where: Mask, *arguments: Hashable) -> Cases[T]: ...

    def health(self, who: Who) -> Number: ...

    def resource(self, who: Who, name: str) -> Resource:
        """A resource that a character has, as their sheet spells it. Its two numbers are `Number`s."""
        ...

    def temporary(self, who: Who) -> Number: ...

    def standing(self, who: Who, where: Mask) -> Mask: ...

    def reactions(self, who: Who, where: Mask) -> Cases[Sequence[tuple[Ability, Auto]]]:
        """A character's reactions to a hit, each with when it is made without asking."""
        ...

    def can_react(self, who: Who, reaction: Ability, attacker: Who, where: Mask) -> Mask: ...

    def would_miss(self, attacker: Who, target: Who, more_defence: int, where: Mask) -> Mask:
        """Where the attacker's hit would be a miss against so much more defence."""
        ...

    # Rolling. A site gives a lane the same dice, whichever lanes are asked for.

    def check(self, check: Check, where: Mask) -> Told[Cases[Result]]: ...

    def judge_again(self, attacker: Who, target: Who, where: Mask) -> Told[Cases[Result]]:
        """The attacker's hit against the defence as it now is. Lanes where it is cancelled have no case."""
        ...

    def total(self, throw: Throw, where: Mask) -> Told[Total]: ...

    # Writing.

    def written(self, event: Event, where: Mask) -> Event:
        """Make a change, and return it for the caller to yield. The event's numbers are `Number`s."""
        ...

    def by_rule(self, rule: Question[Events], who: Who, where: Mask, *arguments: Hashable) -> Events:
        """The events of a rule that changes nothing but one character's conditions."""
        ...

    def fall_or_rise(self, who: Who, where: Mask) -> Events:
        """What follows from a change of health (P5, E8)."""
        ...

    def after_harm(self, aim: Aim | None, harm: Aftermath, where: Mask) -> None:
        """Queue what the game has follow from damage, behind all that the `aim` leads to (G11, G12)."""
        ...

    def release(self, who: Who, where: Mask) -> Events:
        """End what a character sustains (E8)."""
        ...

    def ask(self, who: Who, job: Job, answers: str, choices: Sequence[Ability]) -> Ability | None:
        """Someone's choice of a reaction, or None if they pass. A table stops the step to get it."""
        ...

    def react(self, who: Who, reaction: Ability, answers: str, attacker: Who, where: Mask) -> Events:
        """Pay for a reaction to a hit, and put it on the agenda."""
        ...

    def later(self, task: JobTask, where: Mask) -> None:
        """Put a task on the agenda. The last to be put there is done first."""
        ...
