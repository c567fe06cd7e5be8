"""Abilities as they are declared and used, and the waits in the middle of them."""

from collections.abc import Iterator

from .... import events
from ....scenes.rules import RuleSet
from ..abilities import (
    describe,
    describe_condition,
    describe_consequences,
    either,
    resource_name,
    titled,
    translated,
)
from ..lines import Line, detail, figure, joined, line, name, remark
from .challenges import difficulty
from .context import StepContext, games_own, games_own_once, method, names, say
from .dying import is_death_save
from .turns import answer, cost


def waiting_line(waiting: events.Waiting, rules: RuleSet, who: Line | None = None) -> Line:
    """Whom the table waits for, and what they can answer with, as far as the reader may know.

    `who` takes the place of the character's bare name.
    """
    who = who or line(name(waiting.who))
    if is_death_save(waiting, rules):
        return say("waiting.death-save", who=who)
    answers = line(titled(waiting.name, rules)) if waiting.name else []
    if waiting.awaits == "reaction":
        choices = either([line(titled(one, rules)) for one in waiting.choices or ()])
        key = "waiting.reaction" if choices else "waiting.reaction-unseen"
        return say(key, who=who, name=answers or say("the-hit"), choices=choices)
    target = say("against-target", target=name(waiting.target)) if waiting.target else []
    facts = joined([answers, line(method(waiting)), target, difficulty(waiting.nd, hidden=waiting.hidden)])
    return say(f"waiting.{waiting.awaits}", who=who, facts=facts and line(" (", facts, ")"))


def _abilities_defined(event: events.AbilitiesDefined, context: StepContext) -> Iterator[Line]:
    if own := [one.name for one in event.abilities if context.is_the_games(one)]:
        yield games_own("abilities", own, context.rules)
    for ability in (one for one in event.abilities if not context.is_the_games(one)):
        does = describe(ability, context.rules, context.state.conditions)
        yield say("ability-defined", name=titled(ability.name, context.rules), does=does)
    if event.seals and context.step.number:
        yield say("abilities-defined-unseen")


def _condition_defined(event: events.ConditionDefined, context: StepContext) -> Iterator[Line]:
    if context.is_the_games(event):
        yield from games_own_once("conditions", event, context)
        return
    does = describe_condition(event.terms, context.rules)
    yield say(
        "condition-defined" if does else "condition-named", name=titled(event.name, context.rules), does=does
    )


def _used(event: events.Used, context: StepContext) -> Iterator[Line]:
    if isinstance(reaction := context.payment, events.Reacted):
        deed = answer(reaction, context.rules)
    else:
        key = "set-off" if event.who is None else "uses" if event.targets == (event.who,) else "uses-on"
        deed = say(
            key, who=name(event.who), name=titled(event.name, context.rules), targets=names(event.targets)
        )
    spent = (
        say("spent", amount=one.amount, resource=resource_name(one.resource), left=one.current)
        for one in event.spent
    )
    yield line(deed, remark(joined([cost(context), *spent], " · ")))


def _auto_set(event: events.AutoSet, context: StepContext) -> Iterator[Line]:
    key = "changed-unseen" if event.auto is None else f"auto.{event.auto}"
    yield say(key, who=name(event.who), name=titled(event.name, context.rules))


def _waiting(event: events.Waiting, context: StepContext) -> Iterator[Line]:
    yield waiting_line(event, context.rules)


def _resumed(event: events.Resumed, context: StepContext) -> Iterator[Line]:
    if event.passed:  # Any other answer has events of its own.
        yield say("passes-late" if context.step.command.get("timed_out") else "passes", who=name(event.who))


def _cancelled(event: events.Cancelled, _: StepContext) -> Iterator[Line]:
    yield say("cancelled", who=name(event.who))


def _said(event: events.Said, context: StepContext) -> Iterator[Line]:
    yield say("said", who=name(event.who), text=translated(event.text, context.rules))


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
