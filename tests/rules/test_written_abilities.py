"""An ability is checked whole when it is written, and the refusal has the path of the fault."""

import pytest
from arena import (
    MIGHT,
    arena,
    audits,
    health,
    in_rounds,
    left,
    refused,
    save,
    sheet,
)

from scenelog.scenes import Campaign, Refused
from scenelog.scenes.rules import warnings_of


def nested(depth):
    then = [{"damage": 1}]
    for _ in range(depth - 1):
        then = [{"save": save(10), "then": then}]
    return {"then": then}


@pytest.mark.parametrize(
    ("ability", "code", "path"),
    [
        ({"tagrets": 2}, "unknown-key", ""),
        ({"then": [{"damage": 1}, {"damge": 1}]}, "unknown-key", ".then.2"),
        ({"then": [{}]}, "does-nothing", ".then.1"),
        ({"then": [{"damage": 1, "heal": 1}]}, "not-both", ".then.1"),
        ({"then": [{"heal": 1, "half": True}]}, "only-with", ".then.1"),
        ({"then": [{"damage": 1, "rounds": 2}]}, "only-with", ".then.1"),
        ({"test": MIGHT, "save": save(9)}, "not-both", ""),
        ({"test": {"attribute": "Mihgt"}}, "unknown-attribute", ".test"),
        ({"test": MIGHT | {"against": "roll"}}, "nothing-to-roll-against", ".test"),
        ({"save": MIGHT}, "save-needs-nd", ".save"),
        ({"save": save("1d6")}, "nd-has-dice", ".save.nd"),
        ({"test": MIGHT, "then": [{"when": "sucess", "heal": 1}]}, "unknown-when", ".then.1.when"),
        ({"then": [{"when": "success", "heal": 1}]}, "when-without-roll", ".then.1.when"),
        ({"uses": {"MP": 1}}, "unknown-resource", ".uses"),
        ({"then": [{"change": -1, "resource": "Mana"}]}, "nobody-has-resource", ".then.1.resource"),
        ({"then": [{"damage": "1d6+Wits"}]}, "unknown-name", ".then.1.damage"),
        ({"then": [{"damage": "1d6/Might"}]}, "bad-dice", ".then.1.damage"),
        ({"then": [{"damage": "2d6+"}]}, "bad-formula", ".then.1.damage"),
        ({"then": [{"cancel": True}]}, "nothing-to-cancel", ".then.1"),
        (
            {"then": [{"condition": "X", "each_turn": [{"when": "failure", "heal": 1}]}]},
            "when-without-roll",
            ".then.1.each_turn.1.when",
        ),
        ({"parts": ["Swrod"]}, "unknown-part", ".parts"),
        ({"parts": ["Sword", "odd"]}, "circle-of-parts", ".parts"),
        ({"parts": ["Sword"] * 51}, "too-many", ".parts"),
        ({"parts": ["Sword"], "then": [{"heal": 1}]}, "not-both", ""),
        ({"moment": "hurt", "auto": "to-miss"}, "to-miss-needs-hit", ""),
        (nested(7), "nested-too-deep", ".then"),
        (nested(3000), "nested-too-deep", ".then"),
        ({"then": [{"heal": 1}] * 101}, "too-many", ".then"),
    ],
)
def test_a_fault_is_refused_with_its_path_wherever_the_ability_is_written(ability, code, path):
    with pytest.raises(Refused) as at_the_start:
        arena(ana={"abilities": {"Odd": ability}})
    joining = refused(arena(), "join", who="Cy", **sheet(abilities={"Odd": ability}))
    editing = refused(arena(), "edit", who="Ana", abilities={"Odd": ability})
    for refusal in (at_the_start.value, joining, editing):
        assert refusal.code == code
        assert f"abilities.Odd{path}" in str(refusal)


def test_nesting_up_to_the_limit_is_played():
    scene = arena(ana={"abilities": {"Deep": nested(6)}})
    scene.do("use", who="Ana", name="Deep", target="Orc", faces=[1] * 5)
    assert health(scene, "Orc") == [19]


def test_a_sheet_may_name_a_resource_of_someone_who_is_listed_after_it():
    scene = arena(
        ana={"abilities": {"Calm": {"then": [{"change": -1, "resource": "Rage"}]}}},
        orc={"resources": {"PV": 9, "Rage": 3}},
    )
    scene.do("use", who="Ana", name="Calm", target="Orc")
    assert (left(scene, "Orc", "Rage"), audits(scene)) == (2, True)


def test_a_declared_ability_is_checked_against_each_sheet_that_knows_it():
    scene = arena(abilities={"Rage": {"uses": {"Fury": 1}}})
    assert refused(scene, "edit", who="Ana", knows="Rage").code == "unknown-resource"
    assert refused(scene, "edit", who="Ana", knows="Rgae").params["nearest"] == "Rage"
    assert refused(scene, "define", abilities={"rage": {}}).code == "named-twice"


