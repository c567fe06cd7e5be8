"""A fight's figures before and after some changes, each with its margin of error."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from ....scenes.simulation import Changes, Fact, Forecast, Tuning
from ....text import Catalogue, capitalised, name_key, written
from ..story.turns import side
from .bars import percent
from .rosters import tenths

words = Catalogue("tuning")


class Estimate(Struct, frozen=True):
    """A chance or a mean. The true one probably lies between `low` and `high`."""

    value: float
    low: float
    high: float
    text: str
    margin: str


class FigureRow(NamedTuple):
    fact: Fact
    label: str
    figures: list[Estimate | None]
    """One for each variant, or None where that has no such figure."""


def side_title(name: str) -> str:
    return capitalised(side(name).text)


def chance_to_win(forecast: Forecast, of_side: str) -> Estimate:
    won = sum(count for name, count in forecast.sides.items() if name_key(name) == name_key(of_side))
    return _chance(forecast, won)


def figure_rows(tuning: Tuning, variants: Sequence[tuple[Changes, Forecast]]) -> Iterator[FigureRow]:
    """Who wins, how long it takes, and the chance that one of each troop is down at the end."""
    forecasts = [forecast for _, forecast in variants]
    for name in tuning.sides:
        label = str(words("wins", side=side(name).text))
        yield FigureRow(Fact("sides", name), label, [chance_to_win(one, name) for one in forecasts])
    if any(one.undecided for one in forecasts):
        figures: list[Estimate | None] = [_chance(one, one.undecided) for one in forecasts]
        yield FigureRow(Fact("undecided"), str(words("undecided")), figures)
    yield FigureRow(Fact("rounds"), str(words("rounds")), list(map(_rounds, forecasts)))
    for who in tuning.troops:
        names = [tuning.names(who, changes) for changes, _ in variants]
        label = str(words("each-falls" if any(some[1:] for some in names) else "falls", who=who))
        yield FigureRow(Fact("down", who), label, list(map(_falls, forecasts, names)))
        if any(who in one.dead for one in forecasts):
            deaths: list[Estimate | None] = [_chance(one, one.dead.get(who, 0)) for one in forecasts]
            yield FigureRow(Fact("dead", who), str(words("dies", who=who)), deaths)


def _chance(forecast: Forecast, count: int) -> Estimate:
    """Runs cannot show that anything is certain, so even 0% and 100% have a margin."""
    chance, (low, high) = count / forecast.runs, forecast.interval(count)
    return Estimate(chance, low, high, percent(chance), _margin(100 * max(chance - low, high - chance)))


def _falls(forecast: Forecast, names: Sequence[str]) -> Estimate | None:
    return (
        _chance(forecast, round(sum(forecast.down.get(who, 0) for who in names) / len(names)))
        if names
        else None
    )


def _rounds(forecast: Forecast) -> Estimate | None:
    if (rounds := forecast.rounds) is None:
        return None
    low, high = rounds.interval()
    return Estimate(rounds.mean, low, high, tenths(rounds.mean), _margin(high - rounds.mean))


def _margin(amount: float) -> str:
    return f"±{written(max(0.1, amount), '.1f')}"
