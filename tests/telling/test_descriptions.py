"""An ability describes itself from its data."""

import msgspec
import pytest
from spells import party

from scenelog.app.narration import plain, speaking
from scenelog.app.narration.abilities import describe, describe_condition, describe_consequences
from scenelog.events import CONSEQUENCE_KINDS, Ability, ConditionTerms, Consequence

SCENE = party()
A_VALUE = {
    **{"release": True, "ranged_attackers": "advantage", "critical_hits": True},
    **{"fails_saves": ["Speed"], "hinders_saves": ["Speed"]},
    **dict.fromkeys(("modifier", "damage", "heal", "temporary", "change"), "1d4"),
    **dict.fromkeys(("advantage", "disadvantage", "halves", "helpless", "cancel"), True),
    **dict.fromkeys(("defence", "actions", "rounds"), 2),
    **dict.fromkeys(("attribute", "condition", "clear", "say"), "Word"),
    "ends_on": {"nd": 9},
    "save": {"nd": 9},
    "rolls": ["save"],
    "attackers": "advantage",
    "resists": ["fire"],
    "each_turn": [{"damage": 1}],
    "until": "turn",
}


def described(name):
    [ability] = (one for one in SCENE.state.cast["Wren"].sheet.abilities if one.name == name)
    return plain(describe(ability, SCENE.rule_set, SCENE.state.conditions))


def test_a_spell_gives_its_price_its_save_and_what_follows():
    assert described("Blast") == (
        "Costs 1 action, 1 PM. Up to 3 targets. Each makes a save of Speed against ND 14. "
        "On a failure: 3d6 fire damage (otherwise half), the condition Singed."
    )


def test_a_reaction_says_when_it_can_be_made():
    assert described("Dodge") == (
        "A reaction to being hit. Costs 1 action. You make a test of Speed against the attacker's total. "
        "On a success: the hit has no effect."
    )


def test_a_declared_condition_brings_its_terms():
    assert "Blessed (+1d4 to attacks and saves)" in described("Bless")


def test_consequences_are_grouped_by_their_outcomes():
    then = [{"when": ["failure"], "damage": 2}, {"when": ["failure"], "change": -1, "resource": "PM"}]
    then.append({"when": ["always"], "heal": 1, "to": "self"})
    assert plain(describe_consequences(msgspec.convert(then, list[Consequence]), SCENE.rule_set)) == (
        "on failure: 2 damage, −1 PM; whatever the result: healing of 1 for you"
    )


@pytest.mark.parametrize("tongue", ["en", "pt", "fr"])
def test_each_kind_of_consequence_has_words_of_its_own(tongue):
    abilities = (
        msgspec.convert({"name": "X", "then": [{kind: A_VALUE[kind]}]}, Ability) for kind in CONSEQUENCE_KINDS
    )
    with speaking(tongue):
        assert len({plain(describe(one, SCENE.rule_set)) for one in abilities}) == len(CONSEQUENCE_KINDS)


@pytest.mark.parametrize("field", ConditionTerms.__struct_fields__)
def test_no_term_of_a_condition_goes_untold(field):
    without, with_it = (
        describe_condition(msgspec.convert({"modifier": 1} | more, ConditionTerms), SCENE.rule_set)
        for more in ({}, {field: A_VALUE[field]})
    )
    assert plain(with_it) != plain(without)