def test_an_ability_cannot_share_a_name_with_an_attack():
    assert refused(arena(), "edit", who="Ana", abilities={"sword": {}}).code == "named-twice"


@pytest.mark.parametrize(
    ("do", "fields", "code"),
    [
        ("define", {"conditions": {"Odd": {"modifier": "1d4+Might"}}}, "name-needs-sheet"),
        ("define", {"abilities": {"A": {"parts": "B"}, "B": {"parts": "A"}}}, "circle-of-parts"),
        ("define", {}, "nothing-to-define"),
        ("declare", {"name": "Odd", "cost": 0}, "on-or-moment"),
        (
            "condition",
            {"who": "Ana", "name": "Odd", "ends_on": {"attribute": "Wits", "nd": 9}},
            "unknown-attribute",
        ),
        ("test", {"who": "Ana", "nd": 9, "then": [{"damage": 1}]}, "when-needed"),
        ("test", {"who": "Ana", "target": "Orc", "then": [{"when": "always", "damage": 1}]}, "then-needs-nd"),
    ],
)
def test_what_belongs_to_no_sheet_is_checked_too(do, fields, code):
    assert refused(arena(), do, **fields).code == code


def warned(scene, step=0):
    events = next(scene.steps(start=step)).events
    return [
        (one.key, one.params["name"], one.params.get("nearest")) for one in warnings_of(events, scene.state)
    ]


@pytest.mark.parametrize(
    ("ability", "warning"),
    [
        ({"then": [{"condition": "Blesed", "rounds": 2}]}, ("nearly-declared", "Blesed", "Blessed")),
        ({"then": [{"clear": "Blesed"}]}, ("nearly-declared", "Blesed", "Blessed")),
        ({"then": [{"condition": "Blesed", "modifier": 1}]}, None),
        ({"then": [{"condition": "blessed"}, {"condition": "Dazed"}]}, None),
        ({"save": {"attribute": "Mihgt", "nd": 9}}, ("nobody-has-attribute-near", "Mihgt", "Might")),
        (
            {"then": [{"condition": "Sick", "ends_on": {"attribute": "Luck", "nd": 9}}]},
            ("nobody-has-attribute", "Luck", None),
        ),
        ({"save": {"skill": "Might", "nd": 9}}, ("nobody-has-skill", "Might", None)),
    ],
)
def test_a_name_that_matches_nothing_gets_a_warning(ability, warning):
    expected, declared = [warning] * bool(warning), {"Blessed": {"modifier": 1}}
    assert warned(arena(ana={"abilities": {"Hex": ability}}, conditions=declared)) == expected
    scene = arena(conditions=declared)
    scene.do("define", abilities={"Hex": ability})
    assert warned(scene, 1) == expected


def test_a_condition_given_by_hand_is_warned_of_too():
    scene = arena(conditions={"Venom": {"modifier": -1}})
    scene.do("condition", who=["Ana", "Bo"], name="Venon")
    scene.do("condition", who="Orc", name="Venon", modifier=-2)
    assert (warned(scene, 1), warned(scene, 2)) == ([("nearly-declared", "Venon", "Venom")], [])


def test_a_player_is_not_told_what_a_hidden_sheet_lacks():
    scene = arena(ana={"abilities": {"Hex": {"save": {"attribute": "Wits", "nd": 9}}}}, orc={"hidden": True})
    assert (len(warned(scene)), warned(scene.seen_by("ana"))) == (1, [])


@pytest.mark.parametrize(
    ("ability", "hint"),
    [
        ({"damage": "2d6"}, "It belongs in one of the consequences under “then”"),
        ({"cost": {"PM": 2}}, "Resources go under “uses”"),
        ({"then": [{"damage": "2d6 + 1 fire"}]}, "ends in “fire”, which is no part of a formula"),
    ],
)
def test_a_misplaced_field_is_told_where_it_goes(ability, hint):
    said = str(refused(arena(), "define", abilities={"Hex": ability}))
    assert hint in said
    assert "abilities.Hex" in said


def test_a_header_in_another_letter_case_does_not_make_another_character():
    cast = {"Ghoul": {"count": 2}, "ghoul": {"abilities": {"Howl": {"then": [{"say": "Awoo"}]}}}}
    with pytest.raises(Refused, match="“ghoul” is already in the scene"):
        Campaign().start(title="Crypt", rules="d20", cast=cast)


def test_a_fight_says_who_stood_idle_with_only_abilities():
    scene = in_rounds(
        arena(orc={"attacks": {}, "resources": {"PV": 200}, "abilities": {"Bite": {"then": [{"damage": 1}]}}})
    )
    step = scene.do("fight")
    assert [one.params["who"] for one in warnings_of(step.events, scene.state)] == ["Orc"]
