"""The terms that a sheet, its conditions and the circumstances add to a roll (T1, T2, T6 and P7)."""

from collections.abc import Iterable, Iterator, Mapping

from ....events import Attribute, ConditionStarted, RollEvent, Skill, Term, is_save
from ....events.abilities import Edge, RollKind
from ....events.rolls import Critical
from ....projections import Challenge, Character, State
from ....text.names import find_named, name_key, spelling_of
from ...dice.amounts import parse_amount
from ...refusals import Refused, misspelt
from ..engine.rule_set import Table
from ..engine.stage import Withheld, conditions_of, known, sheet_of
from .abilities import bound

UNROLLED = "unrolled"
"""The source of a condition's term in a planned roll, until the dice of its `modifier` are rolled."""

FAILS, EXPOSED = "fails", "exposed"
"""The sources of terms that add nothing, and name a condition that fails a save, or makes a hit critical."""

_CIRCUMSTANCES = ("modifier", "adjustment", "condition", UNROLLED)


def attribute_of(character: Character, name: str | None) -> Attribute | None:
    if name is None:
        return None
    attributes = sheet_of(character).attributes
    if attribute := find_named(name, attributes):
        return attribute
    raise Refused("unknown-attribute", who=character.name, **misspelt(name, (one.name for one in attributes)))


def attribute_with(table: Table, attribute: str | None, skill: str | None) -> str | None:
    """The attribute that a roll names, or else the one that the game gives its skill (G8)."""
    if attribute is None and skill is not None and (known_as := spelling_of(skill, table.rules.skills)):
        return table.rules.skills[known_as]
    return attribute


def skills_in_cast(state: State) -> list[str]:
    return [skill.name for character in state.known_cast for skill in character.sheet.skills]


def check_no_sheet_is_withheld(state: State) -> None:
    """Before a name is refused for being on nobody's sheet."""
    if any(character.withheld for character in state.cast.values()):
        raise Withheld


def skill_of(
    table: Table, character: Character, name: str | None, challenge: Challenge | None
) -> Skill | None:
    if name is None:
        return None
    skills = sheet_of(character).skills
    if skill := find_named(name, skills):
        return skill
    named = challenge and (
        table.kind(challenge).named(challenge.terms, character.name).skill,
        challenge.terms.skill,
    )
    untrained = [*filter(None, named or ()), *table.rules.skills]
    if table.calling is not None and table.calling.call is not None:
        return Skill(name, 0)  # A save names its skill, as a challenge does.
    if lent := table.rules.version >= table.rules.lends_skills_since:
        untrained += skills_in_cast(table.state)
    if (spelling := spelling_of(name, untrained)) is not None:
        return Skill(spelling, 0)
    if lent:
        check_no_sheet_is_withheld(table.state)
    spellings = dict.fromkeys([*(skill.name for skill in skills), *untrained])
    raise Refused("unknown-skill", who=character.name, **misspelt(name, spellings))


def check_trained(character: Character, skill: Skill | None) -> None:
    if skill is None or skill.level < 1:
        raise Refused("untrained", who=character.name)


def own_terms(
    table: Table,
    character: Character,
    attribute: Attribute | None,
    skill: Skill | None,
    kind: RollKind = "test",
) -> list[Term]:
    """What the character brings to a roll."""
    terms: list[Term] = []
    if attribute is not None and table.rules.adds_attribute:
        terms.append(Term("attribute", attribute.name, attribute.value))
    if skill is not None:
        terms.append(Term("skill", skill.name, skill.level))
    for condition in character.conditions and conditions_on(
        table, character, attribute and attribute.name, kind
    ):
        if isinstance(condition.modifier, str):
            terms.append(Term(UNROLLED, condition.name, 0))
        elif condition.modifier:
            terms.append(Term("condition", condition.name, condition.modifier))
    if kind == "save" and attribute is not None:
        terms += _terms_of_a_save(table, character, attribute.name)
    return terms


def _terms_of_a_save(table: Table, character: Character, attribute: str) -> Iterator[Term]:
    saves: Mapping[str, int | str] = table.rules.further(character.sheet, "saves") or {}
    if (spelling := spelling_of(attribute, saves)) is not None:
        yield Term("save", attribute, parse_amount(bound(saves[spelling], character.sheet)).sum.constant)
    for condition in character.conditions:
        if spelling_of(attribute, condition.fails_saves):
            yield Term(FAILS, condition.name, 0)
            return


def exposure_of(table: Table, target: Character, *, ranged: bool) -> list[Term]:
    """The term of a test against someone whose condition makes a hit from close by a critical (G10)."""
    exposing = (one for one in conditions_of(table.state, target) if one.critical_hits and not ranged)
    return [Term(EXPOSED, one.name, 0) for one in exposing][:1]


def critical_of_hit(roll: RollEvent) -> Critical | None:
    """The critical that counts for a test's damage."""
    return "high" if any(term.source == EXPOSED for term in roll.terms) else roll.critical


def conditions_on(
    table: Table, character: Character, attribute: str | None, kind: RollKind
) -> list[ConditionStarted]:
    """The conditions that bear on one of a character's rolls, oldest first (P7, E7)."""
    found: list[ConditionStarted] = []
    for condition in character.conditions and conditions_of(table.state, character):
        if condition.modifier and condition.seals and table.rules.common_version < 3:
            raise Withheld  # It was put on while the sheet was hidden.
        if condition.rolls and kind not in condition.rolls:
            continue
        if condition.attribute is None or name_key(attribute or "") == name_key(condition.attribute):
            found.append(condition)
    return found


def kind_of_roll(roll: RollEvent) -> RollKind:
    return "save" if is_save(roll) else "test" if roll.target is None else "attack"


def edges_of(table: Table, roll: RollEvent) -> set[Edge | None]:
    """The advantage and the disadvantage that the roller's conditions, and the target's, give a roll (E7)."""
    cast, edges = table.state.cast, set[Edge | None]()
    for condition in conditions_on(table, cast[known(roll.who)], roll.attribute, kind_of_roll(roll)):
        edges |= {
            "advantage" if condition.advantage else None,
            "disadvantage" if condition.disadvantage else None,
        }
    if is_save(roll) and (attribute := roll.attribute) is not None:
        conditions = cast[known(roll.who)].conditions
        edges.update("disadvantage" for one in conditions if spelling_of(attribute, one.hinders_saves))
    if roll.target is not None:
        ranged = table.calling is not None and table.calling.ranged
        for one in conditions_of(table.state, cast[roll.target]):
            edges.add((one.ranged_attackers if ranged else None) or one.attackers)
    return edges


def modifier_terms(
    table: Table,
    modifiers: Mapping[str, int] | None,
    challenge: Challenge | None,
    *,
    beside: Iterable[Term],
    source: str = "modifier",
) -> list[Term]:
    """One circumstance counts once: on the roll, or in the ND."""
    if not modifiers:
        return []
    counted = {name_key(term.name) for term in beside if term.source in _CIRCUMSTANCES}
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
