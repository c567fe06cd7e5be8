"""Corrections, appeals, and what a preview or a what-if finds."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from ....events import (
    Appealed,
    Carried,
    Corrected,
    DiceAdded,
    Dismissed,
    Postponed,
    TurnPassed,
    Voided,
    die_name,
)
from ....projections import Revision, State, command_of
from ....scenes.corrections import Change, step_changes
from ....scenes.rules import RuleSet, narration_rules
from ....text import Catalogue
from ..abilities import resource_name, titled
from ..commands import quoted, quoted_fields
from ..lines import Line, LineMaker, as_line, detail, figure, joined, line, name, signed, strong
from .context import StepContext, outcome

words = Catalogue("corrections")

if TYPE_CHECKING:
    from ....scenes import Step, WhatIf

_say = LineMaker(words)

_MOST_TOLD = 12
_OF_A_CHALLENGE = ("challenge", "nd", "balance", "elapsed", "total", "awaited")


def _fields(do: str, fields: Mapping[str, Any], rules: RuleSet) -> Line:
    return line(quoted_fields({**fields, "do": do}, rules)) or _say("nothing", "faint")


def _value(change: Change, value: Any, rules: RuleSet) -> Line:
    if value is None:
        return _say("nothing", "faint")
    match change.kind:
        case "roll" | "save" | "rejudged":
            total = None if value["total"] is None else line(strong(figure(value["total"])))
            if value["under"] is not None:
                total = _say("under", total=total or "?", level=figure(value["under"]))
            return joined(filter(None, [total, value["outcome"] and outcome(value["outcome"], rules)]))
        case "damage" if value["dealt"] not in (None, value["total"]):
            return _say("dealt", total=strong(figure(value["total"])), dealt=value["dealt"])
        case "damage":
            return line(strong(figure(value["total"])))
        case "challenge" if value["winner"] is not None:
            return _say("won-by", who=name(value["winner"]))
        case "challenge" if value["outcome"] is not None:
            return line(outcome(value["outcome"], rules))
        case "challenge":
            tally = {key: value[key] for key in ("successes", "failures")}
            return _say("tally" if any(tally.values()) else "open", **tally)
        case "turn":
            return _say("turn", round=value["round"], who=name(value["who"]))
        case "order" | "awaited" | "won":
            return joined(map(name, value))
        case "effect":
            lasts = _say("rounds", count=value["rounds"])
            actions = _say("actions-a-turn", actions=strong(signed(value["actions"])))
            return joined([actions, lasts] if value["actions"] else [lasts])
        case "lasts":
            return _say("rounds", count=value)
        case "sheet":
            return _fields("edit", value, rules)
        case "conditions":
            return joined(titled(one, rules) for one in value)
        case "change" | "help":
            return line(strong(signed(value)))
        case _:
            return line(strong(figure(value)))


def change_line(change: Change, rules: RuleSet) -> Line:
    subject = strong(change.subject) if change.kind in _OF_A_CHALLENGE else name(change.subject)
    named = titled(change.name, rules)
    if change.kind == "down" and change.step is not None and change.after is None:
        what = _say("change.not-down-here", subject=subject)  # They may have fallen earlier.
    elif change.kind in ("down", "present", "cancelled", "waiting", "held"):
        holds = change.after if change.after is not None else not change.before
        what = _say(f"change.{'' if holds else 'not-'}{change.kind}", subject=subject)
    elif change.kind == "passed":
        key = f"change.{'' if change.after else 'not-'}{'passed' if change.subject else 'rounds-end'}"
        what = _say(key, subject=subject)
    elif change.kind == "critical":
        what = _say(f"change.critical-{change.after}", subject=subject)
    elif change.kind == "condition":
        what = _say(
            f"change.condition-{change.after or f'never-{change.before}'}", subject=subject, name=named
        )
    else:
        before, after = (_value(change, value, rules) for value in (change.before, change.after))
        key = f"change.{change.kind}{'-for' * bool(change.name)}"
        resource = resource_name(change.resource or "")
        what = _say(key, subject=subject, resource=resource, name=named, before=before, after=after)
    return what if change.step is None else _say("at-step", step=change.step, what=what)


def _new_command(revisions: Sequence[Revision], rules: RuleSet) -> Iterator[Line]:
    """The fields that a correction changed in the command of its step, which comes first."""
    for _, before, after in revisions[:1]:
        old, new = (command_of(one) if one else {} for one in (before, after))
        was, now = ({key: one[key] for key in one if old.get(key) != new.get(key)} for one in (old, new))
        if old and new and (was or now):
            do = old["do"]
            yield _say("change.fields", before=_fields(do, was, rules), after=_fields(do, now, rules))


def consequences(revisions: Sequence[Revision], rules: RuleSet, most: int = _MOST_TOLD) -> Iterator[Line]:
    """What a correction changed: first the command, and then up to `most` results."""
    yield from _new_command(revisions, rules)
    changes = list(step_changes(revisions))
    yield from (change_line(change, rules) for change in changes[:most])
    if (more := len(changes) - most) > 0:
        yield _say("more-changes", "faint", count=more)


def _corrected(event: Corrected, context: StepContext) -> Iterator[Line]:
    revisions = context.state.undo.index.revisions(context.step.number)
    if revisions and isinstance(carried := next(iter(revisions[0].after[1:]), None), Carried):
        yield _say("carried-anew", step=event.step, scene=strong(carried.scene), reason=event.reason)
    else:
        key = "voided" if event.step in event.dropped else "corrected"
        yield _say(key, step=event.step, reason=event.reason)
    if others := tuple(step for step in event.dropped if step != event.step):
        yield detail(_say("dropped", steps=others, count=len(others)))
    yield from _added_dice(context)
    passed = Counter(who for one in revisions for who in one.newly_passed if who is not None)
    yield from (detail(_say("turns-passed", who=name(who), count=count)) for who, count in passed.items())
    yield from map(detail, consequences(revisions, context.rules))


def _postponed(event: Postponed, context: StepContext) -> Iterator[Line]:
    yield _say("postponed", step=event.step, reason=event.reason)
    yield from _added_dice(context)
    yield detail(_say("send-again"))


def _added_dice(context: StepContext) -> Iterator[Line]:
    """A line for the dice that a correction added to each step."""
    added = (event for event in context.step.events if isinstance(event, DiceAdded))
    for step, group in groupby(added, attrgetter("step")):
        some = list(group)
        dice = [die for one in some for die in zip(one.dice, one.faces, strict=False)]
        told = [line(f"{die_name(sides)} ", strong(figure(face))) for sides, face in dice[:_MOST_TOLD]]
        told += [line("…")] * (len(dice) > _MOST_TOLD)
        told += [_say("secret-dice", "faint")] * any(not one.faces for one in some)
        yield detail(_say("dice-given" if some[0].given else "dice-rolled", step=step, dice=joined(told)))


def _turn_passed(event: TurnPassed, _: StepContext) -> Iterator[Line]:
    if event.who is not None:
        yield _say("turn-passed", who=name(event.who))


def undone(event: Voided, context: StepContext) -> Iterator[Line]:
    """What a void puts back, if it is a correction that it takes out."""
    index = context.state.undo.index
    if index.is_revised_by(event):
        revisions = index.revisions(context.step.number)
        if back := tuple(one.step for one in revisions if not one.before):
            yield detail(_say("stand-again", steps=back, count=len(back)))
        yield from map(detail, consequences(revisions, context.rules))


def _appealed(event: Appealed, context: StepContext) -> Iterator[Line]:
    key = "appealed-unseen" if event.reason is None else "appealed"
    yield _say(key, who=name(event.who), step=event.step, reason=event.reason)
    if event.set or event.unset:
        asked = {"do": "correct", "step": event.step, "set": event.set, "unset": list(event.unset)}
        typed = quoted({key: one for key, one in asked.items() if one}, context.rules)
        yield detail(_say("asks-for", line=typed))


def _dismissed(event: Dismissed, _: StepContext) -> Iterator[Line]:
    yield _say("dismissed", step=event.step, reason=event.reason)


def appeals(state: State) -> Iterator[Line]:
    return (_say("appeal-waits", who=name(one.who), step=one.step) for one in state.appeals.values())


def findings(answer: "WhatIf", *, advise: bool = True) -> list[tuple[str, list[Line]]]:
    """What a preview or a what-if finds, under headings. With `advise`, it names the fields to add."""
    rules = narration_rules(answer.state.started)
    differs, unseen = tuple(answer.differs), tuple(answer.unseen)
    summary = [_say("differs", steps=differs, count=len(differs))] if differs else []
    if not differs and not answer.refused and answer.missing is None:
        summary.append(_say("no-difference"))
    if unseen:
        summary.append(_say("unseen", "faint", steps=unseen, count=len(unseen)))
    if advise and answer.passing is not None:
        summary.append(as_line(answer.passing.advice, "notice"))
    missing = (
        [] if answer.missing is None else [_say("needs", step=answer.missing.step, dice=answer.missing.words)]
    )
    sections = {
        "heading.command": list(_new_command(answer.revisions, rules)),
        "heading.rolls": [change_line(one, rules) for one in answer.changes if one.step is not None],
        "heading.missing": missing and [*missing, _say("rest-unknown", "faint")],
        "heading.refused": _obstacles(answer),
        "heading.table": [change_line(one, rules) for one in answer.changes if one.step is None],
        "heading.steps": summary,
    }
    later = [(str(words("heading.later", scene=scene)), _in_brief(one)) for scene, one in answer.later]
    return [*((str(words(key)), lines) for key, lines in sections.items() if lines), *later]


def _in_brief(answer: "WhatIf") -> list[Line]:
    """The steps of a later scene that are in the way, or else all its findings without their headings."""
    if answer.refused:
        return [*_obstacles(answer), _say("later-blocks")]
    return [one for _, lines in findings(answer) for one in lines]


def _obstacles(answer: "WhatIf") -> list[Line]:
    return [_say("obstacle", step=step, cause=why.localised()) for step, why in answer.refused]


def ran_on(step: "Step") -> list[Line]:
    """A line that names the later scenes which a new correction went on to change."""
    scenes = list(dict.fromkeys(receipt.partition("/")[0] for receipt in step.ran_on))
    return [_say("ran-on", scenes=joined(map(strong, scenes)))] if scenes else []


TELLERS = {
    Corrected: _corrected,
    Postponed: _postponed,
    TurnPassed: _turn_passed,
    Appealed: _appealed,
    Dismissed: _dismissed,
}
