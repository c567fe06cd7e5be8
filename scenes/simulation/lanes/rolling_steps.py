"""The steps that roll, in lanes: a `test`, and the `finish` of a challenge or an initiative."""

from functools import partial
from operator import attrgetter

import numpy as np

from ....events import Ended, Progressed, RoundsStarted, Standing
from ....projections import Challenge
from ....projections.fold import reapply
from ... import commands
from ...commands import Test
from ...refusals import Refused
from ...rules.decide import check_is_taken, own_events
from ...rules.engine.method import method_of
from ...rules.engine.rule_set import MAX_EFFORT
from ...rules.engine.stage import known
from ...rules.finish import MAX_ROLLS, command_for, tactics_of
from ..run_dice import RunDice
from .columns import Ints, groups, places
from .initiative import OrderRoll
from .rounds import Rounds
from .stages import Change
from .stand_ins import TestOrPlay, holding, plan_attempt
from .step import LaneStep

_EVENTS_OF_A_ROLL = 3
"""The most events that follow a roll in a challenge, but for its consequences."""
_stage_of, _agenda_of = attrgetter("stage"), attrgetter("agenda")


def test(step: LaneStep, lanes: Ints, command: Test) -> None:
    try:
        who = step.play.setting.table.character(command.who).name
    except Refused:
        step.on_the_stage(lanes, command)  # For the refusal that comes first.
        return
    if step.rounds is not None:
        _join_the_order(step, lanes, command, who)
        return
    for code, refused in _attempt(step, lanes, command, who):
        step.refuse(refused, code)


def _join_the_order(step: LaneStep, lanes: Ints, command: Test, who: str) -> None:
    rounds = known(step.rounds)
    for change, own in step.taken(lanes, command):
        if who in rounds.seats or change.agenda:
            step.give_up(own, "step")
            continue
        table = step.stages.table(int(step.runs.stage[own[0]]))
        OrderRoll(step.play, table.state, rounds.initiative, {who: command}).late(own, len(rounds.seats))
        step.runs.stage[own] = change.stage


def _attempt(step: LaneStep, lanes: Ints, command: TestOrPlay, who: str) -> list[tuple[str, Ints]]:
    """Make a test with its consequences. Returns the lanes in which it is refused instead, by the code."""
    (runs, setting, rolls, _), stages = step.play, step.stages
    cells = runs.cells(setting.rows[who], lanes)
    guises, before = runs.guises_in(cells), runs.stage.take(lanes)

    def planned(at: int) -> int:
        """The number of the roll's plan or, below 0, that of its refusal."""
        character = stages.guises.character(guises[at])
        table = stages.table(before[at], character)
        try:
            check_is_taken(table, command)
            next(own_events(table, command))
        except Refused as refusal:
            return ~stages.changes.number(Change(before[at], refusal=refusal.code))
        return rolls.plan(table, plan_attempt(table, command))

    key = step.place, who
    plans = step.tables.lookups[key, Test](planned, before, stages.guises.look_of.take(guises))
    refused = [
        (known(stages.changes[~plan].refusal), lanes.take(at))
        for plan, at in groups(np.minimum(plans, 0))
        if plan
    ]
    at = places(plans >= 0)
    lanes, cells, guises, before = (one.take(at) for one in (lanes, cells, guises, before))
    if not len(lanes):
        return refused
    positions = runs.positions.take(lanes)
    with runs.charging(lanes):
        runs.count_effort(_EVENTS_OF_A_ROLL)
        made = rolls.make(setting, runs, plans.take(at), lanes, cells)

    def counted(at: int) -> int:
        character, cards = stages.guises.character(guises[at]), rolls.made[made[at]].cards
        own = command.model_copy(update={"cards": list(cards)}) if cards else command
        return stages.change(
            before[at],
            own,
            holding(character, cards, len(character.hand)),
            dice=RunDice.at(int(positions[at])),
        )

    changes = step.tables.lookups[key, Change](counted, before, made)
    runs.stage[lanes] = stages.changes.column(_stage_of).take(changes)
    for agenda, at in groups(stages.changes.column(_agenda_of).take(changes)):
        if agenda:
            step.bring_about(lanes.take(at), agenda)
    return refused


