"""`scenelog import`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from ....events import die_name
from ...importers import Imported, import_log
from ...logs import refuse_export
from ...narration.import_report import added_to, players_of, repaired, unread, unrepaired, unused
from ...narration.story.imports import words
from ...terminal.output import progress_bar, show, show_json, warn
from ...terminal.reports import show_section
from . import PATH, json_option


def _pairs(_context: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    found: dict[str, str] = {}
    for pair in pairs:
        key, _, value = (part.strip() for part in pair.partition("="))
        if not key or not value or not value.isprintable():
            raise click.BadParameter(str(words("bad-pair", value=repr(pair), form=option.metavar)))
        found[key] = value
    return found


@click.command
@click.argument("file", type=PATH)
@click.option("--log", required=True, type=PATH, help="The campaign file, which is created if need be.")
@click.option(
    "--player",
    "players",
    multiple=True,
    metavar="ID=NAME",
    callback=_pairs,
    help="Name a player whom the source knows by an id. Repeatable.",
)
@click.option(
    "--date-order",
    type=click.Choice(["dmy", "mdy"], case_sensitive=False),
    help="How to read a date such as 01/02/2024.",
)
@click.option("--die", metavar="DIE", help="The die of a sheet's rows that name none, such as d20.")
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="HEADING=FIELD",
    callback=_pairs,
    help="Say what a sheet's column holds, by its heading or number. Repeatable.",
)
@click.option(
    "--repair",
    is_flag=True,
    help="Replace scenes in which an earlier import doubled dice or left secrets public.",
)
@json_option
def import_command(file: Path, log: Path, repair: bool, as_json: bool, **reading: Any) -> None:
    """Bring in another tool's chat log, a roll sheet or a scenelog export.

    FILE may be a Foundry world's folder or chat file, a Roll20 archive or its pasted text, a Fantasy Grounds
    chatlog.html, a Discord channel exported as JSON, Avrae's pasted rolls, or a sheet in CSV or .xlsx. It is
    never changed, and only what is new in it is added.
    """
    refuse_export(log)
    with progress_bar() as bar:

        def progress(stage: str, done: int, total: int) -> None:
            bar(str(words(f"stage-{stage}")), done, total)

        imported = import_log(file, log, progress=progress, repair=repair, **reading)
    if as_json:
        show_json(_as_json(imported))
    else:
        show(added_to(str(log), imported.added))
        show(repaired(imported.mistakes) if repair else [])
        show_section(words("players-heading"), players_of(imported.players) if imported.added.steps else [])
    for text in (
        *imported.notes,
        *unused(imported.unused_columns),
        *unread(imported.skipped, imported.unreadable),
        *unrepaired(str(log), imported.mistakes),
    ):
        warn(file, text)


def _as_json(imported: Imported) -> dict[str, Any]:
    added = imported.added
    return {
        "rolls": added.rolls,
        "faces": {
            die_name(sides)[1:]: dict(sorted(faces.items())) for sides, faces in sorted(added.faces.items())
        },
        "secret_rolls": added.secret_rolls,
        "rolls_without_faces": added.rolls_without_faces,
        "format": imported.format,
        "steps": added.steps,
        "known": added.known,
        "scenes": added.scenes,
        "players": imported.players,
        "unreadable": imported.unreadable,
        "skipped": [entry._asdict() for entry in imported.skipped],
        "notes": imported.notes,
        "unused_columns": imported.unused_columns,
        "mistakes": asdict(imported.mistakes),
    }
