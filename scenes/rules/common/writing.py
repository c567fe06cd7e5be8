"""Reading a written ability or condition, and checking it whole. Each refusal gives the path of the fault."""

from collections.abc import Collection, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import msgspec
from msgspec.structs import asdict

from ....events import ALWAYS, CONSEQUENCE_KINDS, LUCK, Ability, Check, ConditionTerms, Consequence, Joined
from ....events.abilities import ROLLED, PlanEntry
from ....projections import State
from ....text.keywords import SHARED
from ....text.names import find_named, name_key, spelling_of
from ...commands.plans import as_name, parse_when, resources_named
from ...commands.plans import words as plan_words
from ...dice.amounts import parse_amount, parse_for_anyone, with_value
from ...dice.expressions import RESERVED, Expression
from ...refusals import Refused, misspelt
from ..engine.kind import WORDS
from ..engine.rule_set import RuleSet
from ..engine.stage import Withheld
from .abilities import abilities_on, bound, names_rolled, parts_of, tests_a_defence, words

MAX_PARTS = 50
"""The most parts that one ability may come to, with the parts of its parts."""
MAX_PART_DEPTH = 6

_AMOUNTS = ("damage", "heal", "temporary", "change", "modifier")
FIELDS_OF: Mapping[str, Sequence[str]] = {
    "damage": ("type", "half"),
    "change": ("resource",),
    "condition": ConditionTerms.__struct_fields__,
    "save": ("then",),
}
"""The fields that each kind of consequence takes, beside `when` and `to`."""


@contextmanager
def at_path(path: str) -> Generator[None]:
    """A refusal inside the block keeps its code, and is told with the path of what it is about."""
    try:
        yield
    except Refused as refusal:
        refusal.at(path)
        raise


def stored_ability(name: str, written: Mapping[str, Any]) -> Ability:
    return msgspec.convert({**written, "name": name.strip()}, Ability)


def stored_consequences(written: Sequence[Mapping[str, Any]] | None) -> tuple[Consequence, ...]:
    return msgspec.convert(written or (), tuple[Consequence, ...])


