"""The facts that are counted or measured in each run."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, TypeVar, cast, get_args

from ...events import Event, Harmed, Joined, Played, Resource, RollEvent, Tested, Used, causes_of_harm
from ...projections import Character, State
from ..commands import Attack, Continue, Damage, Fight, React, Use
from ..files.scene_file import FileStep
from ..rules.common.dying import makes_death_saves
from ..rules.consequences.paying import is_bare, reactions_of
from ..rules.engine.rule_set import Table

Value = TypeVar("Value")
"""A fact's value in one run, or a NumPy column of its values in many."""


Group = Literal[
    "challenges", "winners", "fights", "sides", "undecided", "rounds", "down", "dead", "health",
    "dealt", "taken", "used", "left", "skipped", "refusals",
]  # fmt: skip
GROUPS: tuple[Group, ...] = get_args(Group)
"""The groups of facts, in the order in which a forecast lists them."""
DEEDS: tuple[Group, ...] = ("dealt", "taken", "used", "left")
"""The groups that say what each character did, and what it cost them."""
_OF_A_CHARACTER = frozenset(("down", "dead", "health", *DEEDS))
_AMOUNTS = frozenset(("rounds", "health", *DEEDS))


class Fact(NamedTuple):
    """Something that happens in a run or does not, or else an amount, such as `rounds` or `dealt`."""

    group: Group
    name: str = ""
    detail: str = ""

    @property
    def path(self) -> str:
        """The fact's place in the JSON, such as `challenges.lock.success`."""
        return ".".join(filter(None, self))

    @property
    def is_amount(self) -> bool:
        return self.group in _AMOUNTS

    @property
    def is_of_a_character(self) -> bool:
        """True if the fact's `name` is a character's."""
        return self.group in _OF_A_CHARACTER


Facts = Iterator[tuple[Fact, int]]
ROUNDS, UNDECIDED = Fact("rounds"), Fact("undecided")


class FightResult(NamedTuple):
    """How one `fight` ended. `step` is its number in the log, and `place` is its place in the script."""

    step: int
    place: int
    sides: Iterable[str]
    winner: str | None
    rounds: int

    @property
    def wins(self) -> dict[str, int]:
        """1 for the side that won and 0 for the others, so that a side that never wins is still listed."""
        return {side: side == self.winner for side in self.sides}


def of_last_fight(wins: Mapping[str, Value], undecided: Value, rounds: Value) -> Iterator[tuple[Fact, Value]]:
    for side, won in wins.items():
        yield Fact("sides", side), won
    yield UNDECIDED, undecided
    yield ROUNDS, rounds


def has_several_fights(steps: Iterable[FileStep]) -> bool:
    """True if a script's runs have the facts `of_fight_at` for each of their fights, the last included."""
    return sum(isinstance(step.command, Fight) for step in steps) > 1


def of_fight_at(place: int, wins: Mapping[str, Value]) -> Iterator[tuple[Fact, Value]]:
    for side, won in wins.items():
        yield Fact("fights", str(place), side), won


def of_challenges(state: State, watched: Iterable[str]) -> Facts:
    for key in watched:
        if key in state.ids:
            challenge = state.challenges[state.ids[key]]
            yield from of_challenge(challenge.id, challenge.outcome, challenge.winner)


def of_challenge(name: str, outcome: str | None, winner: str | None) -> Facts:
    yield Fact("challenges", name, outcome or "open"), 1
    if winner is not None:
        yield Fact("winners", name, winner), 1


def of_characters(state: State) -> Facts:
    for character in state.present:
        if character.resources or character.down:
            yield Fact("down", character.name), character.down
        if character.resources:
            yield Fact("health", character.name), character.resources[0].current


def of_deaths(table: Table, is_dead: Callable[[Character], Value]) -> Iterator[tuple[Fact, Value]]:
    """Whether each character who makes death saves has died (G12)."""
    for character in table.state.present:
        if not character.withheld and makes_death_saves(table, character):
            yield Fact("dead", character.name), is_dead(character)


def has_deeds(steps: Iterable[FileStep]) -> bool:
    """True if a script's runs have the facts `of_deeds`: some step fights, harms or uses an ability."""
    return any(isinstance(step.command, Fight | Attack | Use | React | Continue | Damage) for step in steps)


class Deeds(NamedTuple):
    """The damage that each character dealt and took, and how often they used each attack and ability."""

    dealt: dict[str, int]
    """Everyone who has been in the run has an entry here, even if it is 0."""
    taken: Counter[str]
    used: Counter[tuple[str, str]]


_BEHIND_DEEDS = frozenset((Harmed, Used, Joined, *RollEvent.__subclasses__()))


def deeds_in(steps: Iterable[Sequence[Event]], present: Iterable[str]) -> Deeds:
    """Count the deeds in the events of some steps. `present` names those who were there before the first."""
    dealt, taken, used = deeds = Deeds(dict.fromkeys(present, 0), Counter(), Counter())
    for step in steps:
        events = [event for event in step if type(event) in _BEHIND_DEEDS]
        causes = causes_of_harm(events)
        for place, event in enumerate(events):
            if type(event) is Tested or type(event) is Played:
                if event.who and event.attack and event.site is None:  # The test of a `use` has a site.
                    used[event.who, event.attack] += 1
            elif type(event) is Harmed:
                taken[event.who] += event.dealt or 0
                source = cast("RollEvent", events[causes[place]]).who if place in causes else event.source
                if source in dealt:
                    dealt[source] += event.dealt or 0
            elif type(event) is Used:
                if event.who is not None:
                    used[event.who, event.name] += 1
            elif type(event) is Joined:
                dealt.setdefault(event.who, 0)
    return deeds


def of_deeds(
    state: State,
    dealt: Mapping[str, Value],
    taken: Mapping[str, Value],
    used: Mapping[tuple[str, str], Value],
) -> Iterator[tuple[Fact, Value | int]]:
    """The facts of the groups in `DEEDS`, at the end of a run. A count that is not given is 0.

    They are listed for those present, and for those who have left but have an entry in `dealt`. A sheet
    that the reader may not see has none.
    """
    present = state.present
    for character in (*present, *(one for one in state.cast.values() if one.left and one.name in dealt)):
        if character.withheld:
            continue
        who = character.name
        yield Fact("dealt", who), dealt.get(who, 0)
        yield Fact("taken", who), taken.get(who, 0)
        for name in usable_by(state, character):
            yield Fact("used", who, name), used.get((who, name), 0)
        if not character.left:
            for resource in other_resources(character):
                yield Fact("left", who, resource.name), resource.current


def other_resources(character: Character) -> Sequence[Resource]:
    """All that a character can spend, but for their health."""
    return character.spendable[1:] if character.resources else character.spendable


def usable_by(state: State, character: Character) -> list[str]:
    """The names of a character's attacks and abilities, and of the reactions that do something for them."""
    sheet = character.sheet
    own = [one.name for one in (*sheet.attacks, *sheet.abilities)]
    if not state.reactions:
        return own
    reactions = [one.name for one in reactions_of(state, character) if not is_bare(state, one)]
    return list(dict.fromkeys((*own, *reactions)))
