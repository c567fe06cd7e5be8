"""Printing a story, the table and an audit, for the subcommands and the prompt."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ...projections import State
from ...scenes import Recording, Scene, Step
from ...scenes.rules import RuleSet
from ...text import Catalogue
from ..narration import Line, explain, narrate, status
from ..narration.dates import in_local_time
from ..narration.lines import as_line, line, strong
from ..narration.story.corrections import findings, ran_on
from .output import echo, say, show, show_json, show_step, warn, words, write_file

correction_words = Catalogue("corrections")

if TYPE_CHECKING:
    from ...scenes import Audit, WhatIf
    from ..narration.posts import Post


def show_story(recording: Recording, to: int | None = None, start: int = 0) -> None:
    state = None
    for step, state in recording.timeline(to, shared=True):
        if step.number < start:
            continue
        show_step(step.number, narrate(step, state))
        if step.number == 0:
            echo()
    if state is not None:
        show_section(words("table-after", step=state.step), status(state))


def show_post(post: "Post", as_json: bool) -> None:
    if as_json:
        show_json(post.data())
    else:
        write_file([post.text])


def show_live_step(step: Step, state: State) -> None:
    show_step(step.number, narrate(step, state))
    show([*ran_on(step), say("receipt", "faint", receipt=step.receipt)], first=" " * 6)


def note_if_prepared(scene: Scene, log: Path) -> None:
    """Tell whoever has just started a scene that the players do not see it yet."""
    if scene.prepared:
        echo(words("prepared", scene=scene.name, log=log))


def warn_if_seeded(recordings: Iterable[Recording]) -> None:
    if any(one.replay(0).started.seeded for one in recordings):
        warn(words("seeded"))


def show_section(heading: object, lines: list[Line]) -> None:
    if lines:
        echo()
        show([line(strong(heading))])
        show(lines, first="  ")


def show_explanation(recording: Recording, step: int) -> None:
    first, *others = explain(recording, step)
    show([line(strong(first.heading)), *map(in_local_time, first.lines)], rest="  ")
    for section in others:
        show_section(section.heading, list(map(in_local_time, section.lines)))


def show_whatif(title: Line, answer: "WhatIf") -> None:
    show([title])
    for heading, lines in findings(answer):
        show_section(heading, lines)


def show_preview(answer: "WhatIf") -> None:
    show_whatif(as_line(correction_words("preview"), "strong"), answer)
    if steps := [one.step for one in answer.refused]:
        echo()
        echo(correction_words("drop-them", drop=",".join(map(str, steps)), count=len(steps)))


def show_audit(
    audit: "Audit", rules: RuleSet | None, receipts: int = 0, *, only_step: int | None = None
) -> None:
    """Show an audit. The verdicts are the whole scene's, and `only_step` narrows the lists under them."""
    from ..narration.audit import verdicts  # It loads the audit, which a step does not need.

    show([line(strong(words("audit-of", scene=audit.scene))), *verdicts.verdicts(audit, receipts)], rest="  ")
    if rules is not None:
        show(verdicts.about_the_game(audit, rules), first="  ")
    if only_step is not None:
        unchecked = [one for one in audit.unchecked if one.step == only_step]
        audit = replace(audit, unchecked=unchecked, interventions=[])
    show_section(words("not-checked"), list(verdicts.unchecked(audit)))
    show_section(words("interventions"), list(verdicts.interventions(audit)))
    if audit.ok:
        show_section(words("the-receipt"), [line(audit.receipt or "")])
