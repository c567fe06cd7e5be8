"""Spending actions on your own turn, and making something happen (R3 and R4)."""

from ....events import ActionSpent, Triggered
from ....events.turns import Allowance
from ....projections import Turns
from ...commands import Act, Continue, Trigger
from ...refusals import Refused
from ..engine.rule_set import Table
from ..engine.stage import Events
from .abilities import words
from .turns import break_pending, check_able, whose_turn


def act(table: Table, command: Act) -> Events:
    if command.bonus_action:
        if field := next((name for name in ("cost", "spend") if name in command.recorded()), None):
            raise Refused(words("not-both", field="bonus_action", what=field))
        return take_bonus_action(table, command.who, command.name, command.target)
    return take_action(table, command.who, command.name, command.cost, command.target, command.spend)


def take_bonus_action(table: Table, actor: str, name: str, aimed_at: str | None) -> Events:
    who, target = whose_turn(table, actor), table.name(aimed_at)
    check_able(table, table.state.cast[who])
    check_allowance(table.turns(), who, "bonus_actions")
    yield from break_pending(table, who)
    yield ActionSpent(who, name, 0, 0, target, allowance="bonus_actions")


def check_allowance(turns: Turns, who: str, allowance: Allowance) -> None:
    if turns.left(who, allowance) < 1:
        raise Refused(words(f"{'no' if turns.allowances.get(allowance) else 'never'}-{allowance}", who=who))


def take_action(
    table: Table, actor: str, name: str, cost: int, aimed_at: str | None = None, spend: int | None = None
) -> Events:
    who, target = whose_turn(table, actor), table.name(aimed_at)
    check_able(table, table.state.cast[who])
    paid = payment(turns := table.turns(), who, cost, spend)
    if turns.pending:
        yield from break_pending(table, who)
    yield ActionSpent(who, name, paid, cost - paid, target)


def pay_more(table: Table, command: Continue) -> Events:
    """Pay for the rest of a pending action, or for part of that."""
    who, turns = whose_turn(table, command.who), table.turns()
    if (pending := turns.pending.get(who)) is None:
        raise Refused("nothing-pending", who=who)
    check_able(table, table.state.cast[who])
    paid = payment(turns, who, pending.owed, command.spend)
    yield ActionSpent(who, pending.name, paid, pending.owed - paid, pending.target, continued=True)


def payment(turns: Turns, who: str, cost: int, spend: int | None = None) -> int:
    paid = cost if spend is None else spend
    if paid > cost:
        raise Refused("overspend", spend=paid, cost=cost)
    if paid > turns.actions[who]:
        raise Refused("too-few-actions", who=who, cost=paid, count=paid, left=turns.actions[who])
    return paid


def trigger(table: Table, command: Trigger) -> Events:
    table.turns()
    yield Triggered(command.name, table.name(command.target))
