"""The facts that are counted or measured in each run."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, get_args

from ...projections import State

Group = Literal[
    "challenges", "winners", "sides", "undecided", "rounds", "down", "health", "skipped", "refusals"
]
GROUPS: tuple[Group, ...] = get_args(Group)
"""The groups of facts, in the order in which a forecast lists them."""


class Fact(NamedTuple):
    """Something that happens in a run or does not, or else an amount: `rounds` or `health`."""

    group: Group
    name: str = ""
    detail: str = ""

    @property
    def path(self) -> str:
        """The fact's place in the JSON, such as `challenges.lock.success`."""
        return ".".join(filter(None, self))

    @property
    def is_amount(self) -> bool:
        return self.group in ("rounds", "health")


Facts = Iterator[tuple[Fact, int]]
ROUNDS, UNDECIDED = Fact("rounds"), Fact("undecided")


class FightResult(NamedTuple):
    step: int
    sides: Iterable[str]
    winner: str | None
    rounds: int

    def facts(self) -> Facts:
        """The fight's facts. Every side has one, so that a side that never wins is still listed."""
        for side in self.sides:
            yield Fact("sides", side), side == self.winner
        yield UNDECIDED, self.winner is None
        yield ROUNDS, self.rounds


def of_challenges(state: State, watched: Iterable[str]) -> Facts:
    for key in watched:
        if key in state.ids:
            challenge = state.challenges[state.ids[key]]
            yield Fact("challenges", challenge.id, challenge.outcome or "open"), 1
            if challenge.winner is not None:
                yield Fact("winners", challenge.id, challenge.winner), 1


def of_characters(state: State) -> Facts:
    for character in state.present:
        if character.resources or character.down:
            yield Fact("down", character.name), character.down
        if character.resources:
            yield Fact("health", character.name), character.resources[0].current
