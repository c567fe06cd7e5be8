"""Warnings about names in abilities and consequences that match nothing in the scene.

These are not refused, since a condition needs no declaring, and whoever makes a save may join later.
"""

from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches

from ...events import (
    AbilitiesDefined,
    Ability,
    Check,
    ConditionDefined,
    ConditionStarted,
    ConditionTerms,
    Consequence,
    Edited,
    Event,
    Joined,
    Offstage,
    ReactionDeclared,
    SceneStarted,
    Staked,
    Stipulated,
    unwrapped,
)
from ...events.abilities import every_consequence
from ...projections import State, command_of
from ...text.messages import Catalogue, Message
from ...text.names import loose_key, name_key, spelling_of
from ..commands import Condition
from ..refusals import Refused, misspelt
from .engine.rule_set import RuleSet

_words = Catalogue("warnings")

NAMING = frozenset(
    (
        Joined,
        Edited,
        Offstage,
        AbilitiesDefined,
        ConditionDefined,
        ConditionStarted,
        ReactionDeclared,
        Staked,
        Stipulated,
    )
)
"""The events that can write such a name."""
_NEARLY = 0.8
"""How alike two names of conditions must be for one to count as a slip. Prone is no slip for Poisoned."""
_EFFECTS = frozenset(ConditionTerms.__struct_fields__) - {"rounds", "until"}


def stray_names(events: Sequence[Event], state: State, rules: RuleSet) -> Iterator[Message]:
    """A warning for each such name that a step writes. The reader must see every sheet."""
    facts = list(map(unwrapped, events))
    if isinstance(events[0], SceneStarted):  # What the game itself declares is for whoever may join.
        facts = [fact for fact in facts if not _is_the_games(fact, rules)]
    abilities = [
        one for fact in facts for one in _abilities_in(fact) if state.step or one.name not in rules.abilities
    ]
    tops = [one for source in (*facts, *abilities) for one in _consequences_in(source)]
    consequences = list(every_consequence(tops))
    terms = [*consequences, *(fact.terms for fact in facts if isinstance(fact, ConditionDefined))]
    saves = [*(one.save for one in (*abilities, *consequences)), *(one.ends_on for one in terms)]
    checks = list(filter(None, (*saves, *(one.test for one in abilities))))
    borne = (fact for fact in facts if isinstance(fact, ConditionStarted) and _writes_terms(facts))
    checks += (
        Check(name)
        for one in (*terms, *borne)
        for name in (*(one.fails_saves or ()), *(one.hinders_saves or ()))
    )
    if checks and state.cast:
        yield from _on_no_sheet(checks, state)
    bare = [one.condition for one in consequences if all(getattr(one, field) is None for field in _EFFECTS)]
    given = {name_key(one.condition) for one in consequences if one.condition}
    cleared = [one.clear for one in consequences if one.clear and name_key(one.clear) not in given]
    spared = (
        name for fact in facts if isinstance(fact, Joined) for name in rules.further(fact, "unaffected") or ()
    )
    yield from _nearly_declared(
        filter(None, (*bare, *cleared, *spared, *_given_by_hand(facts))), state, rules
    )


def _is_the_games(event: Event, rules: RuleSet) -> bool:
    declared = rules.conditions if isinstance(event, ConditionDefined) else rules.reactions
    return isinstance(event, ConditionDefined | ReactionDeclared) and event.name in declared


def _writes_terms(events: Sequence[Event]) -> bool:
    """True for a `condition` command that says what its condition does."""
    command = command_of(events)
    return command["do"] == Condition.do and not _EFFECTS.isdisjoint(command)


def _abilities_in(event: Event) -> Sequence[Ability]:
    match event:
        case Joined():
            return [one for one in event.abilities if not one.known]
        case AbilitiesDefined():
            return event.abilities
        case ReactionDeclared():
            return [event.whole]
        case _:
            return ()


def _consequences_in(source: Event | Ability) -> Sequence[Consequence]:
    match source:
        case Stipulated():
            return source.each + source.then
        case Ability() | Staked():
            return source.then
        case ConditionDefined():
            return source.terms.each_turn or ()
        case _:
            return ()


def _given_by_hand(events: Sequence[Event]) -> list[str]:
    """The name that a `condition` command gives, unless the command also says what the condition does."""
    is_bare = command_of(events)["do"] == Condition.do and not _writes_terms(events)
    return [one.name for one in events if is_bare and isinstance(one, ConditionStarted)]


def _on_no_sheet(checks: Sequence[Check], state: State) -> Iterator[Message]:
    sheets = [one.sheet for one in state.cast.values()]
    attributes = dict.fromkeys(one.name for sheet in sheets for one in sheet.attributes)
    skills = dict.fromkeys(one.name for sheet in sheets for one in sheet.skills)
    for name in dict.fromkeys(check.attribute for check in checks):
        if name is not None and spelling_of(name, attributes) is None:
            near = misspelt(name, attributes)
            yield _words("nobody-has-attribute-near" if "nearest" in near else "nobody-has-attribute", **near)
    for name in dict.fromkeys(check.skill for check in checks):
        if name is not None and spelling_of(name, skills) is None:
            yield nobody_has_skill(name, skills)


def nobody_has_skill(name: str, skills: Iterable[str]) -> Message:
    near = misspelt(name, skills)
    return Refused.words("nobody-has-skill-near" if "nearest" in near else "nobody-has-skill", **near)


def _nearly_declared(names: Iterable[str], state: State, rules: RuleSet) -> Iterator[Message]:
    for name in dict.fromkeys(one for one in names if name_key(one) not in state.conditions):
        declared = {
            loose_key(spelling): one.name
            for one in state.conditions.values()
            for spelling in (*rules.translations(one.name).values(), one.name)
        }
        for near in get_close_matches(loose_key(name), declared, n=1, cutoff=_NEARLY):
            yield _words("nearly-declared", name=name, nearest=declared[near])
