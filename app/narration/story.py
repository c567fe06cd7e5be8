"""A step as a few lines of story."""

from collections.abc import Callable, Iterator
from typing import Any

from ...events import (
    Attribute,
    Closed,
    Ended,
    Event,
    Joined,
    Left,
    LuckSpent,
    Noted,
    Rekeyed,
    Revealed,
    SceneStarted,
    Voided,
)
from ...projections import State
from ...scenes import Step
from . import cards, challenges, imports, rolls, turns
from .lines import Line, faint, figure, line, name, notice, signed, strong


def rating(attribute: Attribute) -> str:
    return f"d{attribute.sides}{attribute.value:+}" if attribute.sides else figure(attribute.value)


def sheet_summary(sheet: Joined) -> str:
    parts = [
        *(f"{one.name} {rating(one)}" for one in sheet.attributes),
        *(f"{skill.name} {figure(skill.level)}" for skill in sheet.skills),
        f"luck {sheet.luck}" if sheet.luck else "",
        f"{signed(sheet.extra_actions)} to actions" if sheet.extra_actions else "",
    ]
    return ", ".join(filter(None, parts))


def _started(event: SceneStarted, _: State) -> Iterator[Line]:
    yield line(strong(event.title), faint(f"  {event.rules}"))


def _joined(event: Joined, _: State) -> Iterator[Line]:
    player = "" if event.player in (None, event.who) else f", played by {event.player}"
    summary = sheet_summary(event)
    yield line(name(event.who), f" joins{player}.", faint(f"  {summary}") if summary else "")


def _left(event: Left, _: State) -> Iterator[Line]:
    yield line(name(event.who), " leaves the scene.")


def _luck_spent(event: LuckSpent, _: State) -> Iterator[Line]:
    yield line("  ", name(event.who), " spends a luck point.")


def _noted(event: Noted, _: State) -> Iterator[Line]:
    start = line(
        faint("Secret note" if event.secret else "Note"),
        [] if event.who is None else line(faint(" for "), name(event.who)),
    )
    yield line(start, faint(".")) if event.text is None else line(start, faint(": "), event.text)


def _voided(event: Voided, _: State) -> Iterator[Line]:
    yield line(notice(f"Step {event.step} is voided"), f": {event.reason}")


def _revealed(event: Revealed, _: State) -> Iterator[Line]:
    subject = event.who or event.challenge
    yield line(
        notice("Revealed"),
        ": every secret so far." if subject is None else line(": the secrets of ", strong(subject), "."),
    )


def _rekeyed(event: Rekeyed, _: State) -> Iterator[Line]:
    yield line(notice("The dice have a new key"), f": {event.reason}")


def _closed(_event: Closed, _: State) -> Iterator[Line]:
    yield line("The scene is closed.")


_TELLERS: dict[type[Event], Callable[[Any, State], Iterator[Line]]] = {
    SceneStarted: _started,
    Joined: _joined,
    Left: _left,
    LuckSpent: _luck_spent,
    Noted: _noted,
    Voided: _voided,
    Revealed: _revealed,
    Rekeyed: _rekeyed,
    Closed: _closed,
    **rolls.TELLERS,
    **challenges.TELLERS,
    **turns.TELLERS,
    **cards.TELLERS,
    **imports.TELLERS,
}


def narrate(step: Step, after: State) -> list[Line]:
    """The story of one step, given the state that it left."""
    story = [
        told
        for event in step.events
        if type(event) in _TELLERS
        for told in _TELLERS[type(event)](event, after)
    ]
    if step.command["do"] == "finish" and not any(isinstance(event, Ended) for event in step.events):
        story.append(line(notice("It stops short"), ": the next roll is not allowed, or is past the limit."))
    return story
