from pathlib import Path

import click

from ....scenes.looking_back import words
from ...logs import recordings
from ...narration.recap import recap
from ...terminal.output import show_json, write_file
from ..options import json_option, log_argument, output_option, player_option, scene_option
from ..saving import printing_to


@click.command("recap")
@log_argument
@scene_option
@player_option
@click.option("--secrets", is_flag=True, help="Include what only the game master knows.")
@json_option
@output_option
def command(
    log: Path, scene: str | None, player: str | None, secrets: bool, as_json: bool, output: Path | None
) -> None:
    """Write one page of Markdown on the last night, for the group's chat.

    It holds only what every player knows. With --as or --secrets it may hold more, and then says so.
    """
    if secrets and player is not None:
        raise click.UsageError(str(words("secrets-or-as")))
    with recordings(log, scene, player, every=True) as scenes:
        page = recap(scenes, secrets=secrets or player is not None)
    with printing_to(output):
        if as_json:
            show_json(page.data())
        else:
            write_file([page.markdown])
