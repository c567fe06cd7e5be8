from pathlib import Path

import click

from ....projections import report
from ....scenes import LogError, Recording
from ...logs import recordings, words
from ...terminal.output import say, show_json
from ...terminal.reports import show_story
from ..options import PATH, json_option, log_argument, output_option, player_option, scene_option
from ..saving import printing_to, saving


@click.command("replay")
@log_argument
@scene_option
@click.option("--to", type=int, metavar="STEP", help="Stop after this step.")
@player_option
@json_option
@click.option("--html", "page", type=PATH, metavar="OUT", help="Write a page that works offline, to share.")
@output_option
def command(
    log: Path,
    scene: str | None,
    to: int | None,
    player: str | None,
    as_json: bool,
    page: Path | None,
    output: Path | None,
) -> None:
    """Tell a scene's story and show its state, from the log alone."""
    if page is not None and (as_json or output is not None):
        raise click.UsageError(str(words("json-or-html" if as_json else "output-or-html")))
    with recordings(log, scene, player) as [recording], printing_to(output):
        recording.check_chain()
        if page is not None:
            _write_page(recording, to, page)
        elif as_json:
            show_json({"scene": recording.name, "refused": [], "state": report(recording.replay(to))})
        else:
            show_story(recording, to)


def _write_page(recording: Recording, to: int | None, out: Path) -> None:
    from ...web.replay_file import replay_page  # Plain replay does not pay for the templates.

    with saving(out) as file:
        if out.is_file() and not _is_page(out):  # `saving` has made sure that it is no open campaign.
            raise LogError("exists", place=out)
        file.write(replay_page(recording, to))
    say(
        words(
            "page-written" if recording.viewer is None else "players-page",
            out=out,
            player=recording.viewer,
        )
    )


def _is_page(file: Path) -> bool:
    with file.open("rb") as opened:
        return opened.read(14).lower() in (b"", b"<!doctype html") or file.suffix.lower() in (".html", ".htm")
