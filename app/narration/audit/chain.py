"""A step's chain of cause and effect, link by link: each test, second judgement, save, harm and gain."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from ....events import (
    Amendment,
    Buffered,
    Changed,
    Cleared,
    ConditionStarted,
    Damaged,
    Event,
    GotUp,
    Harmed,
    Played,
    Rejudged,
    Resumed,
    Rolled,
    RollEvent,
    Settled,
    Tested,
    Waiting,
    is_bonus,
    is_save,
)
from ....projections import Roll, command_of
from ....scenes import Step
from ..abilities import translated
from ..lines import Line, name, plain
from ..story import dying
from ..story.context import StepContext, say
from ..story.rolls import is_to_sustain, rolled_for
from .workings import fate_of_the_dying, gain, second_judgement, words, workings

Worked = tuple[str, list[Line]]
"""A heading, and the rows under it."""


def earlier_steps(context: StepContext) -> list[Step]:
    """The steps that a step goes on from, oldest first, if it answers a wait."""
    step, found = context.step, list[Step]()
    if not _has(step.events, Resumed):
        return found
    index = context.state.undo.index.indexed()
    for number in filter(index.stands, range(step.number - 1, 0, -1)):
        if _has(version := index.latest(number), Waiting):
            found.insert(0, replace(step, number=number, command=command_of(version), events=tuple(version)))
            if not _has(version, Resumed):
                break
    return found


def _has(events: Sequence[Event], kind: type[Event]) -> bool:
    return any(isinstance(event, kind) for event in events)


def chain(context: StepContext, earlier: Sequence[Step]) -> Iterator[Worked]:
    """The workings of the rolls that a step rests on, and then of its own."""
    hit = _hit_before(context, earlier)
    if hit is not None and not hit.event.withheld:
        heading = words("workings-hit", who=name(hit.who).text, step=hit.step)
        yield str(heading), workings(hit.event, [], context, hit.bonuses)
    yield from _shared_before(context, earlier)
    yield from _own_links(context, hit and hit.event)


def _hit_before(context: StepContext, earlier: Sequence[Step]) -> Roll | None:
    """The test of an earlier step that this one's reaction or damage follows, as it was first judged."""
    step, state = context.step, context.state
    if earlier:
        waiting = next(one for one in earlier[-1].events if isinstance(one, Waiting))
        who = waiting.source if waiting.awaits == "reaction" else None
    else:
        damage = step.events[:2][-1]
        who = damage.who if isinstance(damage, Damaged) and damage.site is None else None
    if who is None:
        return None
    index = state.undo.index.indexed()
    tests = (one for one in reversed(state.rolls) if _is_test_by(one.event, who) and one.step < step.number)
    hit = next((one for one in tests if index.stands(one.step)), None)
    if hit is None or not earlier:
        return hit
    first = next(one for one in reversed(index.latest(hit.step)) if _is_test_by(one, who))
    assert isinstance(first, RollEvent)
    settled = (one for one in earlier[-1].events if type(one) is Settled)
    verdict = next(settled, first) if first.held else first
    return replace(hit, event=replace(hit.event, nd=first.nd, outcome=verdict.outcome, margin=verdict.margin))


def _is_test_by(event: Event, who: str) -> bool:
    return isinstance(event, Tested | Played) and event.who == who and not is_save(event)


def _shared_before(context: StepContext, earlier: Sequence[Step]) -> Iterator[Worked]:
    """The rolls from before a wait whose totals serve a target in this step too (E5)."""
    events = context.step.events
    names = {one.name for one in events if isinstance(one, Harmed | Changed) and one.name}
    for step in earlier:
        for roll in (one for one in step.events if isinstance(one, Damaged | Rolled) and one.target is None):
            buffers = isinstance(roll, Rolled) and roll.purpose == "temporary" and _has(events, Buffered)
            if buffers or roll.attack in names:
                heading = words(
                    "workings-shared", name=translated(roll.attack, context.rules), step=step.number
                )
                yield str(heading), workings(roll, [], context)


