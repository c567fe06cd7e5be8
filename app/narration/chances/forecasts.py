"""What many runs of a scene came to, as rows with bars."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import groupby
from typing import NamedTuple

from ....scenes.rules import RuleSet
from ....scenes.simulation import Fact, Forecast, NoForecast, Spread
from ....text import written
from ..abilities import resource_name, translated
from ..lines import Line, LineMaker, Span, detail, faint, line, name, plain, strong
from ..story.context import outcome
from ..story.turns import side
from . import odds
from .bars import ChanceRow, bars, percent
from .rosters import roster_lines

say = LineMaker(NoForecast.words)

_MOST_ROUNDS = 12
_MOST_REFUSALS = 20


class ChanceGroup(NamedTuple):
    heading: Line
    rows: list[ChanceRow]
    intervals: list[tuple[float, float]]


def heading(fact: Fact, *, several_fights: bool = False) -> Line:
    """The heading of a fact, which all the facts of one group share."""
    group = "sides" if fact.group == "undecided" else fact.group
    if several_fights and group in ("sides", "rounds"):
        return say(f"heading.last.{group}", "strong")
    return say(f"heading.{group}", "strong", name=fact.name)


def label(fact: Fact, rules: RuleSet) -> Span:
    match fact.group:
        case "challenges":
            return outcome(fact.detail, rules)
        case "winners":
            return name(fact.detail)
        case "fights":
            return side(fact.detail)
        case "sides":
            return side(fact.name)
        case "down" | "dead" | "health" | "dealt" | "taken":
            return name(fact.name)
        case "used" | "left":
            what = translated(fact.detail, rules) if fact.group == "used" else resource_name(fact.detail)
            return name(plain(say("item", name=fact.name, figure=what)))
        case _:
            return Span(plain(say(f"label.{fact.group}", place=fact.name)), "notice")


def is_charted(fact: Fact) -> bool:
    """False for an initiative's order, which is no news, and for a refusal, which is told in words."""
    return fact.group != "refusals" and (fact.group, fact.detail) != ("challenges", "ordered")


def repeated_by_sides(forecasts: Sequence[Forecast]) -> set[Fact]:
    """The facts of the last of several fights, if `sides` says just the same in every forecast."""
    facts = {fact for one in forecasts for fact in one.counts if fact.group == "fights"}
    last = max((int(fact.name) for fact in facts), default=0)
    is_alike = all(one.fights.get(last, {}) == one.sides for one in forecasts)
    return {fact for fact in facts if is_alike and int(fact.name) == last}


def chance_row(span: Span, count: int, forecast: Forecast) -> ChanceRow:
    chance, (low, high) = Fraction(count, forecast.runs), forecast.interval(count)
    return ChanceRow(span, chance, percent(chance), odds.interval_text(percent(low), percent(high)))


def chance_groups(forecast: Forecast, rules: RuleSet, *, with_down: bool = True) -> Iterator[ChanceGroup]:
    repeated = repeated_by_sides([forecast])
    facts = [
        one
        for one in forecast.counts
        if one not in repeated and (with_down or one.group not in ("down", "dead"))
    ]
    for title, alike in groupby(
        filter(is_charted, facts), partial(heading, several_fights=bool(forecast.fights))
    ):
        counts = {fact: forecast.counts[fact] for fact in alike}
        rows = [chance_row(label(fact, rules), count, forecast) for fact, count in counts.items()]
        yield ChanceGroup(title, rows, list(map(forecast.interval, counts.values())))


def forecast_lines(forecast: Forecast, rules: RuleSet) -> Iterator[Line]:
    for section in chance_groups(forecast, rules, with_down=False):
        yield from (section.heading, *map(detail, bars(section.rows)))
    yield from map(detail, refusals(forecast))
    if forecast.rounds is not None:
        title = heading(Fact("rounds"), several_fights=bool(forecast.fights))
        yield line(title, "  ", _mean(forecast.rounds))
        yield from map(detail, _rounds(forecast.rounds))
    yield from roster_lines(forecast, rules)
    yield from unused(forecast, rules)
    yield from slow_paths([forecast])
    yield odds.say("runs", "faint", count=forecast.runs, seed=forecast.seed)


def unused(forecast: Forecast, rules: RuleSet) -> Iterator[Line]:
    if names := list(dict.fromkeys(one for some in forecast.unused.values() for one in some)):
        yield say("unused", "notice", abilities=", ".join(translated(one, rules) for one in names))


def slow_paths(forecasts: Sequence[Forecast]) -> Iterator[Line]:
    """Each reason why runs were played one at a time, with the most runs that one forecast had for it."""
    for why in dict.fromkeys(why for one in forecasts for why in one.slow):
        yield say("slow", "faint", count=max(one.slow.get(why, 0) for one in forecasts), why=why.message)


def refusals(forecast: Forecast) -> Iterator[Line]:
    for fact, refusal in list(forecast.refusals.items())[:_MOST_REFUSALS]:
        yield say("refused", place=fact.name, count=forecast.counts[fact], why=refusal)
    if (more := len(forecast.refusals) - _MOST_REFUSALS) > 0:
        yield say("more-refusals", "faint", count=more)


def amount(value: float) -> str:
    return written(float(value), ",.2f")


def _mean(spread: Spread) -> Line:
    low, high = spread.interval()
    interval = odds.interval_text(amount(low), amount(high))
    return line(say("mean", mean=amount(spread.mean)), "  ", faint(interval))


def _rounds(spread: Spread) -> Iterator[Line]:
    """Bars for how many rounds a fight lasts. The rarest at each end share a row."""
    low, high = spread.percentile(1), spread.percentile(99)
    step = -(-(high - low + 1) // _MOST_ROUNDS)
    rows: list[ChanceRow] = []
    for _, alike in groupby(spread.counts, lambda value: (min(max(value, low), high) - low) // step):
        values = list(alike)
        chance = Fraction(sum(spread.counts[value] for value in values), spread.runs)
        ends = "…".join(map(str, dict.fromkeys((values[0], values[-1]))))
        rows.append(ChanceRow(strong(ends), chance, percent(chance)))
    return bars(rows, full=max(row.chance for row in rows))
