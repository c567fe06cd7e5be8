"""The later steps that bear on one step, for settling a dispute about it."""

from collections.abc import Iterable, Iterator

from ...events import (
    Amendment,
    Damaged,
    Event,
    Helped,
    HelpLapsed,
    Opened,
    Played,
    Revealed,
    RollEvent,
    Ruled,
    Settled,
    Tested,
    Voided,
)
from ..steps import Step


def later_touches(step: Step, later: Iterable[Step]) -> Iterator[Step]:
    """Voids, amendments, rulings, reveals, the damage of a hit, and the roll that help went to."""
    first = step.events[:2][-1]
    who = first.who if isinstance(first, RollEvent | Amendment) else None
    challenge = first.challenge if isinstance(first, RollEvent | Amendment | Opened) else None
    private = isinstance(first, RollEvent | Settled | Opened) and first.hidden
    private |= isinstance(first, RollEvent | Amendment) and first.secret
    roller = first.helps if isinstance(first, Helped) else who
    touched = {step.number}
    next_roll: int | None = None  # The step at which `roller` moved on to another test, unless it is voided.

    def bears_on_it(event: Event) -> bool:
        match event:
            case Voided():
                return event.step in touched
            case Ruled():
                return event.challenge == challenge
            case Revealed():
                return private and event.who in (None, who) and event.challenge in (None, challenge)
            case Amendment() | Damaged():
                return (
                    event.who == who and next_roll is None and isinstance(first, Tested | Played | Amendment)
                )
            case Tested() | HelpLapsed() if isinstance(first, Helped) and next_roll is None:
                return _moves_on(first, roller, event)
            case _:
                return False

    for other in later:
        if any(map(bears_on_it, other.events)):
            touched.add(other.number)
            yield other
        for event in other.events:
            if isinstance(event, Voided):
                if event.step == step.number:
                    return
                next_roll = None if event.step == next_roll else next_roll
            elif next_roll is None and _moves_on(first, roller, event):
                next_roll = other.number


def _moves_on(first: Event, roller: str | None, event: Event) -> bool:
    if isinstance(first, Helped):
        lapsed = isinstance(event, HelpLapsed) and event.who == first.who
        used = isinstance(event, Tested) and event.who == roller
        return (
            isinstance(event, HelpLapsed | Tested) and (lapsed or used) and event.challenge == first.challenge
        )
    return isinstance(event, Tested | Played) and event.who == roller