def _own_links(context: StepContext, hit: RollEvent | None) -> Iterator[Worked]:
    events, causes = context.step.events, context.links.causes
    harms, bonuses = defaultdict[int, list[Harmed]](list), _bonuses(events)
    last_harm = {roll: place for place, roll in causes.items()}
    hits: dict[str | None, RollEvent | None] = {hit and hit.who: hit}
    guards: list[ConditionStarted] = []
    for place, event in enumerate(events):
        yield from _of_the_dying(event, context.at(place))
        match event:
            case Harmed() if place in causes:
                harms[at := causes[place]].append(event)
                if last_harm[at] == place and isinstance(roll := events[at], RollEvent):
                    # After the saves of all its targets, as they decide what it does.
                    yield from _roll(roll, harms[at], bonuses[at], context)
            case Harmed():
                key = "workings-flat" if event.name is None else "workings-from"
                yield (
                    str(words(key, who=event.who, name=translated(event.name, context.rules))),
                    workings(None, [event], context),
                )
            case RollEvent() if not is_bonus(event) and place not in last_harm:
                if isinstance(event, Tested | Played) and event.target:
                    hits[event.who], guards = event, []
                yield from _roll(event, [], bonuses[place], context)
            case ConditionStarted() if event.defence:
                guards.append(event)
            case Rejudged():
                if event.outcome is not None:
                    its = hits.get(event.who) or _latest_test(event.who, context)
                    theirs = (one for one in guards if its and one.who == its.target)
                    heading = words("workings-again", who=event.who)
                    yield str(heading), second_judgement(event, its, theirs, context)
            case Amendment():
                character = context.state.cast[event.who]
                if (held := character.held or character.undamaged) is not None:
                    amended = held.event
                    if type(event) is Settled:  # A reaction may have had it judged again since.
                        amended = _as_settled(held, event, context)
                    yield from _roll(amended, [], held.bonuses, context)
            case Changed() | Buffered() if event.current is not None and _is_worked_out(event, context):
                yield str(words("workings-gain", who=event.who)), gain(event)
            case _:
                pass


def _of_the_dying(event: Event, context: StepContext) -> Iterator[Worked]:
    """What a death save or damage does to someone who is dying, if the event tells that (G12)."""
    rules = context.rules
    if rules.dying is None or not isinstance(event, ConditionStarted | Cleared | GotUp):
        return
    before = reversed(context.step.events[: context.place])
    cause = next((one for one in before if isinstance(one, Tested | Harmed) and one.who == event.who), None)
    by_save = cause is not None and dying.is_death_save(cause, rules)
    if isinstance(event, GotUp):
        told = say("got-up", who=name(event.who)) if by_save else None
    elif isinstance(event, Cleared):
        told = next(iter(dying.ended(event, context) or ()), None)
    else:
        has_begun = event.successes or event.failures or dying.is_dead(event.name, rules)
        told = dying.started(event, rules) if has_begun else None
    if told and (by_save or isinstance(cause, Harmed)):
        key = "harm" if not by_save else "revives" if isinstance(event, GotUp) else "marks"
        yield str(words("workings-dying", who=event.who)), fate_of_the_dying(told, key, rules)


def _latest_test(who: str, context: StepContext) -> RollEvent | None:
    return (roll := context.state.cast[who].undamaged) and roll.event


def _as_settled(roll: Roll, event: Settled, context: StepContext) -> RollEvent:
    if not _has(context.step.events, Rejudged):
        return roll.event
    made = context.state.undo.index.indexed().latest(roll.step)
    nd = next(one.nd for one in made if isinstance(one, RollEvent) and one.held)
    return replace(roll.event, nd=nd, outcome=event.outcome, margin=event.margin)


def _is_worked_out(event: Changed | Buffered, context: StepContext) -> bool:
    """False for a number that was typed in, of which the story says all."""
    command = context.step.command
    return isinstance(event, Buffered) or command["do"] != "change" or isinstance(command.get("by"), str)


def _bonuses(events: Sequence[Event]) -> defaultdict[int, list[Rolled]]:
    """The dice that conditions gave to each roll, by the roll's place."""
    found, latest = defaultdict[int, list[Rolled]](list), 0
    for place, event in enumerate(events):
        if isinstance(event, Rolled) and is_bonus(event):
            found[latest].append(event)
        elif isinstance(event, RollEvent):
            latest = place
    return found


def _roll(
    roll: RollEvent, harms: Sequence[Harmed], bonuses: Sequence[Rolled], context: StepContext
) -> Iterator[Worked]:
    if not roll.withheld and (harms or roll.terms or roll.kept is not None or isinstance(roll, Damaged)):
        yield _heading(roll, context), workings(roll, harms, context, bonuses)


def _heading(roll: RollEvent, context: StepContext) -> str:
    who = context.roller(roll).text
    if isinstance(roll, Tested | Played) and roll.call is not None and roll.call.name:
        is_death_save = dying.is_death_save(roll, context.rules)
        kind = (
            "death-save"
            if is_death_save
            else "sustain"
            if is_to_sustain(roll, context.rules)
            else roll.call.kind
        )
        return str(words(f"workings-{kind}", who=who, name=translated(roll.call.name, context.rules)))
    if isinstance(roll, Damaged | Rolled) and (purpose := rolled_for(roll, context)):
        return str(words("workings-for", what=plain(purpose)))
    return str(words("workings-damage" if isinstance(roll, Damaged) else "workings", who=who))
