"""The arguments and options that subcommands share."""

from pathlib import Path

import click

PATH = click.Path(path_type=Path, readable=False)

log_argument = click.argument("log", type=PATH)
scene_option = click.option("--scene", metavar="NAME", help="Pick a scene by its name or title.")
player_option = click.option("--as", "player", metavar="PLAYER", help="Show only what this player may know.")
output_option = click.option(
    "-o", "--output", type=PATH, metavar="FILE", help="Write this file, as UTF-8, instead of printing."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