@dataclass(frozen=True, slots=True)
class Checker:
    """Checks what is written in one place, such as on a sheet."""

    rules: RuleSet
    sheet: Joined | None = None
    """The sheet that the names belong to, if that is known."""
    has_owner: bool = True
    """False for what can never belong to a character, and so can name no attribute in a formula."""
    answers_hit: bool = False

    def ability(self, ability: Ability, path: str) -> None:
        with at_path(path):
            self._shape(ability)
        for name in ability.uses or ():
            with at_path(f"{path}.uses"):
                self.own_resource(name)
        if ability.test is not None:
            with at_path(f"{path}.test"):
                self._test(ability.test, ability)
            if not ability.targets:
                self._save(ability.test, f"{path}.test")
        if ability.save is not None:
            self._save(ability.save, f"{path}.save")
        outcomes = self.rules.outcomes if ability.test or ability.save else ()
        replace(self, answers_hit=ability.moment == "hit").consequences(
            ability.then, f"{path}.then", outcomes
        )

    def _shape(self, ability: Ability) -> None:
        given = {
            field for field, value in msgspec.to_builtins(ability).items() if value or field == "targets"
        }
        clashes = [("test", "save"), ("on", "moment"), ("moment", "targets"), ("on", "targets")]
        clashes += (("bonus_action", field) for field in ("cost", "on", "moment"))
        for one, other in (*clashes, *(("parts", field) for field in ("test", "save", "then", "targets"))):
            if {one, other} <= given:
                raise Refused(words("not-both", field=one, what=other))
        if "targeted" in given and not ability.is_reaction:
            raise Refused(words("only-with", field="targeted", what="on"))
        if ability.melee and ability.moment != "hit":
            raise Refused(words("melee-needs-hit"))
        if ability.auto is not None and not ability.is_reaction:
            raise Refused(words("only-with", field="auto", what="moment"))
        check_auto(ability, ability.auto)

    def own_resource(self, name: str) -> None:
        if (sheet := self.sheet) is not None and spelling_of(
            as_resource(name), names := resources_on(sheet)
        ) is None:
            raise Refused("unknown-resource", who=sheet.who, **misspelt(name, names))

    def _test(self, test: Check, ability: Ability) -> None:
        if test.against and (ability.moment != "hit" or not self.rules.takes_nd):
            raise Refused(words("nothing-to-roll-against"))
        if test.nd is not None and ability.targets:
            raise Refused(words("nd-needs-no-target"))
        if test.attribute is None and self.rules.needs_attribute:
            raise Refused("attribute-needed")
        if (sheet := self.sheet) and test.attribute and not find_named(test.attribute, sheet.attributes):
            names = (one.name for one in sheet.attributes)
            raise Refused("unknown-attribute", who=sheet.who, **misspelt(test.attribute, names))

    def _save(self, save: Check, path: str) -> None:
        with at_path(path):
            if save.attribute is None and self.rules.needs_attribute:
                raise Refused("attribute-needed")
            if save.nd is None and self.rules.takes_nd:
                raise Refused(words("save-needs-nd"))
            if save.nd is not None and not self.rules.takes_nd:
                raise Refused("other-rule-set", rules=self.rules.name, what="nd")
        with at_path(f"{path}.nd"):
            if save.nd is not None and self.amount(save.nd):
                raise Refused(words("nd-has-dice"))

    def amount(self, amount: int | str) -> bool:
        """Refuse a formula that names what its owner lacks. Returns True if it has dice."""
        if self.sheet is None and self.has_owner:
            return bool(parse_for_anyone(amount).dice)
        return bool(parse_amount(bound(amount, self.sheet)).dice)

    def consequences(
        self,
        consequences: Sequence[Consequence],
        path: str,
        outcomes: Collection[str],
        *,
        needs_when: bool = False,
    ) -> None:
        """Check a list, which follows a roll with these `outcomes`, or none."""
        for place, one in enumerate(consequences, 1):
            here = f"{path}.{place}"
            with at_path(here):
                self._kind(one)
                if needs_when and one.when is None:
                    raise Refused(words("when-needed", choices=", ".join((*outcomes, ALWAYS))))
            with at_path(f"{here}.when"):
                for word in one.when or ():
                    if word != ALWAYS and word not in outcomes:
                        key = "unknown-when" if outcomes else "when-without-roll"
                        raise Refused(words(key, **misspelt(word, (*outcomes, ALWAYS), "word")))
            if one.to == "self" and one.resource is not None:
                with at_path(f"{here}.resource"):
                    self.own_resource(one.resource)
            if one.save is not None:
                self._save(one.save, f"{here}.save")
                self.consequences(one.then, f"{here}.then", self.rules.outcomes)
            self.condition(_with_rolled(one) if outcomes and not needs_when else one, here)

    def _kind(self, consequence: Consequence) -> None:
        given = [field for field, value in asdict(consequence).items() if _is_given(field, value)]
        if len(kinds := [field for field in given if field in CONSEQUENCE_KINDS]) != 1:
            if kinds:
                raise Refused(words("not-both", field=kinds[0], what=kinds[1]))
            raise Refused(words("does-nothing", what=", ".join(CONSEQUENCE_KINDS)))
        for field in given:
            if field not in (*kinds, "when", "to", *FIELDS_OF.get(kinds[0], ())):
                owner = next(kind for kind, fields in FIELDS_OF.items() if field in fields)
                raise Refused(words("only-with", field=field, what=owner))
        if kinds == ["cancel"] and not (consequence.cancel and self.answers_hit):
            raise Refused(words("nothing-to-cancel"))

    def condition(self, terms: ConditionTerms, path: str) -> None:
        """Check a condition's terms, and the formulas of the consequence that they may be part of."""
        for field in _AMOUNTS:
            if (amount := getattr(terms, field, None)) is not None:
                with at_path(f"{path}.{field}".lstrip(".")):
                    if self.amount(amount) and field == "modifier" and self.rules.bonus_sets_dice:
                        raise Refused(WORDS("bonus-has-dice", rules=self.rules.name))
        if terms.ends_on is not None:
            self._save(terms.ends_on, f"{path}.ends_on".lstrip("."))
        if terms.each_turn:  # These fall on the bearer, whose resources may not be the owner's.
            on_bearer = tuple(msgspec.structs.replace(one, to=None) for one in terms.each_turn)
            replace(self, answers_hit=False).consequences(on_bearer, f"{path}.each_turn".lstrip("."), ())


def _with_rolled(consequence: Consequence) -> Consequence:
    """A consequence of a roll, with 1 in place of what its dice will come to."""
    if not names_rolled([consequence]):
        return consequence
    field = consequence.kind
    return msgspec.structs.replace(consequence, **{field: with_value(getattr(consequence, field), ROLLED, 1)})


def _is_given(field: str, value: object) -> bool:
    return value is not None and (field not in ("half", "then", "release") or bool(value))


def check_auto(reaction: Ability, auto: str | None) -> None:
    if auto == "to-miss" and reaction.moment != "hit":
        raise Refused(words("to-miss-needs-hit", name=reaction.name))


