"""The subcommands, and the arguments and options that they share."""

import os
from collections.abc import Callable
from functools import wraps
from glob import glob
from pathlib import Path

import click

from ....scenes import Malformed, misspelt
from ...logs import PUBLIC, words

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
public_option = click.option("--public", is_flag=True, help="Show only what everyone may know.")
output_option = click.option(
    "-o", "--output", type=PATH, metavar="FILE", help="Write this file, as UTF-8, instead of printing."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
format_option = click.option(
    "--format",
    type=click.Choice(["text", "markdown", "bbcode"]),
    help="Print a post for a forum or a chat. It is public, unless --as is given.",
)


def view_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add `--as` and `--public`. The command gets one `player`, which is `PUBLIC` for the public view."""

    @click.option("--as", "player", metavar="PLAYER", help="Show only what this player may know.")
    @public_option
    @wraps(command)
    def with_view(*, player: str | None, public: bool, **others: object) -> None:
        if public and player is not None:
            raise Malformed(words("as-or-public"))
        if player == PUBLIC:  # An empty variable in a script names nobody.
            raise Malformed("unknown-player", **misspelt(player, []))
        command(player=PUBLIC if public else player, **others)

    return with_view
