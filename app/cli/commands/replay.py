"""`scenelog replay` and `scenelog export`."""

from pathlib import Path

import click

from ....projections import report
from ....scenes import LogError, Recording
from ....text import Message
from ...logs import PUBLIC, recordings, words
from ...narration import posts
from ...narration.markup import Format
from ...terminal.output import echo, show_json, write_file, write_quoted_text
from ...terminal.reports import show_post, show_story, warn_if_seeded
from ..saving import check_named_once, printing_to, saving
from . import PATH, format_option, json_option, log_argument, output_option, scene_option, view_options


@click.command
@log_argument
@scene_option
@click.option(
    "--from", "start", type=int, metavar="STEP", help="Start from this step. With --public, print a post."
)
@click.option("--to", type=int, metavar="STEP", help="Stop after this step.")
@view_options
@format_option
@json_option
@click.option("--html", "page", type=PATH, metavar="OUT", help="Write a page that works offline, to share.")
@output_option
def replay_command(
    log: Path,
    scene: str | None,
    start: int | None,
    to: int | None,
    player: str | None,
    format: Format | None,
    as_json: bool,
    page: Path | None,
    output: Path | None,
) -> None:
    """Tell a scene's story and show its state, from the log alone."""
    if page is not None and (as_json or output is not None):
        raise click.UsageError(str(words("json-or-html" if as_json else "output-or-html")))
    if page is not None and (start is not None or format is not None):
        raise click.UsageError(str(posts.words("html-is-whole")))
    if start is not None and player == PUBLIC:
        format = format or "text"
    if start is not None and as_json and format is None:
        raise click.UsageError(str(posts.words("from-needs-post")))
    with recordings(log, scene, player) as [recording], printing_to(output):
        if format is not None:
            show_post(posts.post(recording, start or 0, to, format=format, player=player or None), as_json)
            return
        recording.check_chain()
        if page is not None:
            _write_page(recording, to, page)
        elif as_json:
            show_json({"scene": recording.name, "refused": [], "state": report(recording.replay(to))})
        else:
            posts.check_span(recording, start or 0, to)
            show_story(recording, to, start or 0)


def _write_page(recording: Recording, to: int | None, out: Path) -> None:
    from ...web.replay_file import replay_page  # Plain replay does not pay for the templates.

    with saving(out) as file:
        if out.is_file() and not _is_page(out):  # `saving` has made sure that it is no open campaign.
            raise LogError("exists", place=out)
        file.write(replay_page(recording, to))
    echo(_written(out, recording.viewer, "page-written"))


def _is_page(file: Path) -> bool:
    with file.open("rb") as opened:
        return opened.read(14).lower() in (b"", b"<!doctype html") or file.suffix.lower() in (".html", ".htm")


@click.command
@log_argument
@scene_option
@view_options
@click.option("--csv", "as_csv", is_flag=True, help="Print the rolls as CSV, for a spreadsheet.")
@click.option("--all", "every", is_flag=True, help="With --csv, the rolls of every scene.")
@click.option(
    "--sqlite",
    type=PATH,
    metavar="OUT",
    help="Write every scene as SQL tables, for sqlite-utils or Datasette.",
)
@click.option("--source", is_flag=True, help="Print a scene file that plays to the same state.")
@click.option("--to", type=int, metavar="STEP", help="With --source, stop after this step.")
@output_option
def export_command(
    log: Path,
    scene: str | None,
    player: str | None,
    as_csv: bool,
    every: bool,
    sqlite: Path | None,
    source: bool,
    to: int | None,
    output: Path | None,
) -> None:
    """Print one scene as JSON Lines or its rolls as CSV, or write SQL tables.

    Without --as or --public, the export holds every secret. It never holds a key that is yet to be used.
    """
    if every and (not as_csv or scene is not None):
        raise click.UsageError(str(words("all-needs-csv")))
    if sqlite is not None and (str(sqlite) == "-" or as_csv or output is not None):
        raise click.UsageError(str(words("sqlite-alone")))
    if source and (as_csv or sqlite is not None):
        raise click.UsageError(str(words("source-alone")))
    if to is not None and not source:
        raise click.UsageError(str(words("to-needs-source")))
    every = every or sqlite is not None
    with recordings(log, scene, player, every=every) as scenes, printing_to(output):
        if player is not None:
            warn_if_seeded(scenes)
        if sqlite is not None:
            _write_tables(scenes, sqlite, player)
        elif source:
            from ....scenes.files import scene_source  # A plain export does not pay for the rules.

            write_quoted_text(scene_source(scenes[0], to))
        elif as_csv:
            from ...spreadsheets import rolls_csv  # It loads the importing code.

            write_file(rolls_csv(scenes))
        else:
            for text in scenes[0].export():
                write_quoted_text(text)


def _write_tables(scenes: list[Recording], out: Path, viewer: str | None) -> None:
    from ...tables import write_tables

    check_named_once(out)
    write_tables(scenes, out)
    viewer = viewer if viewer is not None or len(scenes) != 1 else scenes[0].viewer  # LOG may be a copy.
    echo(_written(out, viewer, "tables-written"))


def _written(out: Path, viewer: str | None, with_secrets: str) -> Message:
    """Say whose secrets a new file holds. `with_secrets` is the key for the game master's."""
    key = with_secrets if viewer is None else "players-page" if viewer else "public-file"
    return words(key, out=out, player=viewer)
