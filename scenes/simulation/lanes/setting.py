"""Who is in a scene and what it has declared, with tables of what the rules say of each guise there."""

from collections import defaultdict
from collections.abc import Callable, Generator, Hashable
from contextlib import contextmanager
from functools import cached_property, lru_cache
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from msgspec.structs import replace

from ....events import Consequence
from ....events.abilities import every_consequence
from ....events.agenda import Job
from ....projections import Character, State
from ....projections.fold import reapply
from ....projections.revisions.undo_log import UndoLog
from ....text.names import name_key
from ...dice.sources import NoDice, WouldDraw
from ...refusals import Refused
from ...rules.common.abilities import names_rolled
from ...rules.common.dying import makes_death_saves
from ...rules.consequences.aiming import BOUNDLESS, side_of
from ...rules.consequences.paying import reactions_of
from ...rules.consequences.port import Question
from ...rules.engine.rule_set import RuleSet, Table
from ...rules.engine.stage import Events, Withheld
from ...rules.fight import sides_in_order
from .columns import NO_LANES, Bools, Ints, Lookup, Numbered
from .guises import Among, Guises

T = TypeVar("T")


class Unanswered(NamedTuple):
    """A question that the rules could not answer of a look. That matters only if a lane needs the answer."""

    cause: Exception


class Answers(Generic[T]):
    def __init__(self) -> None:
        self.distinct: list[T | Unanswered] = []
        self.by_look: list[int] = []
        self.by_guise = NO_LANES
        """The place in `distinct` of the answer for each guise."""
        self._by_name: defaultdict[str, set[int]] = defaultdict(set)
        self._only: dict[Among, int | None] = {}
        self._values, self._truths = NO_LANES, NO_LANES > 0

    def __getitem__(self, number: int) -> T:
        if isinstance(answer := self.distinct[number], Unanswered):
            raise answer.cause
        return answer

    def extend(self, guises: Guises) -> None:
        """Take in the guises that are new, once their looks are in `by_look`."""
        looks: list[int] = guises.look_of[len(self.by_guise) :].tolist()
        new = [self.by_look[look] for look in looks]
        for name, answer in zip(guises.names[len(self.by_guise) :], new, strict=True):
            self._by_name[name].add(answer)
        self.by_guise = np.concatenate((self.by_guise, new))
        self._only.clear()

    def only_one(self, among: Among) -> int | None:
        """The place of the answer, if some characters have only ever had that one."""
        if among not in self._only:
            found = {one for name in among or self._by_name for one in self._by_name[name]}
            self._only[among] = found.pop() if len(found) == 1 else None
        return self._only[among]

    @property
    def values(self) -> Ints:
        """For answers that are numbers or truths, the one for each guise. One that is missing is 0."""
        if len(self._values) < len(self.by_guise):
            numbers = [0 if isinstance(one, Unanswered) else one for one in self.distinct]
            self._values = np.array(numbers, np.int64).take(self.by_guise)
            self._truths = self._values != 0
        return self._values

    @property
    def truths(self) -> Bools:
        return self._truths if len(self._truths) == len(self.by_guise) else self.values != 0


class Store(NamedTuple):
    """Where each row keeps one resource, and the most that it can have."""

    slot: Ints
    most: Ints
    may_be_health: bool


def slots_of(character: Character) -> dict[str, int]:
    """The slot that holds each of a character's resources. Slot 0 is for health, even if they have none."""
    return {one.name: slot for slot, one in enumerate(character.spendable, not character.resources)}


def copy_of(state: State) -> State:
    """A state that events can change without touching the one given. It has no history."""
    turns = state.turns
    return replace(
        state,
        cast={who: replace(one) for who, one in state.cast.items()},
        challenges={
            name: replace(
                one, first={**one.first}, latest={**one.latest}, tried={**one.tried}, raised={**one.raised}
            )
            for name, one in state.challenges.items()
        },
        turns=turns and replace(turns, actions={**turns.actions}, have_begun={**turns.have_begun}, spent={}),
        rolls=[],
        acts=[],
        decks={owner: replace(one) for owner, one in state.decks.items()},
        conditions={**state.conditions},
        names={**state.names},
        spellings={**state.spellings},
        ids={**state.ids},
        unfinished={**state.unfinished},
        undo=UndoLog(),
    )


