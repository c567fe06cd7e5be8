"""`scenelog find`."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import click
import msgspec

from ....scenes.looking_back import words
from ....scenes.looking_back.finding import Found, find
from ...logs import recordings
from ...narration.lines import faint, line, strong
from ...narration.looking_back import excerpt_lines, left_out, story_of, tally_of
from ...terminal.output import echo, progress_bar, show, show_step, write_quoted_text
from . import json_option, log_argument, scene_option, view_options


class _FoundStep(msgspec.Struct, gc=False):
    scene: str
    step: int


@click.command
@log_argument
@click.argument("typed", nargs=-1, metavar="[WORD]...")
@click.option("--who", metavar="NAME", help="Only the steps that this character took or rolled in.")
@click.option("--kind", metavar="COMMAND", help="Only steps of this kind, such as test or note.")
@click.option(
    "--limit",
    type=click.IntRange(0),
    default=20,
    metavar="N",
    help="Show the last N matches, and not 20. JSON lists all.",
)
@scene_option
@view_options
@json_option
def find_command(
    log: Path,
    typed: Sequence[str],
    limit: int,
    scene: str | None,
    player: str | None,
    as_json: bool,
    **only: Any,
) -> None:
    """Search every scene for the steps that have all of these words.

    Accents and letter case do not matter. The first search makes an index beside the campaign, which can be
    deleted at any time.
    """
    text = " ".join(typed)
    with recordings(log, scene, player, every=True) as scenes, progress_bar() as bar:

        def progress(done: int, total: int) -> None:
            bar(str(words("indexing")), done, total)

        found = find(scenes, text, limit=0 if as_json else limit, progress=progress, story=story_of, **only)
    if as_json:
        answer: dict[str, object] = {"steps": [_FoundStep(*one) for one in found.steps]}
        if found.unreadable:
            answer["unreadable"] = [one._asdict() for one in found.unreadable]
        write_quoted_text(msgspec.json.encode(answer).decode() + "\n")
    else:
        _show(found, text or only["who"] or "")


def _show(found: Found, text: str) -> None:
    for (scene, title), excerpts in groupby(found.excerpts, lambda one: (one.scene, one.started.title)):
        show([line(strong(title), "  ", faint(scene))])
        for excerpt in excerpts:
            show_step(excerpt.step.number, excerpt_lines(excerpt, text))
        echo()
    show([tally_of(found), *left_out(found.unreadable)])
