"""`scenelog nights`, `scenelog recap` and `scenelog stats`."""

from collections.abc import Iterator
from pathlib import Path

import click

from ....scenes.looking_back import list_nights, words
from ....scenes.looking_back.luck import Damage, Luck, Stats, stats
from ....text import name_key
from ...escaping import guarded
from ...logs import recordings
from ...narration.looking_back import left_out
from ...narration.looking_back.luck import luck_chart, luck_notes
from ...narration.looking_back.nights import night_lines
from ...narration.recap import recap
from ...spreadsheets import csv_lines
from ...terminal.output import echo, show, show_json, write_file
from ..saving import printing_to
from . import json_option, log_argument, output_option, scene_option, view_options


@click.command
@log_argument
@scene_option
@view_options
@json_option
def nights_command(log: Path, scene: str | None, player: str | None, as_json: bool) -> None:
    """List the nights of play, oldest first."""
    with recordings(log, scene, player, every=True) as scenes:
        nights, unreadable = list_nights(scenes)
    if as_json:
        show_json(
            {"nights": [one.data() for one in nights], "unreadable": [one._asdict() for one in unreadable]}
        )
    else:
        show([*night_lines(nights), *left_out(unreadable)])


@click.command
@log_argument
@click.option(
    "--night", metavar="NIGHT", help="Pick a night by its number or its date, in place of the last."
)
@scene_option
@view_options
@click.option("--secrets", is_flag=True, help="Include what only the game master knows.")
@json_option
@output_option
def recap_command(
    log: Path,
    night: str | None,
    scene: str | None,
    player: str | None,
    secrets: bool,
    as_json: bool,
    output: Path | None,
) -> None:
    """Write one page of Markdown on the last night, for the group's chat.

    It holds only what every player knows. With --as or --secrets it may hold more, and then says so.
    """
    if secrets and player is not None:
        raise click.UsageError(str(words("secrets-or-as")))
    with recordings(log, scene, player, every=True) as scenes:
        page = recap(scenes, night=night, secrets=secrets or bool(player))
    with printing_to(output):
        if as_json:
            show_json(page.data())
        else:
            write_file([page.markdown])


@click.command
@log_argument
@scene_option
@view_options
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, for a spreadsheet.")
@json_option
@output_option
def stats_command(
    log: Path, scene: str | None, player: str | None, as_csv: bool, as_json: bool, output: Path | None
) -> None:
    """Show each character's luck: their successes, against the exact chances that they had."""
    if as_csv and as_json:
        raise click.UsageError(str(words("csv-or-json")))
    with recordings(log, scene, player, every=True) as scenes:
        report = stats(scenes)
    with printing_to(output):
        if as_json:
            show_json(report.data())
        elif as_csv:
            write_file(_csv(report))
        else:
            show(luck_chart(report))
            if notes := list(luck_notes(report)):
                echo()
                show(notes)


def _csv(stats: Stats) -> Iterator[str]:
    """The lines of a CSV file, with a row for each character. One who made no test has only their damage."""
    no_luck = [None] * len(Luck._fields)
    rows = (
        (guarded(who), *stats.characters.get(who, no_luck), *stats.damage.get(who, Damage()))
        for who in sorted({*stats.characters, *stats.damage}, key=name_key)
    )
    return csv_lines(("who", *Luck._fields, *Damage._fields), rows)
