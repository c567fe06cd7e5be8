"""Abilities as they are declared and used, and the waits in the middle of them."""

from collections.abc import Iterator

from .... import events
from ..abilities import describe, describe_condition, describe_consequences, either, resource_name
from ..lines import Line, detail, figure, joined, line, name, remark, strong
from .challenges import difficulty
from .context import StepContext, method, names, say
from .turns import answer, cost


def waiting_line(waiting: events.Waiting) -> Line:
    """Whom the table waits for, and what they can answer with, as far as the reader may know."""
    who, answers = name(waiting.who), line(strong(waiting.name)) if waiting.name else []
    if waiting.awaits == "reaction":
        choices = either([line(strong(one)) for one in waiting.choices or ()])
        key = "waiting.reaction" if choices else "waiting.reaction-unseen"
        return say(key, who=who, name=answers or say("the-hit"), choices=choices)
    target = say("against-target", target=name(waiting.target)) if waiting.target else []
    facts = joined([answers, line(method(waiting)), target, difficulty(waiting.nd, hidden=waiting.hidden)])
    return say(f"waiting.{waiting.awaits}", who=who, facts=facts and line(" (", facts, ")"))


def _abilities_defined(event: events.AbilitiesDefined, context: StepContext) -> Iterator[Line]:
    for ability in event.abilities:
        does = describe(ability, context.rules, context.state.conditions)
        yield say("ability-defined", name=strong(ability.name), does=does)
    if event.seals and context.step.number:
        yield say("abilities-defined-unseen")


def _condition_defined(event: events.ConditionDefined, context: StepContext) -> Iterator[Line]:
    does = describe_condition(event.terms, context.rules)
    yield say("condition-defined" if does else "condition-named", name=strong(event.name), does=does)


def _used(event: events.Used, context: StepContext) -> Iterator[Line]:
    if isinstance(reaction := context.payment, events.Reacted):
        deed = answer(reaction)
    else:
        key = "set-off" if event.who is None else "uses" if event.targets == (event.who,) else "uses-on"
        deed = say(key, who=name(event.who), name=strong(event.name), targets=names(event.targets))
    spent = (
        say("spent", amount=one.amount, resource=resource_name(one.resource), left=one.current)
        for one in event.spent
    )
    yield line(deed, remark(joined([cost(context), *spent], " · ")))


def _auto_set(event: events.AutoSet, _: StepContext) -> Iterator[Line]:
    key = "changed-unseen" if event.auto is None else f"auto.{event.auto}"
    yield say(key, who=name(event.who), name=strong(event.name))


def _waiting(event: events.Waiting, _: StepContext) -> Iterator[Line]:
    yield waiting_line(event)


def _resumed(event: events.Resumed, _: StepContext) -> Iterator[Line]:
    if event.passed:  # Any other answer has events of its own.
        yield say("passes", who=name(event.who))


def _cancelled(event: events.Cancelled, _: StepContext) -> Iterator[Line]:
    yield say("cancelled", who=name(event.who))


def _said(event: events.Said, _: StepContext) -> Iterator[Line]:
    yield say("said", who=name(event.who), text=event.text)


def _stipulated(event: events.Stipulated, context: StepContext) -> Iterator[Line]:
    if event.nds:
        yield detail(say("nds", nds=joined(line(figure(nd)) for nd in event.nds)))
    if event.cost is not None:
        yield detail(say("roll-costs", count=event.cost))
    yield from _price("price-each", event.each, context)
    yield from _price("price-then", event.then, context)


def _staked(event: events.Staked, context: StepContext) -> Iterator[Line]:
    return _price("price-held", event.then, context)


def _price(key: str, consequences: tuple[events.Consequence, ...], context: StepContext) -> Iterator[Line]:
    if consequences:
        yield detail(
            say(key, what=describe_consequences(consequences, context.rules, context.state.conditions))
        )


TELLERS = {
    events.AbilitiesDefined: _abilities_defined,
    events.ConditionDefined: _condition_defined,
    events.Used: _used,
    events.AutoSet: _auto_set,
    events.Waiting: _waiting,
    events.Resumed: _resumed,
    events.Cancelled: _cancelled,
    events.Said: _said,
    events.Stipulated: _stipulated,
    events.Staked: _staked,
}
