"""T1, T2 and T6: the terms that a sheet and the circumstances add to a roll."""

from collections.abc import Iterable, Mapping

from ...events import Attribute, Skill, Term
from ...events.names import name_key
from ...projections import Challenge
from ...projections.cast import Character
from ..refusals import Refused, misspelt
from .table import Table


def attribute_of(character: Character, name: str | None) -> Attribute | None:
    if name is None:
        return None
    for attribute in character.sheet.attributes:
        if name_key(attribute.name) == name_key(name):
            return attribute
    spellings = (attribute.name for attribute in character.sheet.attributes)
    raise Refused("unknown-attribute", who=character.name, **misspelt(name, spellings))


def skill_of(character: Character, name: str | None, challenge: Challenge | None) -> Skill | None:
    if name is None:
        return None
    named = challenge and challenge.terms.skill
    skills = (*character.sheet.skills, Skill(named, 0)) if named else character.sheet.skills
    for skill in skills:
        if name_key(skill.name) == name_key(name):
            return skill
    raise Refused("unknown-skill", who=character.name, **misspelt(name, (skill.name for skill in skills)))


def check_trained(character: Character, skill: Skill | None) -> None:
    if skill is None or skill.level < 1:
        raise Refused("untrained", who=character.name)


def sheet_terms(attribute: Attribute | None, skill: Skill | None) -> list[Term]:
    terms = [] if attribute is None else [Term("attribute", attribute.name, attribute.value)]
    return terms if skill is None else [*terms, Term("skill", skill.name, skill.level)]


def modifier_terms(
    table: Table,
    modifiers: Mapping[str, int] | None,
    challenge: Challenge | None,
    *,
    beside: Iterable[Term] = (),
    source: str = "modifier",
) -> list[Term]:
    """One circumstance counts once: on the roll, or in the ND."""
    if not modifiers:
        return []
    counted = {name_key(term.name) for term in beside if term.source in ("modifier", "adjustment")}
    for reason in modifiers:
        if name_key(reason) in counted or (challenge and _visibly_raised(table, challenge, reason)):
            raise Refused("repeated-circumstance", reason=reason)
        counted.add(name_key(reason))
    return [Term(source, reason.strip(), amount) for reason, amount in modifiers.items()]


def _visibly_raised(table: Table, challenge: Challenge, reason: str) -> bool:
    """A hidden raise does not count, since the refusal would give its reason away."""
    hidden_at = challenge.raised.get(name_key(reason))
    return hidden_at is not None and (
        not hidden_at or table.state.reveals.opened(hidden_at, None, challenge.opened)
    )
