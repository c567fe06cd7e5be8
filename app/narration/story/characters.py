"""Characters who come, change, draw cards, get hurt and go."""

from collections.abc import Iterator

from .... import events
from ....text import is_account_id
from ..abilities import resource_name, titled, translated
from ..lines import Line, detail, figure, joined, line, name, remark, signed, strong
from . import dying
from .context import StepContext, damage_type, say
from .faces import cards
from .sheets import amount, condition, entries, health_bar, summary


def _joined(event: events.Joined, context: StepContext) -> Iterator[Line]:
    key = (
        "joins"
        if event.player in (None, event.who) or is_account_id(event.player or "")
        else "joins-played-by"
    )
    sheet = remark(line(summary(event, context.rules)))
    yield line(say(key, who=name(event.who), player=event.player), sheet)


def _edited(event: events.Edited, context: StepContext) -> Iterator[Line]:
    if not (event.changed or event.renamed):
        yield say("edited-unseen", who=name(event.who))
        return

    def is_in(path: str, entry: str) -> bool:
        return path == entry or path.startswith(f"{entry}.")

    kept = [entry for entry, _, _ in entries(event, context.rules)]
    gone = [path.rpartition(".")[2] for path in event.changed if not any(is_in(path, one) for one in kept)]
    now = summary(event, context.rules, lambda entry: any(is_in(path, entry) for path in event.changed))
    for _, old, new in event.renamed:
        yield say("renamed", who=name(event.who), old=old, new=strong(new))
    if now:
        yield say("edited", who=name(event.who), changes=now)
    if gone:
        fields = tuple(context.rules.say(f"field.{one}") or one for one in gone)
        yield say("edited-out", who=name(event.who), fields=fields)
    yield from _because(event.reason)


def _because(reason: str | None) -> Iterator[Line]:
    if reason is not None:
        yield detail(say("because", reason=reason))


def _carried(event: events.Carried, _: StepContext) -> Iterator[Line]:
    yield say("carried-rested" if event.rest else "carried", scene=strong(event.scene))


def _gauge(context: StepContext, who: str, resource: str | None, current: int | None) -> Line:
    if (character := context.state.cast.get(who)) is None:  # A step that is told alone has no sheets.
        return [] if current is None else line("  → ", figure(current))
    for one in character.resources if resource is None else character.spendable:
        if current is not None and resource in (None, one.name):
            then = events.Resource(resource_name(one.name), one.maximum, current)
            return line("  ", line(health_bar(then), " ") if one == character.health else [], amount(then))
    return []


def _from(event: events.Changed | events.Harmed, context: StepContext) -> Line:
    """What a change or a harm came of, unless another line of the step says so."""
    return (
        []
        if event.name is None or event.name in context.links.names
        else line(titled(event.name, context.rules))
    )


def _changed(event: events.Changed, context: StepContext) -> Iterator[Line]:
    who, origin = name(event.who), _from(event, context)
    if event.by is None:
        yield say("changed-unseen", who=who)
        return
    resource = resource_name(event.resource or "")
    if event.current is None:
        yield say("lacks-resource" if resource else "lacks-health", who=who, resource=resource)
        return
    key = "changed-by" if origin else "changed"
    if context.place in context.links.recharges:
        key = "recharged" if event.by > 0 else "not-recharged"
    deed = say(key, who=who, by=strong(signed(event.by)), resource=resource, name=origin)
    yield line(deed, _gauge(context, event.who, event.resource, event.current))
    yield from _because(event.reason)


def _harmed(event: events.Harmed, context: StepContext) -> Iterator[Line]:
    who, cause = name(event.who), context.cause
    if event.dealt is None:
        key = "harmed-unseen" if event.hidden else "harmed-in-secret"
        sentence = say(key if cause else "harmed-flat-unseen", who=who)
    else:
        causes = joined([_from(event, context), *_lessened_by(event, context)])
        key = "harmed-after" if causes else "harmed"
        sentence = say(key, who=who, count=event.dealt, dealt=strong(event.dealt), causes=causes)
    sentence += _gauge(context, event.who, None, event.current)
    yield detail(sentence) if cause else sentence


