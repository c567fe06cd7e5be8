"""The general odds of a `finish`: the kind's own decisions, walked over every face of every roll."""

from collections.abc import Hashable
from typing import Any, NamedTuple

from ....events import Cleared, RollEvent, Standing, Tested
from ....projections import approach_key
from ....projections.state.challenges import with_outcome
from ...refusals import Refused
from ...rules.engine.kind import stored_standing
from ..answers import Ending
from ..finishing import Finishing, stopped, turn_from
from ..throws import Distribution
from .model import Chain, Fork

_Rolls = tuple[tuple[str, RollEvent], ...]
Tried = dict[str, tuple[str, ...]]


class Memory(NamedTuple):
    """What the rolls so far mean for planning the next."""

    seat: int
    """Where `finish` goes on from."""
    helped: frozenset[str]
    first: _Rolls = ()
    latest: _Rolls = ()
    """`first` and `latest` have only the attribute and the skill of each roll."""
    tried: frozenset[tuple[str, tuple[str, ...]]] = frozenset()
    used_up: frozenset[Cleared] = frozenset()


class _Position(NamedTuple):
    standing: Standing
    memory: Memory
    counted: _Rolls
    """The rolls of those who are not waited for, which the kind may yet compare."""


_Option = tuple[int, RollEvent, Memory]
"""The ways of making a roll, the roll, and what is remembered after it."""


class Walk:
    def __init__(self, finishing: Finishing) -> None:
        self.finishing = finishing
        self._options: dict[Hashable, list[_Option] | Ending] = {}

    def chain(self, *, loops: bool = True) -> Chain:
        """The walk as a chain. Pass `loops=False` only if no position can come round again."""
        challenge = self.finishing.challenge
        standing = self.finishing.kind.unpacked(challenge.standing)
        memory = Memory(0, frozenset(challenge.tries), tried=frozenset(challenge.tried.items()))
        return Chain(
            _Position(standing, memory, _not_waited_for(standing, challenge.latest)), self._fork, loops
        )

    # A subclass that knows its kind can make these coarser, and so have fewer positions.

    def distribution(self, changes: dict[str, Any], roll: RollEvent) -> Distribution:
        return self.finishing.roll_distribution(roll, **changes)

    def forget(self, standing: Standing) -> Standing:
        return standing

    def bearing_on_plans(self, standing: Standing) -> Hashable:
        return standing

    def methods_after(self, memory: Memory, who: str, roll: RollEvent) -> Memory:
        method = Tested(who, roll.origin, attribute=roll.attribute, skill=roll.skill)
        first = (
            memory.first
            if who in self.finishing.challenge.first
            else tuple(({who: method} | dict(memory.first)).items())
        )
        return memory._replace(first=first, latest=tuple((dict(memory.latest) | {who: method}).items()))

    def tried_after(self, tried: Tried, roll: RollEvent) -> Tried:
        if self.finishing.challenge.terms.form is None:  # As in the projection.
            return tried
        approach = approach_key(roll.attribute, roll.skill)
        return tried | {approach: with_outcome(tried.get(approach, ()), roll.outcome)}

    def _fork(self, position: _Position) -> Fork:
        standing, memory, counted = position
        finishing, key = self.finishing, (memory, standing.waiting, self.bearing_on_plans(standing))
        if (options := self._options.get(key)) is None:
            options = self._options[key] = self._options_at(standing, memory)
        if isinstance(options, Ending):
            return Fork(1, [(1, 0, options)])
        finishing.budget.spend(len(options) * (4 + len(counted)))
        targets: dict[Hashable, int] = {}
        for ways, roll, remembered in options:
            who = roll.who or ""
            rolls = dict(counted) | {who: roll}
            after, outcome, winner = finishing.advance(standing, who, rolls)
            if outcome is None:
                target = _Position(self.forget(after), remembered, _not_waited_for(after, rolls))
            else:
                target = Ending(outcome, winner)
            targets[target] = targets.get(target, 0) + ways
        return Fork.of((ways, 1, target) for target, ways in targets.items())

    def _options_at(self, standing: Standing, memory: Memory) -> list[_Option] | Ending:
        challenge, tried = self.finishing.challenge, dict(memory.tried)
        if not (due := turn_from(challenge, standing.waiting, memory.seat)):
            return Ending("open")
        who, everyone = due[0], challenge.terms.who
        changes = {
            "standing": stored_standing(standing),
            "first": dict(memory.first) | challenge.first,
            "latest": challenge.latest | dict(memory.latest),
            "tries": {name: challenge.tries[name] for name in memory.helped},
            "tried": tried,
            "nd": self.finishing.nd_at(standing),
            "used_up": memory.used_up,
        }
        try:
            roll = self.finishing.plan(who, **changes)
        except Refused as refusal:
            return stopped(who, refusal, made=bool(self._options))
        seat = (everyone.index(who) + 1) % len(everyone)
        used_up = memory.used_up | self.finishing.used_up_by(roll)
        memory = memory._replace(seat=seat, helped=memory.helped - {who}, used_up=used_up)
        memory = self.methods_after(memory, who, roll)
        return [
            (ways, one, memory._replace(tried=frozenset(self.tried_after(tried, one).items())))
            for ways, one in self.distribution(changes, roll)
        ]


def _not_waited_for(standing: Standing, rolls: dict[str, Any]) -> _Rolls:
    return tuple(sorted([pair for pair in rolls.items() if pair[0] not in standing.waiting]))
