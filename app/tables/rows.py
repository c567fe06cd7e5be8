"""The tables of an export, and their rows. A column that ends in `_id` leads to a row of another table."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, cast

from ...events import (
    Changed,
    Damaged,
    Ended,
    Event,
    Progressed,
    RollEvent,
    Ruled,
    TurnStarted,
    Used,
    is_bonus,
    unwrapped,
)
from ...projections import State
from ...scenes import Recording
from ...scenes.looking_back import StandingStep, blows_in, played, standing_timeline
from ..narration import narrate, plain
from ..narration.story import narrate_or_quote
from .rolls import RollRow, RollRows, faces_of, timestamp


class SceneRow(NamedTuple):
    name: str
    title: str
    rules: str
    started: str
    steps: int
    closed: bool
    prepared: bool


class CharacterRow(NamedTuple):
    scene: str
    who: str
    player: str | None
    side: str | None
    health: int | None
    full_health: int | None
    down: bool
    gone: bool


class ChallengeRow(NamedTuple):
    scene: str
    step: int
    challenge: str
    kind: str
    nd: int | None
    stakes: str | None
    outcome: str | None
    winner: str | None


class StepRow(NamedTuple):
    scene: str
    step: int
    at: str
    do: str
    who: str | None
    story: str
    voided: bool
    corrected: bool


class FaceRow(NamedTuple):
    scene: str
    step: int
    who: str | None
    player: str | None
    sides: int | None
    face: int
    kept: bool
    origin: str
    roll_id: int


class HarmRow(NamedTuple):
    scene: str
    step: int
    who: str
    source: str | None
    dealt: int | None
    kind: str
    cause: str | None
    health: int | None
    damage_type: str | None = None
    absorbed: int = 0
    roll_id: int | None = None


class TurnRow(NamedTuple):
    scene: str
    step: int
    round: int
    who: str
    actions: int
    resumed: bool


class ProgressRow(NamedTuple):
    scene: str
    step: int
    challenge: str
    kind: str
    successes: int
    failures: int
    balance: int | None
    total: int | None
    elapsed: int | None
    nd: int | None
    outcome: str | None
    winner: str | None


TABLES: dict[str, type[Any]] = {
    "scenes": SceneRow,
    "steps": StepRow,
    "rolls": RollRow,
    "faces": FaceRow,
    "harm": HarmRow,
    "turns": TurnRow,
    "progress": ProgressRow,
    "challenges": ChallengeRow,
    "characters": CharacterRow,
}
"""The class of each table's rows. A table comes after those that it refers to."""


def rows_of(recording: Recording, first_roll_id: int) -> dict[str, list[Any]]:
    """One scene's rows, by table. Its rolls are taken to be numbered from `first_roll_id`."""
    scene, rolls = recording.name, RollRows(recording.name)
    rows: dict[str, list[Any]] = {table: [] for table in TABLES}
    state = None
    for standing in standing_timeline(recording):
        state = standing.state
        rows["steps"].append(_step(scene, standing))
        if not standing.voided:
            rows["harm"] += _harm(scene, standing, first_roll_id + len(rolls))
            rows["turns"] += _turns(scene, standing)
            rows["progress"] += _progress(scene, standing)
        rolls.add(standing)
    assert state is not None  # Every scene has step 0.
    for roll_id, (roll, row) in enumerate(rolls, first_roll_id):
        rows["rolls"].append(row)
        for face in () if roll.voided else faces_of(roll):
            rows["faces"].append(FaceRow(scene, row.step, row.who, row.player, *face, row.origin, roll_id))
    started, prepared = timestamp(state.started.at), not played([recording])
    rows["scenes"] = [SceneRow(scene, state.title, state.rules, started, state.step, state.closed, prepared)]
    rows["challenges"] += _challenges(scene, state)
    rows["characters"] += _characters(scene, state)
    return rows


def _step(scene: str, standing: StandingStep) -> StepRow:
    step, state, voided, corrected = standing
    lines = narrate_or_quote(step, state.started) if voided else narrate(step, state)
    who = step.command.get("who")
    return StepRow(
        scene,
        step.number,
        timestamp(step.at),
        step.command["do"],
        ", ".join(map(str, cast("list[object]", who))) if isinstance(who, list) else who and str(who),
        "\n".join(map(plain, lines)),
        voided,
        corrected,
    )


def _harm(scene: str, standing: StandingStep, first_roll_id: int) -> Iterator[HarmRow]:
    """A step's losses of health in the order of its events: to damage, to a change, or as a cost."""
    step, events = standing.step.number, standing.step.events
    blows = {blow.place: blow for blow in blows_in(events)}
    roll_ids = _roll_ids(events, first_roll_id) if blows else {}

    def is_health(who: str, resource: str | None) -> bool:
        health = (character := standing.state.cast.get(who)) and character.health
        return health is not None and health.name == resource

    for place, event in enumerate(map(unwrapped, events)):
        if (blow := blows.get(place)) is not None:
            harm, roll = blow.harm, None if blow.roll is None else events[blow.roll]
            kind_of_damage = roll.damage_type if isinstance(roll, Damaged) else harm.damage_type
            yield HarmRow(
                *(scene, step, harm.who, blow.source, harm.dealt, "damage", blow.name, harm.current),
                *(kind_of_damage, harm.absorbed, roll_ids.get(blow.roll)),
            )
        elif isinstance(event, Changed) and event.by and event.by < 0:
            if is_health(event.who, event.resource):
                cause = event.name or event.reason
                yield HarmRow(scene, step, event.who, None, -event.by, "change", cause, event.current)
        elif isinstance(event, Used) and (who := event.who):
            for spent in (one for one in event.spent if is_health(who, one.resource)):
                yield HarmRow(scene, step, who, who, spent.amount, "cost", event.name, spent.current)


def _roll_ids(events: Sequence[Event], first: int) -> dict[int | None, int]:
    """The id of each of a step's rolls, by its place among the events."""
    places = (at for at, event in enumerate(events) if isinstance(event, RollEvent) and not is_bonus(event))
    return {place: roll_id for roll_id, place in enumerate(places, first)}


def _turns(scene: str, standing: StandingStep) -> Iterator[TurnRow]:
    for event in standing.step.events:
        if isinstance(event, TurnStarted):
            yield TurnRow(scene, standing.step.number, event.round, event.who, event.actions, event.resumed)


def _progress(scene: str, standing: StandingStep) -> Iterator[ProgressRow]:
    moves = (event for event in standing.step.events if isinstance(event, Progressed | Ended | Ruled))
    for name in dict.fromkeys(event.challenge for event in moves):
        one = standing.state.challenges[name]
        yield ProgressRow(
            *(scene, standing.step.number, name, one.kind, one.successes, one.failures),
            *(one.balance, one.total, one.elapsed, one.nd, one.outcome, one.winner),
        )


def _challenges(scene: str, state: State) -> Iterator[ChallengeRow]:
    for one in state.challenges.values():
        yield ChallengeRow(
            scene, one.opened, one.id, one.kind, one.nd, one.terms.stakes, one.outcome, one.winner
        )


def _characters(scene: str, state: State) -> Iterator[CharacterRow]:
    for who, one in state.cast.items():
        now, full = (one.health.current, one.health.maximum) if one.health else (None, None)
        yield CharacterRow(scene, who, one.sheet.player, one.sheet.side, now, full, one.down, one.left)
