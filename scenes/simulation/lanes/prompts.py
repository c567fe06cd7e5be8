"""What a reaction to an action or to damage could answer, in each lane (R6, E11).

What can be answered during a move is one number in each lane. The folds of the ordinary events lead from one
such number to the next, and `open_to` says what a reaction would answer.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple, Self

import numpy as np
from msgspec.structs import astuple, replace

from ....events import Ability, ActionSpent, Event, Harmed, Reacted, Used
from ....projections import Turns
from ....projections.fold import reapply
from ....projections.revisions.undo_log import UndoLog
from ....projections.state import Prompt
from ...rules.consequences.following import DueReaction, open_to
from ...rules.consequences.paying import aims_of, reactions_of
from ...rules.consequences.table_world import TableWorld
from ...rules.engine.stage import known
from ..slow_path import NotCovered
from .columns import Ints, Lookup, Numbered, places
from .runs import MOST_ROWS, Runs
from .setting import Setting, copy_of

_MOST_STATES = 50_000


class Answerable(NamedTuple):
    """The prompts and the hurt of `Turns`, and the reactions that have been made to them."""

    prompts: tuple[tuple[str, str | None, str | None, tuple[str, ...], tuple[str, ...]], ...] = ()
    hurt: tuple[tuple[str, str], ...] = ()
    reacted: frozenset[Hashable] = frozenset()


class Prompts:
    def __init__(self, setting: Setting, reactions: list[tuple[str, Ability]]) -> None:
        self._setting, self.reactions, self._state = setting, reactions, copy_of(setting.state)
        """The reactions to an action or to damage that are made without asking, each after its maker."""
        self._listeners = {who for who, _ in reactions}
        self._listens = setting.by_row(lambda character: character.name in self._listeners) > 0
        self._answerable = Numbered[Answerable]()
        self._lookups: defaultdict[Hashable, Lookup] = defaultdict(Lookup)

    @classmethod
    def of(cls, setting: Setting) -> Self | None:
        """The prompts of a setting's rounds, or None if nobody there would answer one."""
        world, state = TableWorld(setting.table), setting.state
        reactions = [
            (who, reaction)
            for who in setting.seated
            for reaction in reactions_of(state, state.cast[who])
            if (reaction.on or reaction.moment == "hurt") and world.auto(who, reaction) == "always"
        ]
        return cls(setting, reactions) if reactions else None

    def _turns(self, before: Answerable) -> Turns:
        prompts = [Prompt(*one) for one in before.prompts]
        return replace(known(self._state.turns), prompts=prompts, hurt=dict(before.hurt))

    def _after(self, before: Answerable, *events: Event) -> int:
        state = replace(self._state, turns=(turns := self._turns(before)), acts=[], undo=UndoLog())
        for event in events:
            reapply(state, event)
        if len(self._answerable) > _MOST_STATES:
            raise NotCovered("too-varied")
        prompts = tuple(map(astuple, turns.prompts))
        return self._answerable.number(Answerable(prompts, tuple(turns.hurt.items()), before.reacted))

    def acted(self, runs: Runs, lanes: Ints, users: Ints, name: str, targets: Sequence[Ints]) -> None:
        """Begin with an action. A target's row is -1 where there is none."""
        names = self._setting.names
        # To be a target matters only to someone who might answer.
        targets = [np.where(self._listens.take(one) & (one >= 0), one, -1) for one in targets]

        def after(at: int) -> int:
            who, own = names[users[at]], tuple(names[one[at]] if one[at] >= 0 else "" for one in targets)
            return self._after(
                Answerable(), ActionSpent(who, name, 0, 0, own[0] if own else None), Used(who, name, own)
            )

        runs.prompts[lanes] = self._lookups[ActionSpent, name, len(targets)](after, users, *targets)

    def hurt(self, runs: Runs, lanes: Ints, rows: Ints, by: Ints) -> None:
        names, at = self._setting.names, places(self._listens.take(rows))
        lanes, rows, by = lanes.take(at), rows.take(at), by.take(at)
        before = runs.prompts.take(lanes)

        def after(at: int) -> int:
            return self._after(self._answerable[before[at]], Harmed(names[rows[at]], by=names[by[at]]))

        runs.prompts[lanes] = self._lookups[Harmed](after, before, rows, by)

    def answered_a_hit(self, runs: Runs, lanes: Ints, rows: Ints, reaction: Ability, attackers: Ints) -> None:
        names, before = self._setting.names, runs.prompts.take(lanes)

        def after(at: int) -> int:
            due = DueReaction(self._state.cast[names[rows[at]]], reaction, "", names[attackers[at]], "hit")
            return self._after(self._answerable[before[at]], *_events_of(due))

        runs.prompts[lanes] = self._lookups[Reacted, reaction.name](after, before, rows, attackers)

    def _due(self, number: int, which: int) -> DueReaction | None:
        """What one of the reactions would answer, if it has not done so."""
        before, (who, reaction) = self._answerable[number], self.reactions[which]
        if (found := open_to(self._turns(before), who, reaction)) is None:
            return None
        where, answers, target = found
        due = DueReaction(self._state.cast[who], reaction, answers, target, where)
        return None if due.key in before.reacted else due

    def _urgency(self, number: int, which: int) -> int:
        if (due := self._due(number, which)) is None:
            return -1
        hurt, who = [name for name, _ in self._answerable[number].hurt], due.character.name
        place = hurt.index(who) if who in hurt else MOST_ROWS
        return place * MOST_ROWS + self._setting.rows[due.target or who]

    def _made(self, number: int, which: int) -> int:
        before, due = self._answerable[number], known(self._due(number, which))
        return self._after(before._replace(reacted=before.reacted | {due.key}), *_events_of(due))

    def urgency(self, runs: Runs, lanes: Ints, which: int) -> Ints:
        """-1 where one of the `reactions` is not due.

        Elsewhere it is `MOST_ROWS` times its maker's place among the hurt, plus the row of its target.
        """
        return self._by_state(self._urgency, which, runs.prompts.take(lanes))

    def answer(self, runs: Runs, lanes: Ints, which: int) -> None:
        """Note that one of the `reactions` is made."""
        runs.prompts[lanes] = self._by_state(self._made, which, runs.prompts.take(lanes))

    def _by_state(self, function: Callable[[int, int], int], which: int, numbers: Ints) -> Ints:
        return self._lookups[function, which](lambda at: function(numbers[at], which), numbers)


def _events_of(due: DueReaction) -> tuple[Event, Event]:
    character, reaction, answers, target, where = due
    who, prompt = character.name, where if isinstance(where, int) else None
    moment = None if isinstance(where, int) else where
    targets = tuple(dict.fromkeys(name for _, name in aims_of(character, reaction, [target or who])))
    return Reacted(who, reaction.name, 0, answers, prompt, target, moment), Used(who, reaction.name, targets)
