from pathlib import Path

import click

from ....projections import report
from ...terminal import show_json
from ..logs import json_option, log_argument, player_option, recordings, scene_option
from ..showing import show_story


@click.command("replay")
@log_argument
@scene_option
@click.option("--to", type=int, metavar="STEP", help="Stop after this step.")
@player_option
@json_option
def command(log: Path, scene: str | None, to: int | None, player: str | None, as_json: bool) -> None:
    """Tell a scene's story and show its state, from the log alone."""
    with recordings(log, scene, player) as [recording]:
        recording.check_chain()
        if as_json:
            show_json({"scene": recording.name, "refused": [], "state": report(recording.replay(to))})
        else:
            show_story(recording, to)
