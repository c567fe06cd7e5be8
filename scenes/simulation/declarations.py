"""Changing what a scene has already declared or stored: an ability, a condition, a reaction or its game.

No command does that, so a variant gets a changed copy of the state, or of the events that a `carry` takes.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar, cast

from msgspec import json
from msgspec.structs import asdict, replace

from ...events import (
    AbilitiesDefined,
    Ability,
    ConditionDefined,
    ConditionStarted,
    Event,
    Joined,
    Offstage,
    ReactionDeclared,
)
from ...events.challenges import NAMED_SETTINGS
from ...events.turns import ALLOWANCES
from ...projections import State
from ...projections.report import ability_report, plain, sheet_report
from ...text.names import name_key
from ..commands import Declare, Define
from ..games import empty_table
from ..rules.common.sheets import Fields, build_sheet
from ..rules.decide import play
from ..rules.engine.reading import read_command
from ..rules.engine.rule_set import RuleSet
from ..rules.kinds.initiative import Initiative

E = TypeVar("E", bound=Event)

DECLARED = ("abilities", "conditions", "reactions")
"""The tables of what a scene or its game declares."""


def declared_in(state: State) -> dict[str, Fields]:
    """Each of those tables as people write it. The abilities include those that a character brought along."""
    known = [one for who in state.characters.values() for one in who.sheet.abilities if one.known]
    return {
        "abilities": {one.name: ability_report(one) for one in (*known, *state.declared_abilities)},
        "conditions": {one.name: plain(one.terms) for one in state.conditions.values()},
        "reactions": {one.name: ability_report(one.whole) for one in state.reactions.values()},
    }


def declaration(rules: RuleSet, table: str, name: str, written: Fields) -> Event:
    """Check an entry of one of those tables, and make the event that declares it."""
    fields = {"do": Define.do, table: {name: written}}
    command = read_command(
        rules, {"do": Declare.do, "name": name, **written} if table == "reactions" else fields
    )
    return play(empty_table(rules), command)[0]


class Redeclaration(NamedTuple):
    """Puts a `new` declaration in the place of the `old`, and of each copy that was made from that."""

    old: Event
    new: Event
    rules: RuleSet

    def in_state(self, state: State) -> State:
        cast = {
            name: replace(
                one, sheet=self.in_event(one.sheet), conditions=tuple(map(self.in_event, one.conditions))
            )
            for name, one in state.cast.items()
        }
        return replace(
            state,
            cast=cast,
            abilities=tuple(map(self.in_event, state.abilities)),
            conditions={key: self.in_event(one) for key, one in state.conditions.items()},
            reactions={key: self.in_event(one) for key, one in state.reactions.items()},
        )

    def in_event(self, event: E) -> E:
        return cast("E", self._changed(event))

    def _changed(self, event: Event) -> Event:
        match event, self.old, self.new:
            case Offstage(fact=Event() as fact), _, _:
                return replace(event, fact=self._changed(fact))
            case AbilitiesDefined() as defined, _, AbilitiesDefined(abilities=(new,)):
                return replace(defined, abilities=tuple(_instead(one, new) for one in defined.abilities))
            case Joined() as sheet, _, AbilitiesDefined(abilities=(new,)):
                abilities = tuple(_instead(one, new) if one.known else one for one in sheet.abilities)
                if abilities != sheet.abilities:
                    build_sheet(self.rules, sheet.who, sheet_report(sheet), abilities)
                return replace(sheet, abilities=abilities)
            case ConditionStarted() as borne, ConditionDefined() as old, ConditionDefined() as new:
                return _on_new_terms(borne, old, new) if _are_namesakes(borne.name, new.name) else borne
            case (ConditionDefined() as old, _, ConditionDefined() as new) | (
                ReactionDeclared() as old,
                _,
                ReactionDeclared() as new,
            ):
                return new if _are_namesakes(old.name, new.name) else old
            case _:
                return event


def _are_namesakes(one: str, other: str) -> bool:
    return name_key(one) == name_key(other)


def _instead(ability: Ability, new: Ability) -> Ability:
    return replace(new, known=ability.known) if _are_namesakes(ability.name, new.name) else ability


def _on_new_terms(borne: ConditionStarted, old: ConditionDefined, new: ConditionDefined) -> ConditionStarted:
    """A condition that someone has. A term that was not the declared one stays as it was given."""
    blank = ConditionStarted(borne.who, borne.name)
    was, now = (
        {field: getattr(blank, field) if term is None else term for field, term in asdict(one.terms).items()}
        for one in (old, new)
    )
    return replace(
        borne, **{field: term for field, term in now.items() if getattr(borne, field) == was[field]}
    )


def under_game(state: State, game: Mapping[str, Any], initiative: Mapping[str, Any]) -> State:
    """A stored state under another game. An initiative in play takes the terms that have changed."""
    challenges, turns = dict(state.challenges), state.turns
    named = {key: one for key, one in initiative.items() if key in (*NAMED_SETTINGS, "attribute", "skill")}
    extra = {key: one for key, one in initiative.items() if key not in named}
    for name, challenge in state.challenges.items():
        if challenge.kind == Initiative.name:
            terms = replace(challenge.terms, **named, extra=(challenge.terms.extra or {}) | extra or None)
            challenges[name] = replace(challenge, terms=terms)
    if turns is not None:
        allowances = {name: extra[name] for name in ALLOWANCES if name in extra}
        turns = replace(turns, allowances=turns.allowances | allowances)
    started = replace(state.started, game=json.encode(game).decode())
    return replace(state, started=started, challenges=challenges, turns=turns)
