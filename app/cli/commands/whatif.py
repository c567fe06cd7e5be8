"""`scenelog whatif`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from ....scenes import Malformed, Recording, Refused
from ....scenes.fields import split, store, unquote
from ....scenes.games import whole_game
from ....text import Catalogue
from ...logs import recordings
from ...narration.lines import as_line, strong
from ...terminal.output import echo, show, show_json
from ...terminal.reports import show_whatif
from . import json_option, log_argument, scene_option, view_options

words = Catalogue("corrections")


@click.command
@log_argument
@click.argument("more", metavar="", nargs=-1)
@scene_option
@click.option("--all", "every", is_flag=True, help="Ask it of every scene, with --rules or --option.")
@click.option("--step", type=int, metavar="N", help="The step whose fields are to be other.")
@click.option("--set", "fields", multiple=True, metavar="FIELD=VALUE…", help="Give that step other fields.")
@click.option("--unset", multiple=True, metavar="FIELD", help="Take a field out of that step. Repeatable.")
@click.option("--without", multiple=True, type=int, metavar="N", help="Leave a step out. Repeatable.")
@click.option(
    "--rules", metavar="GAME", help="Use this game: a name, in its newest version, or a .toml file."
)
@click.option("--option", "options", multiple=True, metavar="KEY=VALUE", help="Use this option. Repeatable.")
@view_options
@json_option
def whatif_command(
    log: Path, scene: str | None, every: bool, player: str | None, as_json: bool, **question: Any
) -> None:
    """Decide a scene again with the same faces, and show what differs. Nothing is stored.

    \b
    scenelog whatif game.db --step 3 --set modifiers.lockpicks=2
    scenelog whatif game.db --without 5
    scenelog whatif game.db --all --rules keen.toml
    """
    fields, more = question.pop("fields"), question.pop("more")
    if more and not fields:
        raise Malformed(words("stray-word", word=more[0][:60]))
    if every and (scene is not None or question["step"] is not None or question["without"] or fields):
        raise Malformed(words("all-is-for-rules"))
    question |= {"set": _table([*fields, *more]), "options": _table(question["options"])}
    if question["rules"] is not None:  # A mistake in it is then reported once, and not for each scene.
        question["rules"] = whole_game(question["rules"], Path())
    with recordings(log, scene, player, every=every) as scenes:
        if every:
            _ask_campaign(scenes, question, as_json=as_json)
            return
        scenes[0].check_chain()
        answer = scenes[0].whatif(**question)
        if as_json:
            show_json({"scene": scenes[0].name, **answer.data()})
        else:
            show_whatif(as_line(words("whatif", scene=scenes[0].name), "strong"), answer)


def _table(pairs: Sequence[str]) -> dict[str, Any]:
    """Read pairs as a typed line does, so that `modifiers.fog=-2` makes a table and `hold` is a flag."""
    table: dict[str, Any] = {}
    for pair in pairs:
        key, _, value = (pair if "=" in pair else f"{pair}=true").partition("=")
        store(table, [unquote(part) for part in split(key, ".")], unquote(value))
    return table


def _ask_campaign(scenes: Sequence[Recording], question: dict[str, Any], *, as_json: bool) -> None:
    """Ask every scene. One that cannot be decided so, such as another game's, is listed with the cause."""
    found: dict[str, dict[str, Any]] = {"scenes": {}, "skipped": {}}
    turned = criticals = 0
    for scene in scenes:
        scene.check_chain()
        try:
            name, answer = scene.name, scene.whatif(**question)
        except Refused as refusal:
            if refusal.code in ("unknown-rules", "broken-rules"):
                raise
            found["skipped"][scene.name] = refusal.data()
            if not as_json:
                show([as_line(words("skipped", scene=strong(scene.name), cause=refusal)), []])
            continue
        found["scenes"][name] = {key: one for key, one in answer.data().items() if key != "state"}
        turned += len(answer.turned)
        criticals += sum(change.kind == "critical" for change in answer.changes)
        if not as_json and (answer.differs or answer.refused):
            show_whatif(as_line(words("whatif", scene=name), "strong"), answer)
            echo()
    if as_json:
        show_json({**found, "turned": turned, "criticals": criticals})
    else:
        told = [words("scenes-decided", count=len(found["scenes"])), words("turned", count=turned)]
        told += [words("criticals-turned", count=criticals)] if criticals else []
        echo(" ".join(map(str, told)))
