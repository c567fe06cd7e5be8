"""Checking a recorded scene against today's rules or a house rule, and wording what differs as a failure."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any, cast

from ...events import Event, KeyUsed, StepTaken
from ...scenes import Campaign, Recording, Refused, SceneLogError, Step
from ...scenes.audit import Problem
from ...scenes.corrections import changed_events
from ...scenes.games import Game
from ...scenes.lines import format_line
from ...text import Catalogue
from ..escaping import safe
from ..logs import recordings
from ..narration.audit.differences import difference_rows
from ..narration.lines import plain
from ..narration.story.corrections import findings

words = Catalogue("testing")


class OtherGame(Exception):
    """A scene cannot even begin under a house rule, so it is no test of that."""


def scenes_in(path: Path) -> Sequence[str | None]:
    """A campaign's scenes by name. Any other file is one test, which says so if it cannot be read."""
    if Campaign.is_at(path):
        with suppress(SceneLogError), Campaign(path, create=False) as campaign:
            return [scene.name for scene in campaign.scenes()]
    return [None]


def differences(path: Path, scene: str | None = None, game: Game | None = None) -> str:
    """A report on a scene, which is empty if the scene is intact and the rules give the same events.

    The rules are today's, or else those of a `game`. Raises `OtherGame` if that cannot play the scene.
    """
    try:
        with recordings(path, scene, None) as [recording]:
            lines = list(_report(recording) if game is None else under_house_rule(recording, game))
    except SceneLogError as error:
        lines = [error.localised()]
    return as_text(lines)


def as_text(lines: Iterable[object]) -> str:
    return "\n".join(safe(str(line)) for line in lines).strip()


def _report(recording: Recording) -> Iterator[object]:
    audit = recording.audit(todays_rules=True)
    unknown = [one for one in audit.unchecked if one.code.startswith(("unknown-", "newer"))]
    yield from (words("not-checked", what=one.what) for one in unknown)
    harm = [problem for problem in audit.problems if problem.check != "rules"]
    yield from (words("not-intact", step=one.step, problem=one.message) for one in harm)
    of_rules = (one for one in audit.problems if one.check == "rules")
    changes = {step: list(problems) for step, problems in groupby(of_rules, lambda one: one.step)}
    if len(changes) > 1:
        yield words("steps-differ", count=len(changes), steps=", ".join(map(str, sorted(changes))))
    if changes and audit.passed("bytes"):
        for step in recording.steps(max(changes)):
            if step.number in changes:
                yield from _change(step, changes[step.number])


def _change(step: Step, problems: Sequence[Problem]) -> Iterator[object]:
    yield from ("", words("step-differs", step=step.number, command=format_line(step.command)), "")
    for problem in problems:
        if problem.code == "differs":
            yield from difference_rows(problem.differences, problem.cut_short)
        else:
            yield f"  {words('now-problem', problem=problem.message)}"
        if problem.code == "refused":
            facts = [event for event in step.events[1:] if not isinstance(event, KeyUsed)]
            yield from difference_rows(changed_events(facts, ()))


def under_house_rule(recording: Recording, game: Game) -> Iterator[object]:
    """What `whatif --rules` finds, and then each step's events. There is nothing if all is the same."""
    recording.check_chain()
    try:
        answer = recording.whatif(rules=game)
    except Refused as refusal:
        raise OtherGame(refusal.localised()) from None
    if not answer.differs and not answer.refused:
        return
    yield words("house-rule-differs", rules=answer.state.rules)
    for heading, lines in findings(answer):
        yield from ("", heading, *(f"  {plain(one)}" for one in lines))
    for step, before, after in answer.revisions:
        yield from ("", words("house-rule-step", step=step, command=format_line(_command(before))), "")
        yield from difference_rows(changed_events(before[1:], after[1:]))


def _command(events: Sequence[Event]) -> Mapping[str, Any]:
    return cast("StepTaken", events[0]).command
