"""Spending actions, on your own turn and in answer to others (R3, R4 and R6)."""

from ....events import ActionSpent, Reacted, ReactionDeclared, Triggered
from ....projections import Turns
from ....text.names import name_key
from ...commands import Act, Continue, Declare, React, Trigger
from ...refusals import Refused, misspelt
from ..engine.rule_set import Table
from ..engine.stage import Events
from .turns import break_pending, check_standing, in_order, whose_turn


def act(table: Table, command: Act) -> Events:
    who, target = whose_turn(table, command.who), table.name(command.target)
    paid = _payment(table.turns(), who, command.cost, command.spend)
    yield from break_pending(table, who)
    yield ActionSpent(who, command.name, paid, command.cost - paid, target)


def continue_action(table: Table, command: Continue) -> Events:
    who, turns = whose_turn(table, command.who), table.turns()
    if (pending := turns.pending.get(who)) is None:
        raise Refused("nothing-pending", who=who)
    paid = _payment(turns, who, pending.owed, command.spend)
    yield ActionSpent(who, pending.name, paid, pending.owed - paid, pending.target, continued=True)


def _payment(turns: Turns, who: str, cost: int, spend: int | None = None) -> int:
    paid = cost if spend is None else spend
    if paid > cost:
        raise Refused("overspend", spend=paid, cost=cost)
    if paid > turns.actions[who]:
        raise Refused("too-few-actions", who=who, cost=paid, count=paid, left=turns.actions[who])
    return paid


def declare(table: Table, command: Declare) -> Events:
    if name_key(command.name) in table.state.reactions:
        raise Refused("name-taken", name=command.name)
    yield ReactionDeclared(command.name, tuple(command.on), command.targeted, command.cost)


def trigger(table: Table, command: Trigger) -> Events:
    table.turns()
    yield Triggered(command.name, table.name(command.target))


def react(table: Table, command: React) -> Events:
    who, target, turns = in_order(table, command.who), table.name(command.target), table.turns()
    reactions = table.state.reactions
    if (reaction := reactions.get(name_key(command.name))) is None:
        raise Refused("unknown-reaction", **misspelt(command.name, (one.name for one in reactions.values())))
    check_standing(table.state.cast[who])
    if who not in turns.have_begun:
        raise Refused("before-first-turn", who=who)
    prompt = _newest_prompt(turns, who, reaction)
    paid = _payment(turns, who, reaction.cost)
    yield from break_pending(table, who)
    yield Reacted(who, reaction.name, paid, turns.prompts[prompt].name, prompt, target)


def _newest_prompt(turns: Turns, who: str, reaction: ReactionDeclared) -> int:
    answerable = set(map(name_key, reaction.on))
    for number in reversed(range(len(turns.prompts))):
        prompt = turns.prompts[number]
        if (
            name_key(prompt.name) in answerable
            and prompt.who != who
            and who not in prompt.answered_by
            and (prompt.target == who or not reaction.targeted)
        ):
            return number
    raise Refused("no-prompt", who=who, name=reaction.name, on=", ".join(reaction.on))
