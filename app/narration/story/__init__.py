"""A step as a few lines of story. Each subject's module has the `TELLERS` of its events."""

from collections.abc import Callable, Iterator
from typing import Any

from ....events import (
    Abstained,
    Adjusted,
    Appealed,
    Closed,
    ConditionStarted,
    Corrected,
    Dismissed,
    Ended,
    Event,
    Joined,
    Noted,
    Opened,
    Posted,
    Raised,
    Rekeyed,
    Reopened,
    Rerolled,
    Revealed,
    RollEvent,
    SceneStarted,
    Voided,
    WentDown,
)
from ....projections import State
from ....projections.fold import begin
from ....scenes import Step
from ....scenes.rules.common.warnings import warnings_of
from ....scenes.rules.installed import telling_rules
from ..lines import Line, line, name, strong, told
from . import cards, challenges, characters, corrections, imports, rolls, turns
from .telling import Telling, aside, detail, names, say


def _started(event: SceneStarted, _: Telling) -> Iterator[Line]:
    yield line(strong(event.title), aside(line(event.rules)))


def _noted(event: Noted, _: Telling) -> Iterator[Line]:
    readers = names([*filter(None, [event.who]), *event.to])
    heading = say(f"{'secret-' * event.secret}note{'-for' * bool(readers)}", "faint", who=readers)
    yield line(heading, ".") if event.text is None else say("saying", deed=heading, text=event.text)


def _voided(event: Voided, telling: Telling) -> Iterator[Line]:
    yield say("voided", step=event.step, reason=event.reason)
    yield from corrections.undone(event, telling)


def _revealed(event: Revealed, _: Telling) -> Iterator[Line]:
    subject = event.who or event.challenge
    yield say("revealed-all" if subject is None else "revealed", subject=name(subject))


def _with_reason(event: Rekeyed | Reopened, _: Telling) -> Iterator[Line]:
    yield say(str(event.__struct_config__.tag), reason=event.reason)


def _closed(_event: Closed, _: Telling) -> Iterator[Line]:
    yield say("closed")


_TELLERS: dict[type[Event], Callable[[Any, Telling], Iterator[Line]]] = {
    SceneStarted: _started,
    Noted: _noted,
    Voided: _voided,
    Revealed: _revealed,
    Rekeyed: _with_reason,
    Reopened: _with_reason,
    Closed: _closed,
    **characters.TELLERS,
    **rolls.TELLERS,
    **challenges.TELLERS,
    **turns.TELLERS,
    **cards.TELLERS,
    **corrections.TELLERS,
    **imports.TELLERS,
}

_SELF_CONTAINED = (
    *(SceneStarted, Noted, Posted, RollEvent, Adjusted, Rerolled, Opened, Raised, Abstained),
    *(Joined, ConditionStarted, WentDown, Voided, Corrected, Appealed, Dismissed, Revealed, Closed, Reopened),
)


def narrate(step: Step, after: State) -> list[Line]:
    """The story of one step, given the state that it left."""
    telling = Telling(step, after, telling_rules(after.started))
    story = [
        spans
        for event in step.events
        if type(event) in _TELLERS
        for spans in _TELLERS[type(event)](event, telling)
    ]
    if step.command["do"] in ("start", "open", "declare", "carry"):
        story += (detail(told(warning, "notice")) for warning in warnings_of(step.events, after))
    if step.command["do"] == "finish" and not any(isinstance(event, Ended) for event in step.events):
        story.append(say("stops-short"))
    if step.command["do"] == "fight" and after.turns is not None:
        story.append(say("fight-stops-short"))
    return story


def narrate_alone(step: Step, started: SceneStarted) -> list[Line]:
    """As much of a step's story as can be told without replaying the steps before it."""
    telling = Telling(step, begin(started), telling_rules(started))
    events = (event for event in step.events if isinstance(event, _SELF_CONTAINED))
    return [spans for event in events for spans in _TELLERS[type(event)](event, telling)]
