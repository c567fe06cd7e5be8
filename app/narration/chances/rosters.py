"""How each character fares in many runs, as a table for each side. Creatures of one kind share a row."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ....scenes.rules import RuleSet
from ....scenes.simulation import Fact, Forecast, Member, NoForecast, Spread
from ....text import name_key, written
from ..abilities import resource_name, translated
from ..lines import Line, LineMaker, column_width, detail, faint, line, name, padded, plain, strong
from ..story.turns import side
from .bars import percent

say = LineMaker(NoForecast.words)

_COLUMNS = (Fact("down"), Fact("dead"), Fact("dealt"), Fact("taken"), Fact("health"))
_SHADES = " ▁▂▃▄▅▆▇█"
_NOTE_WIDTH = 76
_NUMBER = re.compile(r" \d+$")
_UNSEEN = Member("", None, None, {}, ())
"""Stands for someone whose sheet the forecast does not have."""


class Band(NamedTuple):
    """One character, or several that are alike but for a number, such as `Ghoul 1` to `Ghoul 12`."""

    name: str
    names: list[str]
    member: Member

    def facts(self, like: Fact) -> list[Fact]:
        """Each member's fact with the group and the detail of this one."""
        return [like._replace(name=who) for who in self.names]

    def spread(self, forecast: Forecast, like: Fact) -> Spread | None:
        """An amount of one member, taken at random."""
        pooled = Counter[int]()
        for spread in filter(None, map(forecast.spreads.get, self.facts(like))):
            pooled.update(spread.counts)
        return Spread(dict(sorted(pooled.items()))) if pooled else None

    def chance(self, forecast: Forecast, like: Fact) -> float | None:
        """The chance that something happens to one member, taken at random."""
        counts = [forecast.counts[fact] for fact in self.facts(like) if fact in forecast.counts]
        health = self.spread(forecast, Fact("health"))  # Each member has one in each of their runs.
        return sum(counts) / (health.runs if health else len(counts) * forecast.runs) if counts else None

    def presence(self, forecast: Forecast) -> float:
        """The share of the runs at whose end a member is there."""
        health = self.spread(forecast, Fact("health"))
        return 1 if health is None else health.runs / len(self.names) / forecast.runs


def bands_in(forecasts: Sequence[Forecast]) -> list[Band]:
    """Everyone who has figures in some forecast, side by side, with the players' side first."""
    cast: dict[str, Member] = {}
    for forecast in forecasts:
        cast |= {who: member for who, member in forecast.cast.items() if who not in cast}
    for forecast in forecasts:
        for fact in (*forecast.counts, *forecast.spreads):
            if fact.is_of_a_character:
                cast.setdefault(fact.name, _UNSEEN)
    bands: list[Band] = []
    for who, member in cast.items():
        kind = who if member.player is not None else _NUMBER.sub("", who)
        alike = next((band for band in bands if band.name == kind and band.member == member), None)
        if alike is None:
            bands.append(Band(kind, [who], member))
        else:
            alike.names.append(who)
    sides = list(dict.fromkeys(["players", *(name_key(band.member.side) for band in bands)]))
    bands.sort(key=lambda band: sides.index(name_key(band.member.side)))
    return [band if band.names[1:] else band._replace(name=band.names[0]) for band in bands]


class Note(NamedTuple):
    """A list that belongs to a row, such as what its character used."""

    label: str
    items: list[str]


class Row(NamedTuple):
    name: str
    cells: list[str]
    notes: list[Note]
    sparkline: str
    """How the runs spread from no health to full health."""


class Roster(NamedTuple):
    """The table of one side. Each of its rows has a cell for each of its `columns`."""

    title: str
    columns: list[str]
    rows: list[Row]

    def data(self) -> dict[str, Any]:
        rows = [
            {"name": row.name, "cells": row.cells, "notes": [note._asdict() for note in row.notes]}
            for row in self.rows
        ]
        return {"title": self.title, "columns": self.columns, "rows": rows}


