"""What a rule is handed: the state, the rule set and the dice."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from ...events import Event, Origin, RollEvent
from ...events.names import name_key
from ...projections import Challenge, State, Turns
from ...projections.cast import Character
from ..dice.sources import Dice, check_faces
from ..refusals import Refused, misspelt

if TYPE_CHECKING:
    from .kind import Kind
    from .rule_set import RuleSet

T = TypeVar("T")
Events = Iterator[Event]


class Withheld(Exception):
    """A rule needs something that is sealed, which can only happen in a player's view of a scene."""


def known(value: T | None) -> T:
    """A value that the game master always has."""
    if value is None:
        raise Withheld
    return value


def in_clear(roll: RollEvent) -> RollEvent:
    if roll.withheld:
        raise Withheld
    return roll


def distinct(names: Iterable[str]) -> None:
    seen: set[str] = set()
    for name in names:
        if name_key(name) in seen:
            raise Refused("named-twice", name=name)
        seen.add(name_key(name))


@dataclass(slots=True)
class Table:
    state: State
    rules: RuleSet
    dice: Dice

    def character(self, name: str) -> Character:
        if (spelling := self.state.names.get(name_key(name))) is None:
            raise Refused("unknown-character", **misspelt(name, self.state.names.values()))
        return self.state.cast[spelling]

    def name(self, name: str | None) -> str | None:
        """The declared spelling of an optional character."""
        return None if name is None else self.character(name).name

    def challenge(self, name: str) -> Challenge:
        """A challenge that may take a command: T7 bars one in which a roll is held."""
        if (spelling := self.state.ids.get(name_key(name))) is None:
            raise Refused("unknown-challenge", **misspelt(name, reversed(self.state.ids.values())))
        challenge = self.state.challenges[spelling]
        if challenge.held_by is not None and not self.state.closed:  # Once closed, it cannot be settled.
            raise Refused("roll-held", who=challenge.held_by)
        return challenge

    def challenge_in_play(self, name: str) -> Challenge:
        challenge = self.challenge(name)
        if challenge.outcome is not None:
            raise Refused("challenge-ended", challenge=challenge.id, outcome=challenge.outcome)
        return challenge

    def kind(self, challenge: Challenge) -> Kind:
        return self.rules.kinds[challenge.kind]

    def turns(self) -> Turns:
        if self.state.turns is None:
            raise Refused("no-rounds")
        return self.state.turns

    def throw(self, dice: Sequence[int], typed: Sequence[int] | None) -> tuple[tuple[int, ...], Origin]:
        """The faces that were typed in, or else fresh ones. T8: call it after every other check."""
        if typed is None:
            return self.dice.roll(dice), self.dice.origin
        check_faces(dice, typed)
        return tuple(typed), "typed-in"
