"""`simulate --whole`: setting a simulation up from the command line, and showing what it finds."""

import os
import re
from collections.abc import Generator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from ...projections import report
from ...scenes import Campaign, Refused
from ...scenes.fields import as_integer, split, unquote
from ...scenes.simulation import Comparison, Fact, Forecast, NoForecast, Simulation, Solution, Trial, Variant
from ..escaping import guarded, safe
from ..logs import is_export, open_campaign, recordings
from ..narration.chances import odds
from ..narration.chances.chart import chart_svg
from ..narration.chances.comparisons import comparison_lines, headline, value_of, value_text
from ..narration.chances.forecasts import chance_groups, forecast_lines, say
from ..narration.chances.solutions import scale_of, solution_lines, trial_group, verdict_lines
from ..narration.lines import line, plain, remark, strong
from ..spreadsheets import csv_lines
from ..terminal.odds import read_asked_step
from ..terminal.output import progress_bar, show, show_json, warn, write_file
from ..terminal.reports import show_story
from .asked_step import fail
from .exits import BAD_INPUT, INTERRUPTED, ExitAfterOutput
from .saving import saving

_PARTY_WINS = "sides.players"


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
    source: Path,
    words: Sequence[str],
    first: Sequence[str],
    seed: str,
    scene: str | None,
    player: str | None,
    after: Path | None,
) -> Generator[Simulation]:
    """Set up the simulation of a log or a scene file. A refusal, here or in the block, ends the program."""
    with ExitStack() as stack:
        try:
            if is_log(source):
                (seen,) = stack.enter_context(recordings(source, scene, player))
                before = [read_asked_step(seen, [typed]) for typed in first]
                steps = [read_asked_step(seen, words)] if words else []
                yield Simulation(seen, *steps, seed=seed, first=before)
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
    if _changes_nothing(known[0]):
        warn(plain(say("changes-nothing", path=known[0].path)))
    if interrupted:
        warn(plain(say("interrupted", count=known[0].variants[0].forecast.runs, runs=runs)))
        raise ExitAfterOutput(INTERRUPTED)


def _changes_nothing(found: Comparison) -> bool:
    first, *others = found.variants
    is_varied = any(one.value != first.value for one in others)
    return is_varied and all(one.forecast == first.forecast for one in others)


def _variants(vary: str) -> tuple[str, Sequence[object]]:
    path, _, listed = vary.partition("=")
    if (values := _values(listed)) is None:
        raise NoForecast("vary-needs-values", given=vary[:200])
    return path.strip(), values


def _values(listed: str) -> Sequence[object] | None:
    """Read a range such as `1..12`, or a list. A comma within quotes or brackets is part of its value."""
    low, dots, high = listed.partition("..")
    if dots and (first := as_integer(low)) is not None and (last := as_integer(high)) is not None:
        return range(min(first, last), max(first, last) + 1)
    values: list[str] = []
    for piece in split(listed, ","):
        if values and values[-1].count("(") > values[-1].count(")") and unquote(values[-1]) == values[-1]:
            values[-1] += f", {piece}"
        else:
            values.append(piece)
    return list(map(_value, values)) if all(values) else None


def _value(typed: str) -> object:
    number = as_integer(typed)
    return {"true": True, "false": False}.get(typed.lower(), unquote(typed)) if number is None else number


def _goal(wanted: str) -> tuple[str, float, bool]:
    """Read `down.Ana=0.1` or `75%`: what is counted, its target, and whether that is a percentage."""
    path, _, target = wanted.rpartition("=")
    if (found := re.fullmatch(r"\s*([0-9]*[.,]?[0-9]+)\s*(%?)\s*", target)) is None:
        raise NoForecast("for-needs-target", given=wanted[:200])
    number = float(found[1].replace(",", "."))
    return path.strip() or _PARTY_WINS, number / 100 if found[2] else number, bool(found[2])


def solve(
    simulation: Simulation, runs: int, asked: str, wanted: str, cores: int | None, output: OutputFormat
) -> None:
    """Search for a value and show it. After Ctrl-C, show the values so far and exit as interrupted."""
    path, has_values, listed = asked.partition("=")
    if (values := _values(listed)) is None and has_values:
        raise NoForecast("solve-needs-values", given=asked[:200])
    goal, target, is_percentage = _goal(wanted)
    known: list[Solution] = []
    with progress_bar() as bar:

        def note(so_far: Solution, playing: Trial) -> None:
            if is_percentage and so_far.goal.fact.is_amount:
                raise NoForecast("bad-mean", name=so_far.goal.fact.path, value=f"{target:.0%}")
            known[:] = [so_far]
            bar(
                plain(say("solve.trying", value=safe(value_text(playing.value)[:30]))),
                playing.forecast.runs,
                runs,
            )

        try:
            cores = cores or os.cpu_count() or 1
            known[:] = [
                simulation.solve(path.strip(), goal, target, values, runs, cores=cores, progress=note)
            ]
        except KeyboardInterrupt:
            if not known:
                raise
    _show_solution(simulation, known[0], output)
    if not known[0].is_finished:
        raise ExitAfterOutput(INTERRUPTED)


def _show_solution(simulation: Simulation, found: Solution, output: OutputFormat) -> None:
    nearest, rules = found.nearest.forecast, simulation.rule_set
    if output.chart is not None:  # First, as whoever reads the output may close it.
        notes = map(plain, (*verdict_lines(found), odds.say("runs", count=nearest.runs, seed=nearest.seed)))
        with saving(output.chart) as file:
            file.write(
                chart_svg(simulation.title, [trial_group(found)], notes, found.goal.value, scale_of(found))
            )
    if output.as_json:
        show_json(found.data() | {"interrupted": not found.is_finished})
    elif output.as_csv:
        _write_csv(Comparison(found.path, [Variant(one.value, one.forecast, {}) for one in found.trials]))
    else:
        show([line(strong(simulation.title), remark(line(rules.name))), [], *solution_lines(found, rules)])


def _write_csv(found: Comparison) -> None:
    write_file(csv_lines(_COLUMNS, (_row(one, fact) for one in found.variants for fact in found.facts)))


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
        _write_csv(found)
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
