"""`scenelog list` and `scenelog live`."""

from pathlib import Path

import click

from ....events import SceneStarted
from ....scenes import Malformed, Recording, Scene
from ...logs import open_campaign, recordings, words
from ...narration.lines import faint, line, moment, strong
from ...terminal.output import echo, show, show_json
from ...terminal.output import words as terminal_words
from . import json_option, log_argument


@click.command
@log_argument
@json_option
def list_command(log: Path, as_json: bool) -> None:
    """List the scenes of a log, oldest first."""
    with recordings(log, None, every=True) as scenes:
        rows = [(scene, scene.replay(0).started, scene.last_step) for scene in scenes]
        prepared = {scene.name for scene in scenes if isinstance(scene, Scene) and scene.prepared}
    if as_json:
        show_json(
            [
                {"scene": scene.name, "title": first.title, "rules": first.rules, "started": first.at}
                | {"steps": steps}
                | ({"prepared": True} if scene.name in prepared else {})
                for scene, first, steps in rows
            ]
        )
    elif not rows:
        echo(Malformed("no-scenes", place=log).told())
    else:
        _show_table(rows)
        if prepared:
            echo(terminal_words("only-prepared", scenes=sorted(prepared)))


def _show_table(rows: list[tuple[Recording, SceneStarted, int]]) -> None:
    headings = [str(words(f"heading-{name}")) for name in ("scene", "rules", "steps", "started", "title")]
    cells = [
        [one.name, first.rules, str(steps), moment(first.at)[:16], first.title] for one, first, steps in rows
    ]
    widths = [max(map(len, column)) for column in zip(headings, *cells, strict=True)]
    specs = [f"{side}{width}" for side, width in zip("<<><<", widths, strict=True)]
    for row in (headings, *cells):
        name, *rest = map(format, row, specs)
        others = f"  {'  '.join(rest)}".rstrip()
        show([line(faint(name + others)) if row is headings else line(strong(name), others)])


@click.command
@log_argument
@click.argument("scene")
@json_option
def live_command(log: Path, scene: str, as_json: bool) -> None:
    """Put a scene on the table, for every player to see."""
    with open_campaign(log) as campaign:
        live = campaign.go_live(scene)
        if as_json:
            show_json({"scene": live.name, "receipt": live.receipt})
        else:
            echo(terminal_words("gone-live", scene=live.name))
