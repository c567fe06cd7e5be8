"""The attributes, skills and approaches that a challenge leaves to those who roll or help in it (K2, H5)."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from msgspec.structs import replace

from ...projections import Challenge, Character
from ...text.names import find_named, spelling_of
from .. import commands
from ..refusals import Refused
from ..rules.common.bonuses import attribute_of, attribute_with, check_trained, skill_of
from ..rules.common.rolling import attribute_named_by_helpers
from ..rules.engine.method import Fixed, Method
from ..rules.engine.rule_set import Table
from ..rules.engine.stage import Withheld
from .forms import EMPTY, Blank, Case, depending

_SOME_APPROACH = "…"


class Ways:
    """The ways in which one character can roll in a challenge. None stands for a field that is left out."""

    def __init__(self, table: Table, challenge: Challenge, who: str) -> None:
        self._table, self._challenge, self._character = table, challenge, table.state.cast[who]
        self._kind, self._verdicts = table.kind(challenge), dict[Method, str | None]()
        sheet = self._character.sheet
        self.own_attributes = tuple(one.name for one in sheet.attributes)
        self.own_skills = tuple(one.name for one in sheet.skills)

    @property
    def exist(self) -> bool:
        return self.allows(None, None) or bool(self.attributes)

    @cached_property
    def attributes(self) -> list[str | None]:
        skills = (None, *self.own_skills)
        return [one for one in (None, *self.own_attributes) if any(self.allows(one, each) for each in skills)]

    @cached_property
    def skills(self) -> list[str | None]:
        return [
            one for one in (None, *self.own_skills) if any(self.allows(each, one) for each in self.attributes)
        ]

    def allows(self, attribute: str | None, skill: str | None) -> bool:
        return not all(self.why_not(Method(attribute, skill, said)) for said in (None, _SOME_APPROACH))

    def why_not(self, asked: Method) -> str | None:
        """The code with which the rules would refuse a method, as far as the viewer can tell."""
        if asked not in self._verdicts:
            self._verdicts[asked] = None
            try:
                self._check(asked)
            except Refused as refusal:
                self._verdicts[asked] = refusal.code
            except Withheld:
                pass
        return self._verdicts[asked]

    def _check(self, asked: Method) -> None:
        table, challenge, character = self._table, self._challenge, self._character
        attribute, skill, _ = self._kind.method(challenge, character.name, asked)
        if (helped_with := attribute_named_by_helpers(challenge, character.name)) is not None:
            attribute = Fixed(helped_with, "H5").applied("attribute", asked.attribute)
        check_can_test(table, character, attribute, skill, challenge)


def check_can_test(
    table: Table,
    character: Character,
    attribute: str | None,
    skill: str | None,
    challenge: Challenge | None = None,
) -> None:
    """Refuse an attribute and a skill with which a character can make no roll (T1, T2, T6)."""
    if (
        attribute_of(character, attribute_with(table, attribute, skill)) is None
        and table.rules.needs_attribute
    ):
        raise Refused("attribute-needed")
    trained = skill_of(table, character, skill, challenge)
    if challenge is not None and challenge.terms.technical:
        check_trained(character, trained)


def method_blanks(table: Table, challenge: Challenge, ways: Mapping[str, Ways]) -> Iterator[Blank]:
    """Blanks for only what a challenge leaves one of these characters to choose."""
    try:
        bindings = [table.kind(challenge).binding(challenge, who) for who in ways]
    except Withheld:  # The first roll has fixed it all (K3).
        return
    if any(binding.attribute is None for binding in bindings):
        yield _rated("attribute", {who: (one.own_attributes, one.attributes) for who, one in ways.items()})
    if any(binding.skill is None for binding in bindings):
        is_settled = challenge.kind == "initiative" and challenge.terms.attribute is not None
        yield replace(_skill(ways), seldom=is_settled)
    if (approach := bindings[0].approach) != "unasked":
        blank = Blank("approach", "text", approach == "needed")
        yield blank.narrowed_by(*_cases_of_approach(list(ways.values())))


def _rated(name: str, by_who: Mapping[str, tuple[Sequence[str], Sequence[str | None]]]) -> Blank:
    """A choice of attribute or skill, from what each character has and what of that they may use."""
    blank = Blank(name, "one", refers="attribute" if name == "attribute" else "skill")
    allowed = {who: tuple(filter(None, usable)) for who, (_, usable) in by_who.items()}
    if any(len(allowed[who]) < len(own) for who, (own, _) in by_who.items()):
        blank = depending(blank, "who", allowed)
    needing = tuple(who for who, (_, usable) in by_who.items() if None not in usable)
    if len(needing) == len(by_who):
        return replace(blank, required=True)
    return blank.narrowed_by(Case("who", needing, required=True))


def _skill(ways: Mapping[str, Ways]) -> Blank:
    blank = _rated("skill", {who: (one.own_skills, one.skills) for who, one in ways.items()})
    # With no skill, the attribute is the approach, and it can be spent as well (A7).
    spent_attributes = _distinct(
        attribute for one in ways.values() for attribute in one.attributes if not one.allows(attribute, None)
    )
    spent_skills = _distinct(
        skill
        for one in ways.values()
        for skill in one.own_skills
        if skill not in one.skills and one.why_not(Method(None, skill, _SOME_APPROACH)) == "approach-spent"
    )
    blank = replace(blank, barred=tuple((skill, "spent") for skill in spent_skills))
    return blank if blank.required else blank.narrowed_by(Case("attribute", spent_attributes, required=True))


def _cases_of_approach(every: Sequence[Ways]) -> Iterator[Case]:
    """Any skill but the main one needs an approach, and none is left once only the main one counts (A7)."""

    def refused(one: Ways, skill: str | None, said: str | None) -> bool:
        return all(one.why_not(Method(attribute, skill, said)) for attribute in one.attributes)

    needing = _distinct(skill for one in every for skill in one.skills if refused(one, skill, None))
    yield Case("skill", needing, required=True)
    if all(None in one.skills and refused(one, None, _SOME_APPROACH) for one in every):
        yield Case("skill", EMPTY, only=())


def _distinct(names: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name or "" for name in names))


class Helping:
    """What helpers may bring to a challenge, or with none to someone's next attack (H4, H5)."""

    def __init__(self, table: Table, challenge: Challenge | None) -> None:
        self._table, self._challenge = table, challenge
        self._effects = table.rules.fields_of(commands.Help).get("effects")
        self._technical = challenge is not None and challenge.terms.technical

    def is_possible(self, who: str, helps: str) -> bool:
        helper = self._table.state.cast[who]
        fixed = self._fixed_for(helps)
        lacks_attribute = fixed is not None and not find_named(fixed, helper.sheet.attributes)
        return helper.withheld or not (lacks_attribute or (self._technical and not self._skills(helper)))

    def blanks(self, helpers: Sequence[str], helped: Sequence[str]) -> Iterator[Blank]:
        cast = self._table.state.cast
        attribute = Blank("attribute", "one", self._table.rules.needs_attribute, refers="attribute")
        if self._technical:
            trained = {who: self._skills(cast[who]) for who in helpers}
            yield depending(Blank("skill", "one", True, refers="skill"), "who", trained)
        if self._effects is None or self._effects.inner is None:
            yield attribute
            return
        own = {who: [one.name for one in cast[who].sheet.attributes] for who in helpers}
        attribute = depending(attribute, "who", own)
        yield attribute.narrowed_by(*self._cases_of_attribute(attribute.choices or (), helped))
        effects = self._effects.inner.choices
        unlucky = tuple(who for who in helpers if cast[who].luck < 1)
        yield Blank("effects", "many", True, effects, most=2).narrowed_by(
            Case("who", unlucky, only=tuple(one for one in effects if one != "luck"), why="no-luck"),
            Case("skill", EMPTY, only=tuple(one for one in effects if one != "skill"), why="needs-skill"),
        )

    def _cases_of_attribute(self, names: Sequence[str], helped: Sequence[str]) -> Iterator[Case]:
        """Help binds the roll to its attribute, so that must be one which the roll can use."""
        for who in helped:
            character, fixed = self._table.state.cast[who], self._fixed_for(who)
            if fixed is not None:
                usable = [name for name in names if spelling_of(name, [fixed])]
            else:
                usable = [
                    one for one in names if character.withheld or find_named(one, character.sheet.attributes)
                ]
            if len(usable) < len(names):
                yield Case("helps", (who,), only=tuple(usable))

    def _fixed_for(self, helps: str) -> str | None:
        if self._effects is None:
            return None
        if (challenge := self._challenge) is None:
            tries = self._table.state.cast[helps].helped
            return next((one.attribute for one in tries if one.binds and one.attribute), None)
        named = self._table.kind(challenge).named(challenge.terms, helps).attribute
        return named or attribute_named_by_helpers(challenge, helps)

    def _skills(self, helper: Character) -> list[str]:
        return [one.name for one in helper.sheet.skills if one.level >= 1]
