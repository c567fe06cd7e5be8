"""Checking a recorded scene against today's rules, and wording what differs as a test failure."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from ...scenes import Campaign, Recording, SceneLogError, Step
from ...scenes.audit import Problem
from ...scenes.lines import format_line
from ...text import Catalogue
from ..escaping import safe
from ..logs import recordings

words = Catalogue("testing")

_WIDEST_COLUMN = 44


def scenes_in(path: Path) -> Sequence[str | None]:
    """A campaign's scenes by name. Any other file is one test, which says so if it cannot be read."""
    if Campaign.is_at(path):
        with suppress(SceneLogError), Campaign(path, create=False) as campaign:
            return [scene.name for scene in campaign.scenes()]
    return [None]


def differences(path: Path, scene: str | None = None) -> str:
    """A report on a scene, which is empty if the scene is intact and today's rules give the same events."""
    try:
        with recordings(path, scene, None) as [recording]:
            lines = list(_report(recording))
    except SceneLogError as error:
        lines = [error.localised()]
    return "\n".join(safe(str(line)) for line in lines).strip()


def _report(recording: Recording) -> Iterator[object]:
    audit = recording.audit(todays_rules=True)
    unknown = [one for one in audit.unchecked if one.code.startswith(("unknown-", "newer"))]
    yield from (words("not-checked", what=one.what) for one in unknown)
    harm = [problem for problem in audit.problems if problem.check != "rules"]
    yield from (words("not-intact", step=one.step, problem=one.message) for one in harm)
    changes = {one.step: one for one in reversed(audit.problems) if one.check == "rules"}
    if len(changes) > 1:
        yield words("steps-differ", count=len(changes), steps=", ".join(map(str, sorted(changes))))
    if changes and audit.passed("bytes"):
        for step in recording.steps(max(changes)):
            if step.number in changes:
                yield from _change(step, changes[step.number])


def _change(step: Step, problem: Problem) -> Iterator[object]:
    yield from ("", words("step-differs", step=step.number, command=format_line(step.command)), "")
    if problem.code == "differs":
        yield from _side_by_side(_fields(problem.recorded), _fields(problem.now))
    else:
        yield words("recorded-events", events=", ".join(type(event).__name__ for event in step.events[1:]))
        yield words("now-problem", problem=problem.message)


def _fields(event: str | None) -> dict[str, str]:
    table = msgspec.json.decode(event or "{}", type=dict[str, Any])
    return {name: msgspec.json.encode(value).decode() for name, value in table.items()}


def _side_by_side(recorded: dict[str, str], now: dict[str, str]) -> Iterator[str]:
    names = [*dict.fromkeys([*recorded, *now])]
    heading = str(words("recorded"))
    left, middle = max(map(len, names)), min(_WIDEST_COLUMN, max(map(len, [heading, *recorded.values()])))
    yield f"  {'':<{left}}  {heading:<{middle}}  {words('now')}"
    for name in names:
        before, after = recorded.get(name, "-"), now.get(name, "-")
        yield f"{' ' if before == after else '≠'} {name:<{left}}  {before:<{middle}}  {after}"
