"""Dying, death saves, becoming stable and death, which the log holds as conditions (G12)."""

from collections.abc import Iterator
from itertools import dropwhile

from ....events import Cleared, ConditionStarted, Event, GotUp, Played, Tested, Waiting, is_save
from ....projections import Character
from ....scenes.rules import RuleSet, Track
from ....text import name_key
from ..lines import Line, joined, line, name
from .context import StepContext, say, words
from .shapes import drawn


def is_dying(condition: str | None, rules: RuleSet) -> bool:
    """True for the name of the condition that counts death saves."""
    return rules.dying is not None and name_key(condition or "") == name_key(rules.dying.condition)


def is_dead(condition: str, rules: RuleSet) -> bool:
    return rules.dying is not None and name_key(condition) == name_key(rules.dying.dead)


def is_death_save(event: Event, rules: RuleSet) -> bool:
    """True for a death save, and for the wait for one."""
    if isinstance(event, Waiting):
        return event.awaits == "save" and event.source is None and is_dying(event.name, rules)
    call = event.call if isinstance(event, Tested | Played) and is_save(event) else None
    return call is not None and call.source is None and is_dying(call.name, rules)


def is_stable(character: Character, rules: RuleSet) -> bool:
    """True for someone who makes death saves and is down, but is neither dying nor dead."""
    if rules.dying is None or not character.down or character.withheld:
        return False
    own = rules.further(character.sheet, "death_saves")
    in_danger = any(is_dying(one.name, rules) or is_dead(one.name, rules) for one in character.conditions)
    return not in_danger and (character.sheet.player is not None if own is None else own)


def death_saves(condition: ConditionStarted, rules: RuleSet) -> Line:
    """How someone's death saves have gone so far, as two tracks. Before the first, there are none."""
    if rules.dying is None or not (condition.successes or condition.failures):
        return []
    tracks = (
        Track(words("death-saves.successes"), condition.successes, rules.dying.successes),
        Track(words("death-saves.failures"), condition.failures, rules.dying.failures, good=False),
    )
    return joined((drawn(one, rules) for one in tracks), "  ")


def started(event: ConditionStarted, rules: RuleSet) -> Line | None:
    """The line for a condition that is a state of dying, or None for any other."""
    if is_dead(event.name, rules):
        return say("is-dead", who=name(event.who))
    if not is_dying(event.name, rules):
        return None
    so_far = death_saves(event, rules)
    return line(say("is-dying", who=name(event.who)), "  " if so_far else "", so_far)


def ended(event: Cleared, context: StepContext) -> list[Line] | None:
    """The lines for a condition that ends as someone dies, gets up or is stable, or None for any other."""
    rules, events = context.rules, context.step.events
    if rules.dying is None:
        return None
    after = next(_past_clearings(iter(events[context.place :])), None)
    if isinstance(after, ConditionStarted) and after.who == event.who and is_dead(after.name, rules):
        is_of_dying = is_dying(event.name, rules) or name_key(event.name) == name_key(rules.dying.down or "")
        return [] if is_of_dying else None
    if not is_dying(event.name, rules):
        return None
    if isinstance(next(_past_clearings(reversed(events[: context.place])), None), GotUp):
        return []
    character = context.state.cast.get(event.who)
    return (
        [say("is-stable", who=name(event.who))] if event.expired or (character and character.down) else None
    )


def _past_clearings(events: Iterator[Event]) -> Iterator[Event]:
    return dropwhile(lambda event: isinstance(event, Cleared), events)
