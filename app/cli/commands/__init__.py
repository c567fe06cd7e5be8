"""The subcommands, and the arguments and options that they share."""

import os
from glob import glob
from pathlib import Path

import click

PATH = click.Path(path_type=Path, readable=False)


def _expanded(_context: object, _parameter: object, names: tuple[Path, ...]) -> tuple[Path, ...]:
    """The files that patterns such as `*.toml` stand for, by name. Windows shells leave this to programs."""
    files: list[Path] = []
    for name in names:
        matches = [] if os.path.lexists(name) else glob(str(name))  # noqa: PTH207 (a Path takes no whole pattern)
        files += map(Path, sorted(matches) or [name])
    return tuple(files)


files_argument = click.argument("files", nargs=-1, required=True, type=PATH, callback=_expanded)
log_argument = click.argument("log", type=PATH)
scene_option = click.option("--scene", metavar="NAME", help="Pick a scene by its name or title.")
player_option = click.option("--as", "player", metavar="PLAYER", help="Show only what this player may know.")
public_option = click.option("--public", is_flag=True, help="Show only what everyone may know.")
output_option = click.option(
    "-o", "--output", type=PATH, metavar="FILE", help="Write this file, as UTF-8, instead of printing."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