def _lessened_by(harm: events.Harmed, context: StepContext) -> Iterator[Line]:
    """All that came between the damage and a character's health, in the order of the rules (P4)."""
    if harm.half:
        yield say("half") if harm.total is None else say("half-of", total=harm.total)
    if harm.response:
        yield say(f"response.{harm.response}", type=damage_type(harm, context.cause))
    if harm.halved_by:
        yield say("halved-by", name=translated(harm.halved_by, context.rules))
    if harm.reduction:
        yield say("sheet.reduction", value=harm.reduction)
    if harm.absorbed:
        yield say("absorbed", count=harm.absorbed)


def _buffered(event: events.Buffered, _: StepContext) -> Iterator[Line]:
    if event.current is None:
        yield say("changed-unseen", who=name(event.who))
    else:
        key = "buffered" if event.current == event.points else "buffered-already"
        yield say(key, who=name(event.who), count=event.current, offered=figure(event.points))


def _carries(context: StepContext) -> bool:
    return context.step.command.get("do") == "carry"


def _condition_started(event: events.ConditionStarted, context: StepContext) -> Iterator[Line]:
    key = "condition-still" if _carries(context) else "condition"
    told = dying.started(event, context.rules)
    yield told or say(key, who=name(event.who), condition=condition(event, context.rules))


def _went_down(event: events.WentDown, context: StepContext) -> Iterator[Line]:
    yield say("down-still" if _carries(context) else "went-down", who=name(event.who))


def _cleared(event: events.Cleared, context: StepContext) -> list[Line]:
    if (told := dying.ended(event, context)) is not None:
        return told
    key = "wears-off" if event.expired else "cleared"
    return [say(key, name=titled(event.name, context.rules), who=name(event.who))]


def _rested(event: events.Rested, context: StepContext) -> Iterator[Line]:
    key = "rested"
    if event.short:
        following = context.step.events[context.place + 1 :][:1]
        regains = event.refilled or any(isinstance(one, events.Changed) for one in following)
        character = context.state.cast.get(event.who)
        key = "rested-short" if regains or character is None or character.withheld else "rested-short-idly"
    gauges = (_gauge(context, event.who, one.name, one.current) for one in event.refilled)
    yield line(say(key, who=name(event.who)), *gauges)


def _plainly(event: events.Left | events.LuckSpent | events.GotUp, _: StepContext) -> Iterator[Line]:
    yield say(str(event.__struct_config__.tag), who=name(event.who))


def _shuffled(event: events.Shuffled, _: StepContext) -> Iterator[Line]:
    key = f"shuffled-{event.source}{'-own' if event.deck else ''}"
    yield say(key, "faint", who=event.deck, count=event.count)


def _moved(event: events.Drew | events.Discarded, context: StepContext) -> Iterator[Line]:
    if isinstance(event, events.Discarded) and context.step.command["do"] not in ("discard", "leave"):
        return  # The play has just shown them.
    key = ("draws" if isinstance(event, events.Drew) else "discards") + ("" if event.cards else "-unseen")
    yield say(key, who=name(event.who), cards=cards(event.cards), count=event.count)


def _unaffected(event: events.Unaffected, context: StepContext) -> Iterator[Line]:
    key = "unaffected-because" if event.because else "unaffected"
    yield say(key, who=name(event.who), name=titled(event.name, context.rules))


TELLERS = {
    events.Unaffected: _unaffected,
    events.Joined: _joined,
    events.Edited: _edited,
    events.Carried: _carried,
    events.Changed: _changed,
    events.Harmed: _harmed,
    events.Buffered: _buffered,
    events.ConditionStarted: _condition_started,
    events.Cleared: _cleared,
    events.Rested: _rested,
    events.WentDown: _went_down,
    events.Shuffled: _shuffled,
    events.Drew: _moved,
    events.Discarded: _moved,
    **dict.fromkeys((events.Left, events.LuckSpent, events.GotUp), _plainly),
}
