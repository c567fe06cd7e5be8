"""What `--solve` found, and how sure that is."""

from collections.abc import Iterator
from fractions import Fraction
from math import ceil

from ....scenes.rules import RuleSet
from ....scenes.simulation import Solution, Trial
from ..lines import Line, detail, plain, strong
from . import odds
from .bars import ChanceRow, bars, percent
from .comparisons import value_text
from .forecasts import ChanceGroup, amount, forecast_lines, say


def figure(solution: Solution, number: float) -> str:
    """A chance as a percentage, or else a mean."""
    return amount(number) if solution.goal.fact.is_amount else percent(number)


def scale_of(solution: Solution) -> float | None:
    """The mean that fills a bar, or None if the goal is a chance."""
    if not solution.goal.fact.is_amount:
        return None
    most = max(1, solution.goal.value, *(trial.interval()[1] for trial in solution.trials))
    return 4 * ceil(most / 4) if most > 2 else ceil(most)  # A chart marks each quarter.


def trial_group(solution: Solution) -> ChanceGroup:
    """A row for each value that was played."""
    runs, scale = max(trial.forecast.runs for trial in solution.trials), scale_of(solution) or 1
    rows: list[ChanceRow] = []
    for trial in solution.trials:
        notes = [_interval(solution, trial)]
        if trial.forecast.runs < runs:
            notes.append(plain(say("solve.fewer-runs", count=trial.forecast.runs)))
        if trial is solution.nearest and solution.value is not None:
            notes.append(plain(say("solve.mark")))
        share, shown = Fraction(trial.estimate / scale), figure(solution, trial.estimate)
        rows.append(ChanceRow(strong(value_text(trial.value)), share, shown, "  ".join(notes)))
    intervals = [(max(0, low) / scale, high / scale) for low, high in map(Trial.interval, solution.trials)]
    heading = say("solve.heading", "strong", what=solution.goal.fact.path, path=solution.path)
    return ChanceGroup(heading, rows, intervals)


def _interval(solution: Solution, trial: Trial) -> str:
    return odds.interval_text(*(figure(solution, end) for end in trial.interval()))


def verdict_lines(solution: Solution) -> Iterator[Line]:
    """The answer, and then each reason to doubt it."""
    nearest, trials, verdict = solution.nearest, solution.trials, solution.verdict
    span = "list" if solution.is_list else "range"
    params = {
        "path": solution.path,
        "what": solution.goal.fact.path,
        "goal": figure(solution, solution.goal.value),
        "value": value_text(nearest.value),
        "figure": figure(solution, nearest.estimate),
        "interval": _interval(solution, nearest),
        "low": value_text(trials[0].value),
        "high": value_text(trials[-1].value),
    }
    if verdict == "no-difference":
        yield say(f"solve.no-difference.{span}", "strong", **params)
        return
    if verdict == "out-of-reach" or (verdict == "between" and solution.is_list):
        yield say(f"solve.out-of-reach.{span}", "notice", **params)
    elif verdict == "between":
        yield say("solve.between", **params)
    yield say(f"solve.{verdict if verdict in ('met', 'unfinished') else 'nearest'}", "strong", **params)
    others = [value_text(one) for one in solution.alike if one != nearest.value]
    if others and verdict != "unfinished":
        yield say("solve.alike", count=len(others), others=", ".join(others))
    if not solution.is_one_way:
        yield say("solve.both-ways", "notice", **params)


def solution_lines(solution: Solution, rules: RuleSet) -> Iterator[Line]:
    """The forecast at the nearest value, and then the search. The answer comes last, to stay in view."""
    trials = trial_group(solution)
    yield say("solve.with", "strong", path=solution.path, value=value_text(solution.nearest.value))
    yield from forecast_lines(solution.nearest.forecast, rules)
    yield from ([], trials.heading, *map(detail, bars(trials.rows)), [], *verdict_lines(solution))
