"""`scenelog fairness`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from ....scenes.fairness import DieTest, Fairness, fairness
from ...logs import recordings
from ...narration.lines import Line, detail
from ...narration.looking_back.fairness import answer, histogram, roller, summary, words
from ...terminal.output import show, show_json
from ...terminal.reports import show_section
from . import json_option, log_argument, scene_option, view_options


@click.command
@log_argument
@scene_option
@view_options
@click.option("--histograms", is_flag=True, help="Draw every histogram, each player's too.")
@json_option
def fairness_command(
    log: Path, scene: str | None, player: str | None, histograms: bool, as_json: bool
) -> None:
    """Test whether the dice are fair, by die and by player.

    Every face in every scene counts, dropped, rerolled and voided ones too.
    """
    with recordings(log, scene, player, every=True) as scenes:
        report = fairness(scenes)
    if as_json:
        show_json(_as_json(report))
        return
    show(answer(report))
    show_section(words("by-die"), _die_lines(report.dice, ("fair", "suspect"), histograms))
    players: list[Line] = []
    for one in report.players:
        players.append(roller(one))
        players += map(detail, _die_lines(one.dice, ("suspect",), histograms))
    show_section(words("by-player"), players)


def _die_lines(dice: Iterable[DieTest], drawn: tuple[str, ...], draw_all: bool) -> list[Line]:
    lines: list[Line] = []
    for die in dice:
        lines.append(summary(die))
        if draw_all or die.verdict in drawn:
            lines += map(detail, histogram(die))
    return lines


def _as_json(report: Fairness) -> dict[str, Any]:
    return {
        "dice": _dice(report.dice),
        "players": [
            {"player": one.player, "characters": one.characters, "dice": _dice(one.dice)}
            for one in report.players
        ],
        "suspect": report.suspect,
        "level": report.level,
        "tests": report.tests,
        "threshold": report.threshold,
        "withheld": report.withheld,
        "unreadable": [one._asdict() for one in report.unreadable],
    }


def _dice(dice: Iterable[DieTest]) -> dict[str, Any]:
    fields = ("count", "chi2", "p", "verdict", "mean", "expected_mean")
    return {
        die.label: {field: getattr(die, field) for field in fields}
        | {"histogram": [bar._asdict() for bar in die.histogram]}
        for die in dice
    }
