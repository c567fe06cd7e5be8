"""An ability, a list of consequences or a condition, described in easy words from its data."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import asdict, replace

from ...events import (
    ALWAYS,
    LUCK,
    Ability,
    Check,
    ConditionDefined,
    ConditionStarted,
    ConditionTerms,
    Consequence,
)
from ...scenes.rules import Boost, RuleSet
from ...text import Catalogue, capitalised, name_key
from .lines import Line, LineMaker, Span, joined, line, plain, signed, strong

_say = LineMaker(Catalogue("descriptions"))
_QUOTED_SENTENCE = re.compile(r"[.!?…]\s?[”»]$")

Declared = Mapping[str, ConditionDefined]
"""A scene's conditions, as `State.conditions` has them. Without them, declared terms go untold."""


def describe(ability: Ability, rules: RuleSet, declared: Declared | None = None) -> Line:
    """What an ability costs and does, in a few sentences. Its name is left to the caller."""
    return joined(_Describer(rules, declared or {}).ability(ability), " ")


def describe_consequences(
    consequences: Sequence[Consequence], rules: RuleSet, declared: Declared | None = None
) -> Line:
    """A phrase such as `on failure: 2d6 fire damage; on success: 1 damage`."""
    return _Describer(rules, declared or {}).consequences(consequences)


def describe_condition(terms: ConditionTerms | ConditionStarted, rules: RuleSet) -> Line:
    """A phrase such as `+1d4 to saves, 3 rounds`. A condition that is only a name has none."""
    return _Describer(rules, {}).terms(terms)


def describe_boost(boost: Boost) -> Line:
    price = joined(_resources(boost.uses))
    does = _say("boost-rerolls") if boost.amount is None else _say("boost-adds", by=signed(boost.amount))
    return line(_say("costs", price=price) if price else _say("free"), " ", does)


def _resources(uses: Mapping[str, int] | None) -> list[Line]:
    return [line(f"{amount} {resource_name(name)}") for name, amount in (uses or {}).items()]


def either(options: Sequence[Line]) -> Line:
    """Options such as `Shield, Dodge or Parry`."""
    if len(options) < 2:
        return joined(options)
    return _say("or", some=joined(options[:-1]), last=options[-1])


def translated(text: str | None, rules: RuleSet) -> str:
    """A name or a text in the reader's language, if it is one that the game has words for (G8)."""
    return str(rules.translated(text)) if text else ""


def titled(name: str | None, rules: RuleSet) -> Span:
    """The name of an ability, a condition or a boost, as it stands in a sentence."""
    return strong(translated(name, rules))


def resource_name(name: str) -> str:
    return str(_say.words("luck")) if name == LUCK else name


def _written(amount: int | str) -> str:
    return str(amount).replace("-", "−")


def with_sign(amount: int | str) -> str:
    if isinstance(amount, int):
        return signed(amount)
    return _written(amount if amount.startswith(("+", "-")) else f"+{amount}")


def _count(amount: int | str) -> int:
    """The number that picks the plural form for an amount. A formula counts as several."""
    return amount if isinstance(amount, int) else 2


def _sentence(phrase: Line) -> Line:
    """A phrase of the catalogue's as a sentence. A name that opens it keeps its own spelling."""
    if not phrase:
        return []
    first, *rest = phrase
    if first.tone == "plain":
        first = first._replace(text=capitalised(first.text))
    ends_in_a_quote = _QUOTED_SENTENCE.search(plain(phrase))
    return line(first, rest, "" if ends_in_a_quote else ".")


def _check(kind: str, check: Check, *, is_aimed: bool = False) -> Line:
    """A phrase for a `test` or a `save`, such as `a save of Speed +1 against ND 7`."""
    using = " + ".join(filter(None, (check.attribute, check.skill)))
    roll = _say(f"{kind}-using" if using else kind, using=using)
    roll = line(roll, f" {signed(check.bonus)}" if check.bonus else "")
    roll = _say("ranged", roll=roll) if check.ranged else roll
    if is_aimed:
        return _say(f"against-{check.against or 'defence'}", roll=roll)
    return roll if check.nd is None else _say("against-nd", roll=roll, nd=_written(check.nd))


