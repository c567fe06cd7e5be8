"""Variants of a scene side by side."""

from collections.abc import Iterator
from itertools import groupby

from ....scenes.rules import RuleSet
from ....scenes.simulation import Comparison, Fact, Variant
from ....text import written
from ..lines import Line, Span, detail, faint, line, padded, plain, strong
from . import odds
from .bars import ChanceRow, bars, percent
from .forecasts import ChanceGroup, amount, chance_row, heading, is_charted, label, refusals, say, unused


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
    yield from unused(first)
    yield say("marks", "faint")
    yield odds.say("runs", "faint", count=first.runs, seed=first.seed)


def _table(comparison: Comparison, rules: RuleSet) -> Iterator[Line]:
    facts, values = list(filter(is_charted, comparison.facts)), list(map(value_of, comparison.variants))
    labels = {fact: label(fact, rules) for fact in facts}
    margin = max(len(comparison.path) - 2, *(len(span.text) for span in labels.values()), 0)
    width = max(8, *(len(value) + 1 for value in values))
    yield line(faint(comparison.path.ljust(margin + 2)), *(strong(f"{value:>{width}}  ") for value in values))
    for title, alike in groupby(facts, heading):
        yield title
        for fact in alike:
            cells = (
                line(f"{_cell(variant, fact):>{width}} ", Span(_mark(variant, fact), "notice"))
                for variant in comparison.variants
            )
            yield detail(line(padded(labels[fact], margin), *cells))


def _cell(variant: Variant, fact: Fact) -> str:
    forecast = variant.forecast
    if not fact.is_amount:
        return percent(forecast.counts.get(fact, 0) / forecast.runs)
    return amount(forecast.spreads[fact].mean) if fact in forecast.spreads else "·"
