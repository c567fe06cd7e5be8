"""`scenelog run`."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from ....projections import report
from ....scenes import Campaign, Refused, Scene
from ....scenes.files import CheckedFile, check_file
from ....scenes.rules import warnings_of
from ....text import Catalogue
from ...logs import open_campaign
from ...terminal.output import echo, show_json, warn, words
from ...terminal.reports import note_if_prepared, show_story
from ..exits import BAD_INPUT, REFUSED, exit_status
from . import PATH, files_argument, json_option

expectation_words = Catalogue("expectations")


@click.command
@files_argument
@click.option("--log", type=PATH, help="Store the scenes in this campaign file, creating it if need be.")
@click.option("--seed", help="Make the dice repeat. Whoever knows the seed can foresee them.")
@click.option("--keep-going", is_flag=True, help="Skip and list refused or malformed steps.")
@json_option
def run_command(files: tuple[Path, ...], as_json: bool, **options: Any) -> None:
    """Play scene files and tell their stories.

    Each file is stored whole or not at all. Without --log, it is played in memory.
    A file can carry characters from the log, or from a file before it.

    If a step has an expect that is not met, the exit status is 1.
    """
    with ExitStack() as stack:
        runner, statuses = _FileRunner(stack, as_json, **options), list[int]()
        for file in files:
            if statuses and not as_json:
                echo()
            statuses.append(runner.play(file))
    raise SystemExit(max(statuses))


@dataclass
class _FileRunner:
    """Plays one file after another. A log that is new is made only once there is a scene to store."""

    stack: ExitStack
    as_json: bool
    log: Path | None
    seed: str | None
    keep_going: bool
    campaign: Campaign | None = None
    follows: str | None = None
    """The scene of the file before, while it is only prepared."""

    def __post_init__(self) -> None:
        if self.log and self.log.exists():
            self.campaign = self.stack.enter_context(open_campaign(self.log))

    def play(self, file: Path) -> int:
        """Play, store and tell a file, and return its exit status."""
        try:
            checked = check_file(
                file, seed=self.seed, keep_going=self.keep_going, after=self.campaign, follows=self.follows
            )
        except Refused as refusal:
            warn(file, refusal.localised())
            if self.as_json:
                show_json({"scene": None, "refused": [{"step": 0, **refusal.data()}], "state": None})
            return BAD_INPUT

        scene, skipped = checked.scene, checked.skipped
        stopped = bool(skipped) and not self.keep_going
        # An unmet expectation keeps nothing out of the log, or a file could be run until its dice were good.
        stored = None if stopped else self._store(scene)
        # Dice that were meant for a log and never reached it are not shown: that would be a free try.
        unseen = stored is None and self.log is not None
        if unseen:
            checked = checked._replace(met=0, unmet=[])
        if self.as_json:
            show_json(_as_json(checked, stored, unseen=unseen))
        elif stored is not None:
            show_story(scene)
            if checked.met and checked.ok:
                echo()
                echo(expectation_words("all-met", count=checked.met))
            if self.log is not None:
                echo()
                echo(words("stored", log=self.log, scene=stored.name))
                note_if_prepared(stored, self.log)
        if not self.as_json:
            for unmet in checked.unmet:
                warn(file, expectation_words("at-step", step=unmet.step, fault=unmet.message))
        if stopped or not self.as_json:
            for place, why in skipped:
                warn(file, words("at-step" if stopped else "step-skipped", step=place, refusal=why))
        return exit_status(skipped[0].refusal) if stopped else 0 if checked.ok else REFUSED

    def _store(self, scene: Scene) -> Scene:
        if self.campaign is None:
            opened = Campaign() if self.log is None else open_campaign(self.log, create=True)
            self.campaign = self.stack.enter_context(opened)
        stored = self.campaign.adopt(scene, prepared=True if self.follows else None)
        self.follows = stored.name if stored.prepared else None
        return stored


def _as_json(checked: CheckedFile, stored: Scene | None, *, unseen: bool) -> dict[str, object]:
    scene = checked.scene
    return {
        "scene": (stored or scene).name,
        **({"prepared": True} if stored is not None and stored.prepared else {}),
        "refused": [{"step": place, **why.data()} for place, why in checked.skipped],
        **({"unmet": [one.data() for one in checked.unmet]} if checked.met or checked.unmet else {}),
        "warnings": [
            {"step": step.number, **warning.data()}
            for step, after in scene.timeline(shared=True)
            for warning in warnings_of(step.events, after)
        ],
        "state": None if unseen else report(scene.state),
    }
