"""`scenelog simulate`."""

from pathlib import Path

import click

from ....scenes.odds import fresh_seed, simulate
from ....scenes.simulation import NoForecast, Simulation
from ...narration.chances import forecasts
from ...narration.chances.odds import estimated
from ...narration.lines import plain
from ...terminal.output import progress_bar, show, show_json
from ..asked_step import AskedStep, asking, only_with
from ..forecasting import OutputFormat, forecast, is_log, show_run, simulating, solve
from ..saving import printing_to
from . import PATH, json_option, output_option, scene_option, view_options


@click.command
@click.argument("file", type=PATH, metavar="FILE|LOG")
@click.argument("words", metavar="[LINE]...", nargs=-1)
@click.option("--whole", is_flag=True, help="Play every step anew in each run.")
@click.option(
    "--runs", type=click.IntRange(1), default=10_000, metavar="N", help="Make this many runs, or else 10,000."
)
@click.option("--seed", help="Make the counts repeat, and the dice and cards of the earlier steps.")
@click.option(
    "--vary", metavar="PATH=A,B,C", help="Compare values on the same dice, as in cast.Ogre.defence=8,10."
)
@click.option(
    "--solve",
    "sought",
    metavar="PATH",
    help="Find the value that meets --for, as in Ghoul.count or Ghoul.count=1..12.",
)
@click.option(
    "--for",
    "goal",
    metavar="WHAT=N",
    help="The goal, as in down.Ana=10% or rounds=4. A chance alone is the party's to win.",
)
@click.option(
    "--first", multiple=True, metavar="LINE", help="Take this step first in each run. It can be repeated."
)
@click.option(
    "--show",
    "wanted",
    multiple=True,
    metavar="WHAT",
    help="Tell one run: by its number, or the first with something like down.Ana.",
)
@click.option("--log", type=PATH, help="Store the run that --show tells in this campaign file.")
@click.option("--after", type=PATH, metavar="LOG", help="The campaign that the file carries characters from.")
@click.option("--chart", type=PATH, metavar="OUT", help="Also draw the chances in an .svg file.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, for a spreadsheet.")
@click.option("--cores", type=click.IntRange(1, 256), metavar="N", help="Use this many cores, or else all.")
@scene_option
@view_options
@json_option
@output_option
def simulate_command(
    file: Path,
    words: tuple[str, ...],
    whole: bool,
    runs: int,
    seed: str | None,
    vary: str | None,
    sought: str | None,
    goal: str | None,
    first: tuple[str, ...],
    wanted: tuple[str, ...],
    log: Path | None,
    after: Path | None,
    chart: Path | None,
    as_csv: bool,
    cores: int | None,
    scene: str | None,
    player: str | None,
    as_json: bool,
    output: Path | None,
) -> None:
    """Estimate chances by playing a step, a whole scene file, or the rest of a stored scene many times.

    Without --whole, a file's last step is the question, and the steps before it are played once.

    \b
    scenelog simulate ambush.toml --whole
    scenelog simulate ambush.toml --vary cast.Ogre.defence=8,10,12
    scenelog simulate game.db
    scenelog simulate game.db join Ghoul from=monsters.json --solve Ghoul.count --for 75%
    """
    seed, stored = fresh_seed() if seed is None else seed, is_log(file)
    if stored:
        only_with("FILE", {"--after": after})
    else:
        only_with("LOG", {"LINE": words, "--first": first, "--scene": scene})
    if not wanted:
        only_with("--show", {"--log": log})
    if sought is None:
        only_with("--solve", {"--for": goal})
    elif goal is None:
        raise NoForecast("solve-needs-goal")
    _not_together({"--show": wanted}, {"--vary": vary, "--solve": sought, "--chart": chart, "--csv": as_csv})
    _not_together({"--solve": sought}, {"--vary": vary})
    _not_together({"--json": as_json}, {"--csv": as_csv})
    if chart is not None and (chart.suffix.lower() != ".svg" or not chart.parent.is_dir()):
        raise NoForecast("chart-is-svg", place=chart)
    with printing_to(output):
        is_varied = vary is not None or sought is not None
        if not any((whole, is_varied, first, wanted, after, chart, as_csv, cores, stored and not words)):
            with asking(file, words, scene, seed, player) as asked:
                # A fight has the answer of a whole scene, and a `join` in a stored scene leads to one.
                if asked.command.do not in (("fight", "join") if stored else ("fight",)):
                    _of_one_step(asked, runs, seed, as_json)
                    return
                if asked.in_file:
                    if not as_json:
                        asked.show()
                    simulation = Simulation(asked.scene, asked.command, seed=seed)
                    forecast(simulation, runs, None, None, OutputFormat(as_json, False, None))
                    return
        with simulating(file, words, first, seed, scene, player, after) as simulation:
            if wanted:
                show_run(simulation, wanted, runs, log, as_json)
            elif sought is not None and goal is not None:
                solve(simulation, runs, sought, goal, cores, OutputFormat(as_json, as_csv, chart))
            else:
                forecast(simulation, runs, vary, cores, OutputFormat(as_json, as_csv, chart))


def _not_together(these: dict[str, object], those: dict[str, object]) -> None:
    one, other = (next(filter(options.get, options), None) for options in (these, those))
    if one and other:
        raise NoForecast("not-together", one=one, other=other)


def _of_one_step(asked: AskedStep, runs: int, seed: str, as_json: bool) -> None:
    stage = plain(forecasts.say("simulating"))
    with progress_bar() as bar:
        scene, step = asked.scene, asked.command
        estimate = simulate(scene, step, runs=runs, seed=seed, progress=lambda done: bar(stage, done, runs))
    if as_json:
        show_json(estimate.data() | asked.given())
    else:
        asked.show()
        show(estimated(estimate, asked.scene.rule_set), first="  ")
