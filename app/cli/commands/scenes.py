"""`scenelog list`, `scenelog live` and `scenelog share`."""

from pathlib import Path
from typing import Any

import click

from ....scenes import Malformed, Recording, Scene
from ...logs import open_campaign, recordings, words
from ...narration.dates import date_and_time
from ...narration.lines import faint, line, strong
from ...terminal.output import echo, show, show_json
from ...terminal.output import words as terminal_words
from . import json_option, log_argument


@click.command
@log_argument
@json_option
def list_command(log: Path, as_json: bool) -> None:
    """List the scenes of a log, oldest first."""
    with recordings(log, None, every=True) as scenes:
        rows = [_row(scene) for scene in scenes]
    if as_json:
        show_json(rows)
    elif not rows:
        echo(Malformed("no-scenes", place=log).localised())
    else:
        _show_table([row | {"started": date_and_time(row["started"])} for row in rows])
        if prepared := sorted(row["scene"] for row in rows if "prepared" in row):
            echo(terminal_words("only-prepared", scenes=prepared))
        if shared := sorted(row["scene"] for row in rows if "shared" in row):
            echo(terminal_words("shared-scenes", scenes=shared))


def _row(scene: Recording) -> dict[str, Any]:
    first = scene.replay(0).started
    row = {"scene": scene.name, "title": first.title, "rules": first.rules, "started": first.at}
    marks = {"prepared": scene.prepared, "shared": scene.shared} if isinstance(scene, Scene) else {}
    return row | {"steps": scene.last_step} | {mark: True for mark, holds in marks.items() if holds}


def _show_table(rows: list[dict[str, Any]]) -> None:
    columns = ("scene", "rules", "steps", "started", "title")
    headings = [str(words(f"heading-{column}")) for column in columns]
    cells = [[str(row[column]) for column in columns] for row in rows]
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


@click.command
@log_argument
@click.argument("scene")
@click.option("--undo", is_flag=True, help="Close it again to those who had no character in it.")
@json_option
def share_command(log: Path, scene: str, undo: bool, as_json: bool) -> None:
    """Open a past scene to the players who missed it."""
    with open_campaign(log) as campaign:
        name = campaign.share(scene, shared=not undo).name
    if as_json:
        show_json({"scene": name, "shared": not undo})
    else:
        echo(terminal_words("scene-unshared" if undo else "scene-shared", scene=name))