class _Describer(NamedTuple):
    rules: RuleSet
    declared: Declared

    def ability(self, ability: Ability) -> Iterator[Line]:
        if ability.moment is not None:
            yield _say(f"moment.{ability.moment}")
        if ability.on:
            on = either([line(translated(one, self.rules)) for one in ability.on])
            yield _say("answers-targeted" if ability.targeted else "answers", on=on)
        if ability.auto in ("always", "to-miss"):
            yield _say(f"auto.{ability.auto}")
        if ability.melee:
            yield _say("only-melee")
        price = [self._time(ability)] if ability.cost or ability.bonus_action else []
        price += _resources(ability.uses)
        yield _say("costs", price=joined(price)) if price else _say("free")
        if ability.targets > 1:
            yield _say("targets", count=ability.targets)
        if ability.parts:
            yield _say("parts", parts=joined(titled(one, self.rules) for one in ability.parts))
        if ability.test is not None:
            yield _say("user-makes", roll=_check("test", ability.test, is_aimed=ability.targets > 0))
        if ability.save is not None:
            key = "each-makes" if ability.targets > 1 else "target-makes" if ability.targets else "user-makes"
            yield _say(key, roll=_check("save", ability.save))
        usual = "success" if ability.test else "failure" if ability.save else None
        yield from map(_sentence, self._groups(ability.then, usual))
        if ability.sustained:
            yield _say("sustained")

    def _time(self, ability: Ability) -> Line:
        if ability.bonus_action:
            return _say("a-bonus-action")
        is_counted_apart = ability.is_reaction and self.rules.initiative.get("reactions") is not None
        return _say("a-reaction") if is_counted_apart else _say("actions", count=ability.cost)

    def consequences(self, consequences: Sequence[Consequence], usual: str | None = None) -> Line:
        return joined(self._groups(consequences, usual), str(_say.words("semicolon")) + " ")

    def _groups(self, consequences: Sequence[Consequence], usual: str | None) -> Iterator[Line]:
        """Each run of consequences that fall together. One with no `when` follows the `usual` outcome."""
        for when, run in groupby(consequences, lambda one: one.when):
            what = joined(map(self._consequence, run))
            if when is None:
                yield what if usual is None else _say(f"on-{usual}", what=what)
            elif ALWAYS in when:
                yield _say("on-any", what=what)
            else:
                outcomes = either([line(str(self.rules.called("outcome", one))) for one in when])
                yield _say("on", outcomes=outcomes, what=what)

    def _consequence(self, consequence: Consequence) -> Line:
        what = _CONSEQUENCES[consequence.kind](self, consequence)
        what = _say("to-self", what=what) if consequence.to == "self" else what
        return _say("or-half", what=what) if consequence.half else what

    def damage(self, one: Consequence) -> Line:
        amount = one.damage or 0
        key = "damage" if one.type is None else "damage-of-type"
        return _say(key, amount=_written(amount), type=one.type, count=_count(amount))

    def heal(self, one: Consequence) -> Line:
        return _say("heal", amount=_written(one.heal or 0))

    def temporary(self, one: Consequence) -> Line:
        return _say("temporary", amount=_written(one.temporary or 0), count=_count(one.temporary or 0))

    def change(self, one: Consequence) -> Line:
        by = with_sign(one.change or 0)
        if isinstance(one.change, str) and " " in one.change:
            by = f"+({_written(one.change)})"
        return (
            _say("change-health", by=by)
            if one.resource is None
            else line(f"{by} {resource_name(one.resource)}")
        )

    def condition(self, one: Consequence) -> Line:
        name, terms = one.condition or "", one
        if (declared := self.declared.get(name_key(name))) is not None:
            inherited = {
                field: value for field, value in asdict(declared.terms).items() if getattr(one, field) is None
            }
            name, terms = declared.name, replace(one, **inherited)
        effects = self.terms(terms)
        return _say(
            "condition", name=line(titled(name, self.rules), line(" (", effects, ")") if effects else "")
        )

    def clear(self, one: Consequence) -> Line:
        return _say("clear", name=titled(one.clear, self.rules))

    def save(self, one: Consequence) -> Line:
        roll, then = _check("save", one.save or Check()), self.consequences(one.then, "failure")
        return line(roll, line(" (", then, ")") if then else "")

    def say(self, one: Consequence) -> Line:
        return _say("say", text=translated(one.say, self.rules))

    def cancel(self, _: Consequence) -> Line:
        return _say("cancel")

    def release(self, _: Consequence) -> Line:
        return _say("release")

    def terms(self, terms: ConditionTerms | ConditionStarted) -> Line:
        return joined(self._effects(terms))

    def _effects(self, terms: ConditionTerms | ConditionStarted) -> Iterator[Line]:
        if terms.modifier:
            yield _say("modifier", by=with_sign(terms.modifier), rolls=_reach(terms))
        for edge in ("advantage", "disadvantage"):
            if getattr(terms, edge):
                yield _say(edge, rolls=_reach(terms))
        for field in ("fails_saves", "hinders_saves"):
            if attributes := getattr(terms, field):
                yield _say(field, attributes=either([line(one) for one in attributes]))
        if terms.attackers is not None:
            yield _say(f"{'close-' * bool(terms.ranged_attackers)}attackers.{terms.attackers}")
        if terms.ranged_attackers is not None:
            yield _say(f"ranged-attackers.{terms.ranged_attackers}")
        if terms.critical_hits:
            yield _say("critical-hits")
        if terms.defence:
            yield _say("to-defence", by=signed(terms.defence))
        if terms.resists:
            yield _say("resists", types=terms.resists)
        yield from (_say(field) for field in ("halves", "helpless") if getattr(terms, field))
        if terms.actions:
            yield _say("to-actions", by=signed(terms.actions))
        if terms.each_turn:
            yield _say("each-turn", what=self.consequences(terms.each_turn))
        if terms.ends_on is not None:
            yield _say("ends-on", roll=_check("save", terms.ends_on))
        if terms.rounds is not None:
            yield _say("rounds" if terms.rounds else "until-turn-ends", count=terms.rounds)
        if terms.until is not None:
            yield _say(f"until.{terms.until}")
        if isinstance(terms, ConditionStarted) and terms.sustained and terms.source:
            yield _say("sustained-by", who=terms.source)


def _reach(terms: ConditionTerms | ConditionStarted) -> Line:
    """The rolls that a condition bears on. A hidden bearer's are sealed."""
    is_sealed = isinstance(terms, ConditionStarted) and any(seal.who == terms.who for seal in terms.seals)
    if is_sealed and not (terms.attribute or terms.rolls):
        return _say("rolls.unseen")
    kinds = [_say(f"rolls.{kind}") for kind in terms.rolls or ()] or [_say("rolls.all")]
    rolls = kinds[0] if len(kinds) == 1 else _say("and", some=joined(kinds[:-1]), last=kinds[-1])
    return _say("rolls-of", rolls=rolls, attribute=terms.attribute) if terms.attribute else rolls


_CONSEQUENCES: dict[str, Callable[[_Describer, Consequence], Line]] = {
    "damage": _Describer.damage,
    "heal": _Describer.heal,
    "temporary": _Describer.temporary,
    "change": _Describer.change,
    "condition": _Describer.condition,
    "clear": _Describer.clear,
    "save": _Describer.save,
    "say": _Describer.say,
    "cancel": _Describer.cancel,
    "release": _Describer.release,
}
