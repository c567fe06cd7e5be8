"""A move as a page is given it: with what it does in words, whom it is for, and what it would come to."""

from typing import Literal

from msgspec.structs import asdict

from ...events import Ability, ConditionTerms, Consequence, Waiting, every_consequence
from ...projections import State
from ...scenes.moves import Move, ability_in, at_stake, hit_outlook, repeats_method
from ...scenes.rules import RuleSet, abilities_on, narration_rules
from ...text import find_named, name_key
from ..narration import plain
from ..narration.abilities import describe_consequences, resource_name
from .board import ability_words, boost_words
from .rendering import words

Intent = Literal["attack", "harm", "help"]


class MoveView(Move, frozen=True):
    about: str | None = None
    """What the ability of an `attack`, a `use`, a `react` or a `boost` costs and does."""
    spends: str | None = None
    """The resources that the ability uses up."""
    intent: Intent | None = None
    """What the ability means for its targets. An `attack` is one roll against one target, for no resource."""
    outlook: str | None = None
    """What would follow from an answer to the hit or the save that waits."""
    repeats: bool = False
    """True for a roll that goes by its maker's last attribute and skill, unless it names any."""


def move_view(move: Move, state: State) -> MoveView:
    rules, command = narration_rules(state.started), move.command
    own = list(abilities_on(state.cast[command["who"]].sheet)) if command.get("who") in state.cast else []
    is_attack = command["do"] == "attack" and "name" in command
    ability = find_named(command["name"], own) if is_attack else ability_in(move, state)
    about = ability and ability_words(ability, rules, state.conditions)
    if command["do"] == "boost" and (boost := find_named(command.get("name", ""), rules.boosts)):
        about = boost_words(boost)
    uses = (ability and ability.uses) or {}
    return MoveView(
        **asdict(move),
        about=about,
        spends=", ".join(f"{amount} {resource_name(name)}" for name, amount in uses.items()) or None,
        intent=ability and _intent(ability, own, state),
        outlook=state.waiting and _outlook(command["do"], ability, state.waiting, state, rules),
        repeats=repeats_method(move, state),
    )


def _intent(ability: Ability, beside: list[Ability], state: State) -> Intent:
    if ability.test and ability.targets == 1 and not ability.uses:
        return "attack"
    parts = [ability, *filter(None, (find_named(name, beside) for name in ability.parts))]
    on_others = (one for part in parts for one in every_consequence(part.then) if one.to != "self")
    is_resisted = any(part.test or part.save for part in parts)
    return "harm" if is_resisted or any(_harms(one, state) for one in on_others) else "help"


def _harms(consequence: Consequence, state: State) -> bool:
    if consequence.damage is not None or consequence.save or _is_negative(consequence.change):
        return True
    declared = state.conditions.get(name_key(consequence.condition or ""))
    return _hinders(consequence) or (declared is not None and _hinders(declared.terms))


def _hinders(terms: ConditionTerms) -> bool:
    drawbacks = (terms.disadvantage, terms.helpless, terms.fails_saves, terms.hinders_saves, terms.ends_on)
    return (
        any(drawbacks)
        or terms.attackers == "advantage"
        or any(map(_is_negative, (terms.modifier, terms.defence, terms.actions)))
        or any(one.damage is not None for one in terms.each_turn or ())
    )


def _is_negative(amount: int | str | None) -> bool:
    return str(amount).startswith("-")


def _outlook(do: str, ability: Ability | None, waiting: Waiting, state: State, rules: RuleSet) -> str | None:
    def told(consequences: tuple[Consequence, ...]) -> str:
        return plain(describe_consequences(consequences, rules, state.conditions))

    if do == "pass":
        follows = told(at_stake(waiting))
        return str(words("outlook.pass", follows=follows) if follows else words("outlook.pass-unseen"))
    if do == "react":
        verdict, defence, total = hit_outlook(state, ability or Ability(""))
        sentences = [words(f"outlook.{verdict}")]
        if defence is not None:
            key = "outlook.defence" if total is None else "outlook.defence-and-total"
            sentences.append(words(key, defence=defence, total=total))
        elif verdict.startswith("lands") and ability and ability.then:
            sentences.append(words("outlook.brings", follows=told(ability.then)))
        return " ".join(map(str, sentences))
    if do in ("test", "play") and waiting.awaits == "save" and (then := at_stake(waiting)):
        is_usual = then[0].when is None
        return str(words("outlook.save" if is_usual else "outlook.brings", follows=told(then)))
    return None
