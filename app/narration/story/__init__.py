"""A step as a few lines of story. Each subject's module has the `TELLERS` of its events."""

from collections.abc import Callable, Container, Iterable, Iterator
from typing import Any

from .... import events
from ....projections import State, begin
from ....scenes import Step
from ....scenes.dice import inline_rolls
from ....scenes.rules import house_rules, narration_rules, warnings_of
from ..commands import quoted
from ..lines import Line, as_line, detail, figure, line, name, remark, strong
from . import abilities, challenges, characters, corrections, imports, rolls, turns
from .context import StepContext, names, say


def _started(event: events.SceneStarted, context: StepContext) -> Iterator[Line]:
    changed = line(", ", say("with-house-rules", "notice")) if house_rules(context.rules) else []
    yield line(strong(event.title), remark(line(event.rules)), changed)


def _noted(event: events.Noted, context: StepContext) -> Iterator[Line]:
    readers = names([*filter(None, [event.who]), *event.to])
    heading = say(f"{'secret-' * event.secret}note{'-for' * bool(readers)}", "faint", who=readers)
    if event.text is None:
        yield line(heading, ".")
    else:
        yield say("saying", deed=heading, text=_with_results(event.text, context.step.events))


def _with_results(text: str, step: Iterable[events.Event]) -> Line:
    """A note's text, with the total of each of its rolls in the place of the formula."""
    totals = (event.total for event in step if isinstance(event, events.Rolled))
    told, end = line(), 0
    for total, found in zip(totals, inline_rolls(text), strict=False):
        told, end = line(told, text[end : found.start()], strong(figure(total))), found.end()
    return line(told, text[end:])


def _voided(event: events.Voided, context: StepContext) -> Iterator[Line]:
    yield say("voided", step=event.step, reason=event.reason)
    yield from corrections.undone(event, context)


def _revealed(event: events.Revealed, _: StepContext) -> Iterator[Line]:
    subject = event.who or event.challenge
    yield say("revealed-all" if subject is None else "revealed", subject=name(subject))


def _with_reason(event: events.Rekeyed | events.Reopened, _: StepContext) -> Iterator[Line]:
    yield say(str(event.__struct_config__.tag), reason=event.reason)


def _offstage(event: events.Offstage, context: StepContext) -> Iterator[Line]:
    if event.fact is not None:
        for at, told in enumerate(TELLERS[type(event.fact)](event.fact, context)):
            yield told if at else say("offstage", deed=told)
    elif context.step.number and event is context.step.events[1]:
        yield say("offstage-unseen", "faint")


def _silent(_event: events.Event, _: StepContext) -> Iterable[Line]:
    return ()


TELLERS: dict[type[events.Event], Callable[[Any, StepContext], Iterable[Line]]] = {
    events.SceneStarted: _started,
    events.Noted: _noted,
    events.Voided: _voided,
    events.Revealed: _revealed,
    events.Rekeyed: _with_reason,
    events.Reopened: _with_reason,
    events.Closed: lambda _event, _: [say("closed")],
    **characters.TELLERS,
    **rolls.TELLERS,
    **challenges.TELLERS,
    **turns.TELLERS,
    **corrections.TELLERS,
    **imports.TELLERS,
    **abilities.TELLERS,
    events.StepTaken: _silent,  # The audit explains the command and the key.
    events.KeyUsed: _silent,
    events.Begun: _silent,  # `ActionSpent` tells that a long action has begun.
    events.HitSpent: _silent,  # `Harmed` tells the damage.
    events.Offstage: _offstage,
    events.Entered: _silent,  # The sheet that follows tells who comes in.
    events.Retained: _silent,
    events.Restated: _silent,  # `Corrected` tells what they changed.
    events.Patched: _silent,
    events.DiceAdded: _silent,
    events.ConditionsAged: _silent,  # `Cleared` tells when a condition wears off.
}
"""The function that tells each type of event. There is no default, so no event goes untold by oversight."""

_NEED_THE_STATE = frozenset((events.Progressed, events.Seated, events.Reordered))
"""The events that say nothing without the state. The tellers of all others make do with a blank one."""


def narrate(step: Step, after: State) -> list[Line]:
    """The story of one step, given the state that it left."""
    return narrate_in(StepContext.of(step, after))


def narrate_in(context: StepContext) -> list[Line]:
    """The story of a context's step. One context can serve every language."""
    step, after, story = context.step, context.state, _told(context)
    story += (detail(as_line(warning, "notice")) for warning in warnings_of(step.events, after))
    if step.command["do"] == "finish" and not any(isinstance(event, events.Ended) for event in step.events):
        story.append(say("stops-short"))
    if step.command["do"] == "fight" and after.turns is not None:
        story.append(say("fight-stops-short"))
    return story


def narrate_alone(step: Step, started: events.SceneStarted) -> list[Line]:
    """As much of a step's story as can be told without replaying the steps before it."""
    return _told(StepContext.of(step, begin(started)), _NEED_THE_STATE)


def narrate_or_quote(step: Step, started: events.SceneStarted) -> list[Line]:
    """A step's story as told alone or, if that says nothing, its command as a typed line."""
    return narrate_alone(step, started) or [line(quoted(step.command, narration_rules(started)))]


def _told(context: StepContext, untold: Container[type[events.Event]] = ()) -> list[Line]:
    step = context.step
    tellable = ((place, event) for place, event in enumerate(step.events) if type(event) not in untold)
    return [spans for at, event in tellable for spans in TELLERS[type(event)](event, context.at(at))]
