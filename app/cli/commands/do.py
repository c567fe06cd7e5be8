"""`scenelog do`."""

from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import click
from msgspec import to_builtins

from ....projections import State, report
from ....scenes import Recording, Refused, Step
from ....scenes.rules import warnings_of
from ...logs import PUBLIC, view_of
from ...narration import posts, status
from ...narration.markup import Format
from ...terminal.active_scene import ActiveScene
from ...terminal.output import show_json, warn
from ...terminal.output import words as terminal_words
from ...terminal.reports import note_if_prepared, show_live_step, show_post, show_preview, show_section
from ..exits import REFUSED, exit_status
from . import format_option, json_option, log_argument, public_option, scene_option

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
@click.option(
    "--as",
    "player",
    metavar="PLAYER",
    help="Act with this player's rights, and show only what they may know.",
)
@click.option("--typed-dice", is_flag=True, help="With --as, let the player type in real dice and cards.")
@public_option
@format_option
@json_option
def do_command(
    log: Path,
    words: tuple[str, ...],
    scene: str | None,
    dry_run: bool,
    player: str | None,
    typed_dice: bool,
    public: bool,
    format: Format | None,
    as_json: bool,
    **envelope: str | None,
) -> None:
    """Take one step, written as a line.

    \b
    scenelog do game.db start title="The vault" rules=attribute-dice
    scenelog do game.db join who=Íris attributes.Acuity=d8+3
    scenelog do game.db test iris Acuity 10
    scenelog do game.db roll 2d6+3 fire bolt
    """
    reader = PUBLIC if public or (format is not None and player is None) else player
    if dry_run and reader is not None:
        raise click.UsageError(str(posts.words("dry-run-is-secret")))
    if typed_dice and player is None:
        raise click.UsageError(str(posts.words("typed-dice-needs-as")))
    line = words[0] if len(words) == 1 else list(words)
    with ActiveScene(log, scene, player) as active:
        # This refuses a prepared scene, which has no public view, before the step is taken.
        in_public = active.scene.public() if reader == PUBLIC and active.has_scene else None
        try:
            if player is not None:
                step = active.scene.do_as(player, line, typed_dice=typed_dice, **envelope)
            else:
                fields = active.read(words)
                if dry_run:
                    _preview(active.scene.preview(fields), as_json=as_json)
                step = active.take({key: one for key, one in envelope.items() if one is not None} | fields)
        except Refused as refusal:
            shown = refusal if in_public is None else _for_all(refusal, in_public, line, player, typed_dice)
            warn(log, f"{active.where}{shown.localised()}")
            if as_json:
                show_json({"refused": [shown.data()], "state": None})
            raise SystemExit(exit_status(shown)) from None
        if reader is None:
            _show_whole(active, step, as_json=as_json)
        elif active.scene.prepared:  # It has only just been started.
            _show_prepared(active, as_json=as_json)
        else:
            _show_view(view_of(active.scene, reader), step.number, format, as_json=as_json)


def _for_all(
    refusal: Refused, public: Recording, line: str | list[str], player: str | None, typed_dice: bool
) -> Refused:
    from ....scenes.moves import Role  # A step that is taken does not pay for these.
    from ....scenes.session.acting import in_public

    return in_public(refusal, public.state, line, Role(player, typed_dice))


def _show_whole(active: ActiveScene, step: Step, *, as_json: bool) -> None:
    scene = active.scene
    if as_json:
        prepared = {"prepared": True} if scene.prepared else {}
        show_json(_as_json(scene.name, step, scene.replay(step.number)) | prepared)
        return
    show_live_step(step, active.state_after(step))
    show_section(terminal_words("the-table"), status(scene.current))
    if step.number == 0:
        note_if_prepared(scene, active.log)


def _show_prepared(active: ActiveScene, *, as_json: bool) -> None:
    if as_json:
        show_json({"prepared": True, "refused": [], "state": None})
    else:
        note_if_prepared(active.scene, active.log)


def _show_view(view: Recording, number: int, format: Format | None, *, as_json: bool) -> None:
    """Show a step as it is read back from a view, so that nothing of the game master's gets through."""
    if format is not None:
        show_post(posts.post(view, number, number, format=format, player=view.viewer or None), as_json)
        return
    step, after = next(view.steps(number, start=number)), view.replay(number)
    if as_json:
        show_json(_as_json(view.name, step, after))
    else:
        show_live_step(step, after)
        show_section(terminal_words("the-table"), status(after if view.last_step == number else view.state))


def _as_json(scene: str, step: Step, after: State) -> dict[str, object]:
    return {
        "scene": scene,
        "step": step.number,
        "receipt": step.receipt,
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
