"""One disputed step: what was asked, how each total came about, what it counted for and what followed."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec import json
from msgspec.structs import replace

from ....events import (
    KeyUsed,
    Played,
    Progressed,
    RollEvent,
)
from ....projections import State, as_seen, command_of, refold
from ....scenes import Recording, Step, check_step
from ....scenes.rules import RuleSet, house_rules, rules_named
from ....text import Catalogue
from ..commands import quoted
from ..dates import moment
from ..lines import Line, LineMaker, detail, figure, line, name, signed, strong
from ..remembering import remembered
from ..story import narrate, narrate_alone
from ..story.context import StepContext, say
from .chain import chain, earlier_steps
from .workings import words

correction_words = Catalogue("corrections")
_say = LineMaker(words)


class ExplanationSection(NamedTuple):
    heading: str
    lines: list[Line]
    aligned: bool = False
    """True if the lines are columns, which need a fixed-width font."""


def explain(recording: Recording, number: int) -> list[ExplanationSection]:
    from ....scenes.audit import later_related_steps  # Telling a step does not need the audit.

    check_step(number, recording.last_step)
    step, state = next(timeline := recording.timeline_from(number))
    # The timeline moves `state` on in step with the search, so each later step is told as it then stood.
    later_steps = later_related_steps(step, (other for other, _ in timeline))
    sections = explain_step(recording.name, StepContext.of(step, state), narrate(step, state))
    later = what_followed((later_step.number, narrate(later_step, state)) for later_step in later_steps)
    if state.undo.index.restated(number) is not None:
        sections += as_corrected(recording.name, step, recording.replay())
    return [*sections, later]


def as_corrected(scene: str, step: Step, state: State) -> Iterator[ExplanationSection]:
    """The sections of a step as it now stands, unless the reader can see no difference.

    `state` is folded from the whole scene, and is taken back to the step. It can then serve an earlier one.
    """
    index, number = state.undo.index, step.number
    if not index.stands(number) or as_seen(index.latest(number)) == as_seen(index.original(number)):
        return
    version = index.latest(number)
    refold(state, number, number)
    now = replace(step, command=command_of(version), events=tuple(version))
    story, *others = explain_step(scene, StepContext.of(now, state), narrate(now, state))
    yield story._replace(heading=str(correction_words("now-stands", step=step.number)))
    for section in filter(lambda one: one.aligned, others):
        yield section._replace(heading=str(correction_words("now-workings", heading=section.heading)))


def explain_step(scene: str, context: StepContext, story: list[Line]) -> list[ExplanationSection]:
    """All that can be said of a step from its story and the state that it left."""
    step, state = context.step, context.state
    earlier = earlier_steps(context)
    sections = [
        ExplanationSection(str(words("step", step=step.number, scene=scene)), [_asked(context), *story]),
        *(_house_rules(context.rules) if step.number == 0 else ()),
        ExplanationSection(
            str(words("earlier")),
            _numbered((one.number, narrate_alone(one, state.started)) for one in earlier),
        ),
        *(ExplanationSection(heading, rows, aligned=True) for heading, rows in chain(context, earlier)),
        ExplanationSection(str(words("counted-for")), list(_counted_for(context))),
        ExplanationSection(str(words("came-from")), list(_origins(step))),
    ]
    return [section for section in sections if section.lines]


def _house_rules(rules: RuleSet) -> Iterator[ExplanationSection]:
    """How a game differs from the built-in one of its name, if its settings alone make the difference."""
    if house_rules(rules):
        from ....scenes.house_rules import HouseRules  # Few scenes need these.
        from ..house_rules import house_rule_sentences

        if house := HouseRules.between(rules_named(rules.name), rules):
            yield ExplanationSection(str(words("house-rules")), list(map(line, house_rule_sentences(house))))


def what_followed(later_steps: Iterable[tuple[int, list[Line]]]) -> ExplanationSection:
    """The later steps that bear on one, each with its number and its story."""
    return ExplanationSection(str(words("later")), _numbered(later_steps) or [_untouched()])


@remembered
def _untouched() -> Line:
    return _say("untouched")


def _numbered(stories: Iterable[tuple[int, list[Line]]]) -> list[Line]:
    return [
        detail(spans) if at else _say("later-step", step=number, story=spans)
        for number, lines in stories
        for at, spans in enumerate(lines)
    ]


def _asked(context: StepContext) -> Line:
    step = context.step
    sender = getattr(step.events[0], "sender", None)
    typed = _typed(json.encode(step.command), context.rules)
    asked = _say("asked-by" if sender else "asked", "faint", at=moment(step.at), sender=sender, line=typed)
    return line(asked, line(" ", _say("sealed-fields", "faint")) if step.events[0].seals else "")


@remembered
def _typed(command: bytes, rules: RuleSet) -> Line:
    return line(quoted(json.decode(command), rules))


def _counted_for(context: StepContext) -> Iterator[Line]:
    progress = next((event for event in context.step.events if isinstance(event, Progressed)), None)
    if progress is None:
        return
    challenge = context.state.challenges[progress.challenge]
    if (kind := context.rules.kind_named.get(challenge.kind)) is None:
        return
    docstring = (type(kind).__doc__ or "").strip().removesuffix(".")
    rule, why = context.rules.reason(f"kind.{kind.name}")
    if why := why or docstring:
        rule = kind.rule or rule
        yield _say("under-rule" if rule else "under", challenge=strong(challenge.id), rule=rule, why=why)
    if challenge.outcome is not None and kind.compares_rolls:
        yield from (detail(_share(who, roll)) for who, roll in challenge.latest.items())


def _share(who: str, roll: RollEvent) -> Line:
    """What one roll brought to a result that came from several."""
    if roll.veiled_from_reader and roll.total is None:
        return _say("share-veiled", who=name(who))
    if roll.total is None or roll.kept is None:
        return _say("share-secret", who=name(who))
    if isinstance(roll, Played):
        return _say("share-card", who=name(who), worth=roll.kept, bonuses=signed(roll.total - roll.kept))
    veiled = roll.veiled_from_reader
    terms = {source: figure(None if veiled else roll.amount(source)) for source in ("skill", "attribute")}
    return _say("share", who=name(who), total=figure(roll.total), kept=roll.kept, **terms)


@remembered
def _origin(origin: str) -> Line:
    return line(say(f"origin.{origin}", "strong"), ". ", _say(f"origin.{origin}"))


def _origins(step: Step) -> Iterator[Line]:
    for origin in dict.fromkeys(filter(None, (getattr(event, "origin", None) for event in step.events))):
        yield _origin(origin)
    if isinstance(key := step.events[-1], KeyUsed):
        yield _say("key" if key.key else "key-sealed", key=key.key)
        if key.nonce is not None:
            yield _say("nonce", nonce=key.nonce)