class Setting:
    """A cast in which everyone is rested, and the terms of its rounds if any are running."""

    def __init__(self, state: State, rules: RuleSet, guises: Guises, names: Numbered[str]) -> None:
        self.state, self.rules, self.guises, self.names = state, rules, guises, names
        self.table = Table(copy_of(state), rules, NoDice(WouldDraw), unattended=True)
        """A table at which to ask the rules."""
        self.rows = {who: names.number(who) for who in state.cast}
        self.people = {who: guises.person(character) for who, character in state.cast.items()}
        self.lookups: defaultdict[Hashable, Lookup] = defaultdict(Lookup)
        self._members: dict[tuple[int, bool], tuple[tuple[str, ...], Ints]] = {}
        self._answers: dict[Hashable, Answers[Any]] = {}
        self._stores: dict[str | None, Store] = {}

    def by_row(self, value_of: Callable[[Character], int]) -> Ints:
        """A table of something about each character. Whoever is not in this cast has 0."""
        table = np.zeros(max(self.rows.values(), default=0) + 1, np.int64)
        table[list(self.rows.values())] = [value_of(character) for character in self.state.cast.values()]
        return table

    def store(self, name: str | None) -> Store:
        """Where a resource is kept, by its spelling on a sheet. With no name, it is health."""
        if (store := self._stores.get(name)) is None:

            def most(character: Character) -> int:
                own = character.spendable if name else character.resources[:1]
                return next((one.maximum for one in own if name in (None, one.name)), BOUNDLESS)

            slots = self.by_row(lambda character: slots_of(character).get(name or "", 0))
            store = self._stores[name] = Store(
                slots,
                self.by_row(most),
                any(one.health and one.health.name == name for one in self.state.cast.values()),
            )
        return store

    @cached_property
    def seated(self) -> list[str]:
        """Everyone who is in the rounds, in the order of the cast."""
        return list(self.state.turns.actions) if self.state.turns else []

    @cached_property
    def present(self) -> Ints:
        """The rows of those who have not left."""
        return np.array([self.rows[who] for who in self.state.characters], np.int64)

    @cached_property
    def fighters(self) -> Ints:
        """The rows of those who are in the rounds."""
        return np.array([self.rows[who] for who in self.seated], np.int64)

    def members(self, side: int, *, others: bool) -> tuple[tuple[str, ...], Ints]:
        """The names and the rows of those on a side, or of those on all the `others`."""
        if (key := (side, others)) not in self._members:
            rows = self.fighters.compress((self.side_of.take(self.fighters) == side) != others)
            self._members[key] = tuple(self.names[row] for row in rows), rows
        return self._members[key]

    @cached_property
    def mindful_of_harm(self) -> set[str]:
        """Everyone who makes death saves, or has something to sustain that damage could end (G11, G12)."""
        state, has_saves = self.state, bool(self.rules.sustaining and self.rules.sustaining.save)
        return {
            who
            for who, one in state.cast.items()
            if one.withheld
            or makes_death_saves(self.table, one)
            or (has_saves and any(own.sustained for own in (*one.sheet.abilities, *reactions_of(state, one))))
        }

    @cached_property
    def most_health(self) -> int:
        """The most health that anyone in the rounds can have."""
        return int(self.store(None).most.take(self.fighters).max())

    def names_rolled(self, job: Job) -> bool:
        """True if one of a job's consequences goes by what the dice of a roll came to."""
        return any(_names_rolled(part.then) for part in job.parts)

    @cached_property
    def sides(self) -> list[str]:
        return sides_in_order(self.table)

    @cached_property
    def side_of(self) -> Ints:
        """The place in `sides` for each row. Whoever is not in the rounds has the next one."""
        keys = list(map(name_key, self.sides))
        return self.by_row(
            lambda one: keys.index(name_key(side_of(one))) if one.name in self.seated else len(keys)
        )

    @contextmanager
    def table_with(self, *characters: Character) -> Generator[Table]:
        """The table, with some characters as given in place of the rested ones."""
        cast = self.table.state.cast
        before = {one.name: cast.get(one.name) for one in characters}
        cast |= {one.name: one for one in characters}
        try:
            yield self.table
        finally:
            for who, character in before.items():
                if character is None:
                    del cast[who]
                else:
                    cast[who] = character

    def answers(self, question: Question[T], *arguments: Hashable) -> Answers[T]:
        """The answer to a question for every guise that there has been."""
        if (answers := self._answers.get(key := (question, arguments))) is None:
            answers = self._answers[key] = Answers[T]()
        if len(answers.by_guise) < self.guises.count:
            distinct = answers.distinct
            for character in self.guises.characters_by_look()[len(answers.by_look) :]:
                if (answer := self._asked(question, character, arguments)) not in distinct:
                    distinct.append(answer)
                answers.by_look.append(distinct.index(answer))
            answers.extend(self.guises)
        return answers

    def _asked(
        self, question: Question[T], character: Character, arguments: tuple[Hashable, ...]
    ) -> T | Unanswered:
        try:
            return question(self.table, character, *arguments)
        except (Refused, Withheld, KeyError) as cause:  # The last is for a look from another cast.
            return Unanswered(cause.with_traceback(None))

    def changed(self, guise: int, rule: Question[Events], *arguments: object) -> int:
        """The guise that a rule turns another into."""
        character = self.guises.character(guise)
        with self.table_with(character) as table:
            table.state.undo = UndoLog()
            for event in rule(table, character, *arguments):
                reapply(table.state, event)
        return self.guises.after(guise, character)

    def each_changed(self, guises: Ints, rule: Question[Events], *arguments: Hashable) -> Ints:
        return self.lookups[rule, arguments](
            lambda at: self.changed(guises[at], rule, *arguments), guises, sizes=[self.guises.count]
        )


@lru_cache(maxsize=1024)
def _names_rolled(then: tuple[Consequence, ...]) -> bool:
    return names_rolled([*every_consequence(then)])
