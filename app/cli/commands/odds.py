"""`scenelog odds`."""

import os
from collections.abc import Sequence
from pathlib import Path

import click

from ....scenes.dice import formula_end, parse_formula
from ....scenes.odds import chart_of, odds_of, odds_of_formula
from ...narration.chances.odds import exact
from ...narration.lines import line, strong
from ...narration.story.formulas import spelled_out
from ...terminal.odds import show_chances
from ...terminal.output import show, show_json
from ..asked_step import asking, only_with
from . import json_option, scene_option, view_options


@click.command
@click.argument("source", metavar="FILE|LOG|FORMULA")
@click.argument("words", metavar="[LINE]...", nargs=-1)
@scene_option
@click.option("--seed", help="Make the dice and cards of the earlier steps repeat, as in `run`.")
@view_options
@json_option
def odds_command(
    source: str, words: Sequence[str], scene: str | None, seed: str | None, player: str | None, as_json: bool
) -> None:
    """Give the exact chances of a scene file's last step, a line in a stored scene, or a formula.

    \b
    scenelog odds lock.toml
    scenelog odds game.db finish challenge=lock
    scenelog odds 4d6k3
    """
    is_a_formula = _is_a_formula(source, words)
    if is_a_formula or words:
        only_with("`scenelog odds FILE`", {"--seed": seed})
    if is_a_formula:
        only_with("`scenelog odds LOG`", {"--scene": scene, "--as" if player else "--public": player})
        _of_formula(" ".join((source, *words)), as_json)
        return
    if not words:
        only_with("`scenelog odds LOG LINE`", {"--scene": scene})
    with asking(Path(source), words, scene, seed, player) as asked:
        odds, by_nd = odds_of(asked.scene, asked.command), chart_of(asked.scene, asked.command)
        if as_json:
            chart = {"by_nd": {nd: str(chance) for nd, chance in by_nd.items()}} if by_nd else {}
            show_json(odds.data() | chart | asked.given())
        else:
            asked.show()
            show_chances(odds, by_nd, asked.scene.rule_set)


def _is_a_formula(source: str, words: Sequence[str]) -> bool:
    """True unless the source is a file, or is named like one, as a missing `d20.toml` is."""
    is_a_file = os.path.exists(source) or Path(source).suffix[1:2].isalpha()  # noqa: PTH110 (no error if too long)
    return not is_a_file and formula_end(" ".join((source, *words))) > 0


def _of_formula(text: str, as_json: bool) -> None:
    formula, odds = parse_formula(text), odds_of_formula(text)
    if as_json:
        show_json({"formula": str(formula)} | odds.data())
    else:
        show([line(strong(formula)), *spelled_out(formula), *exact(odds)], rest="  ")
