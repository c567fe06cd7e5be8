"""`simulate --whole`: setting a simulation up from the command line, and showing what it finds."""

import os
from collections.abc import Generator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from ...projections import report
from ...scenes import Campaign, Refused
from ...scenes.fields import as_integer
from ...scenes.simulation import Comparison, Fact, Forecast, NoForecast, Simulation, Variant
from ..escaping import guarded
from ..logs import is_export, open_campaign, recordings
from ..narration.chances import odds
from ..narration.chances.chart import chart_svg
from ..narration.chances.comparisons import comparison_lines, headline, value_of
from ..narration.chances.forecasts import chance_groups, forecast_lines, say
from ..narration.lines import line, plain, remark, strong
from ..spreadsheets import csv_lines
from ..terminal.odds import read_asked_step
from ..terminal.output import progress_bar, show, show_json, warn, write_file
from ..terminal.reports import show_story
from .asked_step import fail
from .exits import BAD_INPUT, INTERRUPTED, ExitAfterOutput
from .saving import saving


def _row(variant: Variant, fact: Fact) -> list[object]:
    """A row of CSV. Its estimate is a chance, or the mean of an amount."""
    forecast, difference = variant.forecast, variant.differences.get(fact)
    if not fact.is_amount:
        count = forecast.counts.get(fact, 0)
        found = [forecast.runs, count, count / forecast.runs, *forecast.interval(count)]
    elif (spread := forecast.spreads.get(fact)) is not None:
        found = [spread.runs, None, spread.mean, *spread.interval()]
    else:
        found = [0, None, None, None, None]
    is_text = variant.value is not None and type(variant.value) is not int
    value = guarded(value_of(variant)) if is_text else variant.value
    change = [None] * 4 if difference is None else [*difference, str(difference.real).lower()]
    return [value, guarded(fact.path), *found, *change]


_COLUMNS = (
    *("value", "measure", "runs", "count", "estimate", "low", "high"),
    *("change", "change_low", "change_high", "real"),
)


class OutputFormat(NamedTuple):
    as_json: bool
    as_csv: bool
    chart: Path | None


def is_log(source: Path) -> bool:
    return Campaign.is_at(source) or (source.suffix.lower() != ".json" and is_export(source))


@contextmanager
def simulating(
    source: Path, words: Sequence[str], seed: str, scene: str | None, player: str | None, after: Path | None
) -> Generator[Simulation]:
    """Set up the simulation of a log or a scene file. A refusal, here or in the block, ends the program."""
    with ExitStack() as stack:
        try:
            if is_log(source):
                (seen,) = stack.enter_context(recordings(source, scene, player))
                yield Simulation(seen, *[read_asked_step(seen, words)] if words else [], seed=seed)
            else:
                earlier = None if after is None else stack.enter_context(open_campaign(after))
                simulation = Simulation(source, seed=seed, after=earlier)
                if player is not None:
                    simulation.check_open_to(player)
                yield simulation
        except Refused as refusal:
            fail(source, refusal, status=BAD_INPUT)


def forecast(
    simulation: Simulation, runs: int, vary: str | None, cores: int | None, output: OutputFormat
) -> None:
    """Run a simulation and show it. After Ctrl-C, show the runs so far and exit as interrupted."""
    known: list[Comparison] = []
    stage, cores = plain(say("simulating")), cores or os.cpu_count() or 1
    interrupted = False
    with progress_bar() as bar:

        def note(so_far: Comparison) -> None:
            known[:] = [so_far]
            bar(stage, so_far.variants[0].forecast.runs, runs)

        def note_single(so_far: Forecast) -> None:
            note(Comparison("", [Variant(None, so_far, {})]))

        try:
            if vary is None:
                simulation.run(runs, cores=cores, progress=note_single)
            else:
                simulation.vary(*_variants(vary), runs, cores=cores, progress=note)
        except KeyboardInterrupt:
            if not known:
                raise
            interrupted = True
    _show(simulation, known[0], output, interrupted=interrupted)
    if interrupted:
        warn(plain(say("interrupted", count=known[0].variants[0].forecast.runs, runs=runs)))
        raise ExitAfterOutput(INTERRUPTED)


def _variants(vary: str) -> tuple[str, list[object]]:
    path, _, listed = vary.partition("=")
    values = [value.strip() for value in listed.split(",")]
    if not all(values):
        raise NoForecast("vary-needs-values", given=vary[:200])
    flags = {"true": True, "false": False}
    typed = [flags.get(one.lower(), one) if (n := as_integer(one)) is None else n for one in values]
    return path.strip(), [*typed]


def _show(simulation: Simulation, found: Comparison, output: OutputFormat, *, interrupted: bool) -> None:
    first, rules = found.variants[0].forecast, simulation.rule_set
    if output.chart is not None:  # First, as whoever reads the output may close it.
        shown = headline(found, rules) if found.path else chance_groups(first, rules)
        notes = [plain(odds.say("runs", count=first.runs, seed=first.seed))]
        if found.path:
            notes.append(plain(say("marks")))
        with saving(output.chart) as file:
            file.write(chart_svg(simulation.title, shown, notes))
    if output.as_json:
        show_json((found.data() if found.path else first.data()) | {"interrupted": interrupted})
    elif output.as_csv:
        write_file(csv_lines(_COLUMNS, (_row(one, fact) for one in found.variants for fact in found.facts)))
    else:
        show([line(strong(simulation.title), remark(line(rules.name))), []])
        show(comparison_lines(found, rules) if found.path else forecast_lines(first, rules))


def show_run(
    simulation: Simulation, wanted: Sequence[str], runs: int, log: Path | None, as_json: bool
) -> None:
    """Tell one run. `wanted` is its number, or what should happen in it."""
    number = as_integer(wanted[0]) if len(wanted) == 1 else None
    run = simulation.find(*wanted, runs=runs) if number is None else number
    scene = simulation.scene(run)
    name, prepared = scene.name, False
    if log is not None:
        with open_campaign(log, create=True) as campaign:
            stored = campaign.adopt(scene)
            name, prepared = stored.name, stored.prepared
    if as_json:
        show_json({"scene": name, "run": run, "seed": simulation.seed, "state": report(scene.state)})
        return
    show_story(scene)
    show([[], say("this-run", "faint", run=run, seed=simulation.seed)])
    if log is not None:
        show([say("stored-unseen" if prepared else "stored", log=str(log), scene=name)])
