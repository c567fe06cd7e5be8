from pathlib import Path

import click

from ...logs import open_campaign
from ...terminal.output import say, show_json, words
from ..options import json_option, log_argument


@click.command("live")
@log_argument
@click.argument("scene")
@json_option
def command(log: Path, scene: str, as_json: bool) -> None:
    """Put a scene on the table, for every player to see."""
    with open_campaign(log) as campaign:
        live = campaign.go_live(scene)
        if as_json:
            show_json({"scene": live.name, "receipt": live.receipt})
        else:
            say(words("gone-live", scene=live.name))
