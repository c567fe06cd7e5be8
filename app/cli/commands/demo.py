"""`scenelog demo`."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from ....scenes import Campaign, Scene
from ....scenes.files import bundled_scenes, read_scene_file, run_file
from ....text import language
from ...logs import open_campaign
from ...logs import words as log_words
from ...narration.lines import faint, line, notice
from ...terminal.output import echo, show, words, write_file
from ...terminal.reports import note_if_prepared, show_audit, show_explanation, show_section, show_story
from ..saving import printing_to
from . import PATH, output_option

_TOURS = {"en": "the-vault", "pt": "o-farol", "fr": "la-station"}
_BUNDLED = click.Choice(sorted(bundled_scenes()), case_sensitive=False)


@click.command
@click.argument("name", required=False, type=_BUNDLED, metavar="[SCENE]")
@click.option("--log", type=PATH, help="Keep the scene in this campaign file.")
@click.option("--source", is_flag=True, help="Print the scene's file, to start your own from.")
@output_option
def demo_command(name: str | None, log: Path | None, source: bool, output: Path | None) -> None:
    """Take a tour: play a bundled scene, replay it and audit a roll."""
    file = bundled_scenes()[name or _TOURS[language()]]
    if source:
        with printing_to(output):
            write_file([file.read_text(encoding="utf-8")])
        return
    if output is not None:
        raise click.UsageError(str(log_words("output-needs-source")))
    sequel = file.parent / "sequels" / file.name
    files = [file, sequel] if name is None and sequel.exists() else [file]
    with TemporaryDirectory() as folder:
        path = log or Path(folder, "demo.db")
        with open_campaign(path, create=True) as campaign:
            played = list(_play(files, campaign))
            _chapter(words("tour.played", count=len(files), log=path.name), f"run *.toml --log {path.name}")
            for scene in played:
                note_if_prepared(scene, path)
                events = sum(1 for _ in scene.events())
                echo(words("tour.stored", scene=scene.name, steps=scene.last_step, events=events))
        with Campaign(path, create=False) as campaign:
            _look_back([campaign.scene(scene.name) for scene in played], path.name)
    ideas = {
        "play game.db": words("tour.play"),
        "serve game.db": words("tour.serve"),
        "demo --log game.db": words("tour.keep"),
        f"demo {words('tour.scene')}": ", ".join(sorted(bundled_scenes())),
    }
    lines = [line(f"scenelog {typed:<20}", faint(str(why))) for typed, why in ideas.items()]
    show_section(words("tour.next"), lines)


def _play(files: list[Path], campaign: Campaign) -> Iterator[Scene]:
    follows = None
    for file in files:
        played = run_file(read_scene_file(file), keep_going=True, after=campaign, follows=follows)
        yield (scene := campaign.adopt(played.scene))
        follows = scene.name


def _look_back(scenes: list[Scene], log: str) -> None:
    echo()
    _chapter(words("tour.replayed"), f"replay {log}")
    for scene in scenes:
        show_story(scene)
        echo()
    scene = scenes[0]
    rolls = [roll for roll in scene.state.rolls if not roll.voided]
    disputed = max(rolls, key=lambda roll: len(roll.event.terms)).step
    _chapter(words("tour.doubted", step=disputed), f"audit {log} --scene {scene.name} --step {disputed}")
    show_explanation(scene, disputed)
    for scene in scenes:
        echo()
        show_audit(scene.audit(), scene.rule_set)


def _chapter(heading: object, command_line: str) -> None:
    show([line(notice(str(heading))), line(faint(f"$ scenelog {command_line}")), []])