def finish(step: LaneStep, lanes: Ints, command: commands.Finish) -> None:
    found: dict[object, tuple[Challenge, dict[str, TestOrPlay], list[Ints]]] = {}
    for stage, at in groups(step.runs.stage.take(lanes)):
        table = step.stages.table(stage)
        try:
            check_is_taken(table, command)
            challenge = table.challenge_in_play(command.challenge)
            tactics = tactics_of(table, challenge, command)
        except Refused as refusal:
            step.refuse(lanes.take(at), refusal.code)
            continue
        tests = {who: command_for(table, challenge, who, tactics.get(who)) for who in challenge.terms.who}
        if challenge.kind == "initiative":
            _roll_order(step, lanes.take(at), stage, challenge, tests)
        else:
            found.setdefault((challenge.id, challenge.terms.who), (challenge, tests, []))[2].append(
                lanes.take(at)
            )
    for challenge, tests, own in found.values():
        _roll_on(step, np.sort(np.concatenate(own)), challenge.id, tests)


def _roll_on(step: LaneStep, lanes: Ints, name: str, tests: dict[str, TestOrPlay]) -> None:
    """Go round the participants until a challenge ends. A refusal after the first roll only stops that."""
    runs, rolls = step.runs, np.zeros(step.runs.size, np.int64)

    def waits_for(who: str, stage: int) -> bool:
        return who in step.stages.stages[stage].challenges[name].waiting

    while len(lanes):
        before = rolls.copy()
        for who, test in tests.items():
            if not len(own := lanes.compress(step.by_stage(lanes, (name, who), partial(waits_for, who)) > 0)):
                continue
            for code, refused in _attempt(step, own, test, who):
                step.refuse(refused.compress(rolls.take(refused) == 0), code)
                lanes = np.setdiff1d(lanes, refused, assume_unique=True)
            rolls[own] += 1
        is_long = (rolls.take(lanes) >= MAX_ROLLS) | (2 * runs.effort.take(lanes) > MAX_EFFORT)
        step.give_up(lanes.compress(is_long), "too-long")
        lanes = lanes.compress((rolls.take(lanes) > before.take(lanes)) & ~is_long)


def _roll_order(
    step: LaneStep, lanes: Ints, stage: int, challenge: Challenge, tests: dict[str, TestOrPlay]
) -> None:
    runs, table, name = step.runs, step.stages.table(stage), challenge.id
    if challenge.stipulated and (challenge.stipulated.each or challenge.stipulated.then):
        step.give_up(lanes, "step")
        return
    tests = {
        who: tests[who] for who in table.kind(challenge).settings_of(challenge.terms).rollers(list(tests))
    }
    for who in tests.keys() & challenge.first.keys():  # A tie is rolled as the first roll was (K3).
        if tests[who].attribute or tests[who].skill:
            step.give_up(lanes, "step")
            return
        attribute, skill, _ = method_of(challenge.first[who])
        tests[who] = tests[who].model_copy(update={"attribute": attribute, "skill": skill})
    order = OrderRoll(step.play, table.state, challenge, tests)
    order.first(lanes, challenge)
    rolled = table.state.challenges[name]  # Lanes keep the totals, so only the methods count here.
    rolled.latest |= {who: order.planned(who) for who in tests}
    rolled.first = dict.fromkeys(challenge.terms.who, next(iter(rolled.latest.values()))) | rolled.latest
    for event in (
        Progressed(name, Standing()),
        Ended(name, "ordered"),
        RoundsStarted(name, challenge.terms.who),
    ):
        reapply(table.state, event)
    runs.stage[lanes] = after = step.stages.of(table.state)
    play = step.tables.play(runs, step.stages.stages[after].setting)
    rounds = Rounds(play, step.place)
    runs.begin_rounds(lanes, play.setting.fighters, notes_order=play.prompts is not None)
    rounds.take_up(lanes)
    rounds.begin_next_turn(lanes)
    step.end_stopped_rounds(lanes)
