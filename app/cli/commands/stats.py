from pathlib import Path

import click

from ....scenes.looking_back import words
from ....scenes.looking_back.luck import stats
from ...logs import recordings
from ...narration.looking_back.luck import luck_chart, luck_notes
from ...spreadsheets.luck import luck_csv
from ...terminal.output import say, show, show_json, write_file
from ..options import json_option, log_argument, output_option, player_option, scene_option
from ..saving import printing_to


@click.command("stats")
@log_argument
@scene_option
@player_option
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, for a spreadsheet.")
@json_option
@output_option
def command(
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
            write_file(luck_csv(report))
        else:
            show(luck_chart(report))
            if notes := list(luck_notes(report)):
                say()
                show(notes)
