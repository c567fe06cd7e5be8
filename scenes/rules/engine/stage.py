"""The state of a scene as a rule reads it: names are looked up, and what is sealed stops the rule."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from ....events import ConditionStarted, Event, Joined, RollEvent
from ....events.agenda import Agenda
from ....projections import Challenge, Character, State, Turns
from ....text.names import name_key
from ...refusals import Refused, misspelt

T = TypeVar("T")
Events = Iterator[Event]


class Withheld(Exception):
    """A rule needs something that is sealed, which can only happen in a player's view of a scene."""


def known(value: T | None) -> T:
    """Return a value that the game master always has. If a player's copy lacks it, stop the rule."""
    if value is None:
        raise Withheld
    return value


def in_clear(roll: RollEvent) -> RollEvent:
    if roll.withheld:
        raise Withheld
    return roll


def sheet_of(character: Character) -> Joined:
    if character.sheet.seals:
        raise Withheld
    return character.sheet


def conditions_of(state: State, character: Character) -> tuple[ConditionStarted, ...]:
    """A character's conditions, for a rule that needs terms which are sealed on a hidden sheet (E7)."""
    for one in character.conditions if state.started.common_version > 2 else ():
        if one.seals and any(seal.who == character.name for seal in one.seals):
            raise Withheld
    return character.conditions


def distinct(names: Iterable[str]) -> None:
    seen: set[str] = set()
    for name in names:
        if name_key(name) in seen:
            raise Refused("named-twice", name=name)
        seen.add(name_key(name))


@dataclass(slots=True)
class Stage:
    state: State
    agenda: Agenda = field(default_factory=Agenda, kw_only=True)
    """What the step has yet to do once its rule has ended. `consequences/following.py` does it."""

    def character(self, name: str) -> Character:
        """A character who is in play. Someone who is offstage is refused, so no event can name them."""
        if (character := self.state.cast.get(name)) is None or character.left:
            if (spelling := self.state.names.get(name_key(name))) is None:
                raise Refused("unknown-character", **misspelt(name, self.state.names.values()))
            character = self.state.cast[spelling]
        if character.came_offstage and self.state.is_offstage(character):
            raise Refused("is-offstage", who=character.name)
        return character

    def name(self, name: str | None) -> str | None:
        """The declared spelling of an optional character."""
        return None if name is None else self.character(name).name

    def participant(self, name: str, challenge: str, participants: tuple[str, ...]) -> str:
        if (who := self.character(name).name) not in participants:
            raise Refused("not-a-participant", who=who, challenge=challenge)
        return who

    def challenge(self, name: str) -> Challenge:
        """A challenge that may take a command. One in which a roll is held is refused (T7)."""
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

    def turns(self) -> Turns:
        if self.state.turns is None:
            raise Refused("no-rounds")
        return self.state.turns
