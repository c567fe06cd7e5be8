"""Variants of a scene side by side."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from ....scenes.rules import RuleSet
from ....scenes.simulation import Comparison, Fact, Forecast, Variant
from ....text import written
from ..lines import Line, Span, detail, faint, line, padded, plain, strong
from . import odds
from .bars import ChanceRow, bars, percent
from .forecasts import (
    ChanceGroup,
    amount,
    chance_row,
    heading,
    is_charted,
    label,
    refusals,
    repeated_by_sides,
    say,
    slow_paths,
    unused,
)
from .rosters import Band, bands_in

_MOST_CHANGES = 6
_WORTH_A_ROW = 0.1
"""A use or a resource gets a row only if its least mean is this share below its most."""


def value_of(variant: Variant) -> str:
    return value_text(variant.value)


def value_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _mark(variant: Variant, fact: Fact) -> str:
    difference = variant.differences.get(fact)
    return " " if difference is None or not difference.real else "▲" if difference.by > 0 else "▼"


def headline(comparison: Comparison, rules: RuleSet) -> Iterator[ChanceGroup]:
    """The variants' chances that the first side wins, or else of the last challenge's best outcome."""
    facts = list(filter(is_charted, comparison.facts))
    challenges = [fact for fact in facts if fact.group == "challenges"]
    last = [fact for fact in challenges if fact.name == challenges[-1].name]
    for fact in ([fact for fact in facts if fact.group == "sides"] or last)[:1]:
        rows, intervals = list[ChanceRow](), list[tuple[float, float]]()
        for variant in comparison.variants:
            count = variant.forecast.counts.get(fact, 0)
            row = chance_row(strong(value_of(variant)), count, variant.forecast)
            rows.append(row._replace(note=f"{row.note}  {_change(variant, fact)}".rstrip()))
            intervals.append(variant.forecast.interval(count))
        what = label(fact, rules)
        title = say(f"headline.{fact.group}", "strong", name=fact.name, what=what, path=comparison.path)
        yield ChanceGroup(title, rows, intervals)


def _change(variant: Variant, fact: Fact) -> str:
    if (difference := variant.differences.get(fact)) is None:
        return ""
    if not difference.real:
        return plain(say("not-real"))
    return plain(say("real", mark=_mark(variant, fact), points=written(abs(difference.by) * 100, ".1f")))


def comparison_lines(comparison: Comparison, rules: RuleSet) -> Iterator[Line]:
    for section in headline(comparison, rules):
        yield from (section.heading, *map(detail, bars(section.rows)), [])
    yield from _table(comparison, rules)
    for variant in comparison.variants:
        yield from (line(strong(value_of(variant)), "  ", one) for one in refusals(variant.forecast))
    first = comparison.variants[0].forecast
    yield from unused(first, rules)
    yield from slow_paths([one.forecast for one in comparison.variants])
    yield say("marks", "faint")
    yield odds.say("runs", "faint", count=first.runs, seed=first.seed)


class _Row(NamedTuple):
    heading: Line
    label: Span
    figures: list[float | None]
    """The chance or the mean in each variant that has one."""
    marks: list[str]
    is_amount: bool

    @property
    def change(self) -> float:
        """The gap between the least figure and the most, as a share of the most."""
        figures = [one for one in self.figures if one is not None]
        return 1 - min(figures) / max(figures) if any(figures) else 0


def _table(comparison: Comparison, rules: RuleSet) -> Iterator[Line]:
    rows = [*_rows_of_the_scene(comparison, rules), *_rows_of_the_cast(comparison, rules)]
    values = list(map(value_of, comparison.variants))
    margin = max(len(comparison.path) - 2, *(len(row.label.text) for row in rows), 0)
    width = max(8, *(len(value) + 1 for value in values))
    yield line(faint(comparison.path.ljust(margin + 2)), *(strong(f"{value:>{width}}  ") for value in values))
    for title, alike in groupby(rows, lambda row: row.heading):
        yield title
        for row in alike:
            texts = (
                "·" if one is None else amount(one) if row.is_amount else percent(one) for one in row.figures
            )
            cells = (
                line(f"{text:>{width}} ", Span(mark, "notice"))
                for text, mark in zip(texts, row.marks, strict=True)
            )
            yield detail(line(padded(row.label, margin), *cells))


def _rows_of_the_scene(comparison: Comparison, rules: RuleSet) -> Iterator[_Row]:
    forecasts = [variant.forecast for variant in comparison.variants]
    repeated, several_fights = repeated_by_sides(forecasts), any(one.fights for one in forecasts)
    for fact in comparison.facts:
        if is_charted(fact) and not fact.is_of_a_character and fact not in repeated:
            figures = [_figure(forecast, fact) for forecast in forecasts]
            marks = [_mark(variant, fact) for variant in comparison.variants]
            yield _Row(
                heading(fact, several_fights=several_fights),
                label(fact, rules),
                figures,
                marks,
                fact.is_amount,
            )


def _figure(forecast: Forecast, fact: Fact) -> float | None:
    if not fact.is_amount:
        return forecast.counts.get(fact, 0) / forecast.runs
    return forecast.spreads[fact].mean if fact in forecast.spreads else None


def _rows_of_the_cast(comparison: Comparison, rules: RuleSet) -> Iterator[_Row]:
    """Who falls, is hurt and deals the damage, and the few uses and resources that change the most."""
    bands = bands_in([variant.forecast for variant in comparison.variants])

    def rows(likes: Iterable[tuple[Band, Fact]]) -> list[_Row]:
        found = (_row_of(band, like, comparison, rules) for band, like in likes)
        return [row for row in found if any(figure is not None for figure in row.figures)]

    yield from rows((band, Fact(group)) for group in ("down", "dead", "health", "dealt") for band in bands)
    used = rows((band, Fact("used", "", one)) for band in bands for one in band.member.abilities)
    left = rows((band, Fact("left", "", one)) for band in bands for one in band.member.resources)
    for some in (used, left):
        changed = [row for row in some if row.change > _WORTH_A_ROW and "".join(row.marks).strip()]
        most = sorted(changed, key=lambda row: -row.change)[:_MOST_CHANGES]
        yield from (row for row in changed if row in most)


def _row_of(band: Band, like: Fact, comparison: Comparison, rules: RuleSet) -> _Row:
    figures, marks, before = list[float | None](), list[str](), list[Fact]()
    for variant in comparison.variants:
        forecast = variant.forecast
        spread = band.spread(forecast, like)
        figures.append(spread and spread.mean if like.is_amount else band.chance(forecast, like))
        facts = [fact for fact in band.facts(like) if fact in forecast.counts or fact in forecast.spreads]
        # Only members' own differences are tested, so a band is marked if the same ones all move one way.
        theirs = {_mark(variant, fact) for fact in facts}
        marks.append(theirs.pop() if facts == before and len(theirs) == 1 else " ")
        before = facts
    who = plain(say("each", name=band.name)) if band.names[1:] else band.name
    return _Row(heading(like), label(like._replace(name=who), rules), figures, marks, like.is_amount)