def as_resource(name: str) -> str:
    """A resource's name. The word for luck, in any language, stands for the sheet's luck points."""
    return LUCK if SHARED.english("field", name, {LUCK}) else name


def resources_on(sheet: Joined) -> list[str]:
    return [as_resource(one.name) for one in sheet.resources] + [LUCK] * bool(sheet.luck)


def check_parts(abilities: Sequence[Ability], *, all_here: bool = True) -> None:
    """Refuse a part that is unknown or a reaction, a circle of parts, or too many of them (E6)."""
    by_name, sizes = {name_key(one.name): one for one in abilities}, dict[str, int]()

    def size_of(ability: Ability, within: tuple[str, ...]) -> int:
        if ability.name in within:
            raise Refused(words("circle-of-parts", circle=" → ".join((*within, ability.name))))
        if len(within) > MAX_PART_DEPTH:
            raise Refused(words("parts-too-deep", limit=MAX_PART_DEPTH))
        if ability.name not in sizes:
            sizes[ability.name] = sum(size_of(part, (*within, ability.name)) for part in parts(ability)) or 1
        if sizes[ability.name] > MAX_PARTS:
            raise Refused("too-many", field="parts", limit=MAX_PARTS)
        return sizes[ability.name]

    def parts(ability: Ability) -> Iterator[Ability]:
        for name in ability.parts:
            if (part := by_name.get(name_key(name))) is None and all_here:
                raise Refused(words("unknown-part", **misspelt(name, (one.name for one in abilities))))
            if part is not None and part.is_reaction:
                raise Refused(words("part-is-reaction", name=part.name))
            if part is not None:
                yield part

    for ability in filter(lambda one: one.parts, abilities):
        with at_path(f"abilities.{ability.name}.parts"):
            sizes.clear()
            size_of(ability, ())


def when_for(sheet: Joined, written: str) -> tuple[Expression, dict[str, str]]:
    """A plan's `when`, and the resource of the sheet that each of its own names stands for (P13)."""
    resources = [*(one.name for one in sheet.resources), *[LUCK] * bool(sheet.luck)]
    named = resources_named(written, resources)
    offered = (
        name for one in resources if (name := name_key(as_name(one))).isidentifier() and name not in RESERVED
    )
    return parse_when(written, tuple(dict.fromkeys((*named, *offered)))), named


def stored_plan(sheet: Joined, written: Sequence[Mapping[str, Any]], path: str) -> tuple[PlanEntry, ...]:
    """Check a plan against its owner's sheet, and spell its abilities as the sheet does (P13)."""
    abilities, plan = list(abilities_on(sheet)), list[PlanEntry]()
    for place, entry in enumerate(msgspec.convert(written, list[PlanEntry]), 1):
        with at_path(f"{path}.{place}.use"):
            if (ability := find_named(entry.use, abilities)) is None:
                names = (one.name for one in abilities if not one.is_reaction)
                raise Refused(words("unknown-ability", who=sheet.who, **misspelt(entry.use, names)))
            if ability.is_reaction:
                raise Refused(plan_words("reaction-in-plan", name=ability.name))
        with at_path(f"{path}.{place}.target"):
            if entry.target == "self" and tests_a_defence(parts_of(ability, abilities)):
                raise Refused("own-target", who=sheet.who)
        with at_path(f"{path}.{place}.when"):
            if entry.when is not None:
                when_for(sheet, entry.when)
        plan.append(msgspec.structs.replace(entry, use=ability.name))
    return tuple(plan)


def check_resources_exist(state: State, lists: Iterable[tuple[str, Sequence[Consequence]]]) -> None:
    """Refuse a `change` of a resource that nobody in the cast has. Each list comes after its path."""
    for path, consequences in lists:
        for place, one in enumerate(consequences, 1):
            if one.resource is not None and state.cast:
                names = [name for character in state.known_cast for name in resources_on(character.sheet)]
                if spelling_of(as_resource(one.resource), names) is None:
                    if any(character.withheld for character in state.cast.values()):
                        raise Withheld
                    with at_path(f"{path}.{place}.resource"):
                        raise Refused(words("nobody-has-resource", **misspelt(one.resource, names)))
            nested = (f"{path}.{place}.then", one.then), (f"{path}.{place}.each_turn", one.each_turn or ())
            check_resources_exist(state, nested)


def consequences_of(
    abilities: Iterable[Ability], table: str = "abilities"
) -> list[tuple[str, Sequence[Consequence]]]:
    return [(f"{table}.{one.name}.then", one.then) for one in abilities]
