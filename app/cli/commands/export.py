from pathlib import Path

import click

from ...terminal import warn, write_json_text
from ..logs import log_argument, player_option, recordings, scene_option


@click.command("export")
@log_argument
@scene_option
@player_option
def command(log: Path, scene: str | None, player: str | None) -> None:
    """Print one scene as JSON Lines.

    Without --as, the export holds every secret. It never holds a key that is yet to be used.
    """
    with recordings(log, scene, player) as [recording]:
        if player is not None and recording.replay(0).started.seeded:
            warn("scenelog: warning: this scene was seeded. A seed can be guessed, so it keeps no secrets.")
        for text in recording.export():
            write_json_text(text)
