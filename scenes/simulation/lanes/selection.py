"""Some of the lanes, and reading what a character has in each of them."""

from __future__ import annotations

from collections.abc import Hashable
from itertools import count
from typing import Any, NamedTuple, Self, TypeVar, cast

import numpy as np
from msgspec.structs import replace

from ....events import Ability, ConditionStarted
from ....projections import Character
from ...rules.consequences.paying import owed_for
from ...rules.consequences.port import Question
from ...rules.engine.rule_set import Table
from ...rules.engine.stage import Events, known
from .columns import Bools, Cases, Ints, Where, both, masks, places, some
from .guises import Among, has_use_for_source
from .prompts import Prompts
from .rolls import Rolls
from .runs import Runs
from .setting import Setting

T = TypeVar("T")
Column = TypeVar("Column", Ints, Bools)
Price = tuple[tuple[str, int], ...]
"""How much something takes of each resource, as the payer's sheet spells it."""


_ROLE_NAMES = map("\0{}".format, count())
"""No character can have such a name."""


class Play(NamedTuple):
    """Some runs, and the tables by which they are played."""

    runs: Runs
    setting: Setting
    rolls: Rolls
    prompts: Prompts | None = None


class Role(str):
    """A `Who` that is someone else in each lane. It has a row for each lane of its selection."""

    __slots__ = ("among", "depth", "rows")
    rows: Ints
    among: Among
    depth: int
    """Stands for its selection. A reference would make a cycle through a `Job`, which is never collected."""