def rosters(forecast: Forecast, rules: RuleSet) -> list[Roster]:
    groups = {fact.group for fact in (*forecast.counts, *forecast.spreads)}
    columns = [fact for fact in _COLUMNS if fact.group in groups]
    headings = [plain(say(f"column.{fact.group}")) for fact in columns]
    found: dict[str, Roster] = {}
    for band in bands_in([forecast]):
        of = band.member.side if forecast.rounds is not None else ""  # Without a fight, sides mean nothing.
        title = side(of).text if of else plain(say("others" if found else "characters"))
        roster = found.setdefault(name_key(of), Roster(title, headings, []))
        label = f"{band.name} ×{len(band.names)}" if band.names[1:] else band.name
        cells = [_cell(forecast, band, fact) for fact in columns]
        roster.rows.append(Row(label, cells, _notes(forecast, band, rules), _sparkline(forecast, band)))
    return list(found.values())


def tenths(value: float) -> str:
    """A mean, to one decimal. Only what never happens reads as 0."""
    return (
        "<" + written(0.1, ".1f") if 0 < value < 0.05 else written(float(value), ",.1f" if value else ".0f")
    )


def _out_of(spread: Spread, most: int | None) -> str:
    return tenths(spread.mean) if most is None else plain(say("out-of", mean=tenths(spread.mean), most=most))


def _cell(forecast: Forecast, band: Band, like: Fact) -> str:
    if not like.is_amount:
        return "·" if (chance := band.chance(forecast, like)) is None else percent(chance)
    if (spread := band.spread(forecast, like)) is None:
        return "·"
    return _out_of(spread, band.member.health if like.group == "health" else None)


def _notes(forecast: Forecast, band: Band, rules: RuleSet) -> list[Note]:
    member, used, left = band.member, list[str](), list[str]()
    for ability in member.abilities:
        if (spread := band.spread(forecast, Fact("used", "", ability))) and spread.mean:
            used.append(plain(say("item", name=translated(ability, rules), figure=tenths(spread.mean))))
    for resource, most in member.resources.items():
        if spread := band.spread(forecast, Fact("left", "", resource)):
            left.append(plain(say("item", name=resource_name(resource), figure=_out_of(spread, most))))
    idle = [forecast.never_used.get(who, ()) for who in band.names]
    never = [translated(one, rules) for one in member.abilities if all(one in some for some in idle)]
    is_always_there = (share := band.presence(forecast)) == 1
    there = [] if is_always_there else [plain(say("share-of-runs", share=percent(share)))]
    notes = {"there": there, "used": used, "never-used": never, "left": left}
    return [Note(plain(say(f"note.{key}")), items) for key, items in notes.items() if items]


def _sparkline(forecast: Forecast, band: Band, columns: int = 10) -> str:
    if (spread := band.spread(forecast, Fact("health"))) is None:
        return ""
    top, runs = max(1, band.member.health or 0, *spread.counts), [0] * columns
    for value, count in spread.counts.items():
        runs[value * (columns - 1) // top] += count
    return "".join(_SHADES[-(-count * (len(_SHADES) - 1) // max(runs))] for count in runs)


def legend(forecast: Forecast) -> Line:
    """What the figures of the tables mean."""
    has_bands = any(band.names[1:] for band in bands_in([forecast]))
    return say("averages-each" if has_bands else "averages", "faint")


def roster_lines(forecast: Forecast, rules: RuleSet) -> Iterator[Line]:
    if not (tables := rosters(forecast, rules)):
        return
    rows = [row for table in tables for row in table.rows]
    margin = column_width([*(f"  {row.name}" for row in rows), *(table.title for table in tables)])
    widths = [
        max(map(len, cells)) for cells in zip(tables[0].columns, *(row.cells for row in rows), strict=True)
    ]

    def aligned(cells: Sequence[str]) -> str:
        return "".join(f"   {cell:>{width}}" for cell, width in zip(cells, widths, strict=True))

    for table in tables:
        yield []
        yield line(padded(strong(table.title), margin), faint(aligned(table.columns)))
        for row in table.rows:
            yield detail(line(padded(name(row.name), margin - 2), aligned(row.cells), "  ", row.sparkline))
            for note in row.notes:
                yield from _wrapped(note, max(len(one.label) for row in rows for one in row.notes))
    yield from ([], legend(forecast))


def _wrapped(note: Note, label_width: int) -> Iterator[Line]:
    """A note's items, on as many lines as they need."""
    texts = [note.items[0]]
    for item in note.items[1:]:
        if label_width + len(f"      {texts[-1]} · {item}") > _NOTE_WIDTH:
            texts.append(item)
        else:
            texts[-1] += f" · {item}"
    for place, text in enumerate(texts):
        yield line("    ", padded(faint("" if place else note.label), label_width), "  ", text)
