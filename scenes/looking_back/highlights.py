"""The highlights of a night, as data. Only the steps that stand count, as they now stand."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from ...events import (
    Carried,
    Changed,
    Corrected,
    Ended,
    Event,
    GotUp,
    Harmed,
    Played,
    Restated,
    Ruled,
    Tested,
    Ticked,
    WentDown,
    Won,
    picks_target,
)
from ...events.store.view import PlayerView
from ...projections import Challenge, Roll, State
from ...projections.fold import refold
from ..scene import Recording, source_of
from ..storage.search_index import EVERYONE
from .blows import blows_in
from .chances import RollChances, rarity

__all__ = [
    "Decided",
    "HeaviestBlow",
    "Highlights",
    "Surprise",
    "TurningPoint",
    "highlights",
    "public_view",
]

_UNLIKELY_OUTCOME = Fraction(1, 2)
_UNLIKELY_FACES = Fraction(1, 10)


class Decided(NamedTuple):
    """The roll that ended a challenge of several, after so many that went the other way."""

    challenge: Challenge
    roll: Roll
    against: int


class HeaviestBlow(NamedTuple):
    """A scene's greatest damage."""

    roller: str | None
    """The character who rolled it, if anyone did."""
    name: str | None
    """The attack, ability, condition or challenge that did it."""
    targets: tuple[str, ...]
    total: int


class TurningPoint(NamedTuple):
    step: int
    what: Decided | Ruled | Corrected | Won | GotUp | HeaviestBlow


class Surprise(NamedTuple):
    chance: Fraction
    roll: Roll
    high: bool | None
    """True if the dice fell high, False if low, and None if it is the outcome that was unlikely."""


class Casualty(NamedTuple):
    """A character who went down, and the character, or else the trap or the condition, that felled them."""

    who: str
    by: str | None


class Highlights(NamedTuple):
    state: State
    """The scene as the last of the steps left it."""
    rolls: list[Roll]
    decided: list[Challenge]
    turns: list[TurningPoint]
    surprises: list[Surprise]
    casualties: list[Casualty]


def public_view(recording: Recording) -> Recording:
    """A view of a recording with nothing that is kept from any player."""
    return Recording(PlayerView(source_of(recording), EVERYONE))


def _is_from_earlier_scene(step: Sequence[Event]) -> bool:
    """True for a correction that starts by restating a `carry`, and so belongs to an earlier scene."""
    return isinstance(restated := step[:3][-1], Restated) and isinstance(restated.event, Carried)


def highlights(recording: Recording, told: range | None = None) -> Highlights:
    """The highlights of the steps in `told`, or of all. A later correction of one of them counts."""
    recording.check_chain()
    index = (state := recording.replay()).undo.index.indexed()
    told = range(index.last + 1) if told is None else told
    if told.stop <= index.last:
        refold(state, 1, told.stop - 1)
    chances = RollChances(state)
    steps = [(step, events) for step, events in index.standing() if step in told]
    so_far = [roll for roll in state.rolls if not roll.voided]
    rolls = [roll for roll in so_far if roll.step in told]
    turns = [*_decisions(steps, so_far, state, chances), *_heaviest_blow(steps)]
    turns += (
        TurningPoint(step, one)
        for step, one in index.corrections.items()
        if (step in told or one.step in told)
        and step not in index.ended
        and not _is_from_earlier_scene(index.stored(step))
    )
    standing = [(step, event) for step, events in steps for event in events]
    turns += (TurningPoint(step, one) for step, one in standing if isinstance(one, Ruled | Won | GotUp))
    turns.sort(key=lambda turn: turn.step)
    ended = {one.challenge for _, one in standing if isinstance(one, Ended | Ruled)}
    decided = [one for one in state.challenges.values() if one.id in ended]
    casualties = {fall.who: fall for _, events in steps for fall in _casualties(events)}
    surprises = [one for roll in rolls if (one := _surprise(roll, chances))]
    return Highlights(state, rolls, decided, turns, surprises, list(casualties.values()))


def _decisions(
    steps: Sequence[tuple[int, Sequence[Event]]], rolls: Sequence[Roll], state: State, chances: RollChances
) -> Iterator[TurningPoint]:
    attempts: dict[str | None, list[Roll]] = {}
    for roll in rolls:
        if isinstance(roll.event, Tested | Played):
            attempts.setdefault(roll.event.challenge, []).append(roll)
    rolled = ((step, events) for step, events in steps if not any(isinstance(one, Ticked) for one in events))
    for step, ending in ((step, one) for step, events in rolled for one in events if isinstance(one, Ended)):
        made, challenge = attempts.get(ending.challenge, []), state.challenges[ending.challenge]
        kind = chances.rules.kind_named.get(challenge.kind)
        if kind is None or len(made) < 2 or ending.outcome != challenge.outcome or made[-1].outcome is None:
            continue
        worth, went_well = kind.outcomes.get(ending.outcome, 0), chances.succeeded(made[-1].outcome)
        if worth and (worth > 0) == went_well:
            tally = Counter(chances.succeeded(one.outcome) for one in made if one.outcome is not None)
            yield TurningPoint(step, Decided(challenge, made[-1], tally[not went_well]))


def _heaviest_blow(steps: Iterable[tuple[int, Sequence[Event]]]) -> list[TurningPoint]:
    blows = [(step, blow) for step, events in steps for blow in blows_in(events) if blow.total]
    if not blows:
        return []
    step, first = max(blows, key=lambda pair: pair[1].total or 0)
    alike = (
        one
        for at, one in blows
        if at == step and (one.roll, one.name, one.total) == (first.roll, first.name, first.total)
    )
    targets = tuple(dict.fromkeys(one.harm.who for one in alike))
    roller = None if first.roll is None else first.source
    return [TurningPoint(step, HeaviestBlow(roller, first.name, targets, first.total or 0))]


def _casualties(events: Sequence[Event]) -> Iterator[Casualty]:
    causes = {blow.place: blow.source or blow.name for blow in blows_in(events)}
    latest: dict[str, str | None] = {}
    for place, event in enumerate(events):
        if isinstance(event, Harmed):
            latest[event.who] = causes[place]
        elif isinstance(event, Changed):
            latest[event.who] = event.name
        elif isinstance(event, WentDown):
            yield Casualty(event.who, latest.get(event.who))


def _surprise(roll: Roll, chances: RollChances) -> Surprise | None:
    event = roll.event
    chance = chances.of_such_an_outcome(event) if isinstance(event, Tested) else None
    if chance is not None and chance < _UNLIKELY_OUTCOME:
        return Surprise(chance, roll, None)
    rare = None if picks_target(event) else rarity(event)
    return Surprise(rare[0], roll, rare[1]) if rare and rare[0] <= _UNLIKELY_FACES else None
