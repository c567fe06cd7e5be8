"""The top of a scene file, written from a state: the game, its options, what is declared, and the cast."""

from collections.abc import Iterable
from typing import Any

from msgspec import json
from msgspec.structs import replace

from ....events import SceneStarted
from ....projections import Character, State
from ....projections.report import ability_report, plain, sheet_report
from ...commands import SheetFields
from ...games import declared_by, find_game
from ...refusals import Refused
from ...rules import RuleSet
from ...rules.common.sheets import written_sheet
from ...rules.engine.reading import stored_options
from ...rules.installed import newest_rules, require_rules
from ...storage.supplies import words

Written = dict[str, Any]
"""A table as a scene file holds it."""


def todays_rules(started: SceneStarted) -> RuleSet:
    """The game that a file of this scene is played under: the one that it stores, or else the newest."""
    if started.algorithm is None:
        raise Refused(words("imported-has-no-file"))
    if started.game is not None:
        require_rules(started)
        return find_game(json.decode(started.game), None)
    return newest_rules(started.rules) or require_rules(started)


def setup_of(state: State, rules: RuleSet, cast: Iterable[Character]) -> Written:
    """A setup with these characters as their sheets now are. What the game itself gives is left out."""
    cast, of_the_game = list(cast), declared_by(rules)
    known = (replace(one, known=False) for who in reversed(cast) for one in who.sheet.abilities if one.known)
    abilities = {one.name: one for one in (*state.declared_abilities, *known)}
    is_named = (newest := newest_rules(rules.name)) is not None and newest.source == rules.source
    usual = dict(stored_options(rules, {}))
    tables = {
        "options": {name: value for name, value in state.options.items() if usual.get(name) != value},
        "conditions": {
            one.name: plain(one.terms) for one in state.conditions.values() if one not in of_the_game
        },
        "abilities": {name: ability_report(one) for name, one in abilities.items() if one not in of_the_game},
        "reactions": {
            one.name: ability_report(one.whole) for one in state.reactions.values() if one not in of_the_game
        },
        "cast": {one.name: _sheet(state, rules, one) for one in cast},
    }
    game = rules.name if is_named else json.decode(rules.source or "")
    return {"title": state.title, "rules": game} | {key: table for key, table in tables.items() if table}


def _sheet(state: State, rules: RuleSet, character: Character) -> Written:
    """A sheet less its defaults. One that the reader may not see is blank."""
    fields = sheet_report(character.sheet) if character.withheld else written_sheet(state, character)
    fields["hidden"] = state.hiding_of(character)
    usual = {name: field.default for name, field in SheetFields.model_fields.items()} | {
        **rules.sheet_defaults
    }
    return {
        name: value
        for name, value in plain(fields).items()
        if value not in (None, usual.get(name)) and (usual.get(name) is not None or value not in ([], {}))
    }
