"""`scenelog do`."""

from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import click
from msgspec import to_builtins

from ....projections import report
from ....scenes import Refused, Scene, Step
from ....scenes.rules import warnings_of
from ...narration import status
from ...terminal.active_scene import ActiveScene
from ...terminal.output import show_json, warn
from ...terminal.output import words as terminal_words
from ...terminal.reports import note_if_prepared, show_live_step, show_preview, show_section
from ..exits import REFUSED, exit_status
from . import json_option, log_argument, scene_option

if TYPE_CHECKING:
    from ....scenes import WhatIf


@click.command
@log_argument
@click.argument("words", metavar="LINE...", nargs=-1, required=True)
@scene_option
@click.option("--request", metavar="ID", help="Repeating an id returns its first result and rolls nothing.")
@click.option("--seen", metavar="RECEIPT", help="Refuse the step unless this receipt is the latest.")
@click.option("--nonce", help="A player's own random text. With --seen, it makes the dice witnessed.")
@click.option("--dry-run", is_flag=True, help="Only show what a correct or a void would change.")
@json_option
def do_command(
    log: Path, words: tuple[str, ...], scene: str | None, dry_run: bool, as_json: bool, **envelope: str | None
) -> None:
    """Take one step, written as a line.

    \b
    scenelog do game.db start title="The vault" rules=attribute-dice
    scenelog do game.db join who=Íris attributes.Acuity=d8+3
    scenelog do game.db test iris Acuity 10
    scenelog do game.db roll 2d6+3 fire bolt
    """
    with ActiveScene(log, scene) as active:
        try:
            fields = active.read(words)
            if dry_run:
                _preview(active.scene.preview(fields), as_json=as_json)
            step = active.take({key: value for key, value in envelope.items() if value is not None} | fields)
        except Refused as refusal:
            warn(log, f"{active.where}{refusal.localised()}")
            if as_json:
                show_json({"refused": [refusal.data()], "state": None})
            raise SystemExit(exit_status(refusal)) from None
        if as_json:
            show_json(_as_json(active.scene, step))
        else:
            show_live_step(step, active.state_after(step))
            show_section(terminal_words("the-table"), status(active.scene.current))
            if step.number == 0:
                note_if_prepared(active.scene, log)


def _as_json(scene: Scene, step: Step) -> dict[str, object]:
    after = scene.replay(step.number)
    return {
        "scene": scene.name,
        "step": step.number,
        "receipt": step.receipt,
        **({"prepared": True} if scene.prepared else {}),
        "ran_on": step.ran_on,
        "refused": [],
        "events": to_builtins(step.events),
        "warnings": [one.data() for one in warnings_of(step.events, after)],
        "state": report(after),
    }


def _preview(answer: "WhatIf", *, as_json: bool) -> NoReturn:
    """Show a preview, and exit with the status that the step itself would have."""
    if as_json:
        show_json(answer.data())
    else:
        show_preview(answer)
    raise SystemExit(REFUSED if answer.blocked else 0)