class Selection:
    """Some lanes of a `Play`. A part of a selection finds its lanes only once they are needed."""

    def __init__(
        self, play: Play, lanes: Ints | None, whole: Self | None = None, where: Bools | None = None
    ) -> None:
        self.play, self.runs, self.setting = play, play.runs, play.setting
        self._lanes, self._whole, self._where = lanes, whole, where
        self._depth: int = 0 if whole is None else whole._depth + 1
        self._at: Ints | None = None
        self._cells: dict[str, Ints] = {}
        self._guises: dict[str, tuple[int, Ints]] = {}

    def part(self, where: Where) -> Self:
        """The lanes `where`, of which there must be some."""
        return type(self)(self.play, None, self, cast("Bools", where)) if where.ndim else self

    @property
    def outermost(self) -> Self:
        return self if self._whole is None else self._whole.outermost

    @property
    def at(self) -> Ints:
        """The places of a part's lanes among those of its whole."""
        if self._at is None:
            self._at = places(known(self._where))
        return self._at

    @property
    def lanes(self) -> Ints:
        if self._lanes is None:
            self._lanes = known(self._whole).lanes.take(self.at)
        return self._lanes

    def narrowed(self, column: Column, whole: Selection) -> Column:
        """This selection's share of a column, which belongs to it or to one that it is part of."""
        return (
            column
            if whole is self
            else cast("Column", known(self._whole).narrowed(column, whole).take(self.at))
        )

    def own(self, number: Any, whole: Selection) -> Any:
        """This selection's share of a `Number`, which may be the same in every lane."""
        return self.narrowed(number, whole) if np.ndim(number) else number

    def places_in(self, whole: Selection) -> Ints | slice:
        """The places of this selection's lanes among those of one that it is part of."""
        return slice(None) if whole is self else self.narrowed(np.arange(len(whole.lanes)), whole)

    def mask_in(self, whole: Selection, where: Where) -> Where:
        """Some of this selection's lanes, as a mask of one that it is part of."""
        if whole is self:
            return where
        own = known(self._where)
        if where.ndim:
            own = own.copy()
            own[self.at] = where
        return known(self._whole).mask_in(whole, own)

    def role(self, rows: Ints, among: Among = None) -> Role:
        """Whoever has these rows in this selection's lanes. Knowing whom they are `among` spares work."""
        role = Role(next(_ROLE_NAMES))
        role.rows, role.depth, role.among = rows, self._depth, among
        return role

    def rows(self, who: str) -> Ints:
        if isinstance(who, Role):
            return who.rows if who.depth == self._depth else known(self._whole).rows(who).take(self.at)
        return np.full(len(self.lanes), self.setting.rows[who])

    def cells(self, who: str) -> Ints:
        if (found := self._cells.get(who)) is not None:
            return found
        if not isinstance(who, Role):
            cells = self.runs.cells(self.setting.rows[who], self.lanes)
        elif who.depth == self._depth:
            cells = self.runs.cells(who.rows, self.lanes)
        else:
            cells = known(self._whole).cells(who).take(self.at)
        self._cells[who] = cells
        return cells

    def cells_of(self, who: str, resource: str) -> Ints:
        """The cells of `Runs.amounts` that hold someone's resource."""
        slots = self.setting.store(resource).slot
        slot = slots.take(self.rows(who)) if isinstance(who, Role) else int(slots[self.setting.rows[who]])
        return self.runs.in_slot(slot, self.cells(who))

    def guises(self, who: str) -> Ints:
        found, version = self._guises.get(who), self.runs.guises_version
        if found is None or found[0] != version:
            found = self._guises[who] = version, self.runs.guises_in(self.cells(who))
        return found[1]

    def looks(self, who: str) -> Ints:
        return self.setting.guises.look_of.take(self.guises(who))

    def character(self, who: str, at: int) -> Character:
        """A character as they are in one lane, but for their numbers."""
        return self.setting.guises.character(self.guises(who)[at])

    def cases(self, question: Question[T], who: str, where: Where, *arguments: Hashable) -> Cases[T]:
        answers = self.setting.answers(question, *arguments)
        if (only := answers.only_one(self.among(who))) is not None:
            return ((answers[only], where),) if some(where) else ()
        return [(answers[one], mask) for one, mask in masks(answers.by_guise.take(self.guises(who)), where)]

    def holds(self, question: Question[bool], who: str, *arguments: Hashable) -> Where:
        """Where the answer to a question is yes."""
        answers = self.setting.answers(question, *arguments)
        if (only := answers.only_one(self.among(who))) is not None:
            return np.True_ if answers[only] else np.False_
        return answers.truths.take(self.guises(who))

    def among(self, who: str) -> Among:
        return who.among if isinstance(who, Role) else (who,)

    def change(self, rule: Question[Events], who: str, *arguments: Hashable) -> None:
        """Apply a rule that changes nothing but someone's guise."""
        self.runs.put_guises(self.cells(who), self.setting.each_changed(self.guises(who), rule, *arguments))

    def put_on(self, event: ConditionStarted) -> None:
        """Start a condition, whose bearer and source may be roles."""
        setting, terms = self.setting, replace(event, who="", source=None)
        columns, sizes = [self.guises(event.who)], [setting.guises.count, self.runs.rows]
        if event.source is not None and has_use_for_source(event):
            columns.append(self.rows(event.source))

        def changed(at: int) -> int:
            source = setting.names[columns[1][at]] if columns[1:] else None
            return setting.changed(columns[0][at], _bearing, replace(terms, source=source))

        guises = setting.lookups[terms, len(columns)](changed, *columns, sizes=sizes[: len(columns)])
        self.runs.put_guises(self.cells(event.who), guises)
        self.runs.count_effort(1)  # For the event that will end it.

    def can_pay(self, who: str, price: Price, where: Where) -> Where:
        for resource, amount in price:
            where = both(where, self.runs.amounts.take(self.cells_of(who, resource)) >= amount)
        return where


def price_for(character: Character, ability: Ability) -> Price:
    return tuple((resource.name, amount) for resource, amount in owed_for(character, ability).items())


def _bearing(table: Table, character: Character, condition: ConditionStarted) -> Events:
    yield replace(condition, who=character.name)
