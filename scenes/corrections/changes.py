"""What differs between two tellings of a scene, as data. It is made only from what the reader can see."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal

from msgspec import Struct

from ...events import (
    Amendment,
    Carried,
    Damaged,
    Ended,
    GotUp,
    Joined,
    RollEvent,
    RoundsStarted,
    Ruled,
    WentDown,
)
from ...events.rolls import dealt_by_roll
from ...projections import State
from ...projections.revisions.step_index import Revision, StepEvents

ChangeKind = Literal[
    "roll", "damage", "challenge", "resource", "down", "conditions", "present", "order", "turn"
]

Outline = dict[tuple[ChangeKind, str | None, Any], Any]
"""Values by their kind, whom or what they are about, and what tells them from others of the same."""


class Change(Struct, frozen=True):
    """One thing that comes out otherwise. `before` or `after` is None where there was no such thing."""

    kind: ChangeKind
    subject: str | None
    """A character or a challenge."""
    before: Any
    after: Any
    step: int | None = None
    """None is the table as it now stands."""
    resource: str | None = None


def step_changes(revisions: Iterable[Revision]) -> Iterator[Change]:
    """Step by step: the rolls, the endings of challenges, who fell and the order that was rolled."""
    for step, before, after in revisions:
        for change in differences(_of_a_step(before), _of_a_step(after), step):
            # Someone who no longer gets up in a step may be down still, or may never have fallen.
            if (change.kind, change.before, change.after) != ("down", False, None):
                yield change


def differences(before: Outline, after: Outline, step: int | None = None) -> Iterator[Change]:
    for key in {**before, **after}:
        kind, subject, which = key
        if (old := before.get(key)) != (new := after.get(key)):
            yield Change(kind, subject, old, new, step, which if kind == "resource" else None)


def _of_a_step(version: StepEvents) -> Outline:
    found: Outline = {}
    made: dict[str | None, int] = {}
    dealt = dealt_by_roll(version)
    for place, event in enumerate(version):
        match event:
            case Damaged():
                if not event.withheld:
                    damage = {"total": event.total, "dealt": dealt.get(place)}
                    found["damage", event.who, made.get(event.who)] = damage
            case RollEvent() | Amendment():
                made[event.who] = made.get(event.who, 0) + 1
                reading = {name: getattr(event, name, None) for name in ("total", "under", "outcome")}
                if any(value is not None for value in reading.values()):
                    found["roll", event.who, made[event.who]] = reading
            case Ended() | Ruled():
                found["challenge", event.challenge, None] = {"outcome": event.outcome, "winner": event.winner}
            case WentDown() | GotUp():
                found["down", event.who, None] = isinstance(event, WentDown)
            case Joined() if isinstance(version[1], Carried):
                found |= {("resource", event.who, one.name): one.current for one in event.resources}
            case RoundsStarted():
                found["order", None, None] = list(event.order)
            case _:
                pass
    return found


def outline(state: State) -> Outline:
    """The table as it stands: outcomes, health and the order of turns."""
    found: Outline = {}
    for name, one in state.challenges.items():
        tally = {"successes": one.successes, "failures": one.failures} if one.outcome is None else {}
        found["challenge", name, None] = {"outcome": one.outcome, "winner": one.winner, **tally}
    for one in state.present:
        found["present", one.name, None] = True
        found |= {("resource", one.name, each.name): each.current for each in one.resources}
        found["down", one.name, None] = one.down or None
        found["conditions", one.name, None] = [condition.name for condition in one.conditions] or None
    if (turns := state.turns) is not None:
        found["order", None, None] = list(turns.order)
        found["turn", None, None] = {"round": turns.round, "who": turns.current}
    return found
