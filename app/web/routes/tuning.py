"""The page that tunes a fight, and its JSON routes. None of them stores anything."""

import time
from typing import Any

from msgspec import Struct
from starlette.responses import Response

from ....scenes import Recording
from ....scenes.commands import as_name
from ....scenes.fields import Count, Name, Named, Text, Written
from ....scenes.rules import RuleSet
from ....scenes.simulation import Changes, Comparison, Troop, Tuning
from ....text import name_key
from ...narration.abilities import translated
from ...narration.chances.forecasts import unused
from ...narration.chances.tuning import Estimate, chance_to_win, figure_rows, side_title
from ...narration.lines import figure, plain, signed
from ..limits import LOOK, TUNING_SECONDS, WORK, best_in_time, check_runs
from .call import Call
from .endpoint import Endpoint
from .pages import page

_SECONDS_A_PART = 1
"""A chart comes in parts, so that it fills in as it is played and a newer question does not wait long."""


class TuningBody(Written):
    changes: Named[Named[Any]] = {}
    runs: Count = 2000


class ChartBody(TuningBody):
    who: Name
    dial: Text
    skip: Count = 0


class DialView(Struct):
    name: str
    kind: str
    ability: str | None
    value: Any


class TroopView(Struct):
    name: str
    dials: list[DialView]
    deeds: dict[str, str]
    """What a plan can `use`, with the reader's word for each."""
    resources: dict[str, str]
    """The names by which a plan's `when` reads the sheet's resources, health aside."""


class Side(Struct):
    title: str
    troops: list[TroopView]


class Sides(Struct):
    sides: list[Side]


class Compared(Struct):
    path: str
    label: str
    unchanged: Estimate | None
    changed: Estimate | None
    shift: int
    """For a side's chance or the rounds, 1 or -1 if the changes raise or lower it by more than chance."""


class Tuned(Struct):
    receipt: str
    faults: dict[str, dict[str, str]]
    """Why each wrong change was left out of all the rest."""
    steps: list[dict[str, Any]]
    """The commands that would make the changes in the scene."""
    runs: int = 0
    """How many runs ended in time. There are none unless two sides stand."""
    rows: list[Compared] = []
    remarks: list[str] = []


class Point(Struct):
    label: str
    value: Any
    runs: int = 0
    chance: Estimate | None = None


class Chart(Struct):
    side: str
    points: list[Point]


async def tuning_page(call: Call) -> Response:
    call.check_game_master("tune")
    scene, title = await call.hub.study(call.viewer, lambda seen: (seen.name, seen.replay(0).title))
    return page(call, "tune.html", scene=scene, title=title)


def sides(seen: Recording) -> Sides:
    """Who would fight, side by side, with the `dials` that each troop has."""
    tuning, rules = Tuning(seen), seen.rule_set

    def troops(side: str) -> list[TroopView]:
        return [_troop(one, rules) for one in tuning.troops.values() if name_key(one.side) == name_key(side)]

    return Sides([Side(side_title(side), troops(side)) for side in tuning.sides])


def _troop(troop: Troop, rules: RuleSet) -> TroopView:
    return TroopView(
        troop.name,
        [
            DialView(name, one.kind, one.ability and translated(one.ability.name, rules), one.value)
            for name, one in troop.dials.items()
        ],
        {one.name: translated(one.name, rules) for one in troop.deeds},
        {
            as_name(one.name): one.name
            for one in troop.sheet.resources[1:]
            if as_name(one.name).isidentifier()
        },
    )


def tuned(seen: Recording, asked: TuningBody) -> Tuned:
    """The fight with `changes`, which are values by troop and dial, beside the unchanged fight."""
    receipt, tuning = seen.receipt, Tuning(seen)
    changes, faults = tuning.sifted(asked.changes)
    answer = Tuned(
        receipt,
        {who: {name: one.localised() for name, one in some.items()} for who, some in faults.items()},
        [step.recorded() for step in tuning.steps(changes)],
    )
    variants: list[Changes] = [{}, changes] if answer.steps else [{}]
    if not all(map(tuning.has_two_sides, variants)):
        return answer
    played = _compared(tuning, variants, asked.runs, TUNING_SECONDS).variants
    last = played[-1]
    answer.runs, answer.remarks = last.forecast.runs, list(map(plain, unused(last.forecast, seen.rule_set)))
    for fact, label, (unchanged, *changed) in figure_rows(
        tuning, [(variants[at], one.forecast) for at, one in enumerate(played)]
    ):
        difference = last.differences.get(fact) if fact.group in ("sides", "rounds") else None
        shift = 0 if difference is None or not difference.real else 1 if difference.by > 0 else -1
        answer.rows.append(Compared(fact.path, label, unchanged, changed[0] if changed else None, shift))
    return answer


def chart(seen: Recording, asked: ChartBody) -> Chart:
    """The first side's chance to win, with `changes`, for values around the present one of a `dial`.

    The points are played in order, less the first `skip`, for about a second. Ask again for the rest.
    """
    tuning, who, dial, began = Tuning(seen), asked.who, asked.dial, time.monotonic()
    changes, _ = tuning.sifted(asked.changes)
    label = signed if tuning.dial(who, dial).ability else figure

    def with_value(value: object) -> Changes:
        return {**changes, who: {**changes.get(who, {}), dial: value}}

    points = [
        Point(label(number), value)
        for number, value in tuning.values_around(who, dial, changes).items()
        if tuning.has_two_sides(with_value(value)) and tuning.sifted({who: {dial: value}})[0]
    ]
    for point in points[asked.skip :]:
        left = TUNING_SECONDS - (time.monotonic() - began)
        [played] = _compared(tuning, [with_value(point.value)], asked.runs, left).variants
        point.runs = played.forecast.runs
        point.chance = chance_to_win(played.forecast, tuning.sides[0])
        if time.monotonic() - began > _SECONDS_A_PART:
            break
    return Chart(side_title(tuning.sides[0]), points)


def _compared(tuning: Tuning, variants: list[Changes], runs: int, seconds: float) -> Comparison:
    check_runs(runs)
    return best_in_time(round(max(0, seconds), 1), lambda keep: tuning.compare(variants, runs, keep))


ENDPOINTS = (
    Endpoint("GET", "tune", LOOK, tuning_page),
    Endpoint("GET", "api/tuning", WORK, sides, game_master_only=True),
    Endpoint("POST", "api/tuning", WORK, tuned, game_master_only=True),
    Endpoint("POST", "api/tuning/chart", WORK, chart, game_master_only=True),
)
