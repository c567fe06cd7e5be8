from pathlib import Path

import click

from ...logs import recordings, words
from ...terminal.output import write_file, write_json_text
from ...terminal.reports import warn_if_seeded
from ..options import log_argument, output_option, player_option, scene_option
from ..saving import printing_to


@click.command("export")
@log_argument
@scene_option
@player_option
@click.option("--csv", "as_csv", is_flag=True, help="Print the rolls as CSV, for a spreadsheet.")
@click.option("--all", "every", is_flag=True, help="With --csv, the rolls of every scene.")
@output_option
def command(
    log: Path, scene: str | None, player: str | None, as_csv: bool, every: bool, output: Path | None
) -> None:
    """Print one scene as JSON Lines, or its rolls as CSV.

    Without --as, the export holds every secret. It never holds a key that is yet to be used.
    """
    if every and (not as_csv or scene is not None):
        raise click.UsageError(str(words("all-needs-csv")))
    with recordings(log, scene, player, every=every) as scenes, printing_to(output):
        if player is not None:
            warn_if_seeded(scenes)
        if as_csv:
            from ...spreadsheets.rolls import rolls_csv

            write_file(rolls_csv(scenes))
        else:
            for text in scenes[0].export():
                write_json_text(text)
