"""`scenelog backup` and `scenelog restore`."""

from pathlib import Path

import click

from ....scenes import Campaign, LogError
from ...logs import open_campaign, refuse_export, words
from ...terminal.output import echo, warn
from ..exits import exit_status
from . import PATH, log_argument


@click.command
@log_argument
@click.argument("copy", type=PATH)
@click.option("--unchecked", is_flag=True, help="Copy it as it is, even if it is damaged.")
def backup_command(log: Path, copy: Path, unchecked: bool) -> None:
    """Check a campaign and copy it with its keys, even while it is in use."""
    with open_campaign(log) as campaign:
        try:
            keys = campaign.backup(copy, check=not unchecked)
        except LogError as error:
            if unchecked or not (error.code == "damaged" or "step" in error.params):
                raise
            warn(words("not-backed-up", error=error))
            raise SystemExit(exit_status(error)) from None
    echo(words("backed-up" if keys else "backed-up-keyless", copy=copy, keys=keys))
    echo(words("how-to-restore", copy=copy, log=log))


@click.command
@click.argument("copy", type=PATH)
@log_argument
@click.option("--unchecked", is_flag=True, help="Restore it as it is, even if it is damaged.")
def restore_command(copy: Path, log: Path, unchecked: bool) -> None:
    """Check the backup COPY and put it in LOG's place, with its keys.

    LOG must not be in use. What was there is kept under another name.
    """
    refuse_export(copy)
    kept = Campaign.restore(copy, log, check=not unchecked)
    echo(words("restored" if kept is None else "restored-and-kept", copy=copy, log=log, kept=kept))
    echo(words("rekey-after-restore", log=log))
