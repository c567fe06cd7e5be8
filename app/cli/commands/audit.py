"""`scenelog audit`."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import click
import msgspec

from ....events import Broken
from ....scenes import Audit, Malformed, Receipt, Recording, SceneLogError
from ....scenes.audit import Findings
from ....scenes.rules import RuleSet, house_rules, rules_of
from ...logs import is_export, recordings
from ...narration import explain, plain
from ...terminal.output import echo, show_json
from ...terminal.reports import show_audit, show_explanation
from ..exits import BAD_INPUT, REFUSED
from . import json_option, log_argument, scene_option, view_options


@click.command
@log_argument
@scene_option
@click.option("--step", type=int, metavar="N", help="Explain this step of the scene, term by term.")
@click.option(
    "--receipt", "receipts", multiple=True, metavar="R", help="Check the log against a receipt. Repeatable."
)
@view_options
@json_option
def audit_command(
    log: Path, scene: str | None, step: int | None, receipts: Sequence[str], player: str | None, as_json: bool
) -> None:
    """Check the chain, the dice and the rules of every scene.

    With --step, the scene is the receipt's or else the one on the table, unless --scene picks another.
    """
    parsed = [Receipt.parse(text) for text in receipts]
    if parsed and step is not None and scene is None and not is_export(log):
        scene = parsed[0].scene
    explanation: list[dict[str, Any]] = []
    games: dict[str, RuleSet | None] = {}
    try:
        with recordings(log, scene, player, every=step is None) as scenes:
            audits = _audits(log, scenes, parsed)
            games = {one.name: _game_of(one) for one in scenes}
            if step is not None and _could_be_read(audits[0][0]):
                if as_json:
                    for heading, lines, _ in explain(scenes[0], step):
                        explanation.append({"heading": heading, "lines": list(map(plain, lines))})
                else:
                    show_explanation(scenes[0], step)
                    echo()
    except Broken as broken:  # Not even the scene's name can be read.
        audits = [(_failed(log.name, broken.step, "broken", cause=broken.message), 0)]
    if as_json:
        summary = _summary([audit for audit, _ in audits])
        summary["house_rules"] = {
            name: keys for name, one in games.items() if one and (keys := house_rules(one))
        }
        show_json(summary | ({"explanation": explanation} if explanation else {}))
    else:
        for number, (audit, checked) in enumerate(audits):
            if number:
                echo()
            show_audit(audit, games.get(audit.scene), checked, only_step=step)
    if any(audit.problems for audit, _ in audits):
        raise SystemExit(REFUSED)
    raise SystemExit(0 if all(audit.ok for audit, _ in audits) else BAD_INPUT)


def _game_of(scene: Recording) -> RuleSet | None:
    with suppress(SceneLogError):  # The audit itself reports a scene that cannot be read.
        return rules_of(scene.replay(0).started)


def _could_be_read(audit: Audit) -> bool:
    return not {entry.code for entry in (*audit.problems, *audit.unchecked)} & {"broken", "newer"}


def _audits(log: Path, scenes: list[Recording], receipts: list[Receipt]) -> list[tuple[Audit, int]]:
    """Audit each scene, and count the receipts that it was checked against."""
    if not scenes and not receipts:
        raise Malformed("no-scenes", place=log)
    names = {scene.name for scene in scenes}
    audits: list[tuple[Audit, int]] = []
    for scene in scenes:
        # A lone scene gets every receipt: an import may have given it another name.
        its = [str(receipt) for receipt in receipts if receipt.scene == scene.name or len(scenes) == 1]
        audits.append((scene.audit(receipts=its), len(its)))
    for receipt in receipts:
        if receipt.scene not in names and len(scenes) != 1:
            audits.append((_failed(receipt.scene, receipt.step, "receipt-homeless", receipt=receipt), 0))
    return audits


def _failed(scene: str, step: int, code: str, **params: Any) -> Audit:
    found = Findings(Audit(scene))
    found.step = step
    found.problem("bytes", code, **params)
    return found.audit


def _summary(audits: list[Audit]) -> dict[str, Any]:
    summary = {
        "ok": all(audit.ok for audit in audits),
        "problems": [problem for audit in audits for problem in audit.problems],
        "unchecked": [entry for audit in audits for entry in audit.unchecked],
        "interventions": [entry for audit in audits for entry in audit.interventions],
        "receipts": {audit.scene: audit.receipt for audit in audits if audit.ok},
    }
    return msgspec.to_builtins(summary)
