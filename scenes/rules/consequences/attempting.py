"""A `test`, a `play` or a `settle`, with its cost and the consequences that it brings (E12, E13 and E9)."""

from typing import cast

from ....events import Ability, RollEvent, Staked
from ....events.agenda import Aim, Job, Verdict
from ....text.names import find_named
from ...commands import Play, Settle, Test
from ...refusals import Malformed
from ..common import held
from ..common.abilities import as_ability, words
from ..common.actions import take_action
from ..common.foreseeing import check_price
from ..common.prices import queue_consequences
from ..common.rolling import attempt
from ..common.writing import stored_consequences
from ..engine.rule_set import Table
from ..engine.stage import Events, Withheld, in_clear, known, sheet_of
from .following import resume
from .interpreter import hit
from .table_world import TableWorld


def test_or_play(table: Table, command: Test | Play) -> Events:
    state = table.state
    if state.waiting is not None:
        return resume(table, command)
    if table.given.faces is not command.faces:
        command = command.model_copy(update={"faces": table.given.faces})
    held_unseen = (
        command.hold and command.hidden and command.nd is not None and table.rules.common_version > 2
    )
    if command.then or held_unseen:  # Players cannot then tell whether it has consequences.
        return _with_price(table, command)
    if command.challenge is not None and state.turns is not None:
        terms = table.challenge(command.challenge).stipulated
        if terms is not None and terms.cost is not None:
            return _as_action(table, command, terms.challenge, terms.cost)
    return attempt(table, command)


def _as_action(table: Table, command: Test | Play, name: str, cost: int) -> Events:
    payment = list(take_action(table, command.who, name, cost))
    events = attempt(table, command)
    roll = next(events)  # Its checks come before the action is paid for.
    yield from payment
    yield roll
    yield from events


def _with_price(table: Table, command: Test | Play) -> Events:
    if command.target is not None:
        raise Malformed(words("then-needs-nd"))
    who, then = table.character(command.who).name, stored_consequences(command.then)
    check_price(table, then, "then", table.rules.outcomes, [who])
    events = attempt(table, command)
    yield (roll := cast("RollEvent", next(events)))
    yield from events
    hidden = command.hidden or command.secret
    if roll.held:
        yield Staked(who, hidden, then)
    else:
        queue_consequences(table, None, then, [who], roll.outcome, hidden=hidden)


def settle(table: Table, command: Settle) -> Events:
    roll = table.character(command.who).held
    yield from held.settle(table, command)
    event = (roll := known(roll)).event
    who = known(event.who)
    if (staked := roll.staked) is not None:
        if staked.seals:
            raise Withheld
        queue_consequences(table, None, staked.then, [who], in_clear(event).outcome, hidden=staked.hidden)
    elif (
        event.attack
        and event.target
        and table.rules.is_success(event.outcome)
        and table.rules.common_version > 2
    ):
        # The target may react now. The damage of a held attack is a step of its own (P6).
        attack = find_named(event.attack, sheet_of(table.state.cast[who]).attacks)
        job = Job(
            "attack",
            event.attack,
            who,
            (Ability(event.attack, test=attack and as_ability(attack).test),),
            manner={"hold": True},
            secret=held.still_secret(table, roll),
        )
        if not table.state.cast[event.target].left:
            hit(TableWorld(table), Aim(table.agenda.add(job), 0, event.target), Verdict(event.outcome), True)
