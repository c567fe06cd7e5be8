"""`scenelog cut`."""

from pathlib import Path

import click

from ....scenes.files import cut_step
from ...logs import recordings
from ...terminal.output import write_quoted_text
from ...terminal.reports import warn_if_seeded
from ..saving import printing_to
from . import log_argument, output_option, scene_option, view_options


@click.command
@log_argument
@click.option("--step", type=int, required=True, metavar="STEP", help="The step to cut out.")
@scene_option
@view_options
@output_option
def cut_command(log: Path, step: int, scene: str | None, player: str | None, output: Path | None) -> None:
    """Cut one step out of a scene, as a short scene file that tests it.

    The file expects the step's results. pytest collects it if its name ends in .scene.toml.
    """
    with recordings(log, scene, player) as [recording], printing_to(output):
        if player is not None:
            warn_if_seeded([recording])
        write_quoted_text(cut_step(recording, step))
