"""Who harmed whom in a step, whether by a roll, by a fixed amount, by a trap or by a condition."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from ...events import Event, Harmed, RollEvent, causes_of_harm


class Blow(NamedTuple):
    """Damage that reached one character. What the reader may not see is None."""

    place: int
    """Where the harm stands in its step."""
    harm: Harmed
    source: str | None
    """The character behind the damage. A trap, a fall and a challenge's price have none."""
    name: str | None
    """The attack, ability, condition or challenge that did it."""
    total: int | None
    """The damage before anything lessened or raised it."""
    roll: int | None
    """Where the roll behind it stands in the step, if there is one."""


def blows_in(events: Sequence[Event]) -> Iterator[Blow]:
    causes = causes_of_harm(events)
    for place, event in enumerate(events):
        if isinstance(event, Harmed) and place in causes:
            roll = cast("RollEvent", events[causes[place]])
            yield Blow(place, event, roll.who, roll.attack, roll.total, causes[place])
        elif isinstance(event, Harmed):
            yield Blow(place, event, event.source, event.name, event.total, None)
