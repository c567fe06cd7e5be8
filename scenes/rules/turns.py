"""R2, R5 and R7: one turn after another, and effects that last for some of them."""

from typing import Literal

from ...events import ActionBroken, EffectsAged, EffectStarted, RoundsEnded, TurnStarted
from ..commands import Effect, EndRounds, EndTurn
from ..refusals import Refused
from .helping import lapse
from .table import Events, Table, known


def in_order(table: Table, name: str) -> str:
    turns, who = table.turns(), table.character(name).name
    if who not in turns.actions:
        raise Refused("not-in-order", who=who, challenge=turns.challenge)
    return who


def whose_turn(table: Table, name: str) -> str:
    turns, who = table.turns(), table.character(name).name
    if who != turns.current:
        raise Refused("not-your-turn", who=who, current=turns.current)
    return who


def break_pending(table: Table, who: str) -> Events:
    """R4."""
    if (pending := table.turns().pending.get(who)) is not None:
        yield ActionBroken(who, pending.name)


def start_turn(table: Table, who: str, round_number: int) -> Events:
    yield from _pass_place(table, who)
    turns = table.turns()
    actions = known(table.state.challenges[turns.challenge].terms.actions)
    actions += table.state.cast[who].sheet.extra_actions
    actions += sum(effect.actions for effect in turns.effects if effect.target == who)
    yield TurnStarted(who, round_number, max(0, actions))


def _pass_place(table: Table, who: str) -> Events:
    """What happens when the order reaches someone's place, even if they have left (R9)."""
    if caused := [effect for effect in table.turns().effects if effect.who == who]:
        yield EffectsAged(who, tuple((effect.name, effect.target) for effect in caused if effect.rounds == 1))
    yield from lapse(table, who)


def next_turn(table: Table) -> Events:
    turns = table.turns()
    if not turns.actions:
        yield from _stop(table, "nobody-left")
        return
    place, round_number = turns.seats.index(turns.current), turns.round
    while True:
        place += 1
        if place == len(turns.seats):
            if round_number == table.state.challenges[turns.challenge].terms.rounds:
                yield from _stop(table, "last-round")
                return
            place, round_number = 0, round_number + 1
        if turns.seats[place] in turns.actions:
            yield from start_turn(table, turns.seats[place], round_number)
            return
        yield from _pass_place(table, turns.seats[place])


def _stop(table: Table, cause: Literal["called", "last-round", "nobody-left"]) -> Events:
    for who in table.turns().order:
        yield from break_pending(table, who)
    yield RoundsEnded(cause)


def end_turn(table: Table, command: EndTurn) -> Events:
    if command.who is not None:
        whose_turn(table, command.who)
    yield from next_turn(table)


def end_rounds(table: Table, _: EndRounds) -> Events:
    yield from _stop(table, "called")


def effect(table: Table, command: Effect) -> Events:
    who = in_order(table, command.who)
    yield EffectStarted(
        who, command.name, in_order(table, command.target or who), command.rounds, command.actions
    )
